package facts

import (
	"slices"
	"time"
)

// stallLimit is how long a partition may go without a commit while records wait.
type stallLimit struct {
	wait     time.Duration
	measured bool // from the group's own commits or settings
}

// patience knows a group's habit of committing.
type patience struct {
	usual    time.Duration // the median wait between commits; 0 if none was seen
	floor    time.Duration
	fallback stallLimit
}

// missedCommits is how many commits in a row must be missing for a stall.
const missedCommits = 3

func (g *Group) newPatience() patience {
	p := patience{floor: shortestStall, fallback: stallLimit{wait: 2 * LongestCommitInterval}}
	if interval, known := g.Settings.CommitInterval(); known {
		p.floor = max(p.floor, 2*interval+shortestStall/2)
		p.fallback = stallLimit{wait: p.floor, measured: interval > 0}
	} else if slices.ContainsFunc(g.History, func(e *Event) bool { return weightOf(e.Kind) != harmless }) {
		p.fallback.wait = shortestStall // the log tells of trouble, so a pause is no habit
	}
	var waits []time.Duration
	for _, track := range g.Tracks {
		if own := track.commitWaits(); len(own) > 0 {
			waits = append(waits, Median(own))
		}
		if len(track.positions) > 0 && track.positions[0].Snapshot.Sampled {
			p.floor = max(p.floor, 2*LongestCommitInterval) // exporters repeat stale values
		}
	}
	p.usual = Median(waits)
	return p
}

func (p patience) of(track *Track) stallLimit {
	usual := p.usual
	if own := track.commitWaits(); len(own) >= 2 {
		usual = Median(own)
	}
	if usual == 0 {
		return stallLimit{max(p.fallback.wait, p.floor), p.fallback.measured}
	}
	return stallLimit{max(missedCommits*usual, p.floor), true}
}

// commitWaits is the time from each commit to the next, less any time in which
// there was nothing to commit.
func (t *Track) commitWaits() []time.Duration {
	var waits []time.Duration
	moves := commitIndexes(t.positions)
	for k := 1; k < len(moves); k++ {
		from := moves[k-1]
		for from+1 < moves[k] && t.positions[from+1].Lag.Value <= MarkerLag {
			from++
		}
		waits = append(waits, t.positions[moves[k]].At.Sub(t.positions[from].At))
	}
	return waits
}

// CommitCadence is the usual time between commits; 0 if too few were seen.
func (g *Group) CommitCadence() time.Duration { return g.newPatience().usual }
