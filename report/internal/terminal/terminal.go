// Package terminal words a diagnosis as one screen of text.
package terminal

import (
	"cmp"
	"math"
	"strings"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/report/internal/page"
)

const (
	usualWidth   = 100
	minWidth     = 40
	maxWidth     = 120 // longer lines are hard to follow
	longestError = 160 // two rows, with where it was logged
	screenRows   = 24  // at the usual width, for one group
)

// limits cut no list that the screen picks from or counts.
var limits = page.Limits{
	Groups: 1, Overview: 15, Findings: math.MaxInt, Claims: 5, Quotes: 1, Lines: 1, Figures: math.MaxInt, Items: math.MaxInt,
	Text: 900, Name: 90, Names: 50,
}

// A part is something that the screen can show more or less of.
type part int

const (
	places part = iota
	figures
	claims
	unexplained
	actions
	capacity
	checks
	sourceKinds
	warnings
	partCount
)

// depth is how many items of each part are shown.
type depth [partCount]int

// essentials are shown even if they overflow the screen.
var essentials = depth{places: 2, figures: 1, claims: 1, actions: 1, checks: 1, warnings: 1}

// extras each add one item if it still fits, the most useful first.
var extras = []part{
	claims, warnings, actions, capacity, claims, places, places, places, figures, figures, unexplained,
	actions, claims, warnings, figures, figures, figures, sourceKinds, checks, actions, claims, warnings,
}

// Render shows the worst group, after a line for each group if there are several.
func Render(d *diagnosis.Diagnosis, width int, color bool) string {
	p := page.New(d, limits)
	s := screen{width: min(max(cmp.Or(width, usualWidth), minWidth), maxWidth), color: color}
	s.overview(p)
	s.body(p, deepestThatFits(p))
	return strings.Join(s.lines, "\n") + "\n"
}

// deepestThatFits measures at the usual width, so that what is said does not depend on the window.
func deepestThatFits(p page.Page) depth {
	rows := func(shown depth) int {
		trial := screen{width: usualWidth}
		trial.body(p, shown)
		return trial.rows()
	}
	shown, room := essentials, max(screenRows, rows(essentials))
	for _, extra := range extras {
		if shown[extra]++; rows(shown) > room {
			shown[extra]--
		}
	}
	return shown
}
