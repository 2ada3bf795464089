package handling

import (
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/metrics"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

// busyListener is the share of its time in the handler from which a listener's timer accounts for its pace.
const busyListener = 0.5

// timeFromListener uses the busy listeners that are called for each record, and not for a batch.
func (m Meter) timeFromListener() RecordTime {
	r := RecordTime{Source: FromListener}
	inProcess := func(line *metrics.Line, measure evidence.Measure) (count int) {
		for _, each := range m.Metrics.Beside(line, measure) {
			count += each.Count(m.Worsening)
		}
		return count
	}
	var busy, calls float64
	for _, line := range m.Metrics.CallTimes() {
		share := m.Metrics.Twin(line, evidence.HandlerTime).Mean(m.Worsening).Value
		polled := inProcess(line, evidence.RecordsPolled)
		// The last records that were polled have not been handled yet.
		if share < busyListener || polled == 0 || 2*inProcess(line, evidence.HandlerCalls) < polled || len(line.During(m.Worsening)) == 0 {
			continue
		}
		busy, calls = busy+share, calls+m.Metrics.Twin(line, evidence.HandlerCalls).Mean(m.Worsening).Value
		last := line.During(m.Worsening)[len(line.During(m.Worsening))-1]
		r.Quotes = lists.First(append(r.Quotes, line.Quote(last, human.Duration(last.Duration())+" a call")), 2)
	}
	if calls > 0 {
		r.Mean = human.Seconds(busy / calls)
	}
	return r
}
