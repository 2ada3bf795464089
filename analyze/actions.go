package analyze

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/internal/human"
)

var actionOrder = []diagnosis.ActionKind{diagnosis.Mitigate, diagnosis.Investigate, diagnosis.Fix, diagnosis.Prevent}

// actionsOf gathers the advice of every finding but the symptoms, which end with their cause.
func actionsOf(j judgement, d *diagnosis.Group) []diagnosis.Action {
	var actions []diagnosis.Action
	unsettled := j.cause() == diagnosis.Inconclusive || j.verdict.Unknown != ""
	if unsettled {
		for _, missing := range d.Missing[:min(len(d.Missing), 2)] {
			actions = append(actions, diagnosis.Action{Kind: diagnosis.Investigate, Text: "Get " + missing.Evidence + ".", Command: missing.Command})
		}
	}
	if changes := settingChanges(d.Tuning); changes != "" {
		switch {
		case j.cause() == diagnosis.SlowProcessing:
			actions = append(actions, diagnosis.Action{Kind: diagnosis.Mitigate, Text: "Set " + changes + " and restart the consumers. That stops the evictions."})
		case j.cause() == diagnosis.PollTimeout:
			actions = append(actions, diagnosis.Action{Kind: diagnosis.Fix, Text: "If the handler turns out to be slow, set " + changes + ". If it is stuck, no setting helps."})
		default:
			actions = append(actions, diagnosis.Action{Kind: diagnosis.Fix, Text: "To ride out such a gap in heartbeats, set " + changes + "."})
		}
	}
	if len(j.chains) == 0 {
		actions = append(actions, j.verdict.Actions...)
	}
	for _, link := range slices.Concat(append(slices.Clone(j.chains), j.risks)...) {
		if link.Role != diagnosis.Symptom || link.Lost.Known && link.Rule.Cause == diagnosis.RetentionLoss {
			actions = append(actions, link.Actions...)
		}
	}
	if d.Verdict.Status == diagnosis.Resolved {
		for i := range actions {
			if actions[i].Kind == diagnosis.Mitigate { // nothing is urgent any more
				actions[i].Kind, actions[i].Text = diagnosis.Prevent, "If it happens again: "+actions[i].Text
			}
		}
	}
	slices.SortStableFunc(actions, func(a, b diagnosis.Action) int {
		return cmp.Compare(slices.Index(actionOrder, a.Kind), slices.Index(actionOrder, b.Kind))
	})
	return actions
}

// settingChanges words the advised values that differ from the present ones.
func settingChanges(advice diagnosis.Tuning) string {
	var changes []string
	for _, key := range slices.Backward(slices.Sorted(maps.Keys(advice.Settings))) {
		if s := advice.Settings[key]; s.Recommended != nil && (s.Current == nil || *s.Current != *s.Recommended) {
			changes = append(changes, fmt.Sprintf("%s=%d", key, *s.Recommended))
		}
	}
	return human.List(changes)
}
