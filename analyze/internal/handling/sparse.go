package handling

import (
	"time"

	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

// Some applications log only every so many records. Such lines give neither a record's time nor a batch's size.

const (
	// recordsPerSparseLine is more offsets than a record takes, even with a transaction marker of its own.
	recordsPerSparseLine = 3
	// shortestCalm holds a few commits.
	shortestCalm = 15 * time.Second
)

// linesSkipRecords reports whether the listener's timer or the commits count far more records than the log has lines.
func (m Meter) linesSkipRecords() bool {
	if timed := m.timeFromListener(); timed.Known() {
		return m.timeFromRecordLines().Mean.Seconds()*busyListener > timed.Mean.Seconds()
	}
	return m.commitsOutnumberLines()
}

// commitsOutnumberLines compares a member's mean pace by each, in the time before the first eviction. After it, work is done twice.
func (m Meter) commitsOutnumberLines() bool {
	batches, watched := m.overrunBatches(), m.Backlog.OffsetsSpan()
	if len(batches) == 0 || !watched.Known() {
		return false
	}
	calm := timespan.Of(watched.From, timespan.Earlier(watched.To, m.Members.Evictions[0].Batch().From))
	if calm.Duration() < shortestCalm {
		return false
	}
	var logged timespan.Span
	var lines, writers float64
	for _, consumer := range m.Lines.consumers {
		if work := m.Lines.WorkOf(consumer, calm); work.Records >= fewestLines {
			logged, lines, writers = logged.With(work.From).With(work.To), lines+float64(work.Records), writers+1
		}
	}
	if logged.Duration() < shortestCalm {
		return false
	}
	committed := lag.CommitRate(m.Backlog.Tracks, logged).Value * logged.Duration().Seconds()
	members := max(float64(m.Members.SteadyMemberCount().Value), writers)
	return committed/members >= recordsPerSparseLine*lines/writers
}
