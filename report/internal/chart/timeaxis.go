package chart

import (
	"math"
	"slices"
	"time"

	"gonum.org/v1/plot"

	"github.com/lagmortem/lagmortem/internal/human"
)

// span is the times that a chart covers.
type span struct {
	from, to time.Time
	set      bool
}

func (s *span) include(t time.Time) {
	if !s.set || t.Before(s.from) {
		s.from = t
	}
	if !s.set || t.After(s.to) {
		s.to = t
	}
	s.set = true
}

func seconds(t time.Time) float64 { return float64(t.UnixMilli()) / 1000 }

const day = 24 * 3600

var clockSteps = []float64{1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 2 * 3600, 3 * 3600, 6 * 3600, 12 * 3600, day}

// setTimeAxis puts ticks on round times, as many as have room.
func (d *Drawing) setTimeAxis(s span, elapsed bool) {
	label, title := clockLabel, dates(s)
	if elapsed {
		label, title = elapsedLabel, "Time since the start"
	}
	if s.to.Sub(s.from) < 2*time.Second {
		s.from, s.to = s.from.Add(-5*time.Second), s.to.Add(5*time.Second)
	}
	axis := &d.plot.X
	axis.Min, axis.Max = seconds(s.from), seconds(s.to)
	least := (axis.Max - axis.Min) / min(9, float64(d.width)/72)
	step := roundStep(least/day) * day
	if i := slices.IndexFunc(clockSteps, func(step float64) bool { return step >= least }); i >= 0 {
		step = clockSteps[i]
	}
	var ticks []plot.Tick
	for at := math.Ceil(axis.Min/step) * step; at <= axis.Max; at += step {
		ticks = append(ticks, plot.Tick{Value: at, Label: label(time.Unix(int64(at), 0).UTC(), step)})
	}
	if len(ticks) > 0 { // gonum makes room for the last label, but not for the first
		axis.Min = min(axis.Min, ticks[0].Value-(axis.Max-axis.Min)*float64((textWidth(ticks[0].Label)/2-4)/d.width))
	}
	axis.Tick.Marker = plot.ConstantTicks(ticks)
	axis.Label.Text, axis.Label.Padding = title, 4
}

func clockLabel(t time.Time, step float64) string {
	switch {
	case step < 60:
		return t.Format(time.TimeOnly)
	case t.Unix()%day == 0:
		return t.Format("2 Jan")
	}
	return t.Format("15:04")
}

func elapsedLabel(t time.Time, step float64) string {
	switch {
	case step < 60:
		return human.Number(t.Unix()) + " s"
	case step < 3600:
		return human.Number(t.Unix()/60) + " min"
	}
	return human.Number(t.Unix()/3600) + " h"
}

func dates(s span) string {
	from, to := s.from.UTC().Format("2 Jan 2006"), s.to.UTC().Format("2 Jan 2006")
	if from != to {
		from += " to " + to
	}
	return from + ", UTC"
}
