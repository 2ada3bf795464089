package hosttools

import (
	"fmt"
	"strings"

	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

// describeCounters gives the last totals of the interfaces that carried anything.
func describeCounters(samples []evidence.NetworkSample) string {
	return describeInterfaces(samples, func(readings []evidence.NetworkSample) string {
		last := readings[len(readings)-1]
		if last.Received.Value == 0 && last.Sent.Value == 0 {
			return ""
		}
		return human.Number(last.Received.Value) + " bytes in, " + human.Number(last.Sent.Value) + " out"
	})
}

func describeInterfaces(samples []evidence.NetworkSample, describe func([]evidence.NetworkSample) string) string {
	const mostNamed = 4
	var names, described []string
	readings := map[string][]evidence.NetworkSample{}
	for _, sample := range samples {
		if readings[sample.Interface] == nil {
			names = append(names, sample.Interface)
		}
		readings[sample.Interface] = append(readings[sample.Interface], sample)
	}
	for _, name := range names {
		if text := describe(readings[name]); text != "" {
			described = append(described, name+" "+text)
		}
	}
	if more := len(described) - mostNamed; more > 0 {
		described = append(described[:mostNamed], human.Number(more)+" more")
	}
	return strings.Join(described, "; ")
}

func describeRates(readings []evidence.NetworkSample) string {
	var received, sent float64
	for _, reading := range readings {
		received, sent = received+reading.ReceiveRate.Value, sent+reading.SendRate.Value
	}
	if received+sent == 0 {
		return ""
	}
	perReading := 1024 * float64(len(readings))
	return fmt.Sprintf("%.2f kB/s in, %.2f out on average", received/perReading, sent/perReading)
}

// describeFrames names the busiest task, outside the first frame if there are others.
func describeFrames(frames []*frame) string {
	last := frames[len(frames)-1]
	var facts []string
	if last.Busy.Known {
		facts = append(facts, fmt.Sprintf("host %.1f%% busy", last.Busy.Value*100))
	}
	threads := last.threads || last.header != nil && last.header.threads
	var hottest *evidence.Task
	for _, f := range frames[min(1, len(frames)-1):] {
		for i, task := range f.Tasks {
			if task.Thread == threads && (hottest == nil || task.Share > hottest.Share) {
				hottest = &f.Tasks[i]
			}
		}
	}
	if hottest != nil {
		facts = append(facts, describeHottest(hottest, len(last.Tasks)))
	}
	return strings.Join(facts, "; ")
}

func describeHottest(task *evidence.Task, among int) string {
	noun := "process"
	if task.Thread {
		noun = "thread"
	}
	return fmt.Sprintf("%s, the busiest %s (%d) at %.1f%%", human.Count(among, noun), task.Name, task.ID, task.Share*100)
}
