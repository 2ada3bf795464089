package analyze_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

// A capture may start late or stop early. It may then see only a symptom, or the
// calm before the fault, but it must not be sure of something else.
func TestAShorterCaptureIsNeverConfidentlyWrong(t *testing.T) {
	eachRecording(t, func(t *testing.T, r recording) {
		var whole timespan.Span
		for _, source := range r.set.Sources {
			whole = whole.With(source.From).With(source.To)
		}
		symptoms := r.verdictOn(r.set).Findings
		const cuts = 6
		at := func(i int) time.Time { return whole.From.Add(whole.Duration() * time.Duration(i) / cuts) }
		for from := range cuts {
			for to := from + 1; to <= cuts; to++ {
				set := *r.set
				set.Hints.Since, set.Hints.Until = at(from), at(to)
				got := r.verdictOn(&set)
				isSymptom := slices.ContainsFunc(symptoms, func(f diagnosis.Finding) bool { return f.Cause == got.Verdict.Cause && f.Role == diagnosis.Symptom })
				if !isSymptom && got.Verdict.Confidence != diagnosis.Possible && got.Verdict.Cause != diagnosis.Healthy {
					checkGivesWay(t, r, fmt.Sprintf("from %d/%d to %d/%d", from, cuts, to, cuts), got)
				}
			}
		}
	})
}
