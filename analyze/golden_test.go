package analyze_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/lagmortem/lagmortem/analyze"
	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// A golden shows what a change does to what users read. It is no measure of
// truth: that is the injected fault in the recording's expectation.
func TestEveryRecordingReadsAsItsGolden(t *testing.T) {
	eachRecording(t, func(t *testing.T, r recording) {
		var got strings.Builder
		for _, group := range analyze.Run(evidence.Seal(r.set)).Groups {
			dumpGroup(&got, group)
		}
		path := filepath.Join("testdata", "golden", r.name+".txt")
		if *update {
			if err := os.WriteFile(path, []byte(got.String()), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		want, err := os.ReadFile(path)
		if diff := cmp.Diff(string(want), got.String()); err != nil || diff != "" {
			t.Errorf("%v\n%s\nIf that is meant, run: go test ./analyze -run Golden -update", err, diff)
		}
	})
}

func dumpGroup(out *strings.Builder, g diagnosis.Group) {
	line := func(label string, parts ...string) {
		if text := strings.TrimSpace(strings.Join(parts, " ")); text != "" {
			fmt.Fprintf(out, "%s: %s\n", label, text)
		}
	}
	v := g.Verdict
	line("group", g.Group)
	line("verdict", string(v.Cause), string(v.Confidence), string(v.Status), windowText(v.Window))
	line("summary", v.Summary)
	line("candidates", causeNames(v.Candidates))
	for _, figure := range g.Impact.Figures {
		line("impact", figure.Label, figure.Value, figure.Note)
	}
	for _, f := range g.Findings {
		line("finding", fmt.Sprint(f.Chain), string(f.Role), string(f.Cause), string(f.Confidence))
		line("  place", strings.Join(f.Partitions, " "), strings.Join(f.Members, " "), strings.Join(f.Hosts, " "), f.Frame)
		for _, claim := range f.Claims {
			line("  claim", claim.Text)
		}
	}
	for _, step := range g.Story {
		line("story", step.Text)
	}
	for _, action := range g.Actions {
		line(string(action.Kind), action.Text)
		line("  command", action.Command)
	}
	var ruledOut []diagnosis.Cause
	for _, entry := range g.RuledOut {
		ruledOut = append(ruledOut, entry.Cause)
	}
	line("ruled out", causeNames(ruledOut))
	for _, missing := range g.Missing {
		line("missing", missing.Evidence)
	}
	for _, note := range g.Notes {
		line("note", note)
	}
	line("tuning", g.Tuning.Summary)
	if g.Capacity != nil {
		line("capacity", g.Capacity.Summary)
	}
	for _, chart := range g.Charts {
		line("chart", chart.Title)
	}
}

func causeNames(causes []diagnosis.Cause) string { return strings.Trim(fmt.Sprint(causes), "[]") }

func windowText(w diagnosis.Window) string {
	if w.From == nil || w.To == nil {
		return ""
	}
	return w.From.Format("15:04:05") + "-" + w.To.Format("15:04:05")
}
