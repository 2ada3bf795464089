package analyze

import (
	"cmp"
	"slices"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/causal"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/tuning"
)

var actionOrder = []diagnosis.ActionKind{diagnosis.Mitigate, diagnosis.Investigate, diagnosis.Fix, diagnosis.Prevent}

// actionsOf gathers the advice of every finding but the symptoms, which end with their cause.
func actionsOf(g *episode.Episode, j judgement, d *diagnosis.Group) []diagnosis.Action {
	var actions []diagnosis.Action
	if j.cause() == diagnosis.Inconclusive || j.verdict.Unknown != "" {
		for _, missing := range lists.First(d.Missing, 2) {
			text := "Get " + missing.Evidence + "."
			actions = append(actions, diagnosis.Action{Kind: diagnosis.Investigate, Text: text, Command: missing.Command})
		}
	}
	if changes := tuning.Changes(j.profile, d.Tuning); changes != "" {
		actions = append(actions, timely([]diagnosis.Action{settingAction(j.remedy(), changes, d.Tuning)}, j.verdict, d.Verdict.Status)...)
	}
	if len(j.chains) == 0 {
		actions = append(actions, j.verdict.Actions...)
	}
	actions = append(actions, adviceOf(j.story(), d.Verdict.Status)...)
	if d.Verdict.Status == diagnosis.Ongoing && !slices.ContainsFunc(actions, mitigates) {
		actions = withStopgap(actions, j.verdict.Rule.StopgapIn(g))
	}
	var others []diagnosis.Action
	for _, links := range append(slices.Clone(j.chains[min(len(j.chains), 1):]), j.risks) {
		others = append(others, adviceOf(links, d.Verdict.Status)...)
	}
	// What to do about the verdict comes before what to do about another fault, and both before prevention.
	actions = append(byUrgency(actions), byUrgency(others)...)
	prevents := func(action diagnosis.Action) bool { return action.Kind == diagnosis.Prevent }
	return append(slices.DeleteFunc(slices.Clone(actions), prevents), lists.Filter(actions, prevents)...)
}

func mitigates(action diagnosis.Action) bool { return action.Kind == diagnosis.Mitigate }

// withStopgap leaves out a step whose command the stopgap has.
func withStopgap(actions []diagnosis.Action, stopgap diagnosis.Action) []diagnosis.Action {
	if stopgap.Text == "" {
		return actions
	}
	return append(lists.Filter(actions, func(a diagnosis.Action) bool { return a.Command == "" || a.Command != stopgap.Command }), stopgap)
}

func adviceOf(links []link, status diagnosis.Status) []diagnosis.Action {
	var actions []diagnosis.Action
	for _, l := range links {
		switch {
		case l.Role == diagnosis.Risk && l.abstract.Nature != causal.Latent:
			// It is no part of this trouble, so its urgent steps would only mislead.
			for _, fix := range lists.Filter(l.Actions, func(a diagnosis.Action) bool { return a.Kind == diagnosis.Fix }) {
				fix.Kind = diagnosis.Prevent
				actions = append(actions, fix)
			}
		case l.Role != diagnosis.Symptom, l.Lost.Known && !lossIsTold(links, l):
			// Records that are gone stay gone, whatever cures their cause.
			actions = append(actions, timely(l.Actions, l, status)...)
		}
	}
	return actions
}

// lossIsTold reports whether an earlier link of the chain counts lost records too.
func lossIsTold(links []link, l link) bool {
	return slices.IndexFunc(links, func(other link) bool { return other.Lost.Known }) < slices.Index(links, l)
}

func byUrgency(actions []diagnosis.Action) []diagnosis.Action {
	return slices.SortedStableFunc(slices.Values(actions), func(a, b diagnosis.Action) int {
		return cmp.Compare(slices.Index(actionOrder, a.Kind), slices.Index(actionOrder, b.Kind))
	})
}

// timely rewords a cause's urgent actions once it has passed. A jump or a loss still wants them while the backlog drains.
func timely(actions []diagnosis.Action, l link, status diagnosis.Status) []diagnosis.Action {
	passed := status == diagnosis.Resolved || status == diagnosis.Recovering && l.Rule.Harm != causal.PositionLost
	actions = slices.Clone(actions)
	for i, action := range actions {
		if passed && action.Kind == diagnosis.Mitigate {
			actions[i].Kind, actions[i].Text = diagnosis.Prevent, "If it happens again: "+action.Text
		}
	}
	return actions
}

func settingAction(remedy tuning.Remedy, changes string, advice diagnosis.Tuning) diagnosis.Action {
	kind, text := diagnosis.Mitigate, "To ride out such a gap in heartbeats, set "+changes+"."+tuning.Unseen(advice)
	switch {
	case remedy.HoldsHeartbeats:
		kind, text = diagnosis.Fix, "Until heartbeats flow again, set "+changes+", which outlasts a batch."+tuning.Unseen(advice)
	case remedy.Change == tuning.SizeBatch:
		text = "Set " + changes + " and restart the consumers. " + tuning.Outlook(advice)
	case remedy.Change == tuning.SizeBatchIfSlow:
		kind = diagnosis.Fix
		text = "If the handler turns out to be slow, set " + changes + ". If it is stuck, no setting helps." + tuning.Unseen(advice)
	}
	return diagnosis.Action{Kind: kind, Text: text}
}
