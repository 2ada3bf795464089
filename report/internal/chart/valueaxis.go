package chart

import (
	"math"
	"strconv"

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
		return human.Duration(human.Seconds(value))
	case diagnosis.RecordsPerSecond:
		return human.Rate(value)
	case diagnosis.BytesPerSecond:
		return human.ByteRate(value)
	case diagnosis.Percent:
		return human.Decimal(value) + "%"
	}
	return human.Decimal(value)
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
