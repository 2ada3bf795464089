package chart

import (
	"math"
	"slices"
	"strconv"
	"time"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/internal/human"
)

var unitNames = map[diagnosis.Unit]string{
	diagnosis.Records:          "Records",
	diagnosis.RecordsPerSecond: "Records a second",
	diagnosis.BytesPerSecond:   "Bytes a second",
	diagnosis.Seconds:          "Seconds",
	diagnosis.Percent:          "Percent",
}

func finite(value float64) bool { return !math.IsNaN(value) && !math.IsInf(value, 0) }

// setValueAxis runs from zero to a round number that holds highest and every limit.
func setValueAxis(axis *plot.Axis, c diagnosis.Chart, highest float64) {
	for _, limit := range c.Limits {
		if finite(limit.Value) {
			highest = max(highest, limit.Value)
		}
	}
	if highest < 1e-6 {
		highest = 1
	}
	if c.Unit == diagnosis.Records { // a handful of records must not look like a mountain
		highest = max(highest, 10)
	}
	step := roundStep(highest / 6)
	var ticks []plot.Tick
	for i := range int(math.Ceil(highest/step-1e-9)) + 1 {
		ticks = append(ticks, plot.Tick{Value: float64(i) * step, Label: short(float64(i) * step)})
	}
	axis.Min, axis.Max, axis.Tick.Marker = 0, ticks[len(ticks)-1].Value, plot.ConstantTicks(ticks)
}

// roundStep is the first of 1, 2, 5, 10, 20, ... that reaches least.
func roundStep(least float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(least)))
	for _, factor := range []float64{1, 2, 5} {
		if factor*power >= least {
			return factor * power
		}
	}
	return 10 * power
}

// short is "0.5", "500", "1.5k" or "20M".
func short(value float64) string {
	suffix := ""
	for _, next := range []string{"k", "M", "G", "T", "P", "E"} {
		if value < 1000 {
			break
		}
		value, suffix = value/1000, next
	}
	return strconv.FormatFloat(value, 'g', 4, 64) + suffix
}

// worded is a value with its unit, as the report's sentences give it.
func worded(value float64, unit diagnosis.Unit) string {
	switch unit {
	case diagnosis.Seconds:
		return human.Duration(time.Duration(value * float64(time.Second)))
	case diagnosis.RecordsPerSecond:
		return human.Rate(value)
	case diagnosis.BytesPerSecond:
		return human.ByteRate(value)
	case diagnosis.Percent:
		return human.Decimal(value) + "%"
	}
	return human.Decimal(value)
}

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

// addValueGrid rules the plot at each value tick.
func (d *Drawing) addValueGrid() {
	d.plot.Add(painter(func(c draw.Canvas, _, y func(float64) vg.Length) {
		for _, tick := range d.plot.Y.Tick.Marker.Ticks(0, 0) {
			c.StrokeLine2(gridLine, c.Min.X, y(tick.Value), c.Max.X, y(tick.Value))
		}
	}))
}

// addLimits draws limits across an upright value axis.
func (d *Drawing) addLimits(limits []diagnosis.Limit) {
	for _, value := range d.listLimits(limits) {
		d.plot.Add(painter(func(c draw.Canvas, _, y func(float64) vg.Length) {
			c.StrokeLine2(limitLine, c.Min.X, y(value), c.Max.X, y(value))
		}))
	}
}

// listLimits enters limits in the legend, and returns their values.
func (d *Drawing) listLimits(limits []diagnosis.Limit) []float64 {
	var values []float64
	for _, limit := range limits {
		if finite(limit.Value) && limit.Value >= 0 && len(values) < maxEntries {
			d.legend.entry(limit.Label, limitSymbol, diagnosis.Neutral)
			values = append(values, limit.Value)
		}
	}
	return values
}
