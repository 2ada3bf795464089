package rules

import (
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/causal"
	"github.com/lagmortem/lagmortem/analyze/internal/cite"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/tuning"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// Finding is a cause that a rule found.
type Finding struct {
	// Title stands in for the rule's where that would claim too much.
	Title   string
	Summary string
	// Unknown is what a general cause leaves open. It is added to the summary unless another finding settles it.
	Unknown string
	Step    string // the finding as one link of a story
	Place
	causal.Timing
	Claims  []Claim
	Actions []diagnosis.Action
	// Moments are the finding's own entries in the timeline.
	Moments []diagnosis.Moment
	// Settled means that the evidence leaves no room for a cause behind this one.
	Settled bool

	// These stand in for the rule's, where this case of the cause differs from the usual one.
	Nature        evidence.Maybe[causal.Nature]
	Harm          evidence.Maybe[causal.Harm]
	Brings, Shows []causal.Effect
	Remedy        *tuning.Remedy

	Lost    evidence.Maybe[int64] // records that were never consumed
	Repeats evidence.Maybe[int64] // records that were consumed again
	Silence time.Duration         // the longest time without heartbeats

	timings map[evidence.Partition]causal.Timing
}

// Claim is a statement, what it does for its finding, and its evidence.
type Claim struct {
	Text    string
	Bearing causal.Bearing
	Quotes  []cite.Quote
}

func (f *Finding) claim(bearing causal.Bearing, text string, quotes ...cite.Quote) {
	quotes = lists.Filter(quotes, func(q cite.Quote) bool { return q.File != "" })
	f.Claims = append(f.Claims, Claim{text, bearing, slices.Compact(quotes)})
}

// Short names for the bearings, as every claim has one.
const (
	proves      = causal.Proves
	supports    = causal.Supports
	contradicts = causal.Contradicts
	showsImpact = causal.ShowsImpact
)

func provesIf(enough bool) causal.Bearing {
	if enough {
		return proves
	}
	return supports
}

func (f *Finding) is(nature causal.Nature) { f.Nature = evidence.Known(nature) }

func (f *Finding) advise(kind diagnosis.ActionKind, text string) { f.adviseCommand(kind, text, "") }

func (f *Finding) adviseCommand(kind diagnosis.ActionKind, text, command string) {
	if text != "" {
		f.Actions = append(f.Actions, diagnosis.Action{Kind: kind, Text: text, Command: command})
	}
}

// Abstract returns what package causal needs to know of one of the rule's findings.
func (r *Rule) Abstract(g *episode.Episode, f *Finding) *causal.Finding {
	abstract := &causal.Finding{
		Nature: f.Nature.Or(r.Nature), Harm: f.Harm.Or(r.Harm), Brings: consequences(r.Brings), Shows: r.Shows,
		Timing: f.Timing, Scope: f.scope(g),
	}
	abstract.Scope.Timings = f.timings
	if f.Brings != nil {
		abstract.Brings = consequences(f.Brings)
	}
	if f.Shows != nil {
		abstract.Shows = f.Shows
	}
	for _, claim := range f.Claims {
		var sources []evidence.SourceKind
		for _, quote := range claim.Quotes {
			sources = append(sources, quote.Kind)
		}
		abstract.Claims = append(abstract.Claims, causal.Claim{Bearing: claim.Bearing, Sources: sources})
	}
	return abstract
}

func (f *Finding) addMoment(at time.Time, trouble bool, quote cite.Quote, text string) {
	moment := diagnosis.Moment{At: at, Count: 1, Text: text, Trouble: trouble}
	if quote.File != "" {
		moment.Evidence = new(quote.Evidence())
	}
	f.Moments = append(f.Moments, moment)
}
