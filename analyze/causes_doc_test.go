package analyze_test

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/lagmortem/lagmortem/analyze"
	"github.com/lagmortem/lagmortem/analyze/diagnosis"
)

var update = flag.Bool("update", false, "rewrite docs/causes.md and the goldens")

const causesIntro = `# Causes

<!-- Generated from the rules by: go test ./analyze -run TestTheReferenceOfCauses -update -->

` + "`lagmortem explain CAUSE`" + ` says what each is, how to tell, and what to do. With less evidence a cause gives way to a more
general one, and in the end to ` + "`inconclusive`" + `. [How a verdict is reached](verdicts.md) explains chains and confidence.

| Cause | Meaning | Gives way to |
|---|---|---|
`

func causesReference() string {
	var table strings.Builder
	for _, cause := range analyze.Causes() {
		var general []string
		for _, next := range cause.GivesWayTo {
			general = append(general, "`"+string(next)+"`")
		}
		fmt.Fprintf(&table, "| `%s` | %s | %s |\n", cause.Cause, cause.Title, strings.Join(general, ", "))
	}
	return causesIntro + table.String()
}

func TestTheReferenceOfCausesIsCurrent(t *testing.T) {
	const path = "../docs/causes.md"
	if *update {
		if err := os.WriteFile(path, []byte(causesReference()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if text, err := os.ReadFile(path); err != nil || string(text) != causesReference() {
		t.Errorf("%s is stale (%v); run: go test ./analyze -run TestTheReferenceOfCauses -update", path, err)
	}
}

func TestEveryCauseIsExplainedAndGivesWayToKnownOnes(t *testing.T) {
	known := map[diagnosis.Cause]int{}
	for _, cause := range analyze.Causes() {
		known[cause.Cause]++
	}
	for _, cause := range analyze.Causes() {
		if known[cause.Cause] != 1 || slices.Contains([]string{cause.Title, cause.What, cause.How, cause.Do}, "") {
			t.Errorf("%s is listed twice or lacks part of its text", cause.Cause)
		}
		for _, next := range cause.GivesWayTo {
			if known[next] == 0 {
				t.Errorf("%s gives way to %s, which has no rule", cause.Cause, next)
			}
		}
	}
}
