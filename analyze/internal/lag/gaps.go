package lag

import (
	"cmp"
	"slices"
	"time"
)

// Gap is a reason why offsets that show no trouble do not prove the group healthy.
type Gap struct {
	Kind   GapKind
	Tracks []*Track // that it concerns; none for OffsetsEndEarly
}

// GapKind says what the offsets leave open.
type GapKind int

// The kinds of gap, the most telling first.
const (
	BurrowObjects   GapKind = iota // records wait, and Burrow's status is not OK
	LagUnseen                      // the end offset is not known, or no longer is
	TopicUnread                    // a topic has a backlog and no owner, and may still be meant to be read
	NoCommitSeen                   // records wait, and the offset was not seen to move
	NeverCommitted                 // the partition holds records, and has no committed offset to count from
	OffsetsEndEarly                // other evidence goes on long after them
)

const (
	// freshFor is how much older than the rest of the evidence the lag may be, and still be given as current.
	freshFor = 30 * time.Second
	// collectionTime is how long it may take to gather the logs after the offsets.
	collectionTime = 5 * time.Minute
)

// Gaps lists what stands between the offsets and a proof of health up to the end of the evidence.
func (t *Trends) Gaps(evidenceEnd time.Time) []Gap {
	var gaps []Gap
	add := func(kind GapKind, tracks []*Track) {
		if len(tracks) > 0 {
			gaps = append(gaps, Gap{Kind: kind, Tracks: tracks})
		}
	}
	add(BurrowObjects, t.TracksWhere(func(t *Track) bool {
		return t.Last.Detail().Status != "" && t.Last.Lag.Value > SmallLag
	}))
	if !t.endsInTotals() { // else the sum vouches for its parts
		add(LagUnseen, t.Unseen())
		add(NoCommitSeen, t.TracksWhere((*Track).waitsUnjudged))
		add(NeverCommitted, t.TracksWhere((*Track).holdsUncommitted))
	}
	for _, topic := range t.UnreadTopics {
		if topic.State == Undecided {
			add(TopicUnread, topic.Tracks)
		}
	}
	if asOf := t.AsOf(evidenceEnd); !asOf.IsZero() && evidenceEnd.Sub(asOf) > collectionTime {
		gaps = append(gaps, Gap{Kind: OffsetsEndEarly})
	}
	slices.SortStableFunc(gaps, func(a, b Gap) int { return cmp.Compare(a.Kind, b.Kind) })
	return gaps
}

// Unseen returns the partitions that have a committed offset, and whose lag is not known at the end of the samples.
func (t *Trends) Unseen() []*Track {
	end := lastSampled(t.Series)
	return t.TracksWhere(func(t *Track) bool { return t.wentUnseen(end) })
}

// waitsUnjudged reports whether records wait on a partition that was watched, and showed neither a commit nor a trend.
func (t *Track) waitsUnjudged() bool {
	return t.Now == Unknown && t.Last.Lag.Value > SmallLag && t.showsCommits() && !t.Moved()
}

// holdsUncommitted reports whether a partition without a commit may hold records. An empty one has nothing to commit.
func (s *Series) holdsUncommitted() bool {
	if s.Last.Lag.Known || s.Last.Committed.Known {
		return false
	}
	end := s.Last.HighWatermark
	return !end.Known || end.Value > s.Last.Detail().LogStart.Value
}

// AsOf is when the lag was last seen, if other evidence goes on well after that; else zero.
func (o *Offsets) AsOf(evidenceEnd time.Time) time.Time {
	untimed := slices.ContainsFunc(o.Series, func(s *Series) bool { return s.EndsUntimed })
	if len(o.Lag) == 0 || untimed {
		return time.Time{}
	}
	last, spacing := o.LagSpan().To, o.LagSpan().Duration()/time.Duration(max(len(o.Lag)-1, 1))
	if evidenceEnd.Sub(last) <= max(freshFor, min(spacing, collectionTime)) {
		return time.Time{}
	}
	return last
}
