package analyze_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/rules"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// settledBy is a word of the missing evidence that would bring each kind back.
var settledBy = map[evidence.SourceKind]string{
	evidence.KindLog: "log", evidence.KindThreadDump: "dump", evidence.KindGC: "GC", evidence.KindCPU: "CPU",
	evidence.KindNetwork: "network", evidence.KindGroupTable: "offsets", evidence.KindKafkaSnapshot: "offsets", evidence.KindZooKeeper: "offsets",
	evidence.KindKubernetes: "Kubernetes",
}

func TestTheLeastEvidenceGivesTheExactCause(t *testing.T) {
	eachRecording(t, func(t *testing.T, r recording) {
		want, least := r.expected.Groups[0].Cause, r.expected.LeastEvidence
		if len(least) == 0 {
			t.Fatal("the expectation names no least evidence")
		}
		got := r.verdictOn(only(r.set, func(k evidence.SourceKind) bool { return slices.Contains(least, string(k)) })).Verdict
		if got.Cause != want {
			t.Errorf("with only %v: got %s, want %s: %s", least, got.Cause, want, got.Summary)
		}
	})
}

func TestWithoutOneKindOfEvidenceAVerdictOnlyGivesWay(t *testing.T) {
	eachRecording(t, func(t *testing.T, r recording) {
		for _, kind := range r.kinds() {
			got := r.verdictOn(without(r.set, kind))
			if got.Verdict.Cause == r.expected.Groups[0].Cause || slices.Contains(r.expected.Groups[0].Also, got.Verdict.Cause) {
				continue
			}
			checkGivesWay(t, r, "without "+string(kind), got)
			if got.Verdict.Status == diagnosis.Ongoing && !slices.ContainsFunc(got.Missing, func(m diagnosis.Missing) bool {
				return strings.Contains(m.Evidence, settledBy[kind]) && m.Command != ""
			}) {
				t.Errorf("without %s: %s does not ask for it: %+v", kind, got.Verdict.Cause, got.Missing)
			}
		}
	})
}

func TestWithOneKindOfEvidenceAloneAVerdictOnlyGivesWay(t *testing.T) {
	eachRecording(t, func(t *testing.T, r recording) {
		for _, kind := range r.kinds() {
			checkGivesWay(t, r, "with only "+string(kind), r.verdictOn(only(r.set, func(k evidence.SourceKind) bool { return k == kind })))
		}
	})
}

func checkGivesWay(t *testing.T, r recording, how string, got diagnosis.Group) {
	t.Helper()
	injected := append([]diagnosis.Cause{r.expected.Groups[0].Cause}, r.expected.Groups[0].Also...)
	if !slices.ContainsFunc(injected, func(c diagnosis.Cause) bool { return c == got.Verdict.Cause || rules.GivesWay(c, got.Verdict.Cause) }) {
		t.Errorf("%s: %s gave way to %s (%s): %s", how, injected[0], got.Verdict.Cause, got.Verdict.Confidence, got.Verdict.Summary)
	}
}
