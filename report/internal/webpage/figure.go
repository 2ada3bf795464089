package webpage

import (
	"encoding/json"
	"html/template"
	"strconv"

	"github.com/lagmortem/lagmortem/report/internal/chart"
	"github.com/lagmortem/lagmortem/report/internal/page"
)

// figure is a chart as the page holds it.
type figure struct {
	Drawings []drawing
	Readings string // JSON for the cursor; empty unless the chart runs over time
}

// drawing is a chart for one size of screen.
type drawing struct {
	Class string
	SVG   template.HTML
	Key   []string
}

// noteID is that of the timeline's entry for an event of people's notes.
func noteID(number int) string { return "note-" + strconv.Itoa(number) }

// figureOf draws a chart twice, as one that is merely scaled down can't be read on a phone.
func figureOf(c page.Chart) (figure, error) {
	target := func(spot chart.Spot) string {
		if spot.Note > 0 {
			return noteID(spot.Note)
		}
		return c.Quotes[spot.Evidence]
	}
	var f figure
	for _, size := range []struct {
		class  string
		layout chart.Layout
	}{{"wide", chart.Wide}, {"narrow", chart.Narrow}} {
		drawn := chart.New(c.Data, c.Axis, size.layout)
		if drawn == nil {
			break
		}
		svg, err := drawn.SVG(target)
		if err != nil {
			return f, err
		}
		f.Drawings = append(f.Drawings, drawing{size.class, template.HTML(svg), drawn.Key()})
		if f.Readings != "" {
			continue
		}
		if readings := drawn.Readings(c.Data); readings != nil {
			encoded, err := json.Marshal(readings)
			if err != nil {
				return f, err
			}
			f.Readings = string(encoded)
		}
	}
	return f, nil
}
