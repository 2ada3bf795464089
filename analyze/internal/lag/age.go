package lag

import (
	"sort"
	"time"

	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

// Age is how long ago the oldest uncommitted record was produced.
type Age struct {
	time.Duration
	// Estimated means that the record is older than the first sample, so the
	// produce rate was taken to have been steady before it.
	Estimated bool
	// AtLeast means that nothing was produced meanwhile to estimate from.
	AtLeast bool
}

// ageAt finds when the high watermark passed the offset committed at position i.
func (s *Series) ageAt(i int) Age {
	points, now := s.positions, s.positions[i]
	if now.Lag().Value == 0 {
		return Age{}
	}
	after := sort.Search(i, func(j int) bool { return points[j].HighWatermark().Value > now.Committed().Value })
	if after > 0 {
		a, b := points[after-1], points[after]
		between := max(b.HighWatermark().Value-a.HighWatermark().Value, 1)
		share := float64(now.Committed().Value-a.HighWatermark().Value) / float64(between)
		return Age{Duration: now.At().Sub(a.At()) - human.Seconds(share*b.At().Sub(a.At()).Seconds())}
	}
	first, last := points[0], points[len(points)-1]
	watched := now.At().Sub(first.At())
	if measured := first.Detail().Age; measured.Known && first.Committed() == now.Committed() {
		return Age{Duration: watched + measured.Value}
	}
	produced := last.HighWatermark().Value - first.HighWatermark().Value
	if produced <= 0 {
		return Age{Duration: watched, AtLeast: true}
	}
	older := first.HighWatermark().Value - now.Committed().Value
	before := float64(older) / float64(produced) * last.At().Sub(first.At()).Seconds()
	return Age{Duration: watched + human.Seconds(before), Estimated: true}
}

// Age is the partition's lag in time, as last seen.
func (s *Series) Age() evidence.Maybe[Age] {
	if measured := s.Last.Detail().Age; measured.Known {
		return evidence.Known(Age{Duration: measured.Value})
	}
	if s.EndsUntimed || len(s.positions) < 2 || s.Uncommitted {
		return evidence.Maybe[Age]{}
	}
	return evidence.Known(s.ageAt(len(s.positions) - 1))
}

// Age is the greatest lag in time of any partition with a backlog.
func (o *Offsets) Age() evidence.Maybe[Age] {
	var oldest evidence.Maybe[Age]
	for _, s := range o.Series {
		age := s.Age()
		if age.Known && s.Last.Lag.Value > evidence.MarkerLag && age.Value.Duration >= oldest.Value.Duration {
			oldest = age
		}
	}
	return oldest
}
