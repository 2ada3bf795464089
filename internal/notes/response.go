package notes

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/internal/human"
	"github.com/lagmortem/lagmortem/internal/plaintext"
)

// milestone is an event's part in the response.
type milestone string

const (
	detected  milestone = "detected"
	mitigated milestone = "mitigated"
	resolved  milestone = "resolved"
)

var milestones = []milestone{detected, mitigated, resolved}

// is also goes by a text that is the kind, or is headed by it: "Resolved: lag is back to normal".
func (e event) is(kind milestone) bool {
	heading, _, _ := strings.Cut(strings.NewReplacer(",", ":", ".", ":", ";", ":").Replace(e.text), ":")
	return e.kind == kind || e.kind == "" && strings.EqualFold(heading, string(kind))
}

// quoted names an event by its first words.
func (e event) quoted() string { return "“" + plaintext.Clip(plaintext.Line(e.text), 40) + "”" }

func lastOfKind(events []event, kind milestone) *event {
	return last(events, func(e event) bool { return e.is(kind) })
}

func last(events []event, fits func(event) bool) *event {
	for _, e := range slices.Backward(events) {
		if fits(e) {
			return &e
		}
	}
	return nil
}

func first(events []event, fits func(event) bool) *event {
	if i := slices.IndexFunc(events, fits); i >= 0 {
		return &events[i]
	}
	return nil
}

var (
	soundsDetected  = regexp.MustCompile(`(?i)\b(page[ds]?|alert(ed|s)?|alarm|detect(ed|s)|notice[ds]|report(ed|s))\b`)
	soundsMitigated = regexp.MustCompile(`(?i)\b(mitigat|roll(ed|s|ing)? ?back|revert|restart|scale|lower|raise|reduce|increase|` +
		`(re)?deploy|fix|fail(ed|s)? ?over|disable|skip|(re)?set\b|appl(y|ie)|kill|restore)`)
)

const durationLabel = "Duration"

// addResponseTimes adds the times to detect and to mitigate to the figures. It returns what it assumed.
func addResponseTimes(g *diagnosis.Group, events []event) (notes []string) {
	if g.Verdict.Window.From == nil {
		return []string{"There are no times to detect and to mitigate, as the evidence does not say when the incident began."}
	}
	// An event in the minute of the onset may be written without its seconds.
	onset := g.Verdict.Window.From.Truncate(time.Second)
	early := func(e event) bool { return e.at.Before(onset) && !e.at.Equal(onset.Truncate(time.Minute)) }
	during := slices.DeleteFunc(slices.Clone(events), early)
	detection := detectionOf(events, during)
	for _, step := range []struct {
		label string
		kind  milestone
		event *event
	}{{"Time to detect", detected, detection}, {"Time to mitigate", mitigated, mitigationOf(g, events, during, detection)}} {
		name := strings.ToLower(step.label)
		switch e := step.event; {
		case e == nil:
			notes = append(notes, fmt.Sprintf("There is no %s. For one, give an event of the notes file \"kind: %s\".", name, step.kind))
		case early(*e):
			notes = append(notes, fmt.Sprintf("There is no %s: %s comes before the evidence's first sign of trouble.", name, e.quoted()))
		case e.is(step.kind):
			g.Impact.Figures = append(g.Impact.Figures, sinceOnset(g, step.label, *e))
		default:
			figure := sinceOnset(g, step.label, *e)
			figure.Note += " (assumed)"
			g.Impact.Figures = append(g.Impact.Figures, figure)
			notes = append(notes, fmt.Sprintf("The %s is assumed to end with %s. \"kind: %s\" on an event settles it.",
				name, e.quoted(), step.kind))
		}
	}
	return notes
}

// detectionOf falls back on the first event after the onset: by then somebody was looking.
func detectionOf(events, during []event) *event {
	if e := first(events, func(e event) bool { return e.is(detected) }); e != nil {
		return e
	}
	if e := first(during, func(e event) bool { return e.kind == "" && soundsDetected.MatchString(e.text) }); e != nil {
		return e
	}
	return first(during, func(e event) bool { return e.kind == "" && !e.is(mitigated) && !e.is(resolved) })
}

// mitigationOf falls back on the last change before the end, as an earlier one did not do it.
func mitigationOf(g *diagnosis.Group, events, during []event, detection *event) *event {
	if e := lastOfKind(events, mitigated); e != nil {
		return e
	}
	var end time.Time
	if e := lastOfKind(events, resolved); e != nil {
		end = e.at
	}
	if g.Verdict.Status == diagnosis.Resolved && g.Verdict.Window.To != nil {
		end = *g.Verdict.Window.To
	}
	responds := func(e event) bool {
		return e.kind == "" && !e.is(resolved) && (detection == nil || e.number > detection.number) && (end.IsZero() || !e.at.After(end))
	}
	if e := last(during, func(e event) bool { return responds(e) && soundsMitigated.MatchString(e.text) }); e != nil || end.IsZero() {
		return e
	}
	return last(during, responds)
}

// sinceOnset is a lower bound where the incident began before the evidence.
func sinceOnset(g *diagnosis.Group, label string, e event) diagnosis.Figure {
	figure := diagnosis.Figure{Label: label, Value: "under 1 min", Note: "until " + e.quoted()}
	elapsed := e.at.Sub(g.Verdict.Window.From.Truncate(time.Second))
	if elapsed >= time.Second {
		figure.Value = human.Duration(elapsed)
	}
	if slices.ContainsFunc(g.Impact.Figures, func(f diagnosis.Figure) bool { return f.Note == human.BeganEarlier }) {
		figure.Value, figure.Note = human.Duration(max(elapsed, 0)), "at least, until "+e.quoted()
	}
	return figure
}
