package facts

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

// Sighting is a thread in one dump.
type Sighting struct {
	*evidence.Thread
	Dump  *evidence.ThreadDump
	Doing Doing
	Wait  Wait
}

func sight(dump *evidence.ThreadDump, index int) Sighting {
	thread := &dump.Threads[index]
	doing, _ := doingOf(thread.Frames)
	return Sighting{Thread: thread, Dump: dump, Doing: cmp.Or(doing, InHandler), Wait: waitOf(thread)}
}

// Quote shows the top of the stack and the application's frames below it.
func (s Sighting) Quote() Quote {
	const topFrames, ownFrames = 2, 3
	lines := []string{strings.TrimSpace(fmt.Sprintf(`"%s" %s`, s.Name, s.State))}
	if s.CPU.Known {
		lines[0] += fmt.Sprintf(" cpu=%.2fms", float64(s.CPU.Value)/float64(time.Millisecond))
	}
	own, skipped := 0, false
	for i, frame := range s.Frames {
		polls := hasFrame(s.Frames[i:i+1], []string{".KafkaConsumer.poll", "ConsumerIterator.makeNext"})
		telling := own < ownFrames && (polls || isApplication(frame))
		if i >= topFrames && !telling {
			skipped = true
			continue
		}
		if skipped {
			lines, skipped = append(lines, "    ..."), false
		}
		if telling {
			own++
		}
		lines = append(lines, fmt.Sprintf("    at %s(%s)", frame.Method, frame.Location))
	}
	return Quote{File: s.Dump.File, Line: s.Line, Text: strings.Join(lines, "\n"), Kind: evidence.KindThreadDump}
}

// Between is the time from one sighting of a thread to a later one; 0 if unknown.
func Between(a, b Sighting) time.Duration {
	if a.Elapsed.Known && b.Elapsed.Known {
		return max(b.Elapsed.Value-a.Elapsed.Value, 0)
	}
	if a.Dump.Exact() && b.Dump.Exact() {
		return b.Dump.At.Sub(a.Dump.At)
	}
	return 0
}

// CPUShare is the part of one core that a thread used across its sightings.
func CPUShare(sightings []Sighting) evidence.Maybe[float64] {
	first, last := sightings[0], sightings[len(sightings)-1]
	if span := Between(first, last); span > 0 && first.CPU.Known && last.CPU.Known {
		return evidence.Known(float64(last.CPU.Value-first.CPU.Value) / float64(span))
	}
	return last.Thread.CPUShare
}

// Sightings gathers those of several threads.
func Sightings(threads []*Thread) []Sighting {
	var all []Sighting
	for _, thread := range threads {
		all = append(all, thread.Sightings...)
	}
	return all
}

// Busy keeps the sightings in which the thread was in its handler.
func Busy(sightings []Sighting) []Sighting {
	return Filter(sightings, func(s Sighting) bool { return s.Doing == InHandler })
}

// Idle keeps the sightings in which the thread was waiting in poll.
func Idle(sightings []Sighting) []Sighting {
	return Filter(sightings, func(s Sighting) bool { return s.Doing == InPoll })
}

// LastStay is the thread's longest run of sightings in its handler, and of two such the later.
func (t *Thread) LastStay() []Sighting {
	var longest []Sighting
	for from := 0; from < len(t.Sightings); from++ {
		to := from
		for to < len(t.Sightings) && t.Sightings[to].Doing == InHandler {
			to++
		}
		if to-from >= len(longest) {
			longest = t.Sightings[from:to]
		}
		from = to
	}
	return longest
}

// CommonFrame is the deepest application frame that all the sightings share:
// the loop or call that the thread never left.
func CommonFrame(sightings []Sighting) (evidence.Frame, bool) {
	if len(sightings) == 0 {
		return evidence.Frame{}, false
	}
	for _, frame := range Filter(sightings[0].Frames, isApplication) {
		lacks := func(s Sighting) bool {
			return !slices.ContainsFunc(s.Frames, func(f evidence.Frame) bool { return f.Method == frame.Method })
		}
		if !slices.ContainsFunc(sightings, lacks) {
			return frame, true
		}
	}
	return evidence.Frame{}, false
}

// HotFrame is the application frame that is most often on top, with the sightings that show it.
func HotFrame(sightings []Sighting) (evidence.Frame, []Sighting) {
	byMethod := map[string][]Sighting{}
	var hottest evidence.Frame
	for _, sighting := range sightings {
		if frame, found := TopApplicationFrame(sighting.Frames); found {
			byMethod[frame.Method] = append(byMethod[frame.Method], sighting)
			if len(byMethod[frame.Method]) > len(byMethod[hottest.Method]) {
				hottest = frame
			}
		}
	}
	return hottest, byMethod[hottest.Method]
}

// UsualWait is what most of the sightings wait on.
func UsualWait(sightings []Sighting) Wait {
	counts := map[Wait]int{}
	var usual Wait
	for _, sighting := range sightings {
		if counts[sighting.Wait]++; counts[sighting.Wait] > counts[usual] {
			usual = sighting.Wait
		}
	}
	return usual
}

var poolLike = regexp.MustCompile(`(?i)pool|executor|worker`)

// PoolWorks reports whether, from one sighting's dump to another's, a pool's thread ran the application's code.
func PoolWorks(first, last Sighting) bool {
	return slices.ContainsFunc(last.Dump.Threads, func(now evidence.Thread) bool {
		doing, _ := doingOf(now.Frames)
		inPool := poolLike.MatchString(now.Name) && doing == "" && now.Name != last.Name
		usedLess := func(then evidence.Thread) bool { return then.Name == now.Name && then.CPU.Value < now.CPU.Value }
		return inPool && slices.ContainsFunc(now.Frames, isApplication) && slices.ContainsFunc(first.Dump.Threads, usedLess)
	})
}
