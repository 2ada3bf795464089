package notes

import (
	"fmt"
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/internal/human"
	"github.com/lagmortem/lagmortem/internal/past"
	"github.com/lagmortem/lagmortem/internal/zone"
)

// event is something that people saw or did.
type event struct {
	when writtenTime
	text string
	kind milestone // may be empty

	at     time.Time // once its day is known
	number int       // in order of time, from 1
}

// AddTo gives d the notes. The events go to its first group: to the incident of its baseline, if it has one.
func (n *Notes) AddTo(d *diagnosis.Diagnosis) {
	d.Postmortem = &n.written
	if len(n.events) == 0 {
		return
	}
	latest := &d.Groups[0]
	incident := latest
	if c := latest.Comparison; c != nil && c.Baseline != nil {
		incident = c.Baseline
	}
	events, warning := n.placed(incident.Verdict.Window)
	if warning != "" {
		d.Warnings = append(d.Warnings, warning)
	}
	if len(events) == 0 {
		return
	}
	if slices.ContainsFunc(events, func(e event) bool { return !e.when.hasZone }) {
		latest.Notes = append(latest.Notes, "Times in the notes file that name no zone were read as "+zone.Label(events[0].at.In(n.zone))+".")
	}
	if incident.Verdict.Status != diagnosis.NoEpisode {
		latest.Notes = append(latest.Notes, addResponseTimes(incident, events)...)
	}
	if end := lastOfKind(events, resolved); end != nil {
		latest.Notes = append(latest.Notes, resolve(latest, incident, *end)...)
	}
	for _, e := range events {
		incident.Timeline = append(incident.Timeline, diagnosis.Moment{At: e.at, Count: 1, Text: e.text, Note: e.number})
	}
	slices.SortStableFunc(incident.Timeline, func(a, b diagnosis.Moment) int { return a.At.Compare(b.At) })
}

// farOff is a distance from the episode that more likely comes of a wrong date or zone than of a slow response.
const farOff = 12 * time.Hour

// placed returns the events in order of time. One without a date lies near the one before it, and the first near the episode.
func (n *Notes) placed(episode diagnosis.Window) (events []event, warning string) {
	var previous time.Time
	if episode.From != nil {
		previous = *episode.From
	}
	for _, e := range n.events {
		if previous.IsZero() && !e.when.hasDate {
			warning = "Events of the notes file were left out, as neither they nor the evidence give a date. Write it in their at."
			continue
		}
		e.at = e.when.near(previous)
		events, previous = append(events, e), e.at
	}
	slices.SortStableFunc(events, func(a, b event) int { return a.at.Compare(b.at) })
	for i := range events {
		events[i].number = i + 1
	}
	if episode.From != nil && episode.To != nil && !slices.ContainsFunc(events, func(e event) bool {
		return e.at.After(episode.From.Add(-farOff)) && e.at.Before(episode.To.Add(farOff))
	}) {
		warning = "No event of the notes file is within " + human.Duration(farOff) + " of the incident. Check their dates and zone."
	}
	return events, warning
}

// resolve takes people's word that an incident ended after the evidence did. It returns what the report must say of that.
func resolve(latest, incident *diagnosis.Group, end event) []string {
	verdict := &latest.Verdict
	if verdict.Status != diagnosis.Ongoing && verdict.Status != diagnosis.Recovering {
		return nil
	}
	if verdict.Window.To != nil && end.at.Before(verdict.Window.To.Truncate(time.Minute)) {
		return []string{fmt.Sprintf("The notes call the incident resolved at %s, but it is still %s at %s.",
			human.Clock(end.at), verdict.Status, human.Clock(*verdict.Window.To))}
	}
	said := fmt.Sprintf("The incident was still %s when the evidence ends. That it was resolved, at %s, is from the notes.",
		verdict.Status, human.Clock(end.at))
	verdict.Status = diagnosis.Resolved
	past.Retell(latest)
	// What was urgent has been done or has passed, so the lasting fixes lead.
	var fixes, others []diagnosis.Action
	for _, action := range latest.Actions {
		switch action.Kind {
		case diagnosis.Fix:
			fixes = append(fixes, action)
		case diagnosis.Mitigate:
			action.Kind, action.Text = diagnosis.Prevent, "If it happens again: "+action.Text
			fallthrough
		default:
			others = append(others, action)
		}
	}
	latest.Actions = append(fixes, others...)
	if window := &incident.Verdict.Window; window.From != nil && window.To != nil && end.at.After(*window.To) {
		window.To = &end.at
		for i, figure := range incident.Impact.Figures {
			if figure.Label == durationLabel {
				incident.Impact.Figures[i] = sinceOnset(incident, durationLabel, end)
			}
		}
	}
	return []string{said}
}
