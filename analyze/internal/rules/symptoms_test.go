package rules

import (
	"slices"
	"testing"

	"github.com/lagmortem/lagmortem/analyze/internal/causal"
	"github.com/lagmortem/lagmortem/internal/alerting"
)

func TestAlertsSuitTheRemedy(t *testing.T) {
	for effect := range leadsTo {
		if !slices.ContainsFunc(consequences(effects(effect)), func(e causal.Effect) bool { return seenAs[e] != nil }) {
			t.Errorf("no alert can see what %s", effect)
		}
	}
	for _, rule := range All() {
		watched := rule.Watch()
		if rule.Remedy.NeedsCapacity && !slices.Contains(watched, alerting.Backlog) {
			t.Errorf("%s lacks capacity, and has no alert on a backlog", rule.Cause)
		}
		if rule.Remedy.SizesBatch() && !slices.Contains(watched, alerting.Stall) {
			t.Errorf("%s is about batches, and has no alert on a stall", rule.Cause)
		}
	}
}
