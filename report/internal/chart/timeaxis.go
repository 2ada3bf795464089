package chart

import (
	"math"
	"slices"
	"time"

	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/internal/human"
	"github.com/lagmortem/lagmortem/internal/zone"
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

func (s *span) includeChart(c diagnosis.Chart) {
	for _, lane := range c.Lanes {
		for _, each := range lane.Spans {
			s.include(each.From)
			s.include(each.To)
		}
	}
	for _, series := range c.Series {
		for _, run := range series.Runs {
			for _, point := range run {
				s.include(point.At)
			}
		}
	}
	for _, marker := range c.Markers {
		s.include(marker.At)
	}
}

// OverTime reports whether c runs along the clock, and so can share an axis.
func OverTime(c diagnosis.Chart) bool {
	return !c.Elapsed && (len(c.Lanes) > 0 || len(c.Bars) == 0 && len(c.Series) > 0)
}

// Axis is the time axis that several charts share. With the zero value, a chart has its own, in UTC.
type Axis struct {
	Noted    []diagnosis.Moment // people's events that lie on it
	covered  span
	location *time.Location
}

const (
	// shortestReach is how far an axis always stretches for people's events. Beyond it, it stretches by its own length.
	shortestReach = 5 * time.Minute
	mostNoted     = 16 // their numbers fit side by side on a phone
)

// SharedAxis covers every chart over time, and those of people's events that would not squeeze them.
func SharedAxis(charts []diagnosis.Chart, noted []diagnosis.Moment, location *time.Location) Axis {
	axis := Axis{location: location}
	for _, c := range charts {
		if OverTime(c) {
			axis.covered.includeChart(c)
		}
	}
	reach := max(axis.covered.to.Sub(axis.covered.from), shortestReach)
	earliest, latest := axis.covered.from.Add(-reach), axis.covered.to.Add(reach)
	for _, m := range noted {
		if axis.covered.set && !m.At.Before(earliest) && !m.At.After(latest) && len(axis.Noted) < mostNoted {
			axis.covered.include(m.At)
			axis.Noted = append(axis.Noted, m)
		}
	}
	return axis
}

// of is the axis as c uses it.
func (a Axis) of(c diagnosis.Chart) Axis {
	if c.Elapsed || a.location == nil {
		a = Axis{location: time.UTC}
	}
	if a.covered.includeChart(c); a.covered.to.Sub(a.covered.from) < 2*time.Second {
		a.covered.from, a.covered.to = a.covered.from.Add(-5*time.Second), a.covered.to.Add(5*time.Second)
	}
	return a
}

func seconds(t time.Time) float64 { return float64(t.UnixMilli()) / 1000 }

const day = 24 * 3600

var clockSteps = []float64{1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 2 * 3600, 3 * 3600, 6 * 3600, 12 * 3600, day}

// gutter is the room left of every plot over time, with or without values, so that a time has one place in all of them.
const gutter vg.Length = 40

// setTimeAxis puts ticks on round times, as many as have room. It letters them itself,
// as gonum would move the plot's edges to suit the labels.
func (d *Drawing) setTimeAxis(c diagnosis.Chart) {
	d.axis, d.overTime, d.footroom = d.axis.of(c), true, 2*lineHeight+2
	from, to := d.axis.covered.from.In(d.axis.location), d.axis.covered.to.In(d.axis.location)
	label, title := clockLabel, dates(from, to)
	if c.Elapsed {
		label, title = elapsedLabel, "Time since the start"
	}
	d.plot.HideX()
	d.plot.X.Min, d.plot.X.Max = seconds(from), seconds(to)
	least := to.Sub(from).Seconds() / min(9, float64(d.width-gutter)/72)
	step := roundStep(least/day) * day
	if i := slices.IndexFunc(clockSteps, func(step float64) bool { return step >= least }); i >= 0 {
		step = clockSteps[i]
	}
	_, offset := from.Zone()
	d.plot.Add(painter(func(c draw.Canvas, x, _ func(float64) vg.Length) {
		d.area = c.Rectangle
		style := lettering(softInk, text.XCenter, text.YTop)
		for at := math.Ceil((seconds(from)+float64(offset))/step)*step - float64(offset); at <= seconds(to); at += step {
			name := label(time.Unix(int64(at), 0).In(d.axis.location), step)
			c.StrokeLine2(draw.LineStyle{Color: grey, Width: 1}, x(at), c.Min.Y, x(at), c.Min.Y-5)
			c.FillText(style, vg.Point{X: min(x(at), c.Max.X+glyphRoom-textWidth(name)/2), Y: c.Min.Y - 8}, name)
		}
		c.FillText(style, vg.Point{X: c.Center().X, Y: c.Min.Y - 8 - lineHeight}, title)
	}))
}

func clockLabel(t time.Time, step float64) string {
	switch {
	case step < 60:
		return t.Format(time.TimeOnly)
	case step >= day:
		return t.Add(time.Hour).Format("2 Jan") // once the clocks have gone back, ticks fall an hour before midnight
	case t.Hour() == 0 && t.Minute() == 0:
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

func dates(from, to time.Time) string {
	days, zones := from.Format("2 Jan 2006"), zone.Label(from)
	if last := to.Format("2 Jan 2006"); last != days {
		days += " to " + last
	}
	if last := zone.Label(to); last != zones {
		zones += ", then " + last
	}
	return days + ", " + zones
}
