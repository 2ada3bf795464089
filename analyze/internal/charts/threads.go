package charts

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/stacks"
	"github.com/lagmortem/lagmortem/analyze/internal/subjects"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

// mostThreadLanes is how many threads are worth following one by one.
const mostThreadLanes = 8

// threadChart follows a few threads across dumps, and counts the states of many.
func threadChart(in incident) *diagnosis.Chart {
	threads := lists.Filter(in.Threads, func(t *stacks.Thread) bool { return subjects.MayBeAmong(t.Host, in.root().Hosts) })
	sampled := stacks.Of(threads)
	if len(sampled) < 2 {
		return nil
	}
	chart := &diagnosis.Chart{Name: "threads", Title: threadTitle(threads, sampled, in.root().Frame)}
	if step := dumpStep(threads); step > 0 && len(threads) <= mostThreadLanes {
		chart.Caption = "Each block is one thread in one dump."
		for _, thread := range threads {
			chart.Lanes = append(chart.Lanes, threadLane(thread, threads, step))
		}
		return chart
	}
	chart.Unit, chart.Bars = diagnosis.Percent, stateShares(sampled)
	chart.Caption = fmt.Sprintf("What %s did, as a share of the %s that a dump caught one.",
		human.Count(len(threads), "consumer thread"), human.Count(len(sampled), "time"))
	if len(chart.Bars) < 2 { // one bar says no more than the claim that it backs
		return nil
	}
	return chart
}

func threadTitle(threads []*stacks.Thread, sampled []stacks.Stack, frame string) string {
	inFrame := lists.Filter(sampled, func(s stacks.Stack) bool {
		return slices.ContainsFunc(s.Frames, func(f evidence.Frame) bool { return f.Method == frame })
	})
	if len(inFrame) > 0 {
		return fmt.Sprintf("%s of %s of consumer threads are in %s",
			human.Number(len(inFrame)), human.Count(len(sampled), "stack"), stacks.ShortFrame(frame))
	}
	where := ""
	if hosts := lists.Distinct(threads, func(t *stacks.Thread) string { return t.Host }); len(hosts) == 1 {
		where = " on " + hosts[0]
	}
	usual := stateShares(sampled)[0]
	return fmt.Sprintf("Consumer threads%s were %s in %s of their stacks", where, strings.ToLower(usual.Label), human.Percent(usual.Value/100))
}

func stateOf(s stacks.Stack) mark {
	switch s.Doing {
	case stacks.InHandler:
		if s.WaitsOn().Kind == evidence.OnConnectionPool {
			return mark{"In the handler, waiting for a pooled connection", diagnosis.Bad}
		}
		return mark{"In the handler, " + string(s.Wait), diagnosis.Bad}
	case stacks.InPoll:
		return mark{"Waiting in poll", diagnosis.Muted}
	}
	return mark{human.Capital(string(s.Doing)), diagnosis.Warning}
}

// stateShares gives the most common state first.
func stateShares(sampled []stacks.Stack) []diagnosis.Bar {
	counts := map[mark]int{}
	for _, s := range sampled {
		counts[stateOf(s)]++
	}
	var bars []diagnosis.Bar
	for _, state := range slices.SortedFunc(maps.Keys(counts),
		func(a, b mark) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a.label, b.label)) }) {
		bars = append(bars, diagnosis.Bar{Label: state.label, Tone: state.tone, Value: 100 * float64(counts[state]) / float64(len(sampled))})
	}
	return bars
}

// dumpStep is the usual time between two dumps of a thread, or 0 unless every dump has a time.
func dumpStep(threads []*stacks.Thread) time.Duration {
	var steps []time.Duration
	for _, thread := range threads {
		for i, s := range thread.Stacks {
			if !s.Dump.Exact() {
				return 0
			}
			if i > 0 {
				steps = append(steps, s.Dump.At.Sub(thread.Stacks[i-1].Dump.At))
			}
		}
	}
	return lists.Median(steps)
}

// threadLane leaves room between the blocks, as nothing is known of the time between dumps.
func threadLane(thread *stacks.Thread, all []*stacks.Thread, step time.Duration) diagnosis.Lane {
	lane := diagnosis.Lane{Name: thread.Name}
	if twins := lists.Filter(all, func(t *stacks.Thread) bool { return t.Name == thread.Name }); len(twins) > 1 {
		if len(lists.Distinct(twins, func(t *stacks.Thread) string { return t.Host })) == len(twins) {
			lane.Name += " on " + thread.Host
		} else {
			lane.Name += " in " + thread.Stacks[0].Dump.File
		}
	}
	for _, s := range thread.Stacks {
		state := stateOf(s)
		lane.Spans = append(lane.Spans, diagnosis.Span{
			From: s.Dump.At.Add(-step / 6), To: s.Dump.At.Add(step / 6), Label: state.label, Tone: state.tone,
		})
	}
	return lane
}
