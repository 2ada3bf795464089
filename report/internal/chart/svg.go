package chart

import (
	"fmt"
	"html"
	"regexp"
	"strconv"
	"strings"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgsvg"
)

var (
	styleAttribute = regexp.MustCompile(`style="[^"]*"`)
	fontProperty   = regexp.MustCompile(`font-(family|variant|weight|style):[^;"]*;?`)
	textElement    = regexp.MustCompile(`<text ([^>]*font-size:([\d.]+)px[^>]*)>([^<]*)</text>`)
)

// SVG gives an element that scales with its place in a page, and needs CSS.
func (d *Drawing) SVG() (string, error) {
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
	return fmt.Sprintf(`<svg viewBox="0 0 %g %g"><g %s`, width, height, body), nil
}

// withLength holds a label to the width that it was laid out with, as a machine without Arial's metrics draws it wider.
func withLength(element string) string {
	parts := textElement.FindStringSubmatch(element)
	size, _ := strconv.ParseFloat(parts[2], 64) // the pattern allows only a number
	face := font.DefaultCache.Lookup(labelFont, vg.Length(size))
	width := face.Width(html.UnescapeString(parts[3]))
	return fmt.Sprintf(`<text textLength="%.1f" lengthAdjust="spacingAndGlyphs" %s>%s</text>`, width, parts[1], parts[3])
}
