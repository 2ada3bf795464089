package episode

import (
	"slices"

	"github.com/lagmortem/lagmortem/analyze/internal/access"
	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// ClusterAccess says how a command reaches the group's brokers.
func (g *Episode) ClusterAccess() access.Cluster { return g.clusterAccess() }

func (g *Episode) findClusterAccess() access.Cluster {
	var down []int32
	for _, outage := range g.Outages {
		if outage.Broker.Known && (outage.Over.IsZero() || outage.Lasts) {
			down = append(down, outage.Broker.Value)
		}
	}
	return access.FindCluster(g.set, g.Log, g.Settings, down)
}

// TroubledProcess is the one to look into: that of the last consumer in trouble, else of one that lags.
func (g *Episode) TroubledProcess() access.Process {
	for _, e := range slices.Backward(g.Events) {
		if e.Severity() == clientlog.Major && e.Consumer != nil && e.Client != evidence.Broker {
			return access.FindProcess(g.set, e.Consumer, "")
		}
	}
	for _, track := range slices.Concat(g.Still, g.Lagging) {
		if track.Owner.Consumer != nil || track.Owner.Host != "" {
			return access.FindProcess(g.set, track.Owner.Consumer, track.Owner.Host)
		}
	}
	return g.ProcessOn("")
}

// ProcessOn is the group's process on a host, or anywhere if that is empty. It has no id if there are several.
func (g *Episode) ProcessOn(host string) access.Process {
	var only *clientlog.Consumer
	for _, c := range g.Consumers {
		switch {
		case host != "" && c.Host != host:
		case only != nil && only.Stream != c.Stream:
			found := access.FindProcess(g.set, nil, host)
			found.PID = 0
			return found
		default:
			only = c
		}
	}
	return access.FindProcess(g.set, only, host)
}
