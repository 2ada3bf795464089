package analyze

import (
	"cmp"
	"slices"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/chain"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/rules"
	"github.com/lagmortem/lagmortem/analyze/internal/tuning"
)

var actionOrder = []diagnosis.ActionKind{diagnosis.Mitigate, diagnosis.Investigate, diagnosis.Fix, diagnosis.Prevent}

// actionsOf gathers the advice of every finding but the symptoms, which end with their cause.
func actionsOf(j judgement, d *diagnosis.Group) []diagnosis.Action {
	var actions []diagnosis.Action
	if j.cause() == diagnosis.Inconclusive || j.verdict.Unknown != "" {
		for _, missing := range lists.First(d.Missing, 2) {
			text := "Get " + missing.Evidence + "."
			actions = append(actions, diagnosis.Action{Kind: diagnosis.Investigate, Text: text, Command: missing.Command})
		}
	}
	if changes := tuning.Changes(j.profile, d.Tuning); changes != "" {
		actions = append(actions, timely([]diagnosis.Action{settingAction(j.cause(), changes, d.Tuning)}, j.cause(), d.Verdict.Status)...)
	}
	if len(j.chains) == 0 {
		actions = append(actions, j.verdict.Actions...)
	}
	actions = append(actions, adviceOf(j.story(), d.Verdict.Status)...)
	var others []diagnosis.Action
	for _, links := range append(slices.Clone(j.chains[min(len(j.chains), 1):]), j.risks) {
		others = append(others, adviceOf(links, d.Verdict.Status)...)
	}
	// What to do about the verdict comes before what to do about another fault, and both before prevention.
	actions = append(byUrgency(actions), byUrgency(others)...)
	prevents := func(action diagnosis.Action) bool { return action.Kind == diagnosis.Prevent }
	return append(slices.DeleteFunc(slices.Clone(actions), prevents), lists.Filter(actions, prevents)...)
}

func adviceOf(links []chain.Link, status diagnosis.Status) []diagnosis.Action {
	var actions []diagnosis.Action
	for _, link := range links {
		// Records that are gone stay gone, whatever cures their cause.
		if link.Role != diagnosis.Symptom || link.Lost.Known && link.Rule.Cause == diagnosis.RetentionLoss {
			actions = append(actions, timely(link.Actions, link.Rule.Cause, status)...)
		}
	}
	return actions
}

func byUrgency(actions []diagnosis.Action) []diagnosis.Action {
	return slices.SortedStableFunc(slices.Values(actions), func(a, b diagnosis.Action) int {
		return cmp.Compare(slices.Index(actionOrder, a.Kind), slices.Index(actionOrder, b.Kind))
	})
}

// timely rewords a cause's urgent actions once it has passed. A jump or a loss still wants them while the backlog drains.
func timely(actions []diagnosis.Action, cause diagnosis.Cause, status diagnosis.Status) []diagnosis.Action {
	passed := status == diagnosis.Resolved || status == diagnosis.Recovering && !rules.IsKindOf(cause, diagnosis.OffsetReset)
	actions = slices.Clone(actions)
	for i, action := range actions {
		if passed && action.Kind == diagnosis.Mitigate {
			actions[i].Kind, actions[i].Text = diagnosis.Prevent, "If it happens again: "+action.Text
		}
	}
	return actions
}

func settingAction(cause diagnosis.Cause, changes string, advice diagnosis.Tuning) diagnosis.Action {
	kind, text := diagnosis.Fix, "To ride out such a gap in heartbeats, set "+changes+"."+tuning.Unseen(advice)
	switch cause {
	case diagnosis.SlowProcessing:
		kind, text = diagnosis.Mitigate, "Set "+changes+" and restart the consumers. "+tuning.Outlook(advice)
	case diagnosis.PollTimeout:
		text = "If the handler turns out to be slow, set " + changes + ". If it is stuck, no setting helps." + tuning.Unseen(advice)
	}
	return diagnosis.Action{Kind: kind, Text: text}
}
