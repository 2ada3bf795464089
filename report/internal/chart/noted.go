package chart

import (
	"strconv"

	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const (
	notedRadius vg.Length = 8
	notedRow              = 2*notedRadius + 6
)

// addNoted numbers people's events in a row above the other markers, each with a line down to its time.
func (d *Drawing) addNoted() {
	if len(d.axis.Noted) == 0 {
		return
	}
	below := d.headroom
	d.headroom += notedRow
	d.plot.Add(painter(func(c draw.Canvas, x, _ func(float64) vg.Length) {
		places := make([]vg.Length, len(d.axis.Noted))
		for i, m := range d.axis.Noted {
			places[i] = x(seconds(m.At))
		}
		spread(places, 2*notedRadius+1, c.Max.X+glyphRoom-notedRadius)
		for i, m := range d.axis.Noted {
			at, middle := x(seconds(m.At)), vg.Point{X: places[i], Y: c.Max.Y + below + notedRow - notedRadius}
			c.StrokeLines(draw.LineStyle{Color: purple, Width: 1}, []vg.Point{{X: at, Y: c.Min.Y}, {X: at, Y: c.Max.Y + below}, middle})
			c.DrawGlyphNoClip(draw.GlyphStyle{Color: purple, Radius: notedRadius, Shape: draw.CircleGlyph{}}, middle)
			c.DrawGlyphNoClip(draw.GlyphStyle{Color: paperInk, Radius: notedRadius - 1.25, Shape: draw.CircleGlyph{}}, middle)
			number := lettering(textInk, text.XCenter, text.YCenter)
			number.Font.Size = 10
			c.FillText(number, middle.Add(vg.Point{Y: 1}), strconv.Itoa(m.Note))
			d.spots = append(d.spots, Spot{at: middle, Label: m.Text, Time: m.At, Note: m.Note})
		}
	}))
}

// spread moves places, which are in order, at least gap apart and none beyond last.
func spread(places []vg.Length, gap, last vg.Length) {
	for i := 1; i < len(places); i++ {
		places[i] = max(places[i], places[i-1]+gap)
	}
	for i := len(places) - 1; i >= 0; i-- {
		places[i] = min(places[i], last)
		last = places[i] - gap
	}
}
