package who

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

// Resolve gives every dump, GC log and notice the process that it is of, names the hosts behind
// addresses, and records its reasons in the set's Aliases.
func Resolve(set *evidence.Set) {
	all := sourcesOf(set)
	r := resolver{set: set, all: all, joined: map[*source][]*source{}}
	for _, s := range all {
		if s.form == isLog {
			r.logs = append(r.logs, s)
			s.Workload = cmp.Or(s.Workload, strings.Join(s.telling(s.file), "-"))
		}
	}
	r.joinStatusReports()
	// Files whose names say nothing go first, so that one named for somebody else finds its place taken.
	companions := slices.DeleteFunc(slices.Clone(all), func(s *source) bool { return s.form == isLog })
	slices.SortStableFunc(companions, func(a, b *source) int { return cmp.Compare(len(a.telling(a.file)), len(b.telling(b.file))) })
	for _, s := range companions {
		r.place(s)
	}
	r.resolveAddresses()
	for _, s := range all {
		s.writeBack()
	}
	renameStreams(set)
}

type resolver struct {
	set       *evidence.Set
	all, logs []*source
	joined    map[*source][]*source // by log
}

// joinStatusReports gives an untimed report on clients, such as Connect's status, to the one log that has those clients.
func (r *resolver) joinStatusReports() {
	timed := filter(r.logs, func(log *source) bool { return len(log.lines) > 0 })
	r.logs = slices.DeleteFunc(r.logs, func(s *source) bool {
		if len(s.lines) > 0 {
			return false
		}
		own := filter(timed, func(log *source) bool {
			return log.Role != evidence.RoleBroker && log.clientIDs.meets(s.clientIDs)
		})
		isReport := len(own) == 1
		if isReport {
			r.join(s, own[0], clue{because: "going by the client ids", proves: true})
		}
		return isReport
	})
}

// place joins a source to the log of its process, if there is one.
func (r *resolver) place(s *source) {
	if s.form == isHostWide && (s.Host != "" || s.Pod != "") && s.PID == 0 {
		return
	}
	possible := filter(r.logs, s.mayBelongWith)
	candidates := filter(possible, func(log *source) bool { return !s.contradicts(log) })
	for _, clue := range clues {
		if clue.weak && !r.mayBeSupposed(s) {
			continue
		}
		logs := mostLikely(filter(candidates, func(log *source) bool {
			return clue.holds(s, log) && (!clue.weak || !s.isSiblingOf(log))
		}))
		if clue.weak && r.isTaken(s, logs) {
			s.Role = evidence.RoleOther
			break
		}
		if len(logs) == 1 {
			r.join(s, logs[0], clue)
			return
		}
		if len(logs) > 1 && clue.weak {
			s.Workload = cmp.Or(s.Workload, sharedWorkload(logs))
			possible = nil
			break
		}
	}
	r.leaveApart(s, len(possible) > 0 && len(candidates) == 0)
}

func (r *resolver) join(s, log *source, by clue) {
	s.Process, s.Workload, s.Mixed = log.Process, log.Workload, log.Mixed
	s.Role, s.Host, s.Pod = cmp.Or(s.Role, log.Role), cmp.Or(s.Host, log.Host), cmp.Or(s.Pod, log.Pod)
	r.joined[log] = append(r.joined[log], s)
	alias := evidence.Alias{
		Kind: evidence.FileOfProcess, Name: s.origins[0].File, Of: log.Process, Because: by.because, Supposed: !by.proves,
	}
	if !slices.Contains(r.set.Aliases, alias) {
		r.set.Aliases = append(r.set.Aliases, alias)
	}
}

func (r *resolver) leaveApart(s *source, contradicted bool) {
	if s.Role == "" && (contradicted || r.isOtherJVM(s)) {
		s.Role = evidence.RoleOther
	}
	if s.Process == "" && (s.form != isHostWide || s.Host == "") {
		s.Process = s.ownName()
	}
	if len(r.logs) > 0 && s.form != isNotice {
		if siblings := filter(r.logs, s.isSiblingOf); len(siblings) > 0 {
			s.Workload = cmp.Or(s.Workload, sharedWorkload(siblings))
		}
		s.Workload = cmp.Or(s.Workload, strings.Join(s.telling(s.folder()), "-"))
	}
}

// mayBeSupposed reports whether lying beside a log is reason enough. A notice names its subject,
// which needs a better reason, unless a supervisor runs nothing else.
func (r *resolver) mayBeSupposed(s *source) bool {
	if s.form != isNotice {
		return !r.isOtherJVM(s)
	}
	return !isNoticeStream(s.Process) && !slices.ContainsFunc(r.all, func(other *source) bool {
		return other.form == isNotice && other.file == s.file && other.Workload != s.Workload
	})
}

// isOtherJVM reports whether a dump shows no consumer, while the dumps beside it show one in another JVM.
func (r *resolver) isOtherJVM(s *source) bool {
	if len(s.dumps) == 0 || s.Role != "" || s.Runtime != evidence.JVM || s.dumps[0].Partial {
		return false
	}
	consumers := filter(r.all, func(other *source) bool {
		return other.form == isProbe && len(other.dumps) > 0 && other.Role == evidence.RoleConsumer && s.MayRunWith(other.Subject)
	})
	return len(consumers) > 0 && !slices.ContainsFunc(consumers, s.mayBeSameJVM)
}

// isTaken reports whether a GC log that is named for somebody else lies beside the one of each log's own process.
func (r *resolver) isTaken(s *source, logs []*source) bool {
	hasOwn := func(log *source) bool {
		return slices.ContainsFunc(r.joined[log], func(other *source) bool {
			return len(other.pauses) > 0 && !slices.Equal(other.telling(other.file), s.telling(s.file))
		})
	}
	return len(s.pauses) > 0 && len(logs) > 0 && len(filter(logs, hasOwn)) == len(logs)
}

// mostLikely keeps the consumers' logs if there are any, and else those of applications before those of brokers.
func mostLikely(logs []*source) []*source {
	for _, role := range []evidence.Role{evidence.RoleConsumer, ""} {
		if own := filter(logs, func(log *source) bool { return log.Role == role }); len(own) > 0 {
			return own
		}
	}
	return logs
}

func sharedWorkload(logs []*source) string {
	if slices.ContainsFunc(logs, func(log *source) bool { return log.Workload != logs[0].Workload }) {
		return ""
	}
	return logs[0].Workload
}

func (s *source) writeBack() {
	for _, origin := range s.origins {
		origin.Process, origin.Workload, origin.Role, origin.Mixed = s.Process, s.Workload, s.Role, s.Mixed
		origin.Host, origin.Pod = cmp.Or(origin.Host, s.Host), cmp.Or(origin.Pod, s.Pod)
	}
}

// renameStreams makes what a process printed, and what was noted about it, a part of its log.
func renameStreams(set *evidence.Set) {
	for i := range set.Events {
		set.Events[i].Stream = cmp.Or(set.Events[i].Process, set.Events[i].Stream)
	}
	for i := range set.Activities {
		set.Activities[i].Stream = set.Activities[i].Process
	}
}

func filter(all []*source, keep func(*source) bool) []*source {
	var kept []*source
	for _, s := range all {
		if keep(s) {
			kept = append(kept, s)
		}
	}
	return kept
}
