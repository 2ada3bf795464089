// Package metrics lines up what monitoring kept of a group's processes and of the brokers, and finds
// the spells in which a measure stood high.
package metrics

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

// Lines are one group's metrics, by measure.
type Lines map[evidence.Measure][]*Line

// Read takes one group's share of the evidence, and joins what several files hold of one series.
func Read(share *evidence.Set) Lines {
	key := func(m *evidence.Metric) string {
		return fmt.Sprintf("%q", []string{string(m.Measure), m.Namespace, m.Who(), m.Of, m.Reason, m.ClientID})
	}
	byStart := func(a, b *evidence.Metric) int {
		return cmp.Or(a.Points[0].At.Compare(b.Points[0].At), cmp.Compare(a.File, b.File), cmp.Compare(a.Instance, b.Instance))
	}
	all := Lines{}
	timed := lists.Filter(lists.Pointers(share.Metrics), func(m *evidence.Metric) bool { return len(m.Points) > 0 })
	for _, parts := range lists.Series(timed, key, byStart) {
		line := &Line{Metric: parts[0]}
		for _, part := range parts {
			line.add(part, share.Hints)
		}
		if len(line.Samples) > 0 {
			all[line.Measure] = append(all[line.Measure], line)
		}
	}
	for _, lines := range all {
		var watched timespan.Span
		for _, line := range lines {
			watched = watched.With(line.Span().From)
		}
		for _, line := range lines {
			line.isNew = line.Span().From.Sub(watched.From) > Smoothing
		}
	}
	return all
}

func (l *Line) add(part *evidence.Metric, hints evidence.Hints) {
	for i, p := range part.Points {
		sample := Sample{From: p.At, At: p.At, Value: p.Value, origin: &part.Origin}
		if part.Measure.IsCounter() {
			if i == 0 || !part.Points[i-1].At.Before(p.At) {
				continue
			}
			sample.From = part.Points[i-1].At
			sample.Value = (p.Value - part.Points[i-1].Value) / sample.seconds()
		}
		isLater := len(l.Samples) == 0 || p.At.After(l.Span().To)
		if isLater && !p.At.Before(hints.Since) && timespan.NotAfter(p.At, hints.Until) {
			l.Samples = append(l.Samples, sample)
		}
	}
}

// Beside returns the lines of a measure that are of the same process as another line.
func (all Lines) Beside(line *Line, measure evidence.Measure) []*Line {
	return lists.Filter(all[measure], func(other *Line) bool { return other.Who() == line.Who() && other.Namespace == line.Namespace })
}

// Twin returns the line of a measure that is of the same consumer, listener or pool as another, or nil.
func (all Lines) Twin(line *Line, measure evidence.Measure) *Line {
	beside := all.Beside(line, measure)
	if i := slices.IndexFunc(beside, func(other *Line) bool { return other.Of == line.Of && other.ClientID == line.ClientID }); i >= 0 {
		return beside[i]
	}
	return nil
}

// Processes names those that have a consumer's or an application's metrics within a span.
func (all Lines) Processes(span timespan.Span) (names []string) {
	for _, lines := range all {
		for _, line := range lines {
			if line.Role != evidence.RoleBroker && span.Overlaps(line.Span()) {
				names = lists.WithName(names, line.Who())
			}
		}
	}
	return names
}

// CallTimes returns, for each listener, the mean time of the calls that ended between two samples.
func (all Lines) CallTimes() (lines []*Line) {
	for _, spent := range all[evidence.HandlerTime] {
		calls := all.Twin(spent, evidence.HandlerCalls)
		if calls == nil {
			continue
		}
		line := spent.Map(func(s Sample) (Sample, bool) {
			rate := calls.Mean(timespan.At(s.At)).Value
			if rate <= 0 {
				return s, false
			}
			s.Value /= rate
			return s.ReachingBack(), true
		})
		if len(line.Samples) > 0 {
			lines = append(lines, line)
		}
	}
	return lines
}
