package parse

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lagmortem/lagmortem/ingest/internal/read/transcript"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

const (
	// clockSlack is how far apart sources of one incident may lie: people take a while to gather them.
	clockSlack = 20 * time.Minute
	// widestZone is the largest offset from UTC that is in use.
	widestZone = 14 * time.Hour
)

// clockGroup is sources that surely share a clock: one kind, on one host, with its zone known or not.
type clockGroup struct {
	evidence.Source // the first of them
	timespan.Span
	zoneless bool
}

// zoneWarnings states an assumed zone, or says that it looks wrong.
func zoneWarnings(sources []evidence.Source) []string {
	groups := clockGroups(sources)
	var assumed []string
	for _, source := range sources {
		if strings.HasSuffix(source.TimeFrom, assumedUTC) {
			assumed = appendNew(assumed, source.File)
		}
	}
	for _, group := range groups {
		if warning := hoursApart(group, groups); warning != "" {
			return []string{warning}
		}
	}
	if len(assumed) == 0 {
		return nil
	}
	if len(assumed) > 2 { // the first screen has no room for a list of paths, and each source says how its times were read
		assumed = []string{human.Count(len(assumed), "file")}
	}
	return []string{fmt.Sprintf("Times in %s name no zone and were read as UTC; --timezone changes that.", human.List(assumed))}
}

func clockGroups(sources []evidence.Source) []clockGroup {
	var groups []clockGroup
	for _, source := range sources {
		if source.From.IsZero() || strings.Contains(source.TimeFrom, transcript.FromModified) {
			continue
		}
		zoneless := strings.HasSuffix(source.TimeFrom, assumedUTC) || strings.Contains(source.TimeFrom, readAs)
		next := clockGroup{Source: source, zoneless: zoneless}
		at := slices.IndexFunc(groups, func(g clockGroup) bool {
			return g.Kind == next.Kind && g.Host == next.Host && g.zoneless == next.zoneless
		})
		if at < 0 {
			at, groups = len(groups), append(groups, next)
		}
		groups[at].Span = groups[at].With(source.From).With(source.To)
	}
	return groups
}

// hoursApart warns if a group's times name no zone and it meets none of the
// others, but would if it were moved by a zone's offset.
func hoursApart(group clockGroup, all []clockGroup) string {
	if !group.zoneless {
		return ""
	}
	others := slices.DeleteFunc(slices.Clone(all), func(g clockGroup) bool { return g.zoneless })
	if len(others) == 0 {
		others = slices.DeleteFunc(slices.Clone(all), func(g clockGroup) bool { return g.Kind == group.Kind && g.Host == group.Host })
	}
	if slices.ContainsFunc(others, func(other clockGroup) bool { return group.meets(other.Span, 0) }) {
		return ""
	}
	for _, other := range others {
		if offset, ok := group.offsetFrom(other.Span); ok {
			return describeOffset(group, other, offset)
		}
	}
	return ""
}

func (g clockGroup) meets(other timespan.Span, offset time.Duration) bool {
	return !g.Span.From.Add(-offset-clockSlack).After(other.To) && !g.Span.To.Add(-offset+clockSlack).Before(other.From)
}

// offsetFrom goes by the ends, as evidence is gathered at about one time however far back it reaches.
func (g clockGroup) offsetFrom(other timespan.Span) (time.Duration, bool) {
	apart := g.Span.To.Sub(other.To)
	for _, offset := range []time.Duration{apart.Round(time.Hour), apart.Round(time.Hour / 2), apart.Truncate(time.Hour)} {
		if offset.Abs() >= time.Hour && offset.Abs() <= widestZone && g.meets(other, offset) {
			return offset, true
		}
	}
	return 0, false
}

func describeOffset(group, other clockGroup, offset time.Duration) string {
	direction, sign := "ahead of", "+"
	if offset < 0 {
		direction, sign = "behind", "-"
	}
	zone := sign + time.Time{}.Add(offset.Abs()).Format("15:04")
	apart := strings.TrimSuffix(fmt.Sprintf("%.1f", offset.Abs().Hours()), ".0")
	start := fmt.Sprintf("%s looks %s h %s %s. Its times name no zone and were read as ", group.File, apart, direction, other.File)
	_, given, wasGiven := strings.Cut(group.TimeFrom, readAs)
	switch {
	case other.zoneless:
		return start + cmp.Or(given, "UTC") + ". If the two are in different zones, ingest each with its own --timezone and give both bundles."
	case wasGiven:
		return start + given + "; if that is wrong, give another --timezone."
	}
	return start + "UTC; if they are local, give --timezone " + zone + " or the zone's name."
}
