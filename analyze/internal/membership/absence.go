package membership

import (
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/stacks"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

// TimeAway is how long an evicted member that never came back was watched for. A silent log
// ends with the eviction, so tables and dumps count too, for the time that they show it to be still away.
func (c *Changes) TimeAway(e *Eviction, threads []*stacks.Thread) time.Duration {
	if e.CameBack() || e.At.IsZero() || e.Consumer == nil {
		return 0
	}
	if !e.Restart.IsZero() {
		return e.Restart.Sub(e.At)
	}
	// A log that shows several members fall and none return is silent, not cut short.
	silent := len(c.Evictions) > 1 && !slices.ContainsFunc(c.Evictions, (*Eviction).CameBack)
	// After a gap of an interval, the member may have come back and left again unseen.
	followsLog := func(t time.Time) bool { return silent || t.Sub(e.Consumer.LogEnd) < e.Limit }
	away := e.Consumer.LogEnd.Sub(e.At)
	inTables, back := c.awayInTables(e)
	if back {
		return away
	}
	away = max(away, inTables.Duration())
	if inTables.Known() && followsLog(inTables.From) {
		away = max(away, inTables.To.Sub(e.At))
	}
	for _, thread := range lists.Filter(threads, func(t *stacks.Thread) bool { return t.Consumer == e.Consumer }) {
		for _, stack := range thread.LastStay() {
			if stack.Dump.Exact() && followsLog(stack.Dump.At) {
				away = max(away, stack.Dump.At.Sub(e.At))
			}
		}
	}
	return away
}

// awayInTables spans the last run of tables that count the members without this
// one, and reports whether the very last may have it back.
func (m *Members) awayInTables(e *Eviction) (away timespan.Span, back bool) {
	for _, sample := range m.MemberSamples {
		if !sample.At.After(e.At.Add(timespan.ClockSkew)) || !sample.Count.Known {
			continue
		}
		listsOthers := len(sample.Members) > 0 && !sample.includes(e.Consumer)
		if sample.Empty() || listsOthers {
			away, back = away.With(sample.At), false
		} else {
			away, back = timespan.Span{}, true
		}
	}
	return away, back
}
