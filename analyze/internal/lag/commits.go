package lag

import (
	"time"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

const (
	// LongestCommitInterval is Connect's and the ZooKeeper consumer's minute, with some slack.
	LongestCommitInterval = 65 * time.Second
	// inFlight is the age that records reach between fetch and commit in a prompt consumer.
	inFlight = 2 * time.Second
	// fewestSteady is the number of commits that it takes to call a backlog steady.
	fewestSteady = 6
	// trendShare is the part of the traffic that lag must gain or lose to be a trend and not jitter.
	trendShare = 0.05
	// burstShare is the part of the growth that, if it came between two commits, makes it a burst and no trend.
	burstShare = 0.8
)

// followCommits judges a partition at its commits, where a sawtooth is at its lowest,
// and by how long it goes without one.
func (t *Track) followCommits(limit stallLimit) {
	points := t.positions
	var behind []int // the commits of the current backlog, led by the last one before it
	previous := 0
	for commit := range commitIndexes(points) {
		_, stalled := t.noteStill(previous, commit-1, limit)
		if rewound := points[commit].Committed().Value < points[previous].Committed().Value; stalled || rewound {
			t.noteTrend(behind)
			behind, previous = nil, commit
		}
		if t.behindAt(commit) {
			if len(behind) == 0 && previous != commit {
				behind = append(behind, previous)
			}
			behind = append(behind, commit)
		} else {
			if len(behind) > 0 {
				t.noteTrend(append(behind, commit))
			}
			behind, t.Now = nil, CaughtUp
		}
		previous = commit
	}
	if len(behind) > 0 {
		t.Now = t.noteTrend(behind)
	}
	last := len(points) - 1
	still, overrides := t.noteStill(previous, last, limit)
	nearlyEmpty := t.Now == Unknown && still != Paused && points[last].Lag().Value <= SmallLag
	switch {
	case overrides:
		t.Now = still
	case points[last].Lag().Value <= evidence.MarkerLag, nearlyEmpty:
		t.Now = CaughtUp
	case still == Paused && !limit.measured && t.Now == Draining:
		t.Now = Unknown // the one step down may have been the last
	}
}

// behindAt reports whether a commit left out records that were already there at
// the sample before: no commit interval can explain that.
func (s *Series) behindAt(i int) bool {
	if s.positions[i].Lag().Value <= SmallLag {
		return false
	}
	age := s.ageAt(i)
	sinceCommit := min(s.positions[i].At().Sub(s.positions[i-1].At()), LongestCommitInterval)
	if s.positions[i].Detail().CommittedAt.Equal(s.positions[i].At()) {
		sinceCommit = min(sinceCommit, ShortestStall) // read at the commit, so only the batch in hand may be left
	}
	return age.AtLeast || age.Duration > sinceCommit+inFlight
}

// noteTrend splits a backlog, given as the indexes of its commits, into its
// rise and its fall, and returns its trend at the end.
func (t *Track) noteTrend(commits []int) Trend {
	if len(commits) < 2 {
		return Unknown
	}
	at := func(k int) Sample { return t.positions[commits[k]] }
	lagAt := func(k int) int64 { return at(k).Lag().Value }
	note := func(trend Trend, from, to int) Trend {
		t.Phases = append(t.Phases, Phase{Trend: trend, First: at(from).Point(), Last: at(to).Point()})
		return trend
	}
	peak, last := 0, len(commits)-1
	for k := range commits {
		if lagAt(k) >= lagAt(peak) {
			peak = k
		}
	}
	grew := t.rises(commits[:peak+1])
	fall := lagAt(peak) - lagAt(last)
	fell := t.changes(commits[peak], commits[last], fall)
	// One low commit after a rise is the sawtooth, and no recovery.
	keepsFalling := last-peak >= 2 && fall > (lagAt(peak)-lagAt(0))/5
	undoesGrowth := keepsFalling || lagAt(last) <= lagAt(0)
	mostlyCleared := 4*lagAt(last) < lagAt(peak)
	isOld := t.ageAt(commits[last]).Duration > LongestCommitInterval
	switch {
	case grew && mostlyCleared, grew && fell && undoesGrowth:
		note(Growing, 0, peak)
		return note(Draining, peak, last)
	case grew:
		return note(Growing, 0, last)
	case fell:
		return note(Draining, peak, last)
	case isOld && len(commits) < fewestSteady:
		return Unknown // commits come in steps, and a few of those hide a slow trend
	case isOld:
		return note(Standing, 0, last)
	case t.changes(commits[0], commits[last], lagAt(last)-lagAt(0)):
		return Unknown // one step up, with too little after it to judge
	}
	return CaughtUp
}

// rises reports whether lag grew from commit to commit, and not in one step as
// after a burst or a rebalance.
func (t *Track) rises(commits []int) bool {
	first, last := commits[0], commits[len(commits)-1]
	growth := t.positions[last].Lag().Value - t.positions[first].Lag().Value
	if !t.changes(first, last, growth) {
		return false
	}
	if len(t.positions) <= 3 {
		return true
	}
	var steepest int64
	for k := 1; k < len(commits); k++ {
		steepest = max(steepest, t.positions[commits[k]].Lag().Value-t.positions[commits[k-1]].Lag().Value)
	}
	return float64(steepest) < burstShare*float64(growth) && growth-steepest >= SmallLag
}

// changes reports whether a difference in lag between two samples is more than jitter.
func (t *Track) changes(from, to int, by int64) bool {
	produced := t.positions[to].HighWatermark().Value - t.positions[from].HighWatermark().Value
	return by >= SmallLag && float64(by) >= trendShare*float64(produced)
}
