// Package samples constructs the diagnoses on which reports are tested, as text and in a browser.
package samples

import (
	"fmt"
	"reflect"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
)

// Start is when every constructed incident begins.
var Start = time.Date(2026, 3, 14, 3, 0, 0, 0, time.UTC)

func minute(n int) time.Time { return Start.Add(time.Duration(n) * time.Minute) }

// SlowHandler has something in every section.
func SlowHandler() *diagnosis.Diagnosis {
	root := diagnosis.Finding{
		Cause: diagnosis.SlowProcessing, Title: "Batches take longer than the poll interval", Role: diagnosis.Root, Confidence: diagnosis.Likely,
		Summary:    "A batch of 400 records takes 360 s, over the 300 s limit, so each member is evicted before it can commit.",
		Partitions: []string{"payments-0"}, Hosts: []string{"app-1"}, Threads: []string{"listener-0"}, Frame: "com.example.Ledger.find",
		Claims: []diagnosis.Claim{
			{Text: "Members were evicted 4 times.", Evidence: []int{1}},
			{Text: "The handler waits on the database in 5 of 5 dumps.", Evidence: []int{0, 1}},
		},
		Evidence: []diagnosis.Evidence{
			{File: "threads.txt", Line: new(17), Text: "\"listener-0\" runnable\n\tat com.example.Ledger.find(Ledger.java:40)"},
			{File: "app.log", Line: new(120), Text: "03:05:00 WARN consumer poll timeout has expired"},
		},
	}
	group := diagnosis.Group{
		Group: "billing",
		Verdict: diagnosis.Verdict{
			Cause: root.Cause, Title: root.Title, Confidence: root.Confidence, Summary: root.Summary,
			Status: diagnosis.Ongoing, Window: diagnosis.Window{From: new(minute(0)), To: new(minute(30))},
		},
		Impact: diagnosis.Impact{Lag: new(int64(3000)), Figures: []diagnosis.Figure{
			{Label: "Backlog", Value: "3,000 records", Note: "and growing"}, {Label: "Evictions", Value: "4"},
		}},
		Findings: []diagnosis.Finding{root},
		Story: []diagnosis.Step{
			{Role: diagnosis.Root, Text: "Each record takes 900 ms."}, {Role: diagnosis.Symptom, Text: "The offset never moves."},
		},
		Actions: []diagnosis.Action{
			{Kind: diagnosis.Mitigate, Text: "Set max.poll.records to 150 and restart the consumers."},
			{Kind: diagnosis.Fix, Text: "Speed up Ledger.find.", Command: "jstack -l 4242"},
		},
		RuledOut: []diagnosis.RuledOut{{Cause: diagnosis.Deadlock, Title: "Deadlock", Because: "No dump has a lock cycle."}},
		Missing:  []diagnosis.Missing{{Evidence: "GC counters", Command: "jstat -gc 4242 1000 60", Causes: []diagnosis.Cause{diagnosis.GCPause}}},
		Notes:    []string{"Log times were read as UTC."},
		Tuning: diagnosis.Tuning{
			Helps: true, Summary: "Smaller batches stop the evictions.",
			Settings: map[string]diagnosis.Setting{
				"max.poll.records":     {Current: new(int64(400)), Recommended: new(int64(150)), Provenance: diagnosis.Seen},
				"max.poll.interval.ms": {Current: new(int64(300000)), Recommended: new(int64(300000)), Provenance: diagnosis.Assumed},
			},
			Arithmetic: []string{"400 × 900 ms = 360 s."}, Caveats: []string{"session.timeout.ms plays no part."},
			Snippet: &diagnosis.Snippet{Title: "consumer.properties", Language: "properties", Text: "max.poll.records=150\n"},
		},
		Capacity: &diagnosis.Capacity{
			Summary: "One consumer can't keep up.", Figures: []diagnosis.Figure{{Label: "Consumers needed", Value: "2"}},
		},
		Partitions: []diagnosis.Partition{{
			Topic: "payments", Committed: new(int64(10)), HighWatermark: new(int64(3010)), Lag: new(int64(3000)),
			Member: "consumer-1", Host: "app-1",
		}},
		Timeline: []diagnosis.Moment{
			{At: minute(0), Count: 1, Text: "Lag starts to grow."},
			{At: minute(5), Until: new(minute(23)), Count: 4, Text: "A member is evicted.", Trouble: true, Evidence: &root.Evidence[1]},
		},
		Charts: []diagnosis.Chart{LagChart(31), batchChart(), LaneChart(3, "consumer-"), partitionChart(75, "app-")},
	}
	return &diagnosis.Diagnosis{Schema: diagnosis.Schema, Groups: []diagnosis.Group{group}, Sources: []diagnosis.Source{
		{File: "app.log", Kind: "log", Records: 900, BadLines: 2, Window: group.Verdict.Window, Warnings: []string{"its times have no zone"}},
		{File: "threads.txt", Kind: "thread-dump", Summary: "5 dumps"},
	}}
}

// LagChart has that many samples, with a gap among them.
func LagChart(samples int) diagnosis.Chart {
	points := make([]diagnosis.Point, samples)
	for i := range points {
		points[i] = diagnosis.Point{At: minute(i), Value: float64(100*i + i%5*i)}
	}
	return diagnosis.Chart{
		Name: "lag", Title: "Lag grew to 3,000 records", Caption: "It never fell.", Unit: diagnosis.Records,
		Series: []diagnosis.Series{{Name: "Lag", Runs: [][]diagnosis.Point{points[:samples/2], points[samples*2/3:]}}},
		Markers: []diagnosis.Marker{
			{At: minute(samples / 4), Label: "Eviction", Tone: diagnosis.Bad},
			{At: minute(samples / 3), Label: "Commit failed", Tone: diagnosis.Warning},
		},
	}
}

func batchChart() diagnosis.Chart {
	return diagnosis.Chart{
		Name: "batch-time", Title: "A batch takes 360 s", Unit: diagnosis.Seconds,
		Bars:   []diagnosis.Bar{{Label: "Now", Value: 360, Tone: diagnosis.Bad}, {Label: "As advised", Value: 135, Tone: diagnosis.Good}},
		Limits: []diagnosis.Limit{{Label: "max.poll.interval.ms", Value: 300}},
	}
}

// LaneChart has a lane for each member.
func LaneChart(members int, prefix string) diagnosis.Chart {
	c := diagnosis.Chart{Name: "members", Title: "Members fell one after another"}
	for i := range members {
		c.Lanes = append(c.Lanes, diagnosis.Lane{Name: fmt.Sprint(prefix, i), Spans: []diagnosis.Span{
			{From: minute(0), To: minute(5 * i), Label: "Idle", Tone: diagnosis.Muted},
			{From: minute(5 * i), To: minute(5*i + 5), Label: "Owns partitions"},
			{From: minute(5*i + 5), To: minute(5*i + 5), Label: "Evicted", Tone: diagnosis.Bad},
		}})
	}
	c.Lanes[0].Spans = c.Lanes[0].Spans[1:]
	return c
}

func partitionChart(partitions int, hostPrefix string) diagnosis.Chart {
	c := diagnosis.Chart{Name: "partitions", Title: "One host has the lag", Unit: diagnosis.Records}
	for i := range partitions {
		bar := diagnosis.Bar{Label: fmt.Sprint("payments-", i), Group: fmt.Sprint(hostPrefix, i*5/partitions), Value: float64(i % 9 * 50)}
		if i*5/partitions == 1 {
			bar.Value, bar.Tone = 9000+bar.Value*4, diagnosis.Bad
		}
		c.Bars = append(c.Bars, bar)
	}
	return c
}

// SeveralGroups has two groups in trouble and two healthy ones.
func SeveralGroups() *diagnosis.Diagnosis {
	d := SlowHandler()
	second := d.Groups[0]
	second.Group = "shipping"
	d.Groups = append(d.Groups, second)
	for _, name := range []string{"audit", "search"} {
		d.Groups = append(d.Groups, diagnosis.Group{Group: name, Verdict: diagnosis.Verdict{Cause: diagnosis.Healthy, Summary: "All is well."}})
	}
	return d
}

// Large has 10,000 partitions, 100,000 samples, and long and Chinese names.
func Large() *diagnosis.Diagnosis {
	d := SlowHandler()
	g := &d.Groups[0]
	g.Group = "订单处理消费者组-production-eu-central-1-settlement-reconciliation-pipeline-v2"
	const member = "consumer-settlement-reconciliation-pipeline-v2-0f8fad5b-d9cb-469f-a165-70867728950e-"
	for i := range 10_000 {
		g.Partitions = append(g.Partitions, diagnosis.Partition{
			Topic: "订单", Partition: int32(i), Lag: new(int64(i) * 1_000_003),
			Committed: new(int64(9e14)), HighWatermark: new(int64(9e15)), Member: fmt.Sprint(member, i), Host: "主机",
		})
		g.Members = append(g.Members, diagnosis.Owner{Name: fmt.Sprint(member, i), Partitions: 1})
		g.Timeline = append(g.Timeline, diagnosis.Moment{At: minute(30 + i), Text: fmt.Sprint("Event ", i)})
	}
	g.Charts = []diagnosis.Chart{
		LagChart(100_000), LagChart(1), LaneChart(500, "消费者-"), LaneChart(2, member),
		partitionChart(10_000, "主机-"), partitionChart(1, member),
	}
	return d
}

// Filled has text in every string of every type, and width items in every list,
// so a field that is added to the diagnosis is tested too.
func Filled(text string, width int) *diagnosis.Diagnosis {
	d := new(diagnosis.Diagnosis)
	fill(reflect.ValueOf(d).Elem(), text, width)
	for i := range d.Groups {
		g := &d.Groups[i]
		g.Charts[0].Lanes, g.Charts[0].Bars, g.Charts[1].Lanes = nil, nil, nil
		baseline := *g
		baseline.Comparison, g.Comparison.Baseline = nil, &baseline
	}
	return d
}

// fill shares one item among a list's places, which keeps wide diagnoses small.
func fill(v reflect.Value, text string, width int) {
	switch v.Kind() {
	case reflect.String:
		v.SetString(text)
	case reflect.Pointer:
		if v.Type() == reflect.TypeFor[*diagnosis.Group]() {
			return // a baseline, which would have a baseline
		}
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem(), text, width)
	case reflect.Struct:
		if v.Type() == reflect.TypeFor[time.Time]() {
			v.Set(reflect.ValueOf(Start))
			return
		}
		for i := range v.NumField() {
			fill(v.Field(i), text, width)
		}
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), width, width))
		fill(v.Index(0), text, width)
		for i := 1; i < width; i++ {
			if v.Index(i).Set(v.Index(0)); v.Index(i).CanInt() {
				v.Index(i).SetInt(int64(i))
			}
		}
	case reflect.Map:
		item := reflect.New(v.Type().Elem()).Elem()
		v.Set(reflect.MakeMap(v.Type()))
		for i := range width {
			v.SetMapIndex(reflect.ValueOf(fmt.Sprint(text, i)), item)
		}
	}
}

// Hostile tries to break out of HTML, SVG, Markdown and the terminal.
const Hostile = "# <script>alert(1)</script></svg></pre></title>\"'><img src=//evil.example/x onerror=alert(1)> a|b \\| `c` *d* _e_ ~~f~~ " +
	"[g](http://evil.example) ![h](x) www.evil.example a@evil.example &amp; \x1b[2J\u009b\u202e\xff\r\n```\n# i\n> j\n---\n\\"
