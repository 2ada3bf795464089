// Package who works out the subject of every observation: whose it is, and which names are one process's.
//
// Describe goes by one source alone, and what it finds is stored with parsed evidence. Resolve then joins
// the sources, and is done anew whenever bundles are opened.
package who

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/lagmortem/lagmortem/internal/clients"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// Log is what a log's reader saw beyond its events.
type Log struct {
	Stream  string // of lines without a prefix
	Records []Record
}

// Record is a log record, with its header and its stack trace.
type Record struct {
	Stream string
	Line   int
	Text   string
}

// Describe completes the subjects of what was read from one file. log is nil unless that is a log.
func Describe(set *evidence.Set, log *Log) {
	if log != nil {
		describeLog(set, log)
	}
	for i := range set.Dumps {
		dump := &set.Dumps[i]
		dump.Role = cmp.Or(dump.Role, roleOfDump(dump))
	}
	for i := range set.CPU {
		if slices.ContainsFunc(set.CPU[i].Tasks, func(task evidence.Task) bool { return isBrokerThread(task.Name) }) {
			set.CPU[i].Role = evidence.RoleBroker
		}
	}
	named := remembering(func(s evidence.Subject) evidence.Subject { return withNamesOfFile(s, set.Sources[0].File) })
	set.EachOrigin(func(kind evidence.Kind, origin *evidence.Origin) {
		if kind.About == evidence.AboutProcess || kind.About == evidence.AboutHost {
			origin.Subject = named(origin.Subject)
		}
	})
}

// remembering spares a pattern's cost for each line of a log, which has few subjects.
func remembering(complete func(evidence.Subject) evidence.Subject) func(evidence.Subject) evidence.Subject {
	done := map[evidence.Subject]evidence.Subject{}
	return func(s evidence.Subject) evidence.Subject {
		if _, known := done[s]; !known {
			done[s] = complete(s)
		}
		return done[s]
	}
}

// serverFiles are the names that Kafka's start scripts give to GC logs and to standard output.
var serverFiles = map[string]evidence.Role{"kafkaserver": evidence.RoleBroker, "zookeeper-gc": evidence.RoleOther}

func withNamesOfFile(s evidence.Subject, file string) evidence.Subject {
	for start, role := range serverFiles {
		if strings.HasPrefix(strings.ToLower(path.Base(file)), start) {
			s.Role = cmp.Or(s.Role, role)
		}
	}
	s.Pod = cmp.Or(s.Pod, podIn(s.Host), podIn(file))
	if s.Pod != "" {
		s.Workload = cmp.Or(s.Workload, WorkloadOfPod(s.Pod))
	}
	return s
}

func describeLog(set *evidence.Set, log *Log) {
	texts := map[int]string{}
	for _, record := range log.Records {
		texts[record.Line] = record.Text
	}
	textOf := func(e *evidence.Event) string { return cmp.Or(texts[e.Line], e.Text) }
	for i := range set.Events {
		e := &set.Events[i]
		e.Process, e.PID = e.Stream, cmp.Or(e.PID, pidInHeader(e.Text))
		markBrokerLine(e, textOf(e))
	}
	for i := range set.Activities {
		set.Activities[i].Process = set.Activities[i].Stream
	}
	for i := range set.Settings {
		set.Settings[i].Process = set.Settings[i].Stream
	}
	prefixed := remembering(withPrefix)
	consumers, brokers, mixed := consumerStreams(set), brokerStreams(set, log), mixedStreams(set.Events, textOf)
	set.EachOrigin(func(kind evidence.Kind, origin *evidence.Origin) {
		if kind.About != evidence.AboutProcess {
			return
		}
		s := &origin.Subject
		if s.Process = cmp.Or(s.Process, log.Stream); s.Process != log.Stream {
			*s = prefixed(*s)
		}
		s.Mixed = s.Mixed || mixed[s.Process]
		if id, isBroker := brokers[s.Process]; consumers[s.Process] {
			s.Role = cmp.Or(s.Role, evidence.RoleConsumer)
		} else if isBroker {
			s.Role, s.BrokerID = evidence.RoleBroker, cmp.Or(s.BrokerID, id)
		}
	})
	for i := range set.Events {
		giveNoticeToItsSubject(&set.Events[i], textOf(&set.Events[i]))
	}
}

// pidInHeader reads Spring Boot's "INFO 14284 --- [thread]".
func pidInHeader(line string) int {
	header, _, found := strings.Cut(line, " --- [")
	if !found {
		return 0
	}
	pid, _ := strconv.Atoi(header[strings.LastIndexByte(header, ' ')+1:])
	return pid
}

var (
	// app-1 orders[4242]
	syslogPrefix = regexp.MustCompile(`^(\S+) ([^\s\[]+)(?:\[(\d+)\])?$`)
	// orders-0/app, or from the journal app-1/4242
	pathPrefix = regexp.MustCompile(`^([^\s/]+)/(?:(\d+)|([^\s/]*))$`)
)

// withPrefix takes apart what a collector put before the lines of a merged log.
func withPrefix(s evidence.Subject) evidence.Subject {
	if isNoticeStream(s.Process) {
		return s
	}
	var host, pid string
	if match := syslogPrefix.FindStringSubmatch(s.Process); match != nil {
		host, s.Workload, pid = match[1], cmp.Or(s.Workload, match[2]), match[3]
	} else if match := pathPrefix.FindStringSubmatch(s.Process); match != nil && match[2] != "" {
		host, pid = match[1], match[2]
	} else if match != nil {
		s.Pod, s.Container = cmp.Or(s.Pod, match[1]), cmp.Or(s.Container, match[3])
	} else {
		s.Workload = cmp.Or(s.Workload, WorkloadOfPod(s.Process))
	}
	if number, err := strconv.Atoi(pid); err == nil {
		s.PID = number
	}
	s.Host = cmp.Or(host, s.Host)
	return s
}

// consumerStreams finds the logs that have a line that only a consumer writes.
func consumerStreams(set *evidence.Set) map[string]bool {
	streams := map[string]bool{}
	for i := range set.Events {
		if e := &set.Events[i]; e.Role != evidence.RoleBroker && provesConsumer(e) {
			streams[e.Stream] = true
		}
	}
	for _, a := range set.Activities {
		if a.LastPartition.Known && a.LastOffset.Known || clients.NamedAsConsumer(a.Thread) {
			streams[a.Stream] = true
		}
	}
	for _, s := range set.Settings {
		streams[s.Stream] = true
	}
	return streams
}

func provesConsumer(e *evidence.Event) bool {
	switch e.Kind {
	case evidence.ClientStarted, evidence.BrokerUnreachable, evidence.AccessDenied, evidence.Throttled,
		evidence.SessionExpired, evidence.ProducerFailed, evidence.DownstreamError, evidence.OutOfMemory,
		evidence.OtherError, evidence.ProcessStarted, evidence.ProcessExited:
		// Any program, or any client of Kafka or ZooKeeper, may log these.
		return e.Group != "" || clients.NamedAsConsumer(e.Thread)
	}
	return true
}

func roleOfDump(dump *evidence.ThreadDump) evidence.Role {
	var role evidence.Role
	for i := range dump.Threads {
		thread := &dump.Threads[i]
		if doing, background := clients.DoingOf(thread.Frames); doing != "" || background ||
			strings.HasPrefix(thread.Name, evidence.HeartbeatThread) || clients.NamedAsConsumer(thread.Name) {
			return evidence.RoleConsumer
		}
		if isBrokerThread(thread.Name) {
			role = evidence.RoleBroker
		}
	}
	return role
}
