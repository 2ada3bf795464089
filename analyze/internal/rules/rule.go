// Package rules holds a file for each cause. A rule reads a group's episode and answers in one
// of three ways: found, ruled out, or cannot tell. It never weighs itself against another rule,
// and sets neither its confidence nor its role: package causal does.
package rules

import (
	"cmp"
	"slices"
	"sync"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/causal"
	"github.com/lagmortem/lagmortem/analyze/internal/charts"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/tuning"
	"github.com/lagmortem/lagmortem/internal/clients"
)

// Rule is everything that is known of one cause.
type Rule struct {
	diagnosis.Explanation
	Nature causal.Nature
	Harm   causal.Harm
	// Brings lists what the cause does to a consumer directly, and Shows the effects of which it is an observation.
	// Which causes can explain which follows from the two.
	Brings, Shows []causal.Effect
	Remedy        tuning.Remedy
	Charts        []charts.ID
	// Stopgap limits the damage of ongoing trouble, where no finding knows a better first step.
	Stopgap Stopgap
	// Applies is set for a cause that only some clients can have. For the others it is no open question.
	Applies func(clients.Profile) bool
	// GivesWayOnly limits some of the causes in GivesWayTo to the clients in which the two look alike.
	GivesWayOnly map[diagnosis.Cause]func(clients.Profile) bool
	Detect       func(*episode.Episode) Result
	// DetectOn is set for a general cause, to judge some partitions apart from the others.
	DetectOn func(*episode.Episode, []*lag.Track) Result
}

// Result is a rule's answer. With neither Findings nor Against, it cannot tell.
type Result struct {
	Findings []*Finding
	Against  string // the evidence that rules the cause out
	Needs    []Need // what would settle it, or make a finding surer
	// FromSilence means that it is only a log without the cause's lines that rules it out.
	FromSilence bool
}

func found(f *Finding, needs ...Need) Result { return Result{Findings: []*Finding{f}, Needs: needs} }

func ruledOut(because string) Result { return Result{Against: because} }

func cannotTell(needs ...Need) Result { return Result{Needs: needs} }

func causes(list ...diagnosis.Cause) []diagnosis.Cause { return list }

// registered is in the order of the files' names.
var registered []*Rule

// register returns a value only so that a package-level declaration can call it.
func register(rule Rule) struct{} { //nolint:unparam // see above
	registered = append(registered, &rule)
	return struct{}{}
}

// All lists the rules, those that can explain the most first. That breaks ties which the evidence does not.
func All() []*Rule { return slices.Clone(inOrder()) }

var inOrder = sync.OnceValue(func() []*Rule {
	return slices.SortedStableFunc(slices.Values(registered), func(a, b *Rule) int {
		return cmp.Or(cmp.Compare(a.Nature, b.Nature), len(consequences(b.Brings))-len(consequences(a.Brings)))
	})
})

// Explanations describes every cause, the two that are verdicts only included.
func Explanations() []diagnosis.Explanation {
	var all []diagnosis.Explanation
	for _, rule := range append(All(), Healthy, Inconclusive) {
		explanation := rule.Explanation
		explanation.GivesWayTo = slices.Clone(rule.GivesWayTo)
		for _, other := range lists.Filter(All(), rule.CanExplain) {
			explanation.Symptoms = append(explanation.Symptoms, other.Cause)
		}
		all = append(all, explanation)
	}
	return all
}

// CanExplain reports whether there is a mechanism from this cause to another.
func (r *Rule) CanExplain(other *Rule) bool {
	return r != other && slices.ContainsFunc(consequences(r.Brings), func(effect causal.Effect) bool {
		return slices.Contains(other.Shows, effect)
	})
}

// GivesWay reports whether, with less evidence, one cause may end up as the other.
func GivesWay(from, to diagnosis.Cause) bool {
	return givesWay(from, to, func(rule *Rule) []diagnosis.Cause { return rule.GivesWayTo })
}

// GivesWayIn is GivesWay for one client.
func GivesWayIn(client clients.Profile, from, to diagnosis.Cause) bool {
	return givesWay(from, to, func(rule *Rule) []diagnosis.Cause { return rule.GivesWayToIn(client) })
}

// GivesWayToIn is GivesWayTo for one client.
func (r *Rule) GivesWayToIn(client clients.Profile) []diagnosis.Cause {
	return lists.Filter(r.GivesWayTo, func(cause diagnosis.Cause) bool {
		only := r.GivesWayOnly[cause]
		return only == nil || only(client)
	})
}

func givesWay(from, to diagnosis.Cause, next func(*Rule) []diagnosis.Cause) bool {
	leadsThere := func(cause diagnosis.Cause) bool { return cause == to || givesWay(cause, to, next) }
	return to == diagnosis.Inconclusive || slices.ContainsFunc(registered, func(rule *Rule) bool {
		return rule.Cause == from && slices.ContainsFunc(next(rule), leadsThere)
	})
}

// IsKindOf reports whether a cause is the general one, or gives way to it.
func IsKindOf(cause, general diagnosis.Cause) bool {
	return cause == general || GivesWay(cause, general)
}
