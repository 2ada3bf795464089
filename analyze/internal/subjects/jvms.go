package subjects

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// JVM is one run of the process that a dump was taken of.
type JVM struct {
	Name   string
	Stream string // its log, if that is known
}

// JVMs tells runs apart. Few dumps come with a host or a process id, and replicas
// in containers have equal thread names and ids, so their start times count too.
func JVMs(all []evidence.ThreadDump, log *clientlog.Log) map[*evidence.ThreadDump]JVM {
	var logs set
	for _, consumer := range log.Consumers {
		logs.add(consumer.Stream)
	}
	dumps := lists.Pointers(all)
	slices.SortStableFunc(dumps, func(a, b *evidence.ThreadDump) int { return jvmStart(a).Compare(jvmStart(b)) })
	const sameStart = 3 * time.Second // a dump's time has whole seconds, and it may have had to wait
	jvms, lastStart, run := map[*evidence.ThreadDump]JVM{}, map[string]time.Time{}, map[string]int{}
	for _, dump := range dumps {
		var stream string
		if logs[dump.Process] {
			stream = dump.Process
		}
		key := fmt.Sprintf("%s/%s/%d", cmp.Or(dump.Pod, dump.Host), stream, cmp.Or(dump.Eldest().NativeID, int64(dump.PID)))
		if dump.Runtime != "" && dump.Runtime != evidence.JVM {
			key += "/" + dump.Process // it has no thread id to tell replicas apart by
		}
		if start := jvmStart(dump); !start.IsZero() && dump.PID == 0 {
			if !lastStart[key].IsZero() && start.Sub(lastStart[key]) > sameStart {
				run[key]++
			}
			lastStart[key] = start
		}
		jvms[dump] = JVM{Name: fmt.Sprintf("%s/%d", key, run[key]), Stream: stream}
	}
	return jvms
}

func jvmStart(dump *evidence.ThreadDump) time.Time {
	if age := dump.Eldest().Elapsed; age.Known && dump.Exact() {
		return dump.At.Add(-age.Value)
	}
	return time.Time{}
}
