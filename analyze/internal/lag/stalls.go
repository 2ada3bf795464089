package lag

import (
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

const (
	// ShortestStall spares an ordinary rebalance.
	ShortestStall = 10 * time.Second
	// missedCommits is how many commits in a row must be missing for a stall.
	missedCommits = 3
	// slowestExporter is how long a monitoring system may repeat the values that it last read.
	slowestExporter = 2 * LongestCommitInterval
)

// noteStill judges the points from first to last, which share one committed
// offset. It also reports whether that overrides the trend seen at the commits.
func (t *Track) noteStill(first, last int, limit stallLimit) (trend Trend, overrides bool) {
	points := t.positions
	since, atEnd := points[first].At(), last == len(points)-1
	if first == last && !atEnd {
		return Unknown, false // the next sample has a new commit, as most do
	}
	for first < last && points[first].Lag().Value <= evidence.MarkerLag {
		first++
	}
	waited := points[last].At().Sub(points[first].At())
	if mayBeStale(points[first], points[last]) {
		limit.wait, limit.usual = max(limit.wait, slowestExporter), max(limit.usual, slowestExporter/2)
	}
	endedInTime := !atEnd && waited < limit.wait
	overdue := limit.usual > 0 && points[last].Lag().Value > SmallLag && waited > 2*limit.usual+inFlight
	membersLeft := GroupIsEmpty(points[last].Snapshot()) && len(t.Owned) > 0
	// A backlog far older than any commit interval needs less watching.
	throughout := first == 0 && atEnd && waited >= missedCommits*ShortestStall
	longStale := throughout && !limit.measured && !t.Uncommitted && t.ageAt(last).Duration >= 2*limit.wait
	switch {
	case points[last].Lag().Value <= evidence.MarkerLag, endedInTime:
	case waited >= ShortestStall/2 && limit.midBatch(points[first].Point(), points[last].Point()):
		if atEnd {
			trend = Paused
		}
	case waited >= limit.wait, longStale:
		trend, overrides = Frozen, true
	case overdue, membersLeft:
		trend, overrides = Paused, true
	case !limit.measured && waited >= ShortestStall:
		trend, overrides = Paused, waited > LongestCommitInterval
	}
	if trend != Unknown {
		t.Phases = append(t.Phases, Phase{Trend: trend, First: points[first].Point(), Last: points[last].Point(), Since: since})
	}
	return trend, overrides
}

// mayBeStale reports whether two samples may be one reading that an exporter repeats.
// An end offset that moves shows it to be reading.
func mayBeStale(a, b Sample) bool {
	return b.Snapshot().Sampled && a.HighWatermark() == b.HighWatermark()
}

// stallLimit is how long a partition may go without a commit while records wait.
type stallLimit struct {
	wait  time.Duration
	usual time.Duration // between commits; 0 if too few were seen
	// midBatch reports whether the owner was seen to be at work on one batch from one point to another.
	midBatch func(from, to Point) bool
	measured bool // from the group's own commits or settings
}

// commitHabit is how often a group commits when it works.
type commitHabit struct {
	usual time.Duration // the median wait between commits; 0 if none was seen
	// everySample means that most partitions usually show a new commit in each sample,
	// so that the true habit is not seen.
	everySample bool
	floor       time.Duration // the shortest wait that may be a stall
	fallback    stallLimit    // where no two commits were seen
	midBatch    func(s *Series, from, to Point) bool
}

func commitHabitOf(offsets *Offsets, consumers Consumers) commitHabit {
	h := commitHabit{floor: ShortestStall, midBatch: consumers.MidBatch}
	isTrouble := func(e *clientlog.Event) bool { return e.Severity() != clientlog.Harmless }
	switch interval, known := consumers.Settings.CommitInterval(); {
	case known:
		h.floor = max(h.floor, 2*interval+ShortestStall/2)
		h.fallback = stallLimit{wait: h.floor, measured: interval > 0}
	case slices.ContainsFunc(consumers.Log.History, isTrouble):
		h.fallback.wait = ShortestStall // the log tells of trouble, so a pause is no habit
	default:
		h.fallback.wait = 2 * LongestCommitInterval
	}
	var waits []time.Duration
	inEverySample := 0
	for _, s := range offsets.Series {
		if s.pace.waits > 0 {
			waits = append(waits, s.pace.usualWait)
			if s.pace.usualWait < 3*s.pace.spacing/2 {
				inEverySample++
			}
		}
	}
	h.usual, h.everySample = lists.Median(waits), 2*inEverySample > len(waits)
	return h
}

func (h commitHabit) limitFor(s *Series) stallLimit {
	midBatch := func(from, to Point) bool { return h.midBatch(s, from, to) }
	usual := h.usual
	if s.pace.waits >= 2 {
		usual = s.pace.usualWait
	}
	if usual == 0 {
		return stallLimit{wait: max(h.fallback.wait, h.floor), measured: h.fallback.measured, midBatch: midBatch}
	}
	wait := missedCommits * usual
	if h.everySample {
		// The habit is then only as long as the samples are apart, and two of those without a commit are telling.
		wait = max(min(wait, LongestCommitInterval), 3*usual/2)
	}
	usual = max(usual, h.floor/missedCommits-inFlight)
	return stallLimit{wait: max(wait, h.floor), usual: usual, measured: true, midBatch: midBatch}
}
