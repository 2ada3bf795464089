// Package stacks finds the consumers' threads in thread dumps, and says what they were doing.
package stacks

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/lagmortem/lagmortem/analyze/internal/cite"
	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/subjects"
	"github.com/lagmortem/lagmortem/internal/clients"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
	"github.com/lagmortem/lagmortem/internal/runtimes"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

// Thread is a thread that polls and runs the handler, across the dumps of the episode.
type Thread struct {
	Name, Host string
	Process    string              // tells JVMs apart
	PID        int                 // 0 if unknown
	Consumer   *clientlog.Consumer // its side in the logs, if known
	// Guessed means that no frame, log line or sibling shows it to be a consumer's.
	Guessed bool
	// Worker means that it does not poll, and is handed the records.
	Worker bool
	Stacks []Stack

	log string // its process's, if known
}

// MayBe reports whether the thread may be a consumer's: it is, or nothing says that it is another's.
func (t *Thread) MayBe(c *clientlog.Consumer) bool {
	inOtherProcess := c != nil && t.log != "" && t.log != c.Stream
	return t.Consumer == c || t.Consumer == nil && !inOtherProcess
}

// LastStay is the thread's longest run of stacks in its handler, and of two such the later.
func (t *Thread) LastStay() []Stack {
	var longest []Stack
	for from := 0; from < len(t.Stacks); from++ {
		to := from
		for to < len(t.Stacks) && t.Stacks[to].Doing == InHandler {
			to++
		}
		if to-from >= len(longest) {
			longest = t.Stacks[from:to]
		}
		from = to
	}
	return longest
}

// Profile is what the dumps of an episode show.
type Profile struct {
	Threads   []*Thread // the consumers' own
	Workers   []*Thread // those that they hand records to
	Dumps     []*evidence.ThreadDump
	Deadlocks []Deadlock
}

// Read follows the consumers' threads through the dumps that were taken within a span, or can't be placed.
// Other dumps only help to tell which threads those are, and the notes count them.
func Read(dumps []evidence.ThreadDump, log *clientlog.Log, span timespan.Span) (profile *Profile, notes []string) {
	p := &Profile{Dumps: lists.Filter(lists.Pointers(dumps), func(d *evidence.ThreadDump) bool {
		return !d.Exact() || span.Holds(d.At)
	})}
	if left := len(dumps) - len(p.Dumps); left > 0 {
		notes = []string{human.Count(left, "thread dump") + " from outside the incident went unused."}
	}
	slices.SortStableFunc(p.Dumps, func(a, b *evidence.ThreadDump) int { return cite.InOrder(a.At, b.At, a.Origin, b.Origin) })
	known := identifyThreads(dumps, log)
	for _, dump := range p.Dumps {
		for i := range dump.Threads {
			if thread := known.threadAt(dump, i); thread != nil && len(dump.Threads[i].Frames) > 0 {
				if len(thread.Stacks) == 0 {
					p.Threads = append(p.Threads, thread)
				}
				thread.Stacks = append(thread.Stacks, stackOf(dump, i))
			}
		}
		p.Deadlocks = append(p.Deadlocks, deadlocksIn(dump, known)...)
	}
	p.Workers = followWorkers(p.Dumps, known)
	slices.SortStableFunc(p.Threads, func(a, b *Thread) int {
		return cmp.Or(cmp.Compare(a.Process, b.Process), cmp.Compare(a.Name, b.Name))
	})
	return p, notes
}

// LeftGroup returns a heartbeat thread that is switched off in the last dump of
// a JVM, which shows that its client is out of the group.
func (p *Profile) LeftGroup(thread *Thread) (Stack, bool) {
	dump := thread.Stacks[len(thread.Stacks)-1].Dump
	for i := range dump.Threads {
		if t := &dump.Threads[i]; strings.HasPrefix(t.Name, evidence.HeartbeatThread) && t.State == evidence.Waiting &&
			runtimes.HasFrame(lists.First(t.Frames, 1), "Object.wait", "Object.wait0") {
			return stackOf(dump, i), true
		}
	}
	return Stack{}, false
}

// ThreadsOf returns the threads that may own the tracks: exactly those where
// logs tell, else all on the owners' hosts.
func (p *Profile) ThreadsOf(tracks []*lag.Track) []*Thread {
	hosts := lists.Distinct(tracks, func(t *lag.Track) string { return t.Owner.Host })
	owners, logs := map[*clientlog.Consumer]bool{}, map[string]bool{}
	unlogged, unowned := len(tracks) == 0, len(tracks) == 0
	for _, track := range tracks {
		if owner := track.Owner.Consumer; owner != nil {
			owners[owner], logs[owner.Stream] = true, true
		} else {
			unlogged, unowned = true, unowned || track.Owner.Member == ""
		}
	}
	return lists.Filter(p.Threads, func(t *Thread) bool {
		switch {
		case t.Consumer != nil && (!unlogged || !unowned && len(t.Consumer.Members) > 0):
			return owners[t.Consumer]
		case t.log != "" && !unlogged:
			return logs[t.log]
		}
		return subjects.MayBeAmong(t.Host, hosts)
	})
}

const (
	// nearlyAlways leaves room for the stacks in which an idle thread happens to handle a record.
	nearlyAlways = 3.0 / 4
	// mostlyAtWork is more than a thread with records to spare is caught in its handler by chance.
	mostlyAtWork = 2.0 / 3
)

// WaitsInPoll reports whether dumps show the threads to be short of records:
// nearly always in poll, and none of them mostly at work.
func WaitsInPoll(threads []*Thread) bool {
	all := Of(threads)
	atWork := slices.ContainsFunc(threads, func(t *Thread) bool {
		return len(t.Stacks) > 1 && Share(t.Stacks, InHandler) > mostlyAtWork
	})
	return len(all) >= 2 && Share(all, InPoll) >= nearlyAlways && !atWork
}

// StillInHandler reports whether the last dump of a consumer's thread since a time shows it in its handler.
func StillInHandler(dumps []evidence.ThreadDump, c *clientlog.Consumer, since time.Time) bool {
	held, latest := false, since
	for _, dump := range lists.Pointers(dumps) {
		if !dump.Exact() || dump.At.Before(latest) || !mayRunOn(c, dump.Host) {
			continue
		}
		for i := range dump.Threads {
			thread := &dump.Threads[i]
			doing, _ := clients.DoingOf(thread.Frames)
			deadlocked := thread.WaitsFor.Known && len(dump.Deadlocks) > 0
			isHeld := doing == InHandler || deadlocked
			// The new protocol's log does not name the polling thread.
			if unnamed := len(c.Threads) == 0 && isHeld; unnamed || c.PollsOn(thread.Name) {
				held, latest = cmp.Or(doing, InHandler) == InHandler, dump.At
			}
		}
	}
	return held
}
