package chart

import (
	"fmt"
	"html"
	"regexp"
	"strconv"
	"strings"
	"time"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/lagmortem/lagmortem/internal/zone"
)

var (
	styleAttribute = regexp.MustCompile(`style="[^"]*"`)
	fontProperty   = regexp.MustCompile(`font-(family|variant|weight|style):[^;"]*;?`)
	textElement    = regexp.MustCompile(`<text ([^>]*font-size:([\d.]+)px[^>]*)>([^<]*)</text>`)
)

// SVG gives an element that scales with its place in a page, and needs CSS.
// A marker links to the element whose id target gives, unless that is empty.
func (d *Drawing) SVG(target func(Spot) string) (string, error) {
	width, height := d.size()
	canvas := vgsvg.New(width, height)
	d.draw(canvas)
	var svg strings.Builder
	if _, err := canvas.WriteTo(&svg); err != nil {
		return "", fmt.Errorf("drawing a chart: %w", err)
	}
	var names []string
	for _, i := range inks {
		names = append(names, fmt.Sprintf("#%06X", i.light), "var(--ink-"+i.name+")")
	}
	byName := strings.NewReplacer(names...)
	_, body, _ := strings.Cut(svg.String(), "<g ")
	body = styleAttribute.ReplaceAllStringFunc(body, func(style string) string {
		return byName.Replace(fontProperty.ReplaceAllString(style, ""))
	})
	body = textElement.ReplaceAllStringFunc(body, withLength)
	plotArea := ""
	if d.overTime { // for the cursor: left, top, right and bottom
		plotArea = fmt.Sprintf(` data-plot="%.1f %.1f %.1f %.1f"`, d.area.Min.X, height-d.area.Max.Y, d.area.Max.X, height-d.area.Min.Y)
	}
	body, _, _ = strings.Cut(body, "</svg>")
	return fmt.Sprintf(`<svg viewBox="0 0 %g %g"%s><g %s%s</svg>`, width, height, plotArea, body, d.links(height, target)), nil
}

// links lays a plain link over each marker, so that the jump needs no script.
func (d *Drawing) links(height vg.Length, target func(Spot) string) string {
	var links strings.Builder
	for _, spot := range d.spots {
		if id := target(spot); id != "" {
			at := spot.Time.In(d.axis.location)
			fmt.Fprintf(&links, `<a href="#%s"><title>%s %s: %s</title><circle cx="%.1f" cy="%.1f" r="6"/></a>`, html.EscapeString(id),
				at.Format(time.TimeOnly), zone.Label(at), html.EscapeString(readable(spot.Label)), spot.at.X, height-spot.at.Y)
		}
	}
	return links.String()
}

// withLength holds a label to the width that it was laid out with, as a machine without Arial's metrics draws it wider.
func withLength(element string) string {
	parts := textElement.FindStringSubmatch(element)
	size, _ := strconv.ParseFloat(parts[2], 64) // the pattern allows only a number
	face := font.DefaultCache.Lookup(labelFont, vg.Length(size))
	width := face.Width(html.UnescapeString(parts[3]))
	return fmt.Sprintf(`<text textLength="%.1f" lengthAdjust="spacingAndGlyphs" %s>%s</text>`, width, parts[1], parts[3])
}
