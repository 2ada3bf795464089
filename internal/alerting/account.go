package alerting

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/internal/human"
)

// Account is a plan in words.
type Account struct {
	Heading string
	Alerts  []Told
	// Notes say where the thresholds came from, and what was assumed.
	Notes []string
	// NoTest says why there is no test; empty if there is one.
	NoTest string
}

// Told is one rule in words.
type Told struct{ Name, Outcome, Means string }

// Account says what each rule would have done.
func (p *Plan) Account() Account {
	account := Account{Heading: "Group " + cmp.Or(p.Group, "(not named)") + ": " + p.Title, Notes: p.notes(), NoTest: p.whyNoTest()}
	if !p.Onset.IsZero() {
		account.Heading += ", from " + human.Clock(p.Onset)
	}
	for _, a := range p.alerts {
		account.Alerts = append(account.Alerts, Told{a.name, p.outcome(a), a.description()})
	}
	return account
}

func (p *Plan) outcome(a alert) string {
	var text string
	switch {
	case p.grid.ticks == 0:
		return "Not tried."
	case !a.wasReplayed():
		return "Not tried: the evidence has too few " + a.reads + "."
	case a.fires != never:
		text = p.firingWords(p.grid.at(a.fires))
	case p.Healthy:
		text = "Silent for all " + human.Duration(p.watched()) + " of the samples."
	case p.Ongoing:
		text = "Had not fired when the samples end."
	default:
		text = "Would not have fired."
	}
	if n := len(a.earlier); n > 0 {
		text += fmt.Sprintf(" Before the onset it would have fired %s, first at %s.", human.Times(n), human.Clock(p.grid.at(a.earlier[0])))
	}
	return text
}

func (p *Plan) firingWords(at time.Time) string {
	text := "Would have fired at " + human.Clock(at)
	if p.Healthy {
		return text + ", although the group is healthy. Raise --wait."
	}
	if !p.Onset.IsZero() {
		text += ", " + relativeTo(at, p.Onset, "the onset")
	}
	if !p.FirstEviction.IsZero() {
		text += " and " + relativeTo(at, p.FirstEviction, "the first eviction")
	}
	if late := p.grid.start.Sub(p.Onset); !p.Onset.IsZero() && late > p.grid.step {
		text += ". It may have been sooner, as the samples begin " + relativeTo(p.grid.start, p.Onset, "the onset")
	}
	return text + "."
}

func relativeTo(at, moment time.Time, name string) string {
	switch gap := at.Truncate(time.Second).Sub(moment.Truncate(time.Second)); { // as the clock times are shown
	case gap > 0:
		return human.Duration(gap) + " after " + name
	case gap < 0:
		return human.Duration(-gap) + " before " + name
	}
	return "at " + name
}

func (p *Plan) notes() []string {
	notes := []string{p.waitWords()}
	if p.fired() {
		notes = append(notes, "The times are for a scrape and an evaluation every "+human.Duration(p.grid.step)+", as in the evidence.")
	}
	if p.Group == "" {
		notes = append(notes, "The evidence names no group, so the rules watch every group.")
	}
	if len(p.LeftOut) > 0 {
		notes = append(notes, "Not watched, as a retry topic or one that the group no longer reads: "+human.List(p.LeftOut)+".")
	}
	for _, r := range p.omitted {
		notes = append(notes, fmt.Sprintf("%s was left out, as it needs %s, which %s does not publish.", r.name, r.lacks, p.names.Exporter))
	}
	return notes
}

func (p *Plan) waitWords() string {
	return fmt.Sprintf("The wait of %s is %s. The exporter's values must be fresh at least every %s.",
		human.Duration(p.wait.Length), p.wait.From, human.Duration(p.wait.Length/2))
}

func (p *Plan) whyNoTest() string {
	const more = " Add the lag's history from Prometheus or Grafana."
	watched, wait := human.Duration(p.watched().Round(time.Second)), human.Duration(p.wait.Length)
	switch {
	case p.HasTest():
		return ""
	case p.grid.ticks == 0:
		return "Too little history for a test: it takes timed samples of the offsets or the lag, at most 5 min apart." + more
	case !slices.ContainsFunc(p.alerts, func(a alert) bool { return a.wasReplayed() && !p.tooShort(a) }):
		if !p.Healthy {
			watched += " after the onset"
		}
		return fmt.Sprintf("Too little history for a test: the samples cover %s, and the rules wait %s.%s", watched, wait, more)
	case p.Ongoing:
		return fmt.Sprintf("No test, as no rule had fired in the %s of samples after the onset. "+
			"Add more history, or try a shorter --wait.", watched)
	}
	return "No test, as no rule would have fired: the incident was too brief or too mild for them. Try a shorter --wait."
}
