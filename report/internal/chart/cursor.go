package chart

import (
	"math"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/internal/downsample"
	"github.com/lagmortem/lagmortem/internal/human"
	"github.com/lagmortem/lagmortem/internal/plaintext"
	"github.com/lagmortem/lagmortem/internal/zone"
)

// Readings are what a cursor shows of a chart over time, already worded. Times are Unix milliseconds.
type Readings struct {
	From    int64    `json:"from"`
	To      int64    `json:"to"`
	Elapsed bool     `json:"elapsed"`
	Offsets []offset `json:"offsets"`
	Rows    []row    `json:"rows"`
}

// offset is the display zone from a time on.
type offset struct {
	From    int64  `json:"from"`
	Seconds int    `json:"seconds"`
	Label   string `json:"label"`
}

// row is a series or a lane. Between its runs nothing is known.
type row struct {
	Name string      `json:"name"`
	Runs [][]reading `json:"runs"`
}

type reading struct {
	At   int64  `json:"t"`
	Text string `json:"v"`
}

// Readings is nil unless c, from which the drawing was made, runs over time.
func (d *Drawing) Readings(c diagnosis.Chart) *Readings {
	if !d.overTime {
		return nil
	}
	covered := d.axis.covered
	r := &Readings{From: covered.from.UnixMilli(), To: covered.to.UnixMilli(), Elapsed: c.Elapsed}
	for t := covered.from.In(d.axis.location); !t.IsZero() && !t.After(covered.to); _, t = t.ZoneBounds() {
		_, seconds := t.Zone()
		r.Offsets = append(r.Offsets, offset{t.UnixMilli(), seconds, zone.Label(t)})
	}
	for _, lane := range c.Lanes[:min(len(c.Lanes), maxRows)] {
		r.Rows = append(r.Rows, laneRow(lane, int(d.width)))
	}
	if len(c.Lanes) == 0 {
		for _, series := range c.Series[:min(len(c.Series), maxSeries)] {
			r.Rows = append(r.Rows, seriesRow(series, c.Unit, int(d.width)))
		}
	}
	return r
}

func readable(text string) string { return plaintext.Clip(plaintext.Line(text), 60) }

func readingAt(t time.Time, text string) reading { return reading{t.UnixMilli(), text} }

// laneRow takes spans evenly where there are more than can be pointed at.
func laneRow(lane diagnosis.Lane, most int) row {
	r := row{Name: readable(lane.Name), Runs: [][]reading{}}
	for i := 0; i < len(lane.Spans); i += len(lane.Spans)/most + 1 {
		if s := lane.Spans[i]; s.To.After(s.From) {
			r.Runs = append(r.Runs, []reading{readingAt(s.From, readable(s.Label)), readingAt(s.To, readable(s.Label))})
		}
	}
	return r
}

func seriesRow(series diagnosis.Series, unit diagnosis.Unit, most int) row {
	r := row{Name: readable(series.Name), Runs: [][]reading{}}
	for _, run := range downsample.Runs(finiteRuns(series.Runs), most) {
		readings := make([]reading, len(run))
		for i, point := range run {
			if readings[i] = readingAt(point.At, worded(point.Value, unit)); unit == diagnosis.Records {
				readings[i].Text = human.Count(int64(math.Round(point.Value)), "record")
			}
		}
		if len(readings) > 0 {
			r.Runs = append(r.Runs, readings)
		}
	}
	return r
}
