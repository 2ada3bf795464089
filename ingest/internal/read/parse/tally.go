package parse

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/read/format"
	"github.com/lagmortem/lagmortem/ingest/internal/read/sections"
	"github.com/lagmortem/lagmortem/ingest/internal/read/transcript"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
	"github.com/lagmortem/lagmortem/internal/parallel"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

// Where a source's times came from, apart from the ways that package transcript knows.
const (
	fromItself  = "its own timestamps"
	fromCapture = "the capture"
	// assumedUTC ends the TimeFrom of a source whose zone nobody gave.
	assumedUTC = ", assumed to be UTC"
	// readAs comes before the zone, where somebody did.
	readAs = ", read as "
)

// mostWarnings is how many of a source's warnings are worth reading.
const mostWarnings = 8

// tally sums up the parts of one file into a source for each kind.
type tally struct {
	file  string
	zone  string // of times that name none; empty if nobody gave one
	kinds []*kindTally
}

type kindTally struct {
	evidence.Source
	span      timespan.Span
	units     []string
	counts    map[string]int
	summaries []string
	timesFrom []string
	zoneless  bool
	failures  []string
}

func (t *tally) parse(section sections.Section, into *evidence.Set) {
	t.count(section, parseSection(section, into))
}

// parseAll uses all cores if the formats allow it.
func (t *tally) parseAll(all []sections.Section, into *evidence.Set) {
	if slices.ContainsFunc(all, func(s sections.Section) bool { return !s.Format.Independent }) {
		for _, section := range all {
			t.parse(section, into)
		}
		return
	}
	var sets []*evidence.Set
	for i, o := range parallel.Map(all, func(s sections.Section) outcome { return parseSection(s, &evidence.Set{}) }) {
		t.count(all[i], o)
		sets = append(sets, o.set)
	}
	into.Take(sets)
}

// outcome is what came of parsing a section into a set.
type outcome struct {
	set    *evidence.Set
	result format.Result
	err    error
}

func parseSection(section sections.Section, into *evidence.Set) outcome {
	result, err := section.Parse(into)
	return outcome{into, result, err}
}

func (t *tally) count(section sections.Section, o outcome) {
	kind := t.add(section.Format.Kind, section.Host, o.result, section.Timing)
	if o.err != nil {
		kind.failures = append(kind.failures, fmt.Sprintf("line %d: %s: %v", section.FirstLine, section.Format.Name, o.err))
	}
}

func (t *tally) add(kind evidence.SourceKind, host string, result format.Result, timing transcript.Timing) *kindTally {
	at := slices.IndexFunc(t.kinds, func(k *kindTally) bool { return k.Kind == kind && k.Host == host })
	if at < 0 {
		at = len(t.kinds)
		t.kinds = append(t.kinds, &kindTally{Source: evidence.Source{File: t.file, Kind: kind, Host: host}, counts: map[string]int{}})
	}
	k := t.kinds[at]
	k.Records += result.Records
	k.BadLines += result.BadLines
	k.Exporter = cmp.Or(k.Exporter, result.Exporter)
	k.counts[result.Unit] += result.Records
	k.Warnings = appendNew(k.Warnings, result.Warnings...)
	if result.Records == 0 {
		return k
	}
	k.units, k.summaries = appendNew(k.units, result.Unit), appendNew(k.summaries, result.Summary)
	switch {
	// The capture's clock is trusted over a part's own times, unless they reach further back or ahead.
	case !result.From.IsZero() && (timing.From != fromCapture || result.From.Sub(timing.Stamp.At).Abs() > clockSlack):
		k.span = k.span.With(result.From).With(result.To)
		k.timesFrom = appendNew(k.timesFrom, fromItself)
		k.zoneless = k.zoneless || result.AssumedZone
	case kind != evidence.KindSettings:
		k.span = k.span.With(timing.Stamp.At)
		k.timesFrom = appendNew(k.timesFrom, timing.From)
		k.zoneless = k.zoneless || timing.AssumedZone
	}
	return k
}

func appendNew(list []string, items ...string) []string {
	for _, item := range items {
		if item != "" && !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

func (t *tally) finish() []evidence.Source {
	var sources []evidence.Source
	for _, k := range t.kinds {
		k.From, k.To = k.span.From, k.span.To
		k.Summary, k.TimeFrom = k.summary(), human.List(k.timesFrom)
		if k.zoneless && t.zone == "" {
			k.TimeFrom += assumedUTC
		} else if k.zoneless {
			k.TimeFrom += readAs + t.zone
		}
		k.Failed = k.Records == 0 && len(k.failures) > 0
		k.Warnings = append(k.failures, k.Warnings...)
		if more := len(k.Warnings) - mostWarnings; more > 1 {
			k.Warnings = append(k.Warnings[:mostWarnings], "and "+human.Count(more, "more warning"))
		}
		sources = append(sources, k.Source)
	}
	return sources
}

func (k *kindTally) summary() string {
	var counts []string
	for _, unit := range k.units {
		counts = append(counts, human.Count(k.counts[unit], unit))
	}
	// What is true of one part only would mislead.
	if len(k.summaries) == 1 {
		counts = append(counts, k.summaries[0])
	}
	return strings.Join(counts, ", ")
}
