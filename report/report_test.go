package report_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"image/png"
	"io"
	"math"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/internal/plaintext"
	"github.com/lagmortem/lagmortem/internal/samples"
	"github.com/lagmortem/lagmortem/report"
)

func TestPostmortemLeadsWithVerdictAndAction(t *testing.T) {
	for _, form := range []string{"html", "markdown"} {
		wantInOrder(t, render(t, forms[form], samples.SlowHandler()),
			"Batches take longer", "A batch of 400 records", "Do now", "Set max.poll.records to 150",
			"What happened", "Lag grew to 3,000 records", "Timeline", "4 times, until 03:23:00",
			"Evidence", "app.log:120", "poll timeout has expired", "threads.txt:17", "Ledger.java:40",
			"Tuning", "max.poll.records", "150", "max.poll.interval.ms", "no change", "assumed", "Capacity",
			"Ruled out", "Not checked", "jstat -gc", "Action items", "Mitigate", "Fix", "Sources", "2 lines not understood")
	}
}

func TestSectionsWithNothingToSayAreLeftOut(t *testing.T) {
	d := &diagnosis.Diagnosis{Groups: []diagnosis.Group{{Verdict: diagnosis.Verdict{Cause: diagnosis.Inconclusive, Summary: "Too little."}}}}
	for form, heading := range map[string]string{"html": "<h2", "markdown": "## ", "text": "What"} {
		if document := render(t, forms[form], d); strings.Contains(document, heading) || !strings.Contains(document, "Too little.") {
			t.Errorf("%s:\n%s", form, document)
		}
	}
}

func TestComparisonComesBeforeTheStory(t *testing.T) {
	for want, fixed := range map[string]*bool{"Fixed": new(true), "Not fixed": new(false), "Unclear": nil} {
		d := samples.SlowHandler()
		d.Groups[0].Comparison = &diagnosis.Comparison{Fixed: fixed, Summary: want + ": Compared.", Changes: []diagnosis.Change{{Label: "Rate", Before: "was-1", After: "is-9"}}}
		wantInOrder(t, render(t, report.HTML, d), want, "Compared.", "was-1", "is-9", "What happened")
		wantInOrder(t, render(t, report.Markdown, d), want, "Compared.", "was-1", "is-9", "What happened")
		wantInOrder(t, render(t, plainText, d), want, "Compared.", "How we know")
	}
}

func TestSeveralGroupsGetAnOverview(t *testing.T) {
	for _, form := range []string{"html", "markdown", "text"} {
		document := render(t, forms[form], samples.SeveralGroups())
		wantInOrder(t, document, "2 of 4 consumer groups need a look", "billing", "shipping", "audit", "search", "A batch of 400 records")
		if strings.Contains(document, "All is well.") {
			t.Errorf("%s reports a healthy group in full", form)
		}
	}
}

func TestNoFormPassesControlCharactersOn(t *testing.T) {
	for form, write := range forms {
		document := render(t, write, samples.Filled(samples.Hostile, 3))
		if i := strings.IndexFunc(document, func(r rune) bool { return plaintext.Unsafe(r) && r != '\n' && (r != '\t' || form != "html") }); i >= 0 || !utf8.ValidString(document) {
			t.Errorf("%s holds a control character or bad UTF-8 (at %d)", form, i)
		}
	}
}

func TestHostileTextAddsNoHTML(t *testing.T) {
	document := render(t, report.HTML, samples.Filled(samples.Hostile, 3))
	wantNone(t, document, "<script>alert", "<img", "</svg></pre>")
	wantInOrder(t, document, "&lt;script&gt;")
}

// structure lists the kinds of a Markdown document's nodes, without those that only hold text.
func structure(markdown string) []string {
	var kinds []string
	root := goldmark.New(goldmark.WithExtensions(extension.GFM)).Parser().Parse(text.NewReader([]byte(markdown)))
	_ = ast.Walk(root, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if kind := node.Kind(); entering && kind != ast.KindText && kind != ast.KindCodeSpan {
			kinds = append(kinds, kind.String())
		}
		return ast.WalkContinue, nil
	})
	return kinds
}

func TestHostileTextAddsNoMarkdown(t *testing.T) {
	shaped := func(text string) []string {
		d := samples.Filled(text, 2)
		d.Groups = d.Groups[:1]
		return structure(render(t, report.Markdown, d))
	}
	want := shaped("word")
	for _, text := range append(strings.Fields(samples.Hostile), "a\n```\n# b", "1. a", "- a", "+ a", "===", "a #", "__a__", "a\\", "`", "a\\|b", "@a@ @", "`@a`", "[ ] a") {
		if got := shaped(text); !slices.Equal(got, want) {
			t.Errorf("%q changes the document's structure: %d nodes, want %d", text, len(got), len(want))
		}
	}
}

func TestSizeLimitsHoldWhateverTheDiagnosis(t *testing.T) {
	for name, d := range map[string]*diagnosis.Diagnosis{"large": samples.Large(), "worst": samples.Filled(strings.Repeat("<", 600), 11)} {
		markdown := render(t, report.Markdown, d)
		if length := len(utf16.Encode([]rune(markdown))); length >= 30_000 {
			t.Errorf("%s: Markdown has %d characters", name, length)
		}
		wantInOrder(t, markdown, "not shown.")
	}
	document := render(t, report.HTML, samples.Large())
	if len(document) >= 3_000_000 {
		t.Errorf("HTML has %d bytes", len(document))
	}
	wantInOrder(t, document, "Lag starts to grow", "more events not shown", "Event 9999", "9,900 more members not shown", "订单-9999", "100 of 10,001 partitions")
}

func TestCommandIsNeverShortened(t *testing.T) {
	d := samples.SlowHandler()
	d.Groups[0].Actions[0].Command = "reset-offsets " + strings.Repeat("--topic a ", 500) + "--dry-run"
	for _, form := range []string{"html", "markdown", "text"} {
		if document := render(t, forms[form], d); strings.Contains(document, "reset-offsets") || !strings.Contains(document, "Too long to show") {
			t.Errorf("%s shows part of a command", form)
		}
	}
}

func TestPicturesAreNamedAfterTheReport(t *testing.T) {
	d := samples.SeveralGroups()
	d.Groups[0].Charts = []diagnosis.Chart{samples.LagChart(3), samples.LaneChart(1, "消费者-")}
	d.Groups[1].Charts = []diagnosis.Chart{samples.LagChart(3), {Name: "empty"}}
	var markdown bytes.Buffer
	pictures, err := report.MarkdownWithPictures(&markdown, d, "out/INC 7.md")
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, picture := range pictures {
		names = append(names, picture.Name)
		if _, err := png.DecodeConfig(bytes.NewReader(picture.PNG)); err != nil {
			t.Errorf("%s: %v", picture.Name, err)
		}
	}
	if want := []string{"INC 7-lag.png", "INC 7-members.png", "INC 7-lag-2.png"}; !slices.Equal(names, want) {
		t.Errorf("pictures are %q, want %q", names, want)
	}
	wantInOrder(t, markdown.String(), "INC%207-lag.png", "INC%207-members.png", `\[1\] 消费者-0`, "INC%207-lag-2.png")
	if strings.Contains(render(t, report.Markdown, d), "![") {
		t.Error("the form without pictures links to one")
	}
}

func TestJSONHasEmptyListsAndNullNumbers(t *testing.T) {
	d := &diagnosis.Diagnosis{Groups: []diagnosis.Group{{Findings: []diagnosis.Finding{{}}, Impact: diagnosis.Impact{LagSeconds: new(math.NaN())}}}}
	wantInOrder(t, render(t, report.JSON, d), `"candidates": []`, `"lag": null`, `"lag_seconds": null`, `"threads": []`, `"settings": {}`, `"sources": []`)
	if d.Sources != nil || d.Groups[0].Findings[0].Threads != nil {
		t.Error("the caller's diagnosis was changed")
	}
}

func TestJSONKeepsTextExactly(t *testing.T) {
	const name = "a\x1b\u009b\u202e<订单>"
	var read diagnosis.Diagnosis
	if err := json.Unmarshal([]byte(render(t, report.JSON, samples.Filled(name, 2))), &read); err != nil {
		t.Fatal(err)
	}
	if read.Groups[0].Group != name || !read.Groups[0].Timeline[0].At.Equal(samples.Start) {
		t.Errorf("read back %q at %v", read.Groups[0].Group, read.Groups[0].Timeline[0].At)
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, io.ErrShortWrite }

func TestEveryFormRepeatsItselfAndReportsAFailedWrite(t *testing.T) {
	for form, write := range forms {
		if first, second := render(t, write, samples.SlowHandler()), render(t, write, samples.SlowHandler()); first != second {
			t.Errorf("%s differs between runs", form)
		}
		if err := write(fullDisk{}, samples.SlowHandler()); !errors.Is(err, io.ErrShortWrite) {
			t.Errorf("%s returned %v", form, err)
		}
	}
}

// ingest knows a report by these marks, so that one left among the evidence is not read as evidence.
func TestReportsNameTheirGenerator(t *testing.T) {
	wantInOrder(t, render(t, report.HTML, samples.SlowHandler()), `<meta name="generator" content="lagmortem">`)
	wantInOrder(t, render(t, report.Markdown, samples.SlowHandler()), "\n_Written by lagmortem.")
}

func TestHealthIsNoRootCause(t *testing.T) {
	d := &diagnosis.Diagnosis{Groups: []diagnosis.Group{{Findings: []diagnosis.Finding{{Cause: diagnosis.Healthy, Role: diagnosis.Root}}}}}
	wantInOrder(t, render(t, report.Markdown, d), "### Verdict: Healthy")
}

func TestAQuoteStaysWithTheClaimThatCitesIt(t *testing.T) {
	d := samples.SlowHandler()
	g := &d.Groups[0]
	symptom := g.Findings[0]
	symptom.Cause, symptom.Role, symptom.Summary = diagnosis.PollTimeout, diagnosis.Symptom, "No quote backs this."
	g.Findings = append(g.Findings, symptom)
	markdown := render(t, report.Markdown, d)
	wantInOrder(t, markdown, "### Symptom", "- Members were evicted 4 times. (`app.log:120` above)")
	if strings.Contains(markdown, "- No quote backs this.") {
		t.Error("a summary was made into a claim")
	}
}

func TestLineCitedTwiceIsQuotedOnce(t *testing.T) {
	for _, form := range []string{"html", "markdown"} {
		if count := strings.Count(render(t, forms[form], samples.SlowHandler()), "poll timeout has expired"); count != 1 {
			t.Errorf("%s quotes it %d times", form, count)
		}
	}
}
