package who

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/lagmortem/lagmortem/internal/clients"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

// source is what one log, or one other file, shows of one subject.
type source struct {
	evidence.Subject
	form    form
	kind    string   // of its first observation
	file    string   // below the folder that holds all the evidence
	stem    []string // of a log: the words that its companions' names repeat
	origins []*evidence.Origin

	groups, threads, members, clientIDs names
	pids                                []int

	// Of a log or a notice.
	lines         []time.Time // in order
	restarts      []time.Time // when a client was built, or the log fell silent for good
	threadSpans   map[string]timespan.Span
	clientRuntime evidence.Runtime // that its Kafka client implies
	// Of other files.
	dumps  []*evidence.ThreadDump
	pauses []*evidence.GCPause
}

// form says how a source comes by its process.
type form int

const (
	isLog      form = iota // it stands for one
	isOutput               // what a process printed beside its log
	isNotice               // what another wrote about it
	isProbe                // dumps or GC figures
	isHostWide             // a machine's figures
)

type names map[string]bool

func (n *names) add(name string) {
	if name == "" {
		return
	}
	if *n == nil {
		*n = names{}
	}
	(*n)[name] = true
}

func (n names) meets(other names) bool {
	for name := range n {
		if other[name] {
			return true
		}
	}
	return false
}

// sources sorts observations by subject, in the order of the files' names.
type sources struct {
	all      []*source
	byKey    map[sourceKey]*source
	byOrigin map[*evidence.Origin]*source
	root     string
	// roles holds those of the logs. One rotated file may show what the others do not.
	roles map[string]evidence.Role
}

type sourceKey struct {
	file, kind string
	evidence.Subject
}

func sourcesOf(set *evidence.Set) []*source {
	s := sources{byKey: map[sourceKey]*source{}, byOrigin: map[*evidence.Origin]*source{}}
	var files []string
	var end time.Time
	for _, read := range set.Sources {
		if !read.Failed {
			files, end = append(files, read.File), timespan.Later(end, read.To)
		}
	}
	s.root = commonFolder(files)
	s.roles = map[string]evidence.Role{}
	set.EachOrigin(func(_ evidence.Kind, origin *evidence.Origin) {
		if origin.Process != "" && origin.Role != "" && s.roles[origin.Process] != evidence.RoleConsumer {
			s.roles[origin.Process] = origin.Role
		}
	})
	set.EachOrigin(s.add)
	for i := range set.Events {
		// What Kafka's tools say of the cluster is no process's.
		if of := s.byOrigin[&set.Events[i].Origin]; of != nil {
			of.addEvent(&set.Events[i])
		}
	}
	for i := range set.Activities {
		if of := s.byOrigin[&set.Activities[i].Origin]; of != nil {
			of.addActivity(&set.Activities[i])
		}
	}
	for i := range set.Dumps {
		s.byOrigin[&set.Dumps[i].Origin].addDump(&set.Dumps[i])
	}
	for i := range set.GCPauses {
		of := s.byOrigin[&set.GCPauses[i].Origin]
		of.pauses = append(of.pauses, &set.GCPauses[i])
	}
	logEnds := map[string]time.Time{}
	for _, read := range set.Sources {
		logEnds[read.File] = timespan.Later(logEnds[read.File], read.To)
	}
	for _, one := range s.all {
		one.finish(logEnds, end)
	}
	slices.SortStableFunc(s.all, func(a, b *source) int { return a.origins[0].CompareFile(b.origins[0]) })
	return s.all
}

func (s *sources) add(kind evidence.Kind, origin *evidence.Origin) {
	key, form := sourceKey{Subject: evidence.Subject{Process: origin.Process}}, isLog
	switch {
	case origin.Process != "":
	case kind.About == evidence.AboutHost:
		key, form = sourceKey{origin.File, kind.Name, origin.Subject}, isHostWide
	case kind.About == evidence.AboutProcess && kind.Fewest > 0:
		key, form = sourceKey{origin.File, kind.Name, origin.Subject}, isProbe
	default:
		return
	}
	// A broker's lines among a consumer's stay the broker's.
	origin.Role = cmp.Or(origin.Role, s.roles[origin.Process])
	key.Role = origin.Role
	of := s.byKey[key]
	if of == nil {
		of = &source{Subject: origin.Subject, form: form, kind: kind.Name, file: strings.TrimPrefix(origin.File, s.root)}
		s.all, s.byKey[key] = append(s.all, of), of
	}
	of.origins, s.byOrigin[origin] = append(of.origins, origin), of
	of.Mixed, of.Runtime = of.Mixed || origin.Mixed, cmp.Or(of.Runtime, origin.Runtime)
	if origin.PID != 0 && !slices.Contains(of.pids, origin.PID) {
		of.pids = append(of.pids, origin.PID)
	}
}

func (s *source) addEvent(e *evidence.Event) {
	aboutAnother := e.Kind == evidence.ProcessStarted || e.Kind == evidence.ProcessExited || isNoticeStream(e.Stream)
	if aboutAnother && s.origins[0] == &e.Origin && s.Role != evidence.RoleConsumer {
		s.form = isNotice
	}
	s.threads.add(e.Thread)
	s.groups.add(e.Group)
	s.clientIDs.add(e.ClientID)
	if e.Kind != evidence.AssignmentShare {
		s.members.add(e.Member)
	}
	if s.clientRuntime == "" && e.Client != "" {
		s.clientRuntime = clients.Of(e.Client).Runtime().ID
	}
	if e.Rough || e.At.IsZero() {
		return
	}
	s.lines = append(s.lines, e.At)
	if e.Kind == evidence.ClientStarted || e.Kind == evidence.Subscribed {
		s.restarts = append(s.restarts, e.At)
	}
	if e.Kind == evidence.Assigned || e.Kind == evidence.Joining || s.threadSpans[e.Thread].Known() {
		s.sawThread(e.Thread, e.At, e.At)
	}
}

func (s *source) addActivity(a *evidence.Activity) {
	s.threads.add(a.Thread)
	if !a.From.IsZero() {
		s.lines = append(s.lines, a.From, a.To)
	}
	if a.LastOffset.Known || s.threadSpans[a.Thread].Known() {
		s.sawThread(a.Thread, a.From, a.To)
	}
}

// sawThread widens the time in which a thread that polls was seen to run.
func (s *source) sawThread(thread string, from, to time.Time) {
	if thread == "" || from.IsZero() {
		return
	}
	if s.threadSpans == nil {
		s.threadSpans = map[string]timespan.Span{}
	}
	s.threadSpans[thread] = s.threadSpans[thread].With(from).With(to)
}

func (s *source) addDump(dump *evidence.ThreadDump) {
	s.dumps, s.Runtime = append(s.dumps, dump), cmp.Or(s.Runtime, evidence.JVM)
	for _, group := range dump.Groups() {
		s.groups.add(group)
	}
}

// lastingSilence is how much earlier than the other evidence a log must end to show that its process did.
const lastingSilence = 30 * time.Second

func (s *source) finish(logEnds map[string]time.Time, evidenceEnd time.Time) {
	slices.SortFunc(s.lines, time.Time.Compare)
	switch {
	case s.form == isProbe && s.dumps == nil:
		s.Runtime = cmp.Or(s.Runtime, evidence.JVM)
	case s.form == isLog && s.Role == "" && s.Workload == "" && isOutputFile(s.file):
		s.form = isOutput
	case s.form == isLog:
		if s.stem = stemOf(s.file); s.Workload != "" {
			s.stem = wordsOf(cmp.Or(s.Pod, s.Process)) // a merged log's name is that of all its processes
		}
		s.restarts = slices.DeleteFunc(s.restarts, func(at time.Time) bool { return at.Sub(s.lines[0]) < firstStart })
		var end time.Time
		for _, origin := range []*evidence.Origin{s.origins[0], s.origins[len(s.origins)-1]} {
			end = timespan.Later(end, logEnds[origin.File])
		}
		if !end.IsZero() && evidenceEnd.Sub(end) >= lastingSilence {
			s.restarts = append(s.restarts, end)
		}
	}
}

// firstStart is how long an application takes to build all its clients.
const firstStart = 5 * time.Second

func (s *source) isMeasured() bool { return s.form == isProbe || s.form == isHostWide }

func (s *source) folder() string { return path.Dir(s.file) }

// ownName is the Process of a file that belongs with no log.
func (s *source) ownName() string {
	switch {
	case s.Pod != "":
		return "pod " + s.Pod
	case s.PID != 0:
		return onHost("pid "+strconv.Itoa(s.PID), s.Host)
	case len(s.dumps) > 0 && s.Runtime != evidence.JVM:
		// Nothing inside a goroutine dump tells its process from another, and one process's are often in several files.
		return onHost(strings.TrimSpace(path.Join(strings.TrimPrefix(s.folder(), "."), replicaIn(s.file))+" dumps"), s.Host)
	}
	return onHost(s.origins[0].File, s.Host)
}

// telling lists the words of a path that say whose a file is. A host's name does not.
func (s *source) telling(name string) []string {
	elements := slices.DeleteFunc(strings.Split(name, "/"), func(element string) bool { return element == s.Host })
	return tellingWords(strings.Join(elements, "/"))
}
