package facts

import (
	"slices"
	"time"
)

// stallLimit is how long a partition may go without a commit while records wait.
type stallLimit struct {
	wait  time.Duration
	usual time.Duration // between commits; 0 if too few were seen
	// midBatch reports whether the owner was seen to be at work on one batch from one point to another.
	midBatch func(from, to Point) bool
	measured bool // from the group's own commits or settings
}

// patience knows a group's habit of committing.
type patience struct {
	group *Group
	usual time.Duration // the median wait between commits; 0 if none was seen
	// everySample means that most partitions show a new commit in each sample, so that the true habit is not seen.
	everySample bool
	floor       time.Duration
	fallback    stallLimit
}

// missedCommits is how many commits in a row must be missing for a stall.
const missedCommits = 3

func (g *Group) newPatience() patience {
	p := patience{group: g, floor: shortestStall, fallback: stallLimit{wait: 2 * LongestCommitInterval}}
	if interval, known := g.Settings.commitInterval(); known {
		p.floor = max(p.floor, 2*interval+shortestStall/2)
		p.fallback = stallLimit{wait: p.floor, measured: interval > 0}
	} else if slices.ContainsFunc(g.History, func(e *Event) bool { return e.weight() != harmless }) {
		p.fallback.wait = shortestStall // the log tells of trouble, so a pause is no habit
	}
	var waits []time.Duration
	always := 0
	for _, track := range g.Tracks {
		if own := track.commitWaits(); len(own) > 0 {
			waits = append(waits, Median(own))
			if len(own) == len(track.positions)-2 {
				always++
			}
		}
		if len(track.positions) > 0 && track.positions[0].Snapshot.Sampled {
			p.floor = max(p.floor, 2*LongestCommitInterval) // exporters repeat stale values
		}
	}
	p.usual, p.everySample = Median(waits), 2*always > len(waits)
	return p
}

func (p patience) of(track *Track) stallLimit {
	limit := p.byHabit(track)
	limit.midBatch = func(from, to Point) bool { return p.group.midBatch(track, from, to) }
	return limit
}

// midBatch excuses a wait for a commit while record lines show a batch that is
// long and still within its limit, as a batch sized for slow records is.
func (g *Group) midBatch(track *Track, from, to Point) bool {
	span := Span{from.At, to.At}
	if !g.LogsRecords() || from.Row == nil || span.Duration() >= g.Settings.PollInterval.Duration() ||
		slices.ContainsFunc(g.evictions, func(e *Eviction) bool { return e.Batch().Overlaps(span) }) {
		return false
	}
	owner := slices.IndexFunc(g.Consumers, func(c *Consumer) bool { return slices.Contains(c.Members, to.Row.Member) })
	if owner < 0 {
		return false
	}
	work := g.WorkOf(g.Consumers[owner], span.Widen(0, ClockSkew))
	return work.Records > 0 && span.To.Sub(work.To) < shortestStall && int64(work.Records) <= g.LargestBatch(track, from.At)
}

// LargestBatch is the most records that the track's owner can have polled by a time, with some slack.
func (g *Group) LargestBatch(track *Track, at time.Time) int64 {
	var waiting int64
	for _, other := range g.Tracks {
		own, theirs := track.During(Span{at, at}), other.During(Span{at, at})
		if len(own) > 0 && len(theirs) > 0 && (theirs[0].Row.Member == own[0].Row.Member || theirs[0].Row.Member == "") {
			waiting += theirs[0].Lag.Value
			if other.Uncommitted { // it may have begun at the start of the log
				waiting += theirs[0].Committed.Value
			}
		}
	}
	size := min(waiting, g.Settings.PollRecords.Value)
	return size + size/10 + 2*smallLag
}

func (p patience) byHabit(track *Track) stallLimit {
	usual := p.usual
	if own := track.commitWaits(); len(own) >= 2 {
		usual = Median(own)
	}
	if usual == 0 {
		return stallLimit{wait: max(p.fallback.wait, p.floor), measured: p.fallback.measured}
	}
	wait := missedCommits * usual
	if p.everySample {
		// The habit is then only as long as the samples are apart, and two of those without a commit are telling.
		wait = max(missedCommits*min(usual, LongestCommitInterval), 3*usual/2)
	}
	return stallLimit{wait: max(wait, p.floor), usual: max(usual, p.floor/missedCommits-inFlight), measured: true}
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
