// Package chart draws a diagnosis's charts with gonum/plot, as SVG and as PNG.
package chart

import (
	"bytes"
	"math"
	"time"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/internal/plaintext"
)

// Layout is the room that a chart has.
type Layout struct {
	width, height vg.Length // the height is that of a plot with a value axis
	margin        vg.Length
	titled        bool
}

// The layouts.
var (
	Wide       = Layout{width: 840, height: 196, margin: 2}
	Narrow     = Layout{width: 343, height: 156, margin: 2}
	Standalone = Layout{width: 760, height: 206, margin: 18, titled: true} // a picture that may be seen without its report
)

// Drawing is a chart that has been laid out.
type Drawing struct {
	layout Layout
	width  vg.Length // inside the margins
	height vg.Length // of the plot alone
	// Markers stand above the plot, and the names of columns below it.
	headroom, footroom vg.Length

	title  []string
	plot   *plot.Plot
	legend legend
	labels labels

	overTime bool
	axis     Axis
	// These are known once it has been drawn.
	area  vg.Rectangle // of a plot over time
	spots []Spot
}

// Spot is a marker that has been drawn.
type Spot struct {
	Label    string
	Time     time.Time
	Evidence *diagnosis.Evidence
	Note     int // its number, if it is an event of people's notes
	at       vg.Point
}

// A picture's title takes up to three lines of its width.
const titleColumns, titleLength = 92, 270

// New lays out c. It returns nil if c holds nothing to draw.
func New(c diagnosis.Chart, axis Axis, layout Layout) *Drawing {
	d := &Drawing{layout: layout, width: layout.width - 2*layout.margin, height: layout.height, plot: newPlot(), axis: axis}
	var drawn bool
	switch {
	case len(c.Lanes) > 0:
		drawn = d.addLanes(c)
	case len(c.Bars) > 0:
		drawn = d.addBars(c)
	default:
		drawn = d.addSeries(c)
	}
	if !drawn {
		return nil
	}
	if title := plaintext.Line(c.Title); layout.titled && drawable(title) {
		d.title = plaintext.Wrap(plaintext.Clip(title, titleLength), titleColumns)
	}
	d.legend.arrange(d.width, &d.labels)
	return d
}

// Key spells out the labels that the picture numbers, as "[1] name".
func (d *Drawing) Key() []string { return d.labels.key }

// legendGap lies between the legend and the plot.
const legendGap = 6

func (d *Drawing) headHeight() vg.Length {
	height := d.legend.height() + legendGap
	if len(d.title) > 0 {
		height += vg.Length(len(d.title))*lineHeight + 8
	}
	return height
}

func (d *Drawing) size() (width, height vg.Length) {
	return d.layout.width, vg.Length(math.Ceil(float64(d.headHeight() + d.headroom + d.height + d.footroom + 2*d.layout.margin)))
}

// glyphRoom keeps an event at the very end of the time axis whole.
const glyphRoom = 6

func (d *Drawing) draw(canvas vg.CanvasSizer) {
	margin := d.layout.margin
	c := draw.Crop(draw.New(canvas), margin, -margin, margin, -margin)
	heading := lettering(textInk, text.XLeft, text.YTop)
	heading.Font.Size = titleSize
	for i, line := range d.title {
		c.FillText(heading, vg.Point{X: c.Min.X, Y: c.Max.Y - vg.Length(i)*lineHeight}, line)
	}
	d.legend.draw(draw.Crop(c, 0, 0, 0, d.legend.height()+legendGap-d.headHeight()))
	c = draw.Crop(c, 0, -glyphRoom, d.footroom, -d.headHeight()-d.headroom)
	if d.overTime {
		c.Min.X += gutter - (d.plot.DataCanvas(c).Min.X - c.Min.X)
	}
	d.spots = nil
	d.plot.Draw(c)
}

// PNG draws on white, at twice the size for sharp screens.
func (d *Drawing) PNG() ([]byte, error) {
	canvas := vgimg.NewWith(vgimg.UseWH(d.size()), vgimg.UseDPI(144))
	d.draw(canvas)
	var png bytes.Buffer
	_, err := vgimg.PngCanvas{Canvas: canvas}.WriteTo(&png)
	return png.Bytes(), err
}
