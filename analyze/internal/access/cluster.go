// Package access works out what a printed command needs to reach the cluster or a consumer's process.
package access

import (
	"regexp"
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/config"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// Cluster is how to reach a group's brokers. What is empty is not known.
type Cluster struct {
	Brokers   []string
	ZooKeeper string
	// Secured means that a tool needs TLS or SASL settings. CommandConfig is the file that gave them before.
	Secured       bool
	CommandConfig string
}

// enoughBrokers is as many as bootstrap lists usually hold: one of them answers.
const enoughBrokers = 3

// Neither matches a variable such as $BROKERS, whose value the evidence does not show.
var (
	listedBroker = regexp.MustCompile(`^(?:\w+://)?((?:\w[\w.-]*|\[[0-9a-fA-F:]+\]):\d{1,5})$`)
	zooKeeper    = regexp.MustCompile(`^\w[\w.:,/-]*$`)
)

// FindCluster takes the way by which the group was read, else its consumers' own. It passes over the brokers that are down.
func FindCluster(set *evidence.Set, log *clientlog.Log, settings config.Settings, down []int32) Cluster {
	typed, values := connectionOf(set), settings.Values
	protocol := strings.ToUpper(values["security.protocol"].Text)
	found := Cluster{Secured: typed.CommandConfig != "" || strings.Contains(protocol, "SSL") || strings.Contains(protocol, "SASL")}
	if !strings.ContainsAny(typed.CommandConfig, "$`") {
		found.CommandConfig = typed.CommandConfig
	}
	if zooKeeper.MatchString(typed.ZooKeeper) {
		found.ZooKeeper = typed.ZooKeeper
	}

	var logged, dead []string
	for _, e := range log.History {
		switch {
		case !e.Broker.Known || !listedBroker.MatchString(e.BrokerAddress):
		case slices.Contains(down, e.Broker.Value):
			dead = lists.WithName(dead, e.BrokerAddress)
		default:
			logged = lists.WithName(logged, e.BrokerAddress)
		}
	}
	if len(brokersIn(typed.Brokers)) > 0 && typed.CommandConfig == "" {
		// The tool got through without settings, so its listener is open, whichever the consumers use.
		found.Secured = false
	}
	candidates := [][]string{brokersIn(typed.Brokers), brokersIn(values["bootstrap.servers"].Text), logged}
	for _, avoided := range [][]string{dead, nil} {
		for _, brokers := range candidates {
			if up := lists.Filter(brokers, func(b string) bool { return !slices.Contains(avoided, b) }); len(up) > 0 {
				found.Brokers = lists.First(up, enoughBrokers)
				return found
			}
		}
	}
	return found
}

// connectionOf prefers the files that show this group, as others may be of another cluster.
func connectionOf(set *evidence.Set) evidence.Connection {
	for _, c := range slices.Backward(set.Connections) {
		if slices.ContainsFunc(set.Snapshots, func(s evidence.Snapshot) bool { return s.File == c.File }) {
			return c
		}
	}
	if len(lists.Distinct(set.Connections, func(c evidence.Connection) string { return c.Brokers + c.ZooKeeper })) == 1 {
		return set.Connections[0]
	}
	return evidence.Connection{}
}

// brokersIn reads a list as it is typed, or as the Java client logs it: "[kafka-1:9092, kafka-2:9092]".
func brokersIn(list string) (brokers []string) {
	if strings.HasSuffix(list, "]") {
		list = strings.TrimPrefix(strings.TrimSuffix(list, "]"), "[")
	}
	for item := range strings.SplitSeq(list, ",") {
		if match := listedBroker.FindStringSubmatch(strings.Trim(item, ` "'`)); match != nil {
			brokers = append(brokers, match[1])
		}
	}
	return brokers
}
