// Package analyze explains why consumer groups fell behind. Its functions are
// pure: the same evidence gives the same diagnosis, on any machine and any day.
package analyze

import (
	"cmp"
	"slices"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/rules"
	"github.com/lagmortem/lagmortem/analyze/internal/tuning"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

// Run diagnoses every group in the evidence, which is what ingest.Load returns.
func Run(ev evidence.Sealed) *diagnosis.Diagnosis {
	set := evidence.Open(ev)
	return diagnose(set, worstFirst(episode.Map(set, func(g *episode.Episode) examined {
		e := examine(g)
		return examined{result: e.result, leftover: e.leftover, lag: e.lag} // the episodes of all groups would fill the memory
	})))
}

// Causes describes every cause that a diagnosis can name.
func Causes() []diagnosis.Explanation { return rules.Explanations() }

// examined is a group's episode with what the rules made of it.
type examined struct {
	episode *episode.Episode
	result  diagnosis.Group
	tuning  tuning.Input

	leftover bool
	lag      int64
}

// examineAll returns the groups worst first.
func examineAll(ev evidence.Sealed) []examined {
	return worstFirst(episode.Map(evidence.Open(ev), examine))
}

func worstFirst(all []examined) []examined {
	slices.SortStableFunc(all, func(a, b examined) int { return cmp.Or(cmp.Compare(b.rank(), a.rank()), cmp.Compare(b.lag, a.lag)) })
	return all
}

// rank puts lines that fit no named group last, whatever they show.
func (e examined) rank() int {
	if e.leftover {
		return -1
	}
	return urgency(e.result.Verdict)
}

func urgency(verdict diagnosis.Verdict) int {
	switch {
	case verdict.Cause == diagnosis.Healthy:
		return 0
	case verdict.Cause == diagnosis.Inconclusive:
		return 1
	case verdict.Status == diagnosis.Resolved:
		return 2
	case verdict.Status == diagnosis.Recovering:
		return 3
	}
	return 4
}

func diagnose(set *evidence.Set, groups []examined) *diagnosis.Diagnosis {
	d := &diagnosis.Diagnosis{Schema: diagnosis.Schema, Warnings: slices.Clone(set.Warnings)}
	for _, group := range groups {
		d.Groups = append(d.Groups, group.result)
	}
	for _, s := range set.Sources {
		d.Sources = append(d.Sources, diagnosis.Source{
			File: s.File, Kind: string(s.Kind), Host: s.Host, Records: s.Records, BadLines: s.BadLines, Summary: s.Summary,
			TimeFrom: s.TimeFrom, Window: window(timespan.Span{From: s.From, To: s.To}), Failed: s.Failed, Warnings: slices.Clone(s.Warnings),
		})
	}
	return d
}

func window(span timespan.Span) diagnosis.Window {
	if !span.Known() {
		return diagnosis.Window{}
	}
	return diagnosis.Window{From: new(span.From.UTC()), To: new(span.With(span.From).To.UTC())}
}
