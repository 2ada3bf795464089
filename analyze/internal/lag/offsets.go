package lag

import (
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

// Offsets are the samples of the partitions that a group consumes.
type Offsets struct {
	Series []*Series // by partition
	Lag    []Total   // of the whole group, in time order

	setAside []*Series
	unread   map[string]UnreadState // of their topics
	exported *Series                // a lag history that is not split by partition; nil if none is used
}

// Consumed sets aside the topics that the group has not read for long, and adds up the rest.
func Consumed(all []*Series, exported []evidence.LagTotal, log *clientlog.Log) *Offsets {
	unread := unreadTopics(all, log)
	isUnread := func(s *Series) bool {
		_, found := unread[s.Topic]
		return found
	}
	o := &Offsets{
		Series:   lists.Filter(all, func(s *Series) bool { return !isUnread(s) }),
		setAside: lists.Filter(all, isUnread), unread: unread,
	}
	o.Lag = sumLag(o.Series)
	hasOwnHistory := len(o.Lag) >= 2 && !o.HasOffsetSeries()
	if len(exported) > 0 && !hasOwnHistory {
		o.exported = sumExported(exported)
		o.Lag = extendedBy(o.Lag, o.exported)
	}
	return o
}

// HasOffsetSeries reports whether the movement of commits can be judged.
func (o *Offsets) HasOffsetSeries() bool {
	return slices.ContainsFunc(o.Series, (*Series).showsCommits)
}

// LagSpan is the time over which the lag was watched.
func (o *Offsets) LagSpan() timespan.Span {
	if len(o.Lag) == 0 {
		return timespan.Span{}
	}
	return timespan.Of(o.Lag[0].At, o.Lag[len(o.Lag)-1].At)
}

// OffsetsSpan is the time over which committed offsets were watched, which a history of lag alone does not add to.
func (o *Offsets) OffsetsSpan() timespan.Span {
	var span timespan.Span
	for _, s := range o.Series {
		span = span.With(s.span().From).With(s.span().To)
	}
	return span
}

// LargestPoll is the most records that a partition's owner can have polled by a time, with some slack.
func (o *Offsets) LargestPoll(s *Series, at time.Time, maxPollRecords int64) int64 {
	var waiting int64
	own := s.During(timespan.At(at))
	for _, other := range o.Series {
		theirs := other.During(timespan.At(at))
		if len(own) == 0 || len(theirs) == 0 {
			continue
		}
		if member := theirs[0].Row().Member(); member == own[0].Row().Member() || member == "" {
			waiting += theirs[0].Lag().Value
			if other.Uncommitted { // it may have begun at the start of the log
				waiting += theirs[0].Committed().Value
			}
		}
	}
	size := min(waiting, maxPollRecords)
	return size + size/10 + 2*SmallLag
}
