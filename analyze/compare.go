package analyze

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/charts"
	"github.com/lagmortem/lagmortem/analyze/internal/config"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/membership"
	"github.com/lagmortem/lagmortem/analyze/internal/rules"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
	"github.com/lagmortem/lagmortem/internal/past"
)

// Compare diagnoses the later evidence like Run, and says for each group that
// the baseline has too whether the fix worked, and what it was for.
func Compare(baseline, later evidence.Sealed) *diagnosis.Diagnosis {
	earlier, groups := examineAll(baseline), examineAll(later)
	matched := false
	for i := range groups {
		after := &groups[i]
		at := slices.IndexFunc(earlier, func(before examined) bool {
			unnamed := before.episode.Name == "" || after.episode.Name == ""
			return before.episode.Name == after.episode.Name || unnamed && len(earlier) == 1 && len(groups) == 1
		})
		if at < 0 {
			continue
		}
		matched = true
		after.result.Comparison = comparisonOf(earlier[at], *after)
		after.result.Charts = append(charts.Compare(earlier[at].episode, after.episode), after.result.Charts...)
		if before := earlier[at].result; before.Verdict.Cause != diagnosis.Healthy {
			past.Retell(&before)
			past.RetellTimeline(&after.result) // the two are shown as one
			after.result.Comparison.Baseline = &before
			after.result.Actions = withPrevention(after.result.Actions, before.Actions)
		}
	}
	// Of groups that are equally well now, the one that had the incident leads.
	slices.SortStableFunc(groups, func(a, b examined) int {
		return cmp.Or(cmp.Compare(b.rank(), a.rank()), cmp.Compare(b.baselineUrgency(), a.baselineUrgency()))
	})
	d := diagnose(evidence.Open(later), groups)
	if matched {
		d.BaselineSources = diagnose(evidence.Open(baseline), nil).Sources
	}
	if !matched {
		names := lists.Distinct(earlier, func(e examined) string { return e.episode.Name })
		d.Warnings = append(d.Warnings, "Nothing was compared: the baseline is about "+cmp.Or(human.List(names), "an unnamed group")+
			", and this evidence is not.")
	}
	return d
}

func (e examined) baselineUrgency() int {
	if c := e.result.Comparison; c != nil && c.Baseline != nil {
		return urgency(c.Baseline.Verdict)
	}
	return 0
}

// withPrevention adds what would keep the baseline's incident from coming back, which no fix makes needless.
func withPrevention(actions, baseline []diagnosis.Action) []diagnosis.Action {
	for _, action := range baseline {
		if action.Kind == diagnosis.Prevent && !slices.Contains(actions, action) {
			actions = append(actions, action)
		}
	}
	return actions
}

func comparisonOf(before, after examined) *diagnosis.Comparison {
	was, is := before.result.Verdict, after.result.Verdict
	c := &diagnosis.Comparison{BaselineCause: was.Cause, Changes: changesOf(before, after)}
	remains := slices.ContainsFunc(after.result.Findings, func(f diagnosis.Finding) bool { return f.Cause == was.Cause && f.Role != diagnosis.Risk })
	switch {
	case was.Cause == diagnosis.Healthy:
		c.Summary = "The baseline was healthy, so there was nothing to fix."
	case is.Cause == diagnosis.Inconclusive:
		c.Summary = "The later evidence can't say whether the fix worked."
	case is.Cause == diagnosis.Healthy:
		c.Fixed, c.Summary = new(true), fmt.Sprintf("Fixed: %s is gone, and the offsets move.", was.Cause)
	case is.Status != diagnosis.Ongoing && !beganAfter(is.Window, before.episode.Span.To):
		c.Fixed, c.Summary = new(true), fmt.Sprintf("Fixed: the incident is %s, and no new one has begun.", is.Status)
	case remains:
		c.Fixed, c.Summary = new(false), fmt.Sprintf("Not fixed: the cause is still %s.", was.Cause)
	case rules.GivesWay(was.Cause, is.Cause) || rules.GivesWay(is.Cause, was.Cause):
		c.Fixed, c.Summary = new(false), fmt.Sprintf("Not fixed: the group still shows %s, as %s would.", is.Cause, was.Cause)
	case was.Cause == diagnosis.Inconclusive:
		c.Fixed, c.Summary = new(false), fmt.Sprintf("Not fixed: the group now shows %s.", is.Cause)
	case after.tuning.Remedy.NeedsCapacity:
		c.Fixed, c.Summary = new(true), fmt.Sprintf("The fix worked: %s is gone and offsets move. But the group still can't keep up (%s).",
			was.Cause, is.Cause)
	default:
		c.Fixed, c.Summary = new(false), fmt.Sprintf("Not fixed: %s no longer shows, but %s does.", was.Cause, is.Cause)
	}
	return c
}

func beganAfter(episode diagnosis.Window, t time.Time) bool {
	return episode.From != nil && !t.IsZero() && episode.From.After(t)
}

// changesOf lists the figures that both sides have, and the settings that differ.
func changesOf(before, after examined) []diagnosis.Change {
	var changes []diagnosis.Change
	add := func(label string, figure func(examined) string) {
		if was, is := figure(before), figure(after); was != "" && is != "" {
			changes = append(changes, diagnosis.Change{Label: label, Before: was, After: is})
		}
	}
	add("Verdict", func(e examined) string { return string(e.result.Verdict.Cause) })
	add("Evictions", func(e examined) string {
		return wordIf(e.episode.HasLog(), human.Number(membership.EvictionCount(e.episode.Evictions)))
	})
	add("Lag at the end", func(e examined) string {
		return wordIf(e.episode.TotalLag().Known, human.Count(e.episode.TotalLag().Value, "record"))
	})
	add("Commit rate", func(e examined) string {
		means, known := e.episode.Means(e.episode.Window())
		return wordIf(known, human.Rate(means.Committed))
	})
	add("Produce rate", func(e examined) string {
		return wordIf(e.tuning.Load.ProduceRate.Known, human.Rate(e.tuning.Load.ProduceRate.Value))
	})
	add("Record time", func(e examined) string {
		r, stuck := e.tuning.RecordTime, rules.IsKindOf(e.result.Verdict.Cause, diagnosis.StuckHandler)
		return wordIf(r.Mean > 0 && !r.IsBound && !stuck, human.Duration(r.Mean))
	})
	add("Consumers", func(e examined) string {
		return wordIf(e.tuning.Load.Consumers > 0, human.Number(e.tuning.Load.Consumers))
	})
	for _, key := range config.ComparedKeys {
		if before.episode.Settings.Values[key].Text != after.episode.Settings.Values[key].Text {
			add(key, func(e examined) string { return e.episode.Settings.Values[key].Text })
		}
	}
	return changes
}

func wordIf(known bool, text string) string {
	if !known {
		return ""
	}
	return text
}
