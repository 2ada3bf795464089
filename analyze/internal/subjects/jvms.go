package subjects

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// JVM is the process that a dump was taken of.
type JVM struct {
	Name   string
	Stream string // its log, if the files' names tell
}

// JVMs tells processes apart. Few dumps come with a host or a process
// id, and replicas in containers have equal thread names and ids, so the files'
// names and the JVMs' start times count too.
func JVMs(all []evidence.ThreadDump, log *clientlog.Log) map[*evidence.ThreadDump]JVM {
	jvms := map[*evidence.ThreadDump]JVM{}
	logs := map[string]string{} // file to stream
	for _, e := range lists.Filter(log.History, func(e *clientlog.Event) bool { return e.Consumer != nil }) {
		logs[e.File] = e.Stream
	}
	dumps := make([]*evidence.ThreadDump, len(all))
	for i := range dumps {
		dumps[i] = &all[i]
	}
	slices.SortStableFunc(dumps, func(a, b *evidence.ThreadDump) int { return jvmStart(a).Compare(jvmStart(b)) })
	const sameStart = 3 * time.Second // a dump's time has whole seconds, and it may have had to wait
	lastStart, generation := map[string]time.Time{}, map[string]int{}
	for _, dump := range dumps {
		stream := streamNamedLike(dump.File, logs)
		key := fmt.Sprintf("%s/%s/%d", dump.Host, stream, processID(dump))
		if start := jvmStart(dump); !start.IsZero() && dump.PID == 0 {
			if !lastStart[key].IsZero() && start.Sub(lastStart[key]) > sameStart {
				generation[key]++
			}
			lastStart[key] = start
		}
		jvms[dump] = JVM{Name: fmt.Sprintf("%s/%d", key, generation[key]), Stream: stream}
	}
	return jvms
}

// eldest is a thread that lives as long as its JVM.
func eldest(dump *evidence.ThreadDump) *evidence.Thread {
	for i := range dump.Threads {
		if dump.Threads[i].Name == "Reference Handler" {
			return &dump.Threads[i]
		}
	}
	return &evidence.Thread{}
}

func processID(dump *evidence.ThreadDump) int64 {
	return cmp.Or(eldest(dump).NativeID, int64(dump.PID))
}

func jvmStart(dump *evidence.ThreadDump) time.Time {
	if age := eldest(dump).Elapsed; age.Known && dump.Exact() {
		return dump.At.Add(-age.Value)
	}
	return time.Time{}
}

var notInName = regexp.MustCompile(`[^\p{L}\p{N}]+`)

// streamNamedLike finds, among several logs, the only one that lies in the
// dump's folder or whose name is part of the dump's: pod-1.log for pod-1-jstack.txt.
func streamNamedLike(dumpFile string, logs map[string]string) string {
	files := lists.SortedKeys(logs)
	stream := func(file string) string { return logs[file] }
	if len(lists.Distinct(files, stream)) < 2 {
		return ""
	}
	words := func(name string) string { return " " + notInName.ReplaceAllString(name, " ") + " " }
	beside := func(file string) bool { return path.Dir(file) == path.Dir(dumpFile) }
	alike := func(file string) bool {
		stem, _, _ := strings.Cut(path.Base(file), ".")
		return strings.Contains(words(dumpFile), words(stem))
	}
	for _, matches := range []func(string) bool{beside, alike} {
		if streams := lists.Distinct(lists.Filter(files, matches), stream); len(streams) == 1 {
			return streams[0]
		}
	}
	return ""
}
