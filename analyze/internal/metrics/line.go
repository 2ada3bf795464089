package metrics

import (
	"math"
	"sort"
	"strings"
	"time"

	"github.com/lagmortem/lagmortem/analyze/internal/cite"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

// Smoothing is how far a metric may trail what it measures: a client's figures cover the last minute, and are scraped now and then.
const Smoothing = time.Minute

// Line is one measure of one consumer, listener, pool, process or broker.
type Line struct {
	*evidence.Metric
	Samples []Sample // in order; there is at least one

	isNew bool // it begins after others of its measure, as a pod's does in a rollout
}

// Sample is a gauge's value, or what a counter rose by in a second, on average since From.
type Sample struct {
	From, At time.Time
	Value    float64

	origin *evidence.Origin
}

func (s Sample) seconds() float64 { return s.At.Sub(s.From).Seconds() }

// Duration reads the value as seconds.
func (s Sample) Duration() time.Duration { return human.Seconds(s.Value) }

// ReachingBack is for a value that is a time which had passed when it was sampled.
func (s Sample) ReachingBack() Sample {
	s.From = timespan.Earlier(s.From, s.At.Add(-s.Duration()))
	return s
}

// Span is the time over which the line was watched.
func (l *Line) Span() timespan.Span {
	return timespan.Of(l.Samples[0].From, l.Samples[len(l.Samples)-1].At)
}

// Map returns a line of other values, without the samples that convert declines. It may have none.
func (l *Line) Map(convert func(Sample) (Sample, bool)) *Line {
	mapped := &Line{Metric: l.Metric, isNew: l.isNew}
	for _, sample := range l.Samples {
		if converted, kept := convert(sample); kept {
			mapped.Samples = append(mapped.Samples, converted)
		}
	}
	return mapped
}

// During returns the samples that were taken within a span. An unknown span has none.
func (l *Line) During(span timespan.Span) []Sample {
	if !span.Known() {
		return nil
	}
	from := sort.Search(len(l.Samples), func(i int) bool { return !l.Samples[i].At.Before(span.From) })
	to := sort.Search(len(l.Samples), func(i int) bool { return l.Samples[i].At.After(span.To) })
	return l.Samples[from:max(from, to)]
}

// Mean is that of the samples within a span.
func (l *Line) Mean(span timespan.Span) evidence.Maybe[float64] { return Mean([]*Line{l}, span) }

// Mean is that of all the lines' samples within a span.
func Mean(lines []*Line, span timespan.Span) evidence.Maybe[float64] {
	var sum, count float64
	for _, line := range lines {
		for _, sample := range line.During(span) {
			sum, count = sum+sample.Value, count+1
		}
	}
	return evidence.Maybe[float64]{Value: sum / max(count, 1), Known: count > 0}
}

// Count is what a counter of whole things rose by within a span.
func (l *Line) Count(span timespan.Span) int {
	var rise float64
	for _, sample := range l.During(span) {
		rise += sample.Value * sample.seconds()
	}
	return int(math.Round(rise))
}

// Quote points to a sample, whose value the caller words.
func (l *Line) Quote(s Sample, value string) cite.Quote {
	quote := cite.Of(*s.origin, evidence.KindMetrics)
	if names := lists.Filter([]string{l.Who(), l.ClientID, l.Of}, func(name string) bool { return name != "" }); len(names) > 0 {
		quote.Text += " (" + strings.Join(names, ", ") + ")"
	}
	quote.Text += " at " + human.Clock(s.At) + ": " + value
	return quote
}

// Spell is a run of samples at or above a level.
type Spell struct {
	*Line
	timespan.Span
	Peak Sample
	// Calm is the last time before it at which the line was low or did not yet exist, and Over the first after it at
	// which it was low. Either is zero if none was seen.
	Calm, Over time.Time
}

// Spells joins the high samples that are no further apart than a pause, or than one low sample makes them.
func (l *Line) Spells(level float64, pause time.Duration) (spells []Spell) {
	lastHigh := 0
	for i, sample := range l.Samples {
		if sample.Value < level {
			if last := len(spells) - 1; last >= 0 && spells[last].Over.IsZero() {
				spells[last].Over = sample.At
			}
			continue
		}
		if last := len(spells) - 1; last < 0 || i > lastHigh+2 && sample.From.Sub(spells[last].To) > pause {
			spells = append(spells, Spell{Line: l, Span: timespan.Of(sample.From, sample.At), Calm: l.calmBefore(i)})
		}
		current := &spells[len(spells)-1]
		if current.To, current.Over, lastHigh = sample.At, (time.Time{}), i; sample.Value > current.Peak.Value {
			current.Peak = sample
		}
	}
	return spells
}

func (l *Line) calmBefore(i int) time.Time {
	switch {
	case i > 0:
		// What began between two samples may show only in the next but one.
		return timespan.Earlier(l.Samples[i-1].From, l.Samples[i].From.Add(-l.Samples[i].At.Sub(l.Samples[i-1].At)))
	case l.isNew:
		return l.Samples[0].From.Add(-Smoothing) // a process takes a while to start
	}
	return time.Time{}
}

// Level is the mean of the spell's samples.
func (s Spell) Level() float64 { return s.Mean(s.Span).Value }
