// Package rules holds one rule for each cause. A rule reads a group's facts and
// answers in one of three ways: found, ruled out, or cannot tell.
package rules

import (
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/cite"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/internal/clients"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// Rule recognises one cause.
type Rule struct {
	diagnosis.Explanation
	// Explains lists the causes that this one can bring about.
	Explains []diagnosis.Cause
	Judge    func(*episode.Episode) Outcome
	// Applies is set for a cause that only some clients can have. For the others it is no open question.
	Applies func(clients.Profile) bool
	// JudgeSome is set for a general cause, to judge the partitions that no exact one accounts for.
	JudgeSome func(*episode.Episode, []*lag.Track) Outcome
}

// Outcome is a rule's answer. With neither a Finding nor Against, it cannot tell.
type Outcome struct {
	Finding *Finding
	Against string // the evidence that rules the cause out
	Needs   []Need // what would settle it
	// FromSilence means that it is only a log without the cause's lines that rules it out.
	FromSilence bool
}

// Finding is a cause that a rule found.
type Finding struct {
	Confidence diagnosis.Confidence
	// Role is set for a finding that is never the verdict; otherwise its chain decides.
	Role diagnosis.Role
	// Title stands in for the rule's where that would claim too much.
	Title   string
	Summary string
	// Unknown is what a general cause leaves open. It is added to the summary unless another finding settles it.
	Unknown string
	Step    string // the finding as one link of a story
	Place
	Claims  []Claim
	Actions []diagnosis.Action
	// Settled marks a general cause that is the whole story, so that no exact one may hide behind it.
	Settled bool
	// Candidates are exact causes that this one may stand for with this client, beyond those that give way to it.
	Candidates []diagnosis.Cause
	// Explains adds to the rule's list for this incident, and wins where two causes could explain each other.
	Explains []diagnosis.Cause

	Lost    evidence.Maybe[int64] // records that were never consumed
	Repeats evidence.Maybe[int64] // records that were consumed again
	Silence time.Duration         // the longest time without heartbeats
}

// Place says where a fault is.
type Place struct {
	Partitions                         []evidence.Partition
	Members, Processes, Hosts, Threads []string
	Frame                              string
}

// Claim is a statement with its evidence.
type Claim struct {
	Text   string
	Quotes []cite.Quote
}

func found(f Finding) Outcome { return Outcome{Finding: &f} }

func ruledOut(because string) Outcome { return Outcome{Against: because} }

func cannotTell(needs ...Need) Outcome { return Outcome{Needs: needs} }

func (f *Finding) claim(text string, quotes ...cite.Quote) {
	quotes = lists.Filter(quotes, func(q cite.Quote) bool { return q.File != "" })
	f.Claims = append(f.Claims, Claim{Text: text, Quotes: slices.Compact(quotes)})
}

func (f *Finding) advise(kind diagnosis.ActionKind, text string) { f.adviseCommand(kind, text, "") }

func (f *Finding) adviseCommand(kind diagnosis.ActionKind, text, command string) {
	f.Actions = append(f.Actions, diagnosis.Action{Kind: kind, Text: text, Command: command})
}

// corroborated raises a likely finding whose claims rest on independent sources.
func (f *Finding) corroborated() Outcome {
	var quotes []cite.Quote
	for _, claim := range f.Claims {
		quotes = append(quotes, claim.Quotes...)
	}
	kinds := lists.Distinct(quotes, func(q cite.Quote) string { return string(q.Kind) })
	kinds = slices.DeleteFunc(kinds, func(kind string) bool { return kind == string(evidence.KindSettings) })
	if f.Confidence == diagnosis.Likely && len(kinds) >= 2 {
		f.Confidence = diagnosis.Confirmed
	}
	return Outcome{Finding: f}
}

func likelyIf(strong bool) diagnosis.Confidence {
	if strong {
		return diagnosis.Likely
	}
	return diagnosis.Possible
}

func causes(list ...diagnosis.Cause) []diagnosis.Cause { return list }
