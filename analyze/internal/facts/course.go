package facts

import (
	"time"
)

// Course is what a partition's lag does.
type Course int

// The courses, from harmless to worst.
const (
	Unsure   Course = iota // too few samples to tell
	CaughtUp               // no more than a commit interval behind
	Draining
	Paused   // no commit for a while, though not yet longer than some clients wait
	Standing // far behind, and neither gaining nor losing
	Rising   // lag is deep or grows, in a history that does not show commits
	Growing  // commits move, and slower than the producers
	Frozen   // no commit for several intervals while records wait
)

// Spell is a stretch of one course.
type Spell struct {
	Course      Course
	First, Last Point
	// Since is when the offset of a Frozen or Paused spell was first seen, which may be before records waited.
	Since time.Time
}

// IsStill reports whether nothing was committed during the spell.
func (s Spell) IsStill() bool { return s.Course == Frozen || s.Course == Paused }

// Span is when the spell was seen.
func (s Spell) Span() Span { return Span{s.First.At, s.Last.At} }

const (
	// MarkerLag is what transaction markers, or committing the last offset
	// instead of the next, leave on a partition that is fully read.
	MarkerLag = 2
	// smallLag is too few records to call a backlog, whatever their age.
	smallLag = 10
	// LongestCommitInterval is Connect's and the ZooKeeper consumer's minute, with some slack.
	LongestCommitInterval = 65 * time.Second
	// shortestStall spares an ordinary rebalance.
	shortestStall = 10 * time.Second
	// inFlight is the age that records reach between fetch and commit in a prompt consumer.
	inFlight = 2 * time.Second
	// fewestSteady is the number of commits that it takes to call a backlog steady.
	fewestSteady = 6
	// trendShare is the part of the traffic that lag must gain or lose to be a trend and not jitter.
	trendShare = 0.05
)

func (g *Group) followCourses() {
	patience := g.newPatience()
	g.CommitCadence, g.CadenceSeen = patience.usual, patience.usual > 0 && !patience.everySample
	for _, track := range g.Tracks {
		switch {
		case len(track.positions) >= 2:
			track.follow(patience.of(track))
		case len(track.Points) >= 3:
			track.followLagAlone()
		default:
			track.judgeOneView()
		}
	}
	if g.totals != nil {
		g.totals.followLagAlone()
	}
	g.poolByOwner(patience)
	g.addHistories()
	g.singleOutDeepBacklogs()
	g.findJumps()
	for _, track := range g.TracksWhere((*Track).Overshoots) {
		track.Now = Unsure
	}
}

func (t *Track) judgeOneView() {
	age := t.Last.Detail().Age
	switch {
	case !t.Last.Lag.Known:
	case t.Last.Lag.Value <= smallLag, age.Known && age.Value <= LongestCommitInterval:
		t.Now = CaughtUp
	}
}

// follow judges a partition at its commits, where a sawtooth is at its lowest,
// and by how long it goes without one.
func (t *Track) follow(limit stallLimit) {
	points := t.positions
	var behind []int // the commits of the current backlog, led by the last one before it
	anchor := 0
	t.Now = Unsure
	for _, move := range commitIndexes(points) {
		if _, stalled := t.noteStill(anchor, move-1, limit); stalled || points[move].Committed.Value < points[anchor].Committed.Value {
			t.noteTrend(behind)
			behind, anchor = nil, move
		}
		if t.behindAt(move) {
			if len(behind) == 0 && anchor != move {
				behind = append(behind, anchor)
			}
			behind = append(behind, move)
		} else {
			if len(behind) > 0 {
				t.noteTrend(append(behind, move))
			}
			behind, t.Now = nil, CaughtUp
		}
		anchor = move
	}
	if len(behind) > 0 {
		t.Now = t.noteTrend(behind)
	}
	last := len(points) - 1
	switch still, overrides := t.noteStill(anchor, last, limit); {
	case overrides:
		t.Now = still
	case points[last].Lag.Value <= MarkerLag, t.Now == Unsure && still != Paused && points[last].Lag.Value <= smallLag:
		t.Now = CaughtUp
	}
}

// behindAt reports whether a commit left out records that were already there at
// the sample before: no commit interval can explain that.
func (t *Track) behindAt(i int) bool {
	if t.positions[i].Lag.Value <= smallLag {
		return false
	}
	age := t.ageAt(i)
	sinceSample := t.positions[i].At.Sub(t.positions[i-1].At)
	return age.AtLeast || age.Duration > min(sinceSample, LongestCommitInterval)+inFlight
}

// noteStill judges the points from first to last, which share one committed
// offset. It also reports whether that overrides the course seen at the commits.
func (t *Track) noteStill(first, last int, limit stallLimit) (course Course, overrides bool) {
	points := t.positions
	since, atEnd := points[first].At, last == len(points)-1
	for first < last && points[first].Lag.Value <= MarkerLag {
		first++
	}
	waited := points[last].At.Sub(points[first].At)
	overdue := limit.usual > 0 && points[last].Lag.Value > smallLag && waited > 2*limit.usual+inFlight
	deserted := isEmpty(points[last].Snapshot) && len(t.owners) > 0
	// A backlog far older than any commit interval needs less watching.
	throughout := first == 0 && atEnd && waited >= missedCommits*shortestStall
	stale := throughout && !limit.measured && !t.Uncommitted && t.ageAt(last).Duration >= 2*limit.wait
	switch {
	case points[last].Lag.Value <= MarkerLag || !atEnd && waited < limit.wait:
	case waited >= shortestStall/2 && limit.midBatch(points[first], points[last]):
		if atEnd {
			course = Paused
		}
	case waited >= limit.wait, stale:
		course, overrides = Frozen, true
	case overdue, deserted:
		course, overrides = Paused, true
	case !limit.measured && waited >= shortestStall:
		course, overrides = Paused, waited > LongestCommitInterval
	}
	if course != Unsure {
		t.Spells = append(t.Spells, Spell{Course: course, First: points[first], Last: points[last], Since: since})
	}
	return course, overrides
}

// noteTrend splits a backlog, given as the indexes of its commits, into its
// rise and its fall, and returns its course at the end.
func (t *Track) noteTrend(commits []int) Course {
	if len(commits) < 2 {
		return Unsure
	}
	lag := func(k int) int64 { return t.positions[commits[k]].Lag.Value }
	spell := func(course Course, from, to int) Course {
		t.Spells = append(t.Spells, Spell{Course: course, First: t.positions[commits[from]], Last: t.positions[commits[to]]})
		return course
	}
	peak, last := 0, len(commits)-1
	for k := range commits {
		if lag(k) >= lag(peak) {
			peak = k
		}
	}
	grew := t.rises(commits[:peak+1])
	if grew {
		spell(Growing, 0, peak)
	}
	fall := lag(peak) - lag(last)
	undoesGrowth := last-peak >= 2 && fall > (lag(peak)-lag(0))/5 || lag(last) <= lag(0)
	switch {
	case grew && 4*lag(last) < lag(peak), t.changes(commits[peak], commits[last], fall) && (!grew || undoesGrowth):
		return spell(Draining, peak, last)
	case grew:
		t.Spells[len(t.Spells)-1].Last = t.positions[commits[last]]
		return Growing
	case t.ageAt(commits[last]).Duration > LongestCommitInterval && len(commits) < fewestSteady:
		return Unsure // commits come in steps, and a few of those hide a slow trend
	case t.ageAt(commits[last]).Duration > LongestCommitInterval:
		return spell(Standing, 0, last)
	case t.changes(commits[0], commits[last], lag(last)-lag(0)):
		return Unsure // one step up, with too little after it to judge
	}
	return CaughtUp
}

// rises reports whether lag grew from commit to commit, and not in one step as
// after a burst or a rebalance.
func (t *Track) rises(commits []int) bool {
	first, last := commits[0], commits[len(commits)-1]
	growth := t.positions[last].Lag.Value - t.positions[first].Lag.Value
	if !t.changes(first, last, growth) {
		return false
	}
	if len(t.positions) <= 3 {
		return true
	}
	var steepest int64
	for k := 1; k < len(commits); k++ {
		steepest = max(steepest, t.positions[commits[k]].Lag.Value-t.positions[commits[k-1]].Lag.Value)
	}
	return float64(steepest) < 0.8*float64(growth) && growth-steepest >= smallLag
}

func (t *Track) changes(from, to int, by int64) bool {
	produced := t.positions[to].HighWatermark.Value - t.positions[from].HighWatermark.Value
	return by >= smallLag && float64(by) >= trendShare*float64(produced)
}
