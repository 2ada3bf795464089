package tuning

import (
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// expectedProduceRate is the rate to plan for: that of the later half of the evidence, without
// one-off bursts. A burst that made the backlog would otherwise count twice, as lag and as traffic.
func (l Load) expectedProduceRate() evidence.Maybe[float64] {
	const (
		fewestWindows = 3
		burst         = 3 // times the median
	)
	if len(l.ProduceRates) < fewestWindows {
		return l.ProduceRate
	}
	recent := l.ProduceRates[min(len(l.ProduceRates)/2, len(l.ProduceRates)-fewestWindows):]
	median := lists.Median(recent)
	var sum, count float64
	for _, rate := range recent {
		// Where most windows are empty, the few others are the traffic.
		if median <= 0 || rate <= burst*median {
			sum, count = sum+max(rate, 0), count+1
		}
	}
	return evidence.Known(sum / count)
}
