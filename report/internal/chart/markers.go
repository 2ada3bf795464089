package chart

import (
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
)

const (
	markerRow vg.Length = 11
	// fewMarkers is how many events can each get a line down the plot without hiding it.
	fewMarkers = 12
)

// addMarkers gives each kind of event a row above the plot, so that none hides another.
func (d *Drawing) addMarkers(markers []diagnosis.Marker) {
	var kinds []entry
	byLabel := map[string][]diagnosis.Marker{}
	for _, marker := range markers {
		if byLabel[marker.Label] == nil && len(kinds) < len(eventShapes) {
			kinds = append(kinds, d.legend.entry(marker.Label, eventSymbol, marker.Tone))
		}
		byLabel[marker.Label] = append(byLabel[marker.Label], marker)
	}
	if len(kinds) == 0 {
		return
	}
	d.headroom = vg.Length(len(kinds)) * markerRow
	d.plot.Add(painter(func(c draw.Canvas, x, _ func(float64) vg.Length) {
		for row, kind := range kinds {
			y := c.Max.Y + (vg.Length(len(kinds)-row)-0.25)*markerRow
			drawn := map[int]bool{}
			for _, marker := range byLabel[kind.label] {
				at := seconds(marker.At)
				if drawn[int(x(at)/4)] {
					continue
				}
				drawn[int(x(at)/4)] = true
				if row == 0 && len(byLabel[kind.label]) <= fewMarkers {
					c.StrokeLine2(draw.LineStyle{Color: kind.ink, Width: 0.75, Dashes: []vg.Length{2, 3}}, x(at), c.Min.Y, x(at), y)
				}
				c.DrawGlyphNoClip(kind.glyph(), vg.Point{X: x(at), Y: y})
				d.spots = append(d.spots, Spot{at: vg.Point{X: x(at), Y: y}, Label: marker.Label, Time: marker.At, Evidence: marker.Evidence})
			}
		}
	}))
}
