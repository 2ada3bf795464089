package workloads

import (
	"time"

	"github.com/lagmortem/lagmortem/analyze/internal/metrics"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

// LongestBackOff is how long Kubernetes holds back the restart of a container that keeps ending, with time to start.
const LongestBackOff = 6 * time.Minute

// restartsIn makes an event of each rise in a container's count of restarts, with the reason that was given next.
// A reason alone is no event: it stays for as long as the pod does.
func restartsIn(all metrics.Lines) (events []evidence.WorkloadEvent) {
	for _, line := range all[evidence.Restarts] {
		for _, sample := range line.Samples {
			count, step := line.Count(timespan.At(sample.At)), sample.At.Sub(sample.From)
			if count == 0 {
				continue
			}
			e := evidence.WorkloadEvent{
				Origin: line.Origin, Kind: evidence.ContainerExited, Namespace: line.Namespace,
				Stamp: evidence.Stamp{At: sample.At}, Count: count, Slack: step,
			}
			if sample.From.Sub(line.Span().From) >= LongestBackOff || line.Points[0].Value == 0 {
				e.First = sample.At // it is seen to have run undisturbed before
			}
			quote := line.Quote(sample, "a restart")
			for _, end := range all.Beside(line, evidence.LastEnd) {
				if end.Mean(timespan.At(sample.At)).Value > 0 {
					e.Detail, quote = end.Reason, line.Quote(sample, "a restart, after "+end.Reason)
				}
			}
			if e.Text = quote.Text; e.Detail == "OOMKilled" {
				e.Kind, e.Detail = evidence.OOMKilled, ""
			}
			events = append(events, e)
		}
	}
	return events
}
