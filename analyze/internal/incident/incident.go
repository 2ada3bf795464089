// Package incident finds the latest stretch of trouble in a group's evidence, and says whether it is over.
package incident

import (
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/cluster"
	"github.com/lagmortem/lagmortem/analyze/internal/config"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/membership"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

// Incident is one stretch of trouble. Its span is unknown if the evidence has no times.
type Incident struct {
	timespan.Span
	Status diagnosis.Status
	// Tentative means that only a pause in commits suggests it, which some clients make by habit.
	Tentative bool
	// Earlier lists the significant episodes before this one.
	Earlier []timespan.Span
}

// Evidence is what an incident is found in.
type Evidence struct {
	Log       *clientlog.Log
	Trends    *lag.Trends
	Members   *membership.Members
	Settings  config.Settings
	Dumps     []evidence.ThreadDump
	Outages   []*cluster.Outage
	Additions []cluster.Addition
	Span      timespan.Span // of all the timed evidence
}

const (
	// briefest is the shortest past backlog that is worth a postmortem when no log tells of a fault.
	briefest = 20 * time.Second
	// deployTime is how long a rolling restart may hold up a group without being an incident.
	deployTime = 5 * time.Minute
	// repeated is the number of minor signs that are more than one retry.
	repeated = 3
	// persistent is the number of minor signs that are no longer chance.
	persistent = 10
)

// Find returns the latest significant trouble, or nil if there was none.
func Find(ev Evidence) *Incident {
	ev.Log = withoutBackgroundErrors(ev.Log, ev.Trends, ev.Members.AllEvictions)
	timed, untimed := ev.merge(slices.Concat(ev.logTroubles(), ev.churnTroubles(), ev.lagTroubles(), ev.coverageTroubles()))
	reported := ev.worthReporting(timed)
	if len(reported) == 0 {
		return ev.withoutTimes(untimed)
	}
	latest := reported[len(reported)-1]
	found := &Incident{Span: latest.Span, Status: ev.statusOf(latest), Tentative: latest.severity == clientlog.Tentative}
	for _, before := range reported[:len(reported)-1] {
		found.Earlier = append(found.Earlier, before.Span)
	}
	if found.Status != diagnosis.Resolved {
		found.Span = found.With(ev.Span.To)
	}
	return found
}

// worthReporting returns the significant troubles, or else the lesser ones that the offsets don't vouch against.
func (ev Evidence) worthReporting(troubles []trouble) []trouble {
	if significant := lists.Filter(troubles, ev.isSignificant); len(significant) > 0 {
		return significant
	}
	if ev.Trends.Now() != lag.CaughtUp {
		unrefuted := lists.Filter(troubles, func(t trouble) bool {
			loggedWithoutCalm := t.inLog && !ev.calmDuring(t.Span)
			return t.severity == clientlog.Tentative || loggedWithoutCalm
		})
		if len(unrefuted) > 0 {
			return unrefuted
		}
	}
	return lists.Filter(troubles, func(t trouble) bool {
		// Offsets can't vouch for what came after them.
		afterOffsets := len(ev.Trends.Lag) > 0 && t.From.After(ev.Trends.LagSpan().To) && t.signs >= repeated
		return t.severity == clientlog.Tentative || afterOffsets
	})
}

// withoutTimes is the incident that lines without times, or a backlog without a trend, point to.
func (ev Evidence) withoutTimes(worst clientlog.Severity) *Incident {
	now := ev.Trends.Now()
	unrefutedErrors := worst == clientlog.Minor && now != lag.CaughtUp
	unjudgedBacklog := now == lag.Unknown && len(ev.Trends.StandingOut()) > 0
	if worst != clientlog.Major && !unrefutedErrors && !unjudgedBacklog {
		return nil
	}
	found := &Incident{Status: diagnosis.Ongoing, Tentative: worst == clientlog.Harmless}
	if found.Tentative && len(ev.Trends.Lag) > 0 {
		found.Span = timespan.Of(ev.Trends.Lag[0].At, ev.Span.To)
	}
	return found
}

func (ev Evidence) isSignificant(t trouble) bool {
	switch t.severity {
	case clientlog.Minor:
		pausesCommits := t.inOffsets && t.signs >= repeated && ev.Trends.Now() == lag.Paused
		if pausesCommits || t.signs < persistent {
			return pausesCommits
		}
		return t.inOffsets || !ev.calmDuring(t.Span)
	case clientlog.Major:
		return t.signs > 0 || ev.statusOf(t) == diagnosis.Ongoing || ev.wasOutage(t)
	}
	return false
}

// wasOutage reports whether a past backlog lasted, and was not the group's start or a deploy.
func (ev Evidence) wasOutage(t trouble) bool {
	worsening, samples := ev.Trends.WorseningIn(t.Span), ev.Members.MemberSamples
	switch {
	case worsening.Duration() < briefest:
		return false
	case worsening.Duration() > deployTime:
		return true
	}
	// A capture that begins before the consumers do shows a start, not an outage.
	starting := len(samples) > 0 && samples[0].Empty() && worsening.From.Sub(samples[0].At) <= lag.ShortestStall
	return !starting && !ev.Members.Redeployed()
}

// calmDuring reports whether offsets were watched within a span and showed no trouble.
func (ev Evidence) calmDuring(span timespan.Span) bool {
	watched := ev.Trends.TotalsIn(span.Widen(timespan.ClockSkew, timespan.ClockSkew))
	all := ev.Trends.LagSpan()
	if all.From.Before(span.From) && all.To.After(span.To) && !ev.Trends.WorseningIn(span).Known() {
		return true
	}
	return len(watched) > 2 && !ev.Trends.WorseningIn(timespan.Of(watched[1].At, watched[len(watched)-2].At)).Known()
}
