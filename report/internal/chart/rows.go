package chart

import (
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/internal/human"
)

// A row is a name above a strip, which leaves a long name the whole width, on a phone too.
const (
	maxRows               = 16
	rowHeight   vg.Length = 41
	stripHeight vg.Length = 13
	stripTop    vg.Length = 20 // below the row's top
)

// A stripPainter paints a row's data between bottom and top.
type stripPainter func(c draw.Canvas, x func(float64) vg.Length, bottom, top vg.Length)

// addRow paints the row at index, from the top.
func (d *Drawing) addRow(index int, name string, strip stripPainter) {
	d.plot.Add(painter(func(c draw.Canvas, x, _ func(float64) vg.Length) {
		top := c.Max.Y - vg.Length(index)*rowHeight
		fillBox(c, paperInk, c.Min.X, top-stripTop+3, c.Min.X+textWidth(name), top-2) // no marker's line strikes the name
		c.FillText(lettering(textInk, text.XLeft, text.YTop), vg.Point{X: c.Min.X, Y: top - 2}, name)
		strip(c, x, top-stripTop-stripHeight, top-stripTop)
	}))
}

func (d *Drawing) addLanes(c diagnosis.Chart) bool {
	lanes := c.Lanes[:min(len(c.Lanes), maxRows)]
	empty := true
	for _, lane := range lanes {
		for _, s := range lane.Spans {
			empty = false
			d.spanEntry(s)
		}
	}
	if empty {
		return false
	}
	if len(lanes) < len(c.Lanes) {
		d.legend.note = "The first " + human.Number(len(lanes)) + " of " + human.Number(len(c.Lanes))
	}
	d.setTimeAxis(c)
	d.height = vg.Length(len(lanes))*rowHeight + 6
	d.addMarkers(c.Markers)
	d.addNoted()
	for i, lane := range lanes {
		d.addRow(i, d.labels.fit(lane.Name, d.width-gutter-glyphRoom), d.laneStrip(lane.Spans))
	}
	return true
}

func (d *Drawing) spanEntry(s diagnosis.Span) entry {
	if s.To.After(s.From) {
		return d.legend.entry(s.Label, boxSymbol, s.Tone)
	}
	return d.legend.entry(s.Label, eventSymbol, s.Tone)
}

// laneStrip widens a span that would be too thin to see, and draws instants over spans.
func (d *Drawing) laneStrip(spans []diagnosis.Span) stripPainter {
	entries := make([]entry, len(spans))
	for i, s := range spans {
		entries[i] = d.spanEntry(s)
	}
	return func(c draw.Canvas, x func(float64) vg.Length, bottom, top vg.Length) {
		middle := (bottom + top) / 2
		c.StrokeLine2(gridLine, c.Min.X, middle, c.Max.X, middle)
		for _, symbol := range []symbol{boxSymbol, eventSymbol} {
			drawn := map[[2]int]bool{} // what falls on the same spot is drawn once
			for i, s := range spans {
				left, right := x(seconds(s.From)), x(seconds(s.To))
				spot := [2]int{int(left / 3), int(right / 3)}
				if entries[i].symbol != symbol || drawn[spot] {
					continue
				}
				drawn[spot] = true
				if symbol == boxSymbol {
					fillBox(c, entries[i].ink, min(left, right-2), bottom, right, top)
				} else {
					drawOutlined(c, entries[i], vg.Point{X: left, Y: middle})
					d.spots = append(d.spots, Spot{at: vg.Point{X: left, Y: middle}, Label: s.Label, Time: s.From, Evidence: s.Evidence})
				}
			}
		}
	}
}

// drawOutlined keeps an event visible on a span of any colour.
func drawOutlined(c draw.Canvas, e entry, at vg.Point) {
	c.DrawGlyphNoClip(draw.GlyphStyle{Color: paperInk, Radius: 8, Shape: draw.CircleGlyph{}}, at)
	c.DrawGlyphNoClip(e.glyph(), at)
}

// addBarRows draws a few bars on their sides, each with its value.
func (d *Drawing) addBarRows(c diagnosis.Chart, bars []diagnosis.Bar, highest float64) {
	limits := d.listLimits(c.Limits)
	for _, limit := range limits {
		highest = max(highest, limit)
	}
	d.plot.HideX()
	if highest > 0 {
		d.plot.X.Max = highest
	}
	d.height = vg.Length(len(bars))*rowHeight + 6
	for i, bar := range bars {
		name, value := bar.Label, ": "+worded(bar.Value, c.Unit)
		if bar.Group != "" {
			name += " (" + bar.Group + ")"
		}
		label := d.labels.fit(name, d.width-textWidth(value)-12) + value
		d.addRow(i, label, func(c draw.Canvas, x func(float64) vg.Length, bottom, top vg.Length) {
			fillBox(c, toneInk(bar.Tone), x(0), bottom, max(x(bar.Value), x(0)+1.5), top)
			for _, limit := range limits {
				c.StrokeLine2(limitLine, x(limit), top+2, x(limit), bottom-8)
			}
		})
	}
}
