package report_test

import (
	"testing"

	"github.com/lagmortem/lagmortem/analyze"
	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/fixtures"
	"github.com/lagmortem/lagmortem/ingest"
	"github.com/lagmortem/lagmortem/report"
)

// fixes names the baseline of each incident that was recorded after a change.
var fixes = map[string]string{"slow-database-fixed": "slow-database", "endless-loop-tuned": "endless-loop"}

func diagnose(t *testing.T, name string) *diagnosis.Diagnosis {
	load := func(name string) ingest.Evidence {
		evidence, err := fixtures.Load(name)
		if err != nil {
			t.Fatal(err)
		}
		return evidence
	}
	if baseline, compared := fixes[name]; compared {
		return analyze.Compare(load(baseline), load(name))
	}
	return analyze.Run(load(name))
}

func TestRecordedIncidentsShowWhatBearsOnThem(t *testing.T) {
	for name, want := range map[string][]string{
		"slow-database":       {"lag", "batch-time", "members", "threads"},
		"slow-database-fixed": {"lag-before-after", "rates-before-after", "batch-time-before-after"},
		"endless-loop":        {"lag", "batch-time", "members", "threads"},
		"backlog-eviction":    {"lag", "batch-time", "rates"},
		"saturated-link":      {"lag", "partitions", "network"},
		"healthy":             {"lag"},
	} {
		d := diagnose(t, name)
		names := " "
		for _, chart := range d.Groups[0].Charts {
			names += chart.Name + " "
		}
		wantInOrder(t, names, want...)
		wantInOrder(t, render(t, report.Markdown, d), d.Groups[0].Verdict.Title, "Sources")
	}
}
