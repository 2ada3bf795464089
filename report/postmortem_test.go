package report_test

import (
	"crypto/sha256"
	"encoding/base64"
	"html"
	"io"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/internal/notes"
	"github.com/lagmortem/lagmortem/internal/samples"
	"github.com/lagmortem/lagmortem/report"
)

func TestNotesLeadAndJoinTheTimeline(t *testing.T) {
	written, err := notes.Read(strings.NewReader(`
title: Late invoices
ticket: INC-7
summary: It was slow.
impact: None was lost.
events:
  - {at: "03:15", text: On-call is paged, kind: detected}
  - {at: "05:00", text: Caught up, kind: resolved}
actions:
  - {text: Add an alert, owner: Billing team, due: Friday}`), time.UTC)
	if err != nil {
		t.Fatal(err)
	}
	d := samples.SlowHandler()
	written.AddTo(d)
	for _, form := range []string{"html", "markdown"} {
		document := render(t, forms[form], d)
		wantInOrder(t, document, "Late invoices", "INC-7", "It was slow.", "None was lost.", "Batches took longer", "resolved",
			"Time to detect", "1 event of the notes that is not drawn", "03:15:00", "On-call is paged", "05:00:00", "Caught up",
			"Add an alert", "Billing team", "Friday", "Suggested by the evidence", "If it happens again", "is from the notes")
		wantNone(t, document, "Do now")
	}
}

func TestABaselineIsToldFromCauseToRecovery(t *testing.T) {
	d := diagnose(t, "slow-database-fixed")
	for _, form := range []string{"html", "markdown"} {
		document := render(t, forms[form], d)
		wantInOrder(t, document, d.Groups[0].Comparison.Baseline.Verdict.Title, "Fixed:", "A full batch took 500 × 703 ms",
			"app.log:891 (baseline)", "Recovery", "The group is healthy", "Before, lag grew")
		wantNone(t, document, "Do now", "<h1>The group is healthy", "# device-status: The group is healthy")
	}
}

func TestAfterAFixThatFailedWhatIsWrongNowLeads(t *testing.T) {
	d, baseline := samples.SlowHandler(), samples.SlowHandler().Groups[0]
	baseline.Verdict.Title = "The earlier trouble"
	d.Groups[0].Comparison = &diagnosis.Comparison{Fixed: new(false), Summary: "Not fixed: still there.", Baseline: &baseline}
	for _, form := range []string{"html", "markdown"} {
		wantInOrder(t, render(t, forms[form], d), "Batches take longer", "Not fixed", "Do now", "The earlier trouble", "After the change")
	}
}

func TestEveryTimeIsInTheDisplayZoneExceptInQuotes(t *testing.T) {
	d := diagnose(t, "slow-database-fixed")
	d.DisplayZone = "Asia/Kolkata"
	quotes, utc := regexp.MustCompile("(?s)<pre>.*?</pre>|```text.*?```"), regexp.MustCompile(`[\d,] UTC[^+]|\b08:[45]\d:\d\d`)
	for _, form := range []string{"html", "markdown", "text"} {
		document := html.UnescapeString(render(t, forms[form], d))
		wantInOrder(t, document, "25 Dec 2026 14:11:00 to 14:22:15 UTC+05:30", "14:16:00 and 14:21:02 UTC+05:30")
		ours := quotes.ReplaceAllString(document, "")
		wantNone(t, ours, utc.FindAllString(ours, -1)...)
		if form != "text" {
			wantInOrder(t, document, "2026-12-25 08:46:00.910 [kafka", "Times are in Asia/Kolkata")
		}
	}
}

func TestSentencesFollowAChangeOfTheClocksAndKeepWhatTheyQuote(t *testing.T) {
	from, to := time.Date(2026, 3, 28, 23, 50, 0, 0, time.UTC), time.Date(2026, 3, 29, 1, 10, 0, 0, time.UTC)
	d := &diagnosis.Diagnosis{DisplayZone: "Europe/Berlin", Groups: []diagnosis.Group{{
		Verdict: diagnosis.Verdict{
			Window:  diagnosis.Window{From: &from, To: &to},
			Summary: "Twice between 23:50:00 and 01:10:00 UTC (expired at 00:10:00 UTC), at 00:10:00 UTC, from 2026-03-28 23:00:00 UTC.",
		},
		Findings: []diagnosis.Finding{{Evidence: []diagnosis.Evidence{{Text: "ERROR: token expired at 00:10:00 UTC"}}}},
	}}}
	wantInOrder(t, render(t, report.Markdown, d),
		"between 00:50:00 CET and 03:10:00 CEST (expired at 00:10:00 UTC), at 01:10:00 CET, from 2026-03-29 00:00:00 CET.",
		"29 Mar 2026 00:50:00 CET to 03:10:00 CEST")
}

func TestThePolicyAllowsTheOneScript(t *testing.T) {
	document := render(t, report.HTML, samples.SlowHandler())
	scripts := regexp.MustCompile(`(?s)<script>(.*?)</script>`).FindAllStringSubmatch(document, -1)
	if len(scripts) != 1 {
		t.Fatalf("%d scripts", len(scripts))
	}
	hash := sha256.Sum256([]byte(scripts[0][1]))
	wantInOrder(t, document, "default-src 'none'; script-src 'sha256-"+base64.StdEncoding.EncodeToString(hash[:])+"';")
}

func TestBriefIsFiveLines(t *testing.T) {
	brief := func(w io.Writer, d *diagnosis.Diagnosis) error {
		return report.Text(w, d, report.TextOptions{Brief: true})
	}
	empty := &diagnosis.Diagnosis{Groups: []diagnosis.Group{{}}}
	for _, d := range []*diagnosis.Diagnosis{samples.SlowHandler(), samples.SeveralGroups(), samples.Filled(samples.Hostile, 3), empty} {
		if text := render(t, brief, d); strings.Count(text, "\n") != 5 || strings.Contains(text, "\x1b") {
			t.Errorf("not five plain lines:\n%s", text)
		}
	}
	wantInOrder(t, render(t, brief, samples.SeveralGroups()), "billing: Batches take longer", "\nStatus: ongoing", "2 of 4 consumer groups",
		"\nWhy: A batch of 400 records", "\nImpact: backlog", "\nDo now: Set max.poll.records to 150")
}
