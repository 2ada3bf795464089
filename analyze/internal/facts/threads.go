package facts

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

// Thread is a thread that polls and runs the handler, across the dumps of the episode.
type Thread struct {
	Name, Host string
	Process    string    // tells JVMs apart
	PID        int       // 0 if unknown
	Consumer   *Consumer // its side in the logs, if known
	// Guessed means that no frame, log line or sibling shows it to be a consumer's.
	Guessed   bool
	Sightings []Sighting
}

// MayBe reports whether the thread may be a consumer's: it is, or nothing says whose it is.
func (t *Thread) MayBe(c *Consumer) bool { return t.Consumer == nil || t.Consumer == c }

type threadKey struct {
	process, name string
	id, nativeID  int64
}

func keyOf(process string, thread *evidence.Thread) threadKey {
	return threadKey{process, thread.Name, thread.ID, thread.NativeID}
}

func (g *Group) readThreads() {
	g.identifyJVMs()
	bears := g.duringTrouble()
	for i := range g.seen.Dumps {
		if dump := &g.seen.Dumps[i]; bears(dump.Stamp) {
			g.Dumps = append(g.Dumps, dump)
		}
	}
	if left := len(g.seen.Dumps) - len(g.Dumps); left > 0 {
		g.note(fmt.Sprintf("%s from outside the episode went unused.", human.Count(left, "thread dump")))
	}
	slices.SortStableFunc(g.Dumps, func(a, b *evidence.ThreadDump) int {
		return inOrder(a.At, b.At, a.Origin, b.Origin)
	})
	threads := g.identifyThreads()
	for _, dump := range g.Dumps {
		process := g.jvms[dump].name
		for i := range dump.Threads {
			if thread := threads[keyOf(process, &dump.Threads[i])]; thread != nil && len(dump.Threads[i].Frames) > 0 {
				if len(thread.Sightings) == 0 {
					g.Threads = append(g.Threads, thread)
				}
				thread.Sightings = append(thread.Sightings, sight(dump, i))
			}
		}
		g.noteDeadlocks(dump, func(i int) *Thread { return threads[keyOf(process, &dump.Threads[i])] })
	}
	slices.SortStableFunc(g.Threads, func(a, b *Thread) int { return cmp.Or(cmp.Compare(a.Process, b.Process), cmp.Compare(a.Name, b.Name)) })
}

var (
	digits       = regexp.MustCompile(`\d+`)
	consumerLike = regexp.MustCompile(`(?i)consum|kafka|listen|poll`)
)

// family is what the threads of one pool share: their name but for its numbers, and the bottom of their stack.
func family(thread *evidence.Thread) string {
	name := digits.ReplaceAllString(thread.Name, "#")
	for _, frame := range slices.Backward(thread.Frames) {
		if isApplication(frame) {
			return name + " " + frame.Method
		}
	}
	return name
}

// identifyThreads finds the consumers' threads. A plain consumer has no Kafka
// frame while it is in its handler, so a log, another dump or a sibling must tell.
func (g *Group) identifyThreads() map[threadKey]*Thread {
	found, rejected, families := map[threadKey]*Thread{}, map[threadKey]bool{}, map[string]bool{}
	visit := func(test func(*evidence.ThreadDump, *evidence.Thread) bool, guessed bool) {
		for i := range g.seen.Dumps {
			dump := &g.seen.Dumps[i]
			process := g.jvms[dump].name
			for j := range dump.Threads {
				thread := &dump.Threads[j]
				key := keyOf(process, thread)
				if found[key] != nil || rejected[key] || len(thread.Frames) == 0 {
					continue
				}
				if _, background := doingOf(thread.Frames); background || strings.HasPrefix(thread.Name, heartbeatPrefix) {
					rejected[key] = true
				} else if test(dump, thread) {
					found[key] = &Thread{
						Name: thread.Name, Host: dump.Host, Process: process, PID: dump.PID,
						Consumer: g.consumerOn(dump, thread.Name), Guessed: guessed,
					}
					families[family(thread)] = true
				}
			}
		}
	}
	visit(func(dump *evidence.ThreadDump, thread *evidence.Thread) bool {
		doing, _ := doingOf(thread.Frames)
		return doing != "" || len(g.consumersOn(dump, thread.Name)) > 0
	}, false)
	visit(func(_ *evidence.ThreadDump, thread *evidence.Thread) bool {
		return len(families) > 0 && slices.ContainsFunc(thread.Frames, isApplication) && families[family(thread)]
	}, false)
	if len(found) == 0 {
		visit(func(dump *evidence.ThreadDump, thread *evidence.Thread) bool {
			frame, own := TopApplicationFrame(thread.Frames)
			idleMain := thread.Name == "main" && waitOf(thread) == Parked
			named := thread.Name == "main" || consumerLike.MatchString(thread.Name+frame.Method)
			return own && named && !idleMain && len(heartbeatGroups(dump)) > 0
		}, true)
	}
	return found
}

func (g *Group) consumersOn(dump *evidence.ThreadDump, thread string) []*Consumer {
	return Filter(g.Consumers, func(c *Consumer) bool {
		stream := g.jvms[dump].stream
		return (stream == "" || stream == c.Stream) && (c.Host == "" || MayBeAmong(dump.Host, []string{c.Host})) &&
			c.pollsOn(thread)
	})
}

// consumerOn is nil where replicas on unnamed hosts share the thread's name.
func (g *Group) consumerOn(dump *evidence.ThreadDump, thread string) *Consumer {
	if consumers := g.consumersOn(dump, thread); len(consumers) == 1 {
		return consumers[0]
	}
	return nil
}

// LeftGroup returns a heartbeat thread that is switched off in the last dump of
// a JVM, which shows that its client is out of the group.
func (g *Group) LeftGroup(thread *Thread) (Sighting, bool) {
	dump := thread.Sightings[len(thread.Sightings)-1].Dump
	for i := range dump.Threads {
		if t := &dump.Threads[i]; strings.HasPrefix(t.Name, heartbeatPrefix) && t.State == evidence.Waiting &&
			hasFrame(First(t.Frames, 1), []string{"Object.wait", "Object.wait0"}) {
			return sight(dump, i), true
		}
	}
	return Sighting{}, false
}

// ThreadsOf returns the threads that may own the tracks: exactly those where
// logs tell, else all on the owners' hosts.
func (g *Group) ThreadsOf(tracks []*Track) []*Thread {
	hosts := Distinct(tracks, func(t *Track) string { return t.Owner.Host })
	owners, unknown := map[*Consumer]bool{}, len(tracks) == 0
	for _, track := range tracks {
		owners[track.Owner.Consumer] = true
		unknown = unknown || track.Owner.Consumer == nil
	}
	return Filter(g.Threads, func(t *Thread) bool {
		if t.Consumer != nil && !unknown {
			return owners[t.Consumer]
		}
		return MayBeAmong(t.Host, hosts)
	})
}
