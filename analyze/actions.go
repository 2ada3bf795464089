package analyze

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/client"
	"github.com/lagmortem/lagmortem/analyze/internal/facts"
	"github.com/lagmortem/lagmortem/internal/human"
)

var actionOrder = []diagnosis.ActionKind{diagnosis.Mitigate, diagnosis.Investigate, diagnosis.Fix, diagnosis.Prevent}

// actionsOf gathers the advice of every finding but the symptoms, which end with their cause.
func actionsOf(j judgement, d *diagnosis.Group) []diagnosis.Action {
	var actions []diagnosis.Action
	if j.cause() == diagnosis.Inconclusive || j.verdict.Unknown != "" {
		for _, missing := range facts.First(d.Missing, 2) {
			text := "Get " + missing.Evidence + "."
			actions = append(actions, diagnosis.Action{Kind: diagnosis.Investigate, Text: text, Command: missing.Command})
		}
	}
	if changes := settingChanges(d.Tuning); changes != "" {
		actions = append(actions, settingAction(j.cause(), changes))
	}
	if len(j.chains) == 0 {
		actions = append(actions, j.verdict.Actions...)
	}
	for _, link := range append(slices.Concat(j.chains...), j.risks...) {
		// Records that are gone stay gone, whatever cures their cause.
		if link.Role != diagnosis.Symptom || link.Lost.Known && link.Rule.Cause == diagnosis.RetentionLoss {
			actions = append(actions, link.Actions...)
		}
	}
	for i, action := range actions {
		if d.Verdict.Status == diagnosis.Resolved && action.Kind == diagnosis.Mitigate { // nothing is urgent any more
			actions[i].Kind, actions[i].Text = diagnosis.Prevent, "If it happens again: "+action.Text
		}
	}
	slices.SortStableFunc(actions, func(a, b diagnosis.Action) int {
		return cmp.Compare(slices.Index(actionOrder, a.Kind), slices.Index(actionOrder, b.Kind))
	})
	return actions
}

func settingAction(cause diagnosis.Cause, changes string) diagnosis.Action {
	kind, text := diagnosis.Fix, "To ride out such a gap in heartbeats, set "+changes+"."
	switch cause {
	case diagnosis.SlowProcessing:
		kind, text = diagnosis.Mitigate, "Set "+changes+" and restart the consumers. That stops the evictions."
	case diagnosis.PollTimeout:
		text = "If the handler turns out to be slow, set " + changes + ". If it is stuck, no setting helps."
	}
	return diagnosis.Action{Kind: kind, Text: text}
}

// settingChanges words the advised values that differ from the present ones.
func settingChanges(advice diagnosis.Tuning) string {
	var changes []string
	for _, key := range client.Keys {
		if s := advice.Settings[key]; s.Recommended != nil && (s.Current == nil || *s.Current != *s.Recommended) {
			changes = append(changes, fmt.Sprintf("%s=%d", key, *s.Recommended))
		}
	}
	return human.List(changes)
}
