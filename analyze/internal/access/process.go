package access

import (
	"cmp"
	"slices"

	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// Process is where a consumer runs. What is empty is not known.
type Process struct {
	Host                      string
	Pod, Namespace, Container string
	// Replaced means that a controller starts another pod if this one is deleted.
	Replaced bool
	PID      int
}

// Where names the pod or the host.
func (p Process) Where() string { return cmp.Or(p.Pod, p.Host) }

// FindProcess places a consumer, or, if its log is not known, the only process that is seen on a host.
func FindProcess(set *evidence.Set, consumer *clientlog.Consumer, host string) Process {
	found := Process{Host: host}
	if consumer != nil && len(consumer.Events) > 0 {
		last := consumer.Events[len(consumer.Events)-1]
		if last.Mixed {
			return Process{}
		}
		found = Process{Host: cmp.Or(consumer.Host, host), Pod: last.Pod, Container: last.Container, PID: last.PID}
	}
	if found.PID == 0 {
		found.PID = dumpedPID(set, consumer, found.Where())
	}
	for _, c := range set.Containers {
		isApplication := c.Container == found.Container || found.Container == "" && !c.Sidecar
		if c.Pod != "" && c.Pod == found.Where() && isApplication {
			found.Pod, found.Namespace, found.Container, found.Replaced = c.Pod, c.Namespace, c.Container, c.Workload != "" && !c.Job
		}
	}
	return found
}

// dumpedPID is 0 unless all dumps that may be the consumer's, since it last started, are of one process.
func dumpedPID(set *evidence.Set, consumer *clientlog.Consumer, host string) int {
	var pids []int
	for _, dump := range set.Dumps {
		isIts := host == "" || evidence.SameHost(cmp.Or(dump.Pod, dump.Host), host)
		if consumer != nil {
			isIts = dump.Process == consumer.Stream && consumer.StartAfter(dump.At).IsZero()
		}
		if isIts && !slices.Contains(pids, dump.PID) {
			pids = append(pids, dump.PID)
		}
	}
	if len(pids) != 1 {
		return 0
	}
	return pids[0]
}
