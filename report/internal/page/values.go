package page

import (
	"cmp"
	"strconv"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/internal/human"
)

const (
	dayLayout   = "2 Jan 2006"
	stampLayout = dayLayout + " " + time.TimeOnly
)

// window is "25 Dec 2026 03:12:45 to 03:31:02 UTC".
func window(w diagnosis.Window) string {
	if w.From == nil && w.To == nil {
		return ""
	}
	from, to := cmp.Or(w.From, w.To).UTC(), cmp.Or(w.To, w.From).UTC()
	switch {
	case from.Unix() == to.Unix():
		return from.Format(stampLayout) + " UTC"
	case sameDay(from, to):
		return from.Format(stampLayout) + " to " + human.Clock(to)
	}
	return from.Format(stampLayout) + " to " + to.Format(stampLayout) + " UTC"
}

func sameDay(a, b time.Time) bool { return a.UTC().Format(dayLayout) == b.UTC().Format(dayLayout) }

// unknown stands for a number or name that the evidence does not give.
const unknown = "–"

func number(n *int64) string {
	if n == nil {
		return unknown
	}
	return human.Number(*n)
}

// raw writes a number without separators, so that it can be pasted and searched for.
func raw(n *int64) string {
	if n == nil {
		return unknown
	}
	return strconv.FormatInt(*n, 10)
}
