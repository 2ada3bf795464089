package chart

import (
	"slices"

	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
)

// symbol is how an entry's data is drawn.
type symbol int

const (
	lineSymbol symbol = iota
	boxSymbol
	eventSymbol
	limitSymbol
)

// eventShapes tell events apart without colour.
var eventShapes = []draw.GlyphDrawer{draw.PyramidGlyph{}, draw.CircleGlyph{}, draw.BoxGlyph{}, draw.CrossGlyph{}, draw.RingGlyph{}}

type entry struct {
	label  string
	symbol symbol
	ink    ink
	shape  draw.GlyphDrawer // of an event
	at     vg.Point         // from the legend's top left corner
}

func (e entry) glyph() draw.GlyphStyle {
	return draw.GlyphStyle{Color: e.ink, Radius: 4.5, Shape: e.shape}
}

// legend flows above the plot, so that it never covers the data.
type legend struct {
	note    string // the values' unit, which leads the entries
	entries []entry
	rows    int
}

const (
	maxEntries            = 12
	symbolWidth vg.Length = 22
	entryGap    vg.Length = 18
)

// entry returns the look of label. Labels that share a tone and a symbol get different inks.
func (l *legend) entry(label string, symbol symbol, tone diagnosis.Tone) entry {
	if i := slices.IndexFunc(l.entries, func(e entry) bool { return e.label == label && e.symbol == symbol }); i >= 0 {
		return l.entries[i]
	}
	added := entry{label: label, symbol: symbol, ink: toneInk(tone)}
	var taken []ink
	shapes := slices.Clone(eventShapes)
	if tone != diagnosis.Bad { // the first shape is kept for trouble
		shapes = shapes[1:]
	}
	for _, e := range l.entries {
		if e.symbol == symbol {
			taken = append(taken, e.ink)
			shapes = slices.DeleteFunc(shapes, func(shape draw.GlyphDrawer) bool { return shape == e.shape })
		}
	}
	added.shape = append(shapes, draw.PlusGlyph{})[0]
	if symbol != eventSymbol && slices.Contains(taken, added.ink) {
		if i := slices.IndexFunc(spareInks, func(spare ink) bool { return !slices.Contains(taken, spare) }); i >= 0 {
			added.ink = spareInks[i]
		}
	}
	if label != "" && len(l.entries) < maxEntries {
		l.entries = append(l.entries, added)
	}
	return added
}

func (l *legend) arrange(width vg.Length, labels *labels) {
	var x vg.Length
	if l.note != "" || len(l.entries) > 0 {
		l.rows = 1
	}
	if l.note != "" {
		x = textWidth(l.note) + entryGap
	}
	for i := range l.entries {
		e := &l.entries[i]
		e.label = labels.fit(e.label, width-symbolWidth)
		needed := symbolWidth + textWidth(e.label)
		if x > 0 && x+needed > width {
			x, l.rows = 0, l.rows+1
		}
		e.at = vg.Point{X: x, Y: lineHeight/2 - l.height()}
		x += needed + entryGap
	}
}

func (l *legend) height() vg.Length { return vg.Length(l.rows) * lineHeight }

func (l *legend) draw(c draw.Canvas) {
	corner := vg.Point{X: c.Min.X, Y: c.Max.Y}
	c.FillText(lettering(softInk, text.XLeft, text.YCenter), corner.Sub(vg.Point{Y: lineHeight / 2}), l.note)
	for _, e := range l.entries {
		at := corner.Add(e.at)
		y := at.Y - 1
		switch e.symbol {
		case lineSymbol:
			c.StrokeLine2(draw.LineStyle{Color: e.ink, Width: 2.5}, at.X, y, at.X+16, y)
		case limitSymbol:
			c.StrokeLine2(limitLine, at.X, y, at.X+16, y)
		case boxSymbol:
			fillBox(c, e.ink, at.X+4, y-5, at.X+16, y+5)
		case eventSymbol:
			c.DrawGlyphNoClip(e.glyph(), vg.Point{X: at.X + 11, Y: y})
		}
		c.FillText(lettering(textInk, text.XLeft, text.YCenter), at.Add(vg.Point{X: symbolWidth}), e.label)
	}
}
