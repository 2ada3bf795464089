package chart

import (
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/internal/downsample"
)

const (
	maxSeries = 7 // as many as there are inks to tell apart
	// fewPoints is how many samples can each get a dot, which shows how little a line rests on.
	fewPoints = 24
)

func (d *Drawing) addSeries(c diagnosis.Chart) bool {
	var lines []painter
	highest := 0.0
	for _, series := range c.Series[:min(len(c.Series), maxSeries)] {
		runs := downsample.Runs(finiteRuns(series.Runs), int(d.width))
		points := slices.Concat(runs...)
		for _, point := range points {
			highest = max(highest, point.Value)
		}
		if len(points) > 0 {
			dotted := len(points) <= fewPoints && !stepped(points)
			lines = append(lines, line(runs, d.legend.entry(series.Name, lineSymbol, series.Tone).ink, dotted))
		}
	}
	if len(lines) == 0 {
		return false
	}
	d.legend.note = unitNames[c.Unit]
	d.setTimeAxis(c)
	setValueAxis(&d.plot.Y, c, highest)
	d.addValueGrid()
	d.addMarkers(c.Markers)
	d.addNoted()
	d.addLimits(c.Limits)
	for _, line := range slices.Backward(lines) { // the first series lies on top
		d.plot.Add(line)
	}
	return true
}

// stepped reports whether the points are the corners of steps, and so no samples.
func stepped(points []diagnosis.Point) bool {
	return len(points) > 2 && points[1].At.Equal(points[2].At)
}

// finiteRuns makes a gap of each value that is not a number.
func finiteRuns(runs [][]diagnosis.Point) [][]diagnosis.Point {
	var kept [][]diagnosis.Point
	for _, run := range runs {
		start := 0
		for i, point := range run {
			if !finite(point.Value) {
				kept, start = append(kept, run[start:i]), i+1
			}
		}
		kept = append(kept, run[start:])
	}
	return kept
}

func line(runs [][]diagnosis.Point, ink ink, dotted bool) painter {
	return func(c draw.Canvas, x, y func(float64) vg.Length) {
		for _, run := range runs {
			points := make([]vg.Point, len(run))
			for i, point := range run {
				points[i] = vg.Point{X: x(seconds(point.At)), Y: y(max(point.Value, 0))}
				if dotted || len(run) == 1 {
					c.DrawGlyphNoClip(draw.GlyphStyle{Color: ink, Radius: 2.75, Shape: draw.CircleGlyph{}}, points[i])
				}
			}
			c.StrokeLines(draw.LineStyle{Color: ink, Width: 2}, points)
		}
	}
}
