package lag

import (
	"time"

	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// pace is how often a partition is sampled and committed.
type pace struct {
	spacing   time.Duration // the usual time between samples of the lag; 0 if there are not two
	usualWait time.Duration // from one commit to the next
	waits     int           // that were seen
}

func (s *Series) measurePace() {
	waits := s.commitWaits()
	s.pace = pace{spacing: lists.Median(gapsBetween(s.withLag())), usualWait: lists.Median(waits), waits: len(waits)}
}

func gapsBetween(samples []Sample) []time.Duration {
	gaps := make([]time.Duration, 0, len(samples))
	for i := 1; i < len(samples); i++ {
		gaps = append(gaps, samples[i].At().Sub(samples[i-1].At()))
	}
	return gaps
}

// commitWaits is the time from each commit to the next, less any time in which
// there was nothing to commit.
func (s *Series) commitWaits() []time.Duration {
	waits := make([]time.Duration, 0, len(s.positions))
	from := 0
	for commit := range commitIndexes(s.positions) {
		if from > 0 {
			for from+1 < commit && s.positions[from+1].Lag().Value <= evidence.MarkerLag {
				from++
			}
			waits = append(waits, s.positions[commit].At().Sub(s.positions[from].At()))
		}
		from = commit
	}
	return waits
}
