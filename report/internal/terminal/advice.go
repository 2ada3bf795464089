package terminal

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/report/internal/page"
)

func (s *screen) advice(g page.Group, shown depth) {
	steps := first(g.Actions.Items, shown[actions])
	// The action that gives the settings is never cut, as it may say when to apply them.
	tuning := slices.IndexFunc(g.Actions.Items, func(step page.Step) bool { return givesSettings(step, g.Tuning) })
	if tuning >= len(steps) {
		steps = append(slices.Clone(steps), g.Actions.Items[tuning])
	}
	heading := "What to do"
	if g.Over() && !g.StillBehind {
		heading = g.FirstLabel()
	}
	s.section(heading, func() {
		for i, step := range steps {
			s.step(fmt.Sprintf("  %d. ", i+1), step)
		}
		if tuning < 0 && g.Tuning != nil && (len(steps) > 0 || g.Tuning.Helps) {
			s.settings(g)
		}
		if shown[capacity] > 0 && len(steps) > 0 && g.Capacity != nil && g.Capacity.FallsShort {
			s.hang("  Capacity  ", plain, g.Capacity.Summary)
		}
		if needsChecks(g) {
			for _, check := range first(g.Missing.Items, shown[checks]) {
				s.step("  Missing   ", check)
			}
		}
	})
}

func (s *screen) step(lead string, step page.Step) {
	s.hang(lead, plain, step.Text)
	s.command(strings.Repeat(" ", len(lead)), step.Command)
}

// givesSettings reports whether the step names every new value.
func givesSettings(step page.Step, tuning *page.Tuning) bool {
	unnamed := func(change page.Change) bool { return !strings.Contains(step.Text, change.Key+"="+change.To) }
	return tuning != nil && len(tuning.Changes) > 0 && !slices.ContainsFunc(tuning.Changes, unnamed)
}

// settings gives the new values, or else why there are none, unless the verdict has said so.
func (s *screen) settings(g page.Group) {
	var changes []string
	for _, change := range g.Tuning.Changes {
		changes = append(changes, change.Key+"="+change.To+" (now "+change.From+")")
	}
	if len(changes) > 0 {
		s.hang("  Settings  ", cyan, strings.Join(changes, ", "))
	} else if gist, _, _ := strings.Cut(g.Tuning.Summary, ":"); !strings.Contains(g.Summary, gist) {
		s.hang("  Settings  ", plain, g.Tuning.Summary)
	}
}

// needsChecks is false where the verdict is settled, or where its first action already collects what is missing.
func needsChecks(g page.Group) bool {
	settled := g.Mood == page.Good || g.Confidence == string(diagnosis.Confirmed) && g.Candidates == ""
	action := g.First()
	collected := action != nil && action.Command != "" &&
		slices.ContainsFunc(g.Missing.Items, func(check page.Step) bool { return check.Command == action.Command })
	return !settled && !collected
}
