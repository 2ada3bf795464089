package charts

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/config"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/membership"
	"github.com/lagmortem/lagmortem/analyze/internal/stacks"
	"github.com/lagmortem/lagmortem/internal/clients"
	"github.com/lagmortem/lagmortem/internal/human"
)

const (
	mostBars     = 6
	limitCaption = "A member that does not poll again within the limit is evicted."
)

// batchChart sets the time between two polls against the limit.
func batchChart(in incident) *diagnosis.Chart {
	limit := in.Settings.PollInterval.Duration()
	if len(in.Evictions) > 0 {
		limit = in.Evictions[len(in.Evictions)-1].Limit
	}
	if limit <= 0 {
		return nil
	}
	chart := &diagnosis.Chart{
		Name: "batch-time", Unit: diagnosis.Seconds, Limits: []diagnosis.Limit{limitOf("Limit", limit, in.Settings.LimitWords(limit))},
	}
	if in.wants(UnfinishedBatches) {
		in.addUnfinishedBatches(chart, limit)
	} else {
		in.addSlowBatches(chart, limit)
	}
	if chart.Title == "" {
		return nil
	}
	return chart
}

func limitOf(name string, limit time.Duration, words string) diagnosis.Limit {
	return diagnosis.Limit{Label: name + ": " + words, Value: limit.Seconds()}
}

func (in incident) addUnfinishedBatches(chart *diagnosis.Chart, limit time.Duration) {
	for _, e := range in.Evictions {
		if away := absence(in.Episode, e); away > 0 {
			chart.Bars = append(chart.Bars, diagnosis.Bar{Label: e.Name, Value: (e.Limit + away).Seconds(), Tone: diagnosis.Bad})
		}
	}
	if len(chart.Bars) == 0 {
		return
	}
	slices.SortStableFunc(chart.Bars, func(a, b diagnosis.Bar) int { return cmp.Compare(b.Value, a.Value) })
	chart.Title = fmt.Sprintf("A batch had not ended after %s, against a limit of %s",
		in.Settings.PollInterval.Mark(human.Duration(human.Seconds(chart.Bars[0].Value))), in.Settings.LimitWords(limit))
	chart.Caption = "The time from an evicted member's last poll until it was restarted or the evidence ends. None of these came back."
	chart.Bars = lists.First(chart.Bars, mostBars)
}

func (in incident) addSlowBatches(chart *diagnosis.Chart, limit time.Duration) {
	chart.Caption = limitCaption
	add := func(label string, batch time.Duration, tone diagnosis.Tone) {
		chart.Bars = append(chart.Bars, diagnosis.Bar{Label: label, Value: batch.Seconds(), Tone: tone})
	}
	if longest := in.LongestBatch(); longest > 0 {
		add("Longest batch seen", longest, diagnosis.Bad)
		chart.Title = fmt.Sprintf("The longest batch took %s, against a limit of %s",
			in.Settings.PollInterval.Mark(human.Duration(longest)), in.Settings.LimitWords(limit))
	}
	advice := in.result.Tuning
	each, records := recordTime(advice), advice.Settings[clients.MaxPollRecords]
	if each == 0 || records.Current == nil {
		return
	}
	batch := func(count int64) (string, time.Duration) {
		return human.Count(count, "record") + " × " + human.Duration(each), human.Seconds(float64(count) * each.Seconds())
	}
	// With a heavy tail the average batch fits, and would only mislead. So would a bar for an assumed batch.
	if sum, now := batch(*records.Current); now > limit && records.Provenance != diagnosis.Assumed {
		if len(chart.Bars) > 0 && human.Duration(in.LongestBatch()) == human.Duration(now) {
			chart.Bars = nil // it would say the same twice
		}
		add("Now, "+config.Mark(records.Provenance, sum), now, diagnosis.Bad)
		chart.Title = fmt.Sprintf("A full batch takes %s, against a limit of %s",
			config.Mark(records.Provenance, human.Duration(now)), in.Settings.LimitWords(limit))
	}
	if !advice.Helps || records.Recommended == nil {
		return
	}
	sum, advised := batch(*records.Recommended)
	add("As advised, "+sum, advised, diagnosis.Good)
	chart.Caption += fmt.Sprintf(" As advised, an average batch of %s takes %s.",
		human.Count(*records.Recommended, "record"), human.Duration(advised))
	if ms := advice.Settings[clients.MaxPollInterval].Recommended; ms != nil && *ms != limit.Milliseconds() {
		advised := time.Duration(*ms) * time.Millisecond
		chart.Limits = append(chart.Limits, limitOf("Advised limit", advised, human.Duration(advised)))
	}
}

// recordTime is 0 unless it was measured: a bar drawn from a bound would look exact.
func recordTime(advice diagnosis.Tuning) time.Duration {
	if advice.RecordTimeMS == nil || advice.RecordTimeIsBound {
		return 0
	}
	return human.Seconds(*advice.RecordTimeMS / 1000)
}

// absence is how long an evicted member that never came back was watched for, in logs, tables or dumps.
func absence(g *episode.Episode, e *membership.Eviction) time.Duration {
	watched := g.Absence(e)
	if e.Return != nil || e.Consumer == nil || e.At.IsZero() || !e.Restart.IsZero() {
		return watched
	}
	for _, s := range stacks.Of(lists.Filter(g.Threads, func(t *stacks.Thread) bool { return t.Consumer == e.Consumer })) {
		if s.Doing == stacks.InHandler && s.Dump.Exact() {
			watched = max(watched, s.Dump.At.Sub(e.At))
		}
	}
	return watched
}
