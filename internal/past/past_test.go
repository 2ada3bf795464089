package past

import (
	"strings"
	"testing"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
)

func TestOnlyOurOwnVerbsChange(t *testing.T) {
	for present, want := range map[string]string{
		"A batch takes 12 s, so the consumer is evicted.":             "A batch took 12 s, so the consumer was evicted.",
		"Commits stop on a-0, and lag builds up":                      "Commits stopped on a-0, and lag built up",
		"Its commits show that the group commits 3 records/s.":        "Its commits show that the group committed 3 records/s.",
		"Whether the handler is slow is not shown.":                   "Whether the handler was slow is not shown.",
		"It can't arrive, and could have had to wait for it.":         "It couldn't arrive, and could have had to wait for it.",
		"It fails (IOException: the pool (main) is full), and stops.": "It failed (IOException: the pool (main) is full), and stopped.",
		"It fails (1) the disk is full), and stops.":                  "It failed (1) the disk is full), and stopped.",
		"The listener for waits is stopped.":                          "The listener for waits was stopped.",
	} {
		g := diagnosis.Group{
			Verdict:    diagnosis.Verdict{Summary: present},
			Partitions: []diagnosis.Partition{{Topic: "waits"}},
			Findings:   []diagnosis.Finding{{Evidence: []diagnosis.Evidence{{Text: "ERROR 1) the disk is full"}}}},
		}
		Retell(&g)
		if Retell(&g); g.Verdict.Summary != want {
			t.Errorf("%q became %q, want %q", present, g.Verdict.Summary, want)
		}
	}
}

func TestRisksAdviceErrorsAndNotesKeepTheirTense(t *testing.T) {
	const text = "The group is short of CPU"
	g := diagnosis.Group{
		Findings: []diagnosis.Finding{{Role: diagnosis.Risk, Title: text}},
		Actions:  []diagnosis.Action{{Text: text}},
		Timeline: []diagnosis.Moment{{Text: text, Note: 1}, {Text: "It fails in its handler: " + text}},
	}
	Retell(&g)
	if g.Findings[0].Title != text || g.Actions[0].Text != text || g.Timeline[0].Text != text ||
		g.Timeline[1].Text != "It failed in its handler: "+text {
		t.Errorf("%+v", g)
	}
}

func TestEveryEntryCanBeReached(t *testing.T) {
	for present := range verbs {
		if len(strings.Fields(present)) > longestPhrase || present != strings.ToLower(present) {
			t.Errorf("%q never matches", present)
		}
	}
}
