package who

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

// clue is a reason to take a source to be of the process that wrote a log. It counts where it points to one log alone.
type clue struct {
	because string
	holds   func(s, log *source) bool
	proves  bool
	weak    bool // it says only where the file was found
}

// clues are tried in this order.
var clues = []clue{
	{because: "going by the pod", holds: inOnePod, proves: true},
	{because: "going by the process id", holds: shareProcessID, proves: true},
	{because: "going by a thread's name", holds: shareThread},
	{because: "going by the names", holds: namedAlike},
	{because: "as the log stops or starts anew", holds: diedThen},
	{because: "going by the folder", holds: inOneFolder, weak: true},
	{because: "going by the host", holds: onOneHost, weak: true},
	{because: "as no other application is among the files", holds: namesNobodyElse, weak: true},
}

func inOnePod(s, log *source) bool { return s.InPodOf(log.Subject) }

// lowestTellingPID is above the ids that the first processes of every container have.
const lowestTellingPID = 100

func shareProcessID(s, log *source) bool {
	return s.PID >= lowestTellingPID && slices.Contains(log.pids, s.PID)
}

// commonThread matches the names that runtimes give to the threads of any program.
var commonThread = regexp.MustCompile(`^(?:main|MainThread|Thread-\d+|pool-\d+-thread-\d+|\d+)$`)

func shareThread(s, log *source) bool {
	for thread := range log.threadSpans {
		if s.threads[thread] && !commonThread.MatchString(thread) {
			return true
		}
	}
	return false
}

func namedAlike(s, log *source) bool {
	stem := log.stem
	if s.form == isNotice {
		program, _, _ := strings.Cut(s.Process, " on ")
		isReplica := slices.Equal(stem, wordsOf(cmp.Or(s.Pod, program)))
		return len(stem) > 0 && (isReplica || slices.Equal(stem, wordsOf(s.Workload)))
	}
	// app-1/app.log and app-2/app-gc.log are not one process's.
	sameFolders := s.folder() == log.folder() || len(s.telling(s.folder())) == 0
	own := stemOf(s.file)
	if len(own) > 0 {
		return sameFolders && slices.Equal(own, stem)
	}
	return sameFolders && containsRun(wordsOf(path.Base(s.file)), stem)
}

// restartWithin is how soon a process that was killed is back, or how long before that its log fell silent.
const restartWithin = time.Minute

// diedThen is for the kernel's and a supervisor's notices. A pod is known by its name alone.
func diedThen(s, log *source) bool {
	if s.form != isNotice || s.Pod != "" {
		return false
	}
	if isNoticeStream(s.Process) && !mayBeProgramOf(s.Runtime, log.clientRuntime) {
		return false
	}
	if len(s.lines) == 0 {
		return s.Runtime != "" && len(log.restarts) > 0 // dmesg gives only the time since boot
	}
	return slices.ContainsFunc(s.lines, func(at time.Time) bool {
		return slices.ContainsFunc(log.restarts, func(restart time.Time) bool { return restart.Sub(at).Abs() <= restartWithin })
	})
}

// mayBeProgramOf compares what the kernel called a process with a client's runtime. A Go program has a name of its own.
func mayBeProgramOf(killed, client evidence.Runtime) bool {
	if killed == "" {
		return client == evidence.Go
	}
	return client == "" || client == killed
}

// inOneFolder does not give a broker what lies among all the other evidence.
func inOneFolder(s, log *source) bool {
	return s.folder() == log.folder() && (log.Role != evidence.RoleBroker || s.folder() != ".")
}

func onOneHost(s, log *source) bool { return evidence.SameHost(s.Host, log.Host) }

// namesNobodyElse allows folders such as gc/ and dumps/.
func namesNobodyElse(s, log *source) bool {
	isLogs := func(word string) bool { return slices.Contains(log.telling(log.file), word) }
	foreign := slices.DeleteFunc(tellingWords(s.folder()), isLogs)
	return log.Role != evidence.RoleBroker && len(foreign) == 0
}

// isSiblingOf reports whether a file is named for another replica than the log is: app-2/gc.log beside app-1/app.log.
func (s *source) isSiblingOf(log *source) bool {
	numberedApart := func(a, b []string) bool {
		own := tellingWords(strings.Join(a, " "))
		hasNumbers := !slices.Equal(a, own) && !slices.Equal(b, own)
		return len(own) > 0 && hasNumbers && !slices.Equal(a, b) && slices.Equal(own, tellingWords(strings.Join(b, " ")))
	}
	return numberedApart(stemOf(s.file), log.stem) || numberedApart(stemOf(s.folder()), stemOf(log.folder()))
}

// mayBelongWith compares what the two say of themselves.
func (s *source) mayBelongWith(log *source) bool {
	otherRuntime := s.Runtime != "" && log.Runtime != "" && s.Runtime != log.Runtime
	otherRole := s.Role != "" && (s.Role == evidence.RoleBroker) != (log.Role == evidence.RoleBroker)
	otherGroups := s.Role == evidence.RoleConsumer && len(s.groups) > 0 && len(log.groups) > 0 && !s.groups.meets(log.groups)
	return s.Role != evidence.RoleOther && s.MayRunWith(log.Subject) && !otherRuntime && !otherRole && !otherGroups
}

// contradicts reports whether the log shows its process doing what the source's could not.
func (s *source) contradicts(log *source) bool {
	if log.Mixed {
		return false
	}
	return slices.ContainsFunc(s.pauses, log.wroteDuring) || s.Role == "" && slices.ContainsFunc(s.dumps, log.ranThreadNotIn)
}

func (s *source) wroteDuring(pause *evidence.GCPause) bool {
	const rounding = time.Second // of either log's times
	from, to := pause.Start.Add(rounding), pause.Start.Add(pause.Duration-rounding)
	next, _ := slices.BinarySearchFunc(s.lines, from, time.Time.Compare)
	return !pause.Stall && !pause.Start.IsZero() && next < len(s.lines) && s.lines[next].Before(to)
}

// ranThreadNotIn reports whether a whole dump has none of the threads that polled before and after it.
func (s *source) ranThreadNotIn(dump *evidence.ThreadDump) bool {
	const slack = 3 * time.Second // a dump's time has whole seconds, and is taken before its threads are
	ran := false
	for name, seen := range s.threadSpans {
		if slices.ContainsFunc(dump.Threads, func(t evidence.Thread) bool { return evidence.SameThread(t.Name, name) }) {
			return false
		}
		ran = ran || seen.From.Before(dump.At.Add(-slack)) && seen.To.After(dump.At.Add(slack))
	}
	isJVM := dump.Runtime == "" || dump.Runtime == evidence.JVM
	return ran && isJVM && dump.Exact() && !dump.Partial
}

func (s *source) mayBeSameJVM(other *source) bool {
	return slices.ContainsFunc(other.dumps, func(dump *evidence.ThreadDump) bool {
		a, b := s.dumps[0].Eldest().NativeID, dump.Eldest().NativeID
		if a != 0 && b != 0 {
			return a == b
		}
		return s.MayBe(other.Subject)
	})
}
