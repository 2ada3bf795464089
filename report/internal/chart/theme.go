package chart

import (
	"cmp"
	"fmt"
	"image/color"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
)

// ink is a colour of the theme. SVG refers to it by name, so that it follows the page into dark mode.
type ink struct {
	name        string
	light, dark uint32
}

// The hues are Okabe and Ito's, which colour-blind readers can tell apart.
var (
	paperInk   = ink{"paper", 0xFFFFFF, 0x14171C}
	textInk    = ink{"text", 0x1B1F27, 0xE5E8ED}
	softInk    = ink{"soft", 0x59616E, 0x9EA7B4}
	gridInk    = ink{"grid", 0xE6E8EC, 0x2B3039}
	blue       = ink{"blue", 0x0072B2, 0x4AA3DF}
	green      = ink{"green", 0x009E73, 0x2FBF93}
	orange     = ink{"orange", 0xE69F00, 0xF0BC4A}
	vermillion = ink{"vermillion", 0xD55E00, 0xF47A3C}
	purple     = ink{"purple", 0xCC79A7, 0xD98FB9}
	sky        = ink{"sky", 0x56B4E9, 0xA5D8F5}
	grey       = ink{"grey", 0xB0B6C0, 0x5C6572}

	inks      = []ink{paperInk, textInk, softInk, gridInk, blue, green, orange, vermillion, purple, sky, grey}
	toneInks  = map[diagnosis.Tone]ink{diagnosis.Good: green, diagnosis.Warning: orange, diagnosis.Bad: vermillion, diagnosis.Muted: grey}
	spareInks = []ink{purple, sky, softInk, orange, green, blue}
)

// RGBA makes an ink a color.Color.
func (i ink) RGBA() (r, g, b, a uint32) {
	return color.NRGBA{R: uint8(i.light >> 16), G: uint8(i.light >> 8), B: uint8(i.light), A: 0xFF}.RGBA()
}

func toneInk(tone diagnosis.Tone) ink {
	return cmp.Or(toneInks[tone], blue)
}

// CSS defines the colours and the font that the SVG refers to.
func CSS() string {
	var light, dark strings.Builder
	for _, i := range inks {
		fmt.Fprintf(&light, "--ink-%s:#%06X;", i.name, i.light)
		fmt.Fprintf(&dark, "--ink-%s:#%06X;", i.name, i.dark)
	}
	// These fonts share the metrics by which the labels were laid out.
	return "svg{" + light.String() + "font-family:Arial,Helvetica,\"Liberation Sans\",sans-serif}\n" +
		"@media screen and (prefers-color-scheme:dark){svg{" + dark.String() + "}}\n"
}

const (
	labelSize  vg.Length = 12
	titleSize  vg.Length = 15
	lineHeight vg.Length = 19
)

var (
	labelFont = font.Font{Typeface: "Liberation", Variant: "Sans", Size: labelSize}
	limitLine = draw.LineStyle{Color: textInk, Width: 1.25, Dashes: []vg.Length{5, 4}}
	gridLine  = draw.LineStyle{Color: gridInk, Width: 1}
)

func lettering(i ink, x text.XAlignment, y text.YAlignment) text.Style {
	return text.Style{Color: i, Font: labelFont, XAlign: x, YAlign: y, Handler: plot.DefaultTextHandler}
}

func textWidth(s string) vg.Length { return lettering(textInk, text.XLeft, text.YTop).Width(s) }

// newPlot has bare axes: labels, and no lines.
func newPlot() *plot.Plot {
	p := plot.New()
	p.BackgroundColor = nil
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Width, axis.Tick.Width, axis.Tick.Length, axis.Padding = 0, 0, 0, 6
		axis.Tick.Label.Color, axis.Tick.Label.Font = softInk, labelFont
		axis.Label.TextStyle.Color, axis.Label.TextStyle.Font = softInk, labelFont
		axis.Tick.Marker = plot.ConstantTicks(nil)
		axis.Min, axis.Max = 0, 1
	}
	return p
}

// painter is a function as a plot.Plotter.
type painter func(c draw.Canvas, x, y func(float64) vg.Length)

// Plot paints with the plot's scales.
func (paint painter) Plot(c draw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&c)
	paint(c, x, y)
}

func fillBox(c draw.Canvas, i ink, left, bottom, right, top vg.Length) {
	c.SetColor(i)
	c.Fill(vg.Rectangle{Min: vg.Point{X: left, Y: bottom}, Max: vg.Point{X: right, Y: top}}.Path())
}
