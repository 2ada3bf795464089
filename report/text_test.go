package report_test

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/fixtures"
	"github.com/lagmortem/lagmortem/internal/plaintext"
	"github.com/lagmortem/lagmortem/internal/samples"
	"github.com/lagmortem/lagmortem/report"
)

// oneScreen checks that the text fits 24 rows of 100 columns, and returns it unwrapped.
func oneScreen(t *testing.T, d *diagnosis.Diagnosis) string {
	t.Helper()
	screen, rows := render(t, plainText, d), 0
	for line := range strings.Lines(screen) {
		rows += max(1, (plaintext.Width(line)+99)/100)
	}
	if rows > 24 {
		t.Errorf("%d rows:\n%s", rows, screen)
	}
	return plaintext.Line(screen)
}

func TestEveryDemoSaysWhatMattersOnOneScreen(t *testing.T) {
	for _, name := range fixtures.Names() {
		t.Run(name, func(t *testing.T) {
			d := diagnose(t, name)
			g, screen := d.Groups[0], oneScreen(t, d)
			heading := "What to do"
			if c := g.Comparison; c != nil && *c.Fixed {
				g.Verdict, g.Findings, heading = c.Baseline.Verdict, c.Baseline.Findings, "Follow-up"
			}
			claims := g.Findings[0].Claims
			wantInOrder(t, screen, g.Verdict.Title, g.Verdict.Summary, "How we know", claims[0].Text, claims[1].Text, "lagmortem report")
			if len(g.Actions) > 0 {
				wantInOrder(t, screen, heading, g.Actions[0].Text, g.Actions[0].Command)
			}
			for key, setting := range g.Tuning.Settings {
				if setting.Recommended != nil && *setting.Recommended != *setting.Current {
					wantInOrder(t, screen, fmt.Sprint(key, "=", *setting.Recommended))
				}
			}
		})
	}
}

func TestACrowdedScreenKeepsItsEssentials(t *testing.T) {
	d := samples.SlowHandler()
	g := &d.Groups[0]
	g.Actions, g.Missing = slices.Repeat(g.Actions, 9), slices.Repeat(g.Missing, 9)
	g.Findings[0].Claims = slices.Repeat(g.Findings[0].Claims, 9)
	g.Findings = append(g.Findings, slices.Repeat([]diagnosis.Finding{{Cause: diagnosis.Stalled, Role: diagnosis.Symptom}}, 9)...)
	g.Findings = append(g.Findings, diagnosis.Finding{Cause: g.Verdict.Cause, Title: "Another topic is slow", Role: diagnosis.Root, Chain: 1})
	d.Warnings = slices.Repeat([]string{"The clocks differ."}, 9)
	d.Sources = append(d.Sources, diagnosis.Source{File: "gc.log", Failed: true, Warnings: []string{"permission denied"}})
	wantInOrder(t, oneScreen(t, d), "billing: Batches take longer", "partition payments-0", "Backlog: 3,000 records",
		"Another topic is slow (separate fault)", "How we know", "[app.log:120]", "What to do", "max.poll.records=150 (now 400)",
		"jstat -gc 4242 1000 60", "warning: gc.log: permission denied", "more warnings]", "Read 3 sources")
}

func TestSettingsKeepTheirCondition(t *testing.T) {
	const condition = "If the handler turns out to be slow, set max.poll.records=150."
	d := samples.SlowHandler()
	g := &d.Groups[0]
	g.Actions = append(slices.Repeat(g.Actions[1:], 9), diagnosis.Action{Text: condition})
	wantInOrder(t, oneScreen(t, d), "What to do", condition)
}

func TestTextSaysNothingTwice(t *testing.T) {
	d := samples.SlowHandler()
	g := &d.Groups[0]
	g.Actions = []diagnosis.Action{{Text: "Get GC counters.", Command: g.Missing[0].Command}, {Text: "Set max.poll.records=150."}}
	screen := oneScreen(t, d)
	for _, advice := range []string{"jstat", "max.poll.records=150"} {
		if count := strings.Count(screen, advice); count != 1 {
			t.Errorf("%s is there %d times: %s", advice, count, screen)
		}
	}
}

func TestTextFitsTheWidthWithAndWithoutColour(t *testing.T) {
	var plain, coloured bytes.Buffer
	d := samples.Large()
	err := errors.Join(report.Text(&plain, d, report.TextOptions{Width: 50}), report.Text(&coloured, d, report.TextOptions{Width: 50, Color: true}))
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(plain.String()) {
		if plaintext.Width(line) > 50 {
			t.Errorf("too wide: %s", line)
		}
	}
	if stripped := regexp.MustCompile("\x1b\\[[0-9;]+m").ReplaceAllString(coloured.String(), ""); stripped != plain.String() || stripped == coloured.String() {
		t.Errorf("colour must add colour and nothing else:\n%s", coloured.String())
	}
}

func TestASecondFaultAndTheFrameAreOnEveryFirstScreen(t *testing.T) {
	d := samples.SlowHandler()
	g := &d.Groups[0]
	g.Verdict.Summary, g.Findings[0].Frame = "Nothing was committed.", "com.shop.Rates.lookUp"
	g.Findings[0].Hosts = []string{"app-1"}
	g.Findings[0].Claims = slices.Repeat(g.Findings[0].Claims, 9)
	g.Findings = append(g.Findings, diagnosis.Finding{
		Title: "One record fails", Role: diagnosis.Root, Chain: 1, Partitions: []string{"refunds-4"}, Frame: "com.shop.Refunds.parse",
	})
	wantInOrder(t, oneScreen(t, d), "frame com.shop.Rates.lookUp", "(separate fault) on refunds-4 in com.shop.Refunds.parse", "How we know")
	wantInOrder(t, render(t, report.HTML, d), "(separate fault) on refunds-4", "</header>")
	wantInOrder(t, render(t, report.Markdown, d), "separate fault", "refunds-4", "What happened")
}

func TestAnUnexplainedErrorLeadsWhileTheCauseIsOpen(t *testing.T) {
	d := samples.SlowHandler()
	g := &d.Groups[0]
	g.Verdict.Confidence = diagnosis.Possible
	g.Unexplained = []diagnosis.Unexplained{{
		Text: "KeyError: <b>", Count: 25, Evidence: diagnosis.Evidence{File: "worker.log", Line: new(7), Text: "Traceback"},
	}}
	wantInOrder(t, oneScreen(t, d), "Unexplained errors", "KeyError: <b> [25 times, worker.log:7]", "What to do")
	wantInOrder(t, render(t, report.HTML, d), "KeyError: &lt;b&gt;", "</header>", "Unexplained errors", "Traceback")
	wantInOrder(t, render(t, report.Markdown, d), "KeyError", "What happened", "Unexplained errors", "Traceback")
}

func TestASettingIsPrintedOnceAndSaysHowItIsKnown(t *testing.T) {
	for action, want := range map[string]string{
		"Set max_poll_records=10.": "max_poll_records=10.", "Restart it.": "max_poll_records=10 (now an assumed 500)",
	} {
		d := &diagnosis.Diagnosis{Groups: []diagnosis.Group{{
			Actions: []diagnosis.Action{{Kind: diagnosis.Mitigate, Text: action}},
			Tuning: diagnosis.Tuning{Helps: true, Settings: map[string]diagnosis.Setting{"max.poll.records": {
				Name: "max_poll_records", Current: new(int64(500)), Recommended: new(int64(10)), Provenance: diagnosis.Assumed,
			}}},
		}}}
		if got := render(t, plainText, d); !strings.Contains(got, want) || strings.Count(got, "=10") != 1 {
			t.Errorf("want %q once in:\n%s", want, got)
		}
		for _, page := range []string{render(t, report.Markdown, d), render(t, report.HTML, d)} {
			if !strings.Contains(page, "assumed, as no setting was seen") || strings.Contains(page, "max.poll.records") {
				t.Errorf("the table of settings does not say how it knows, or in the client's spelling:\n%s", page)
			}
		}
	}
}
