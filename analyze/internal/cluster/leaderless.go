package cluster

import (
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/analyze/internal/cite"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

// Leaderless is a partition that was seen without a leader.
type Leaderless struct {
	Partition evidence.Partition
	timespan.Span
	Broker evidence.Maybe[int32] // that should lead it
	// Stated is false where only a table without the partition's end offset tells of it.
	Stated bool
	// Lasts means that nothing later shows a leader.
	Lasts bool
	Quote cite.Quote
}

// findLeaderless looks at the group's partitions or, if those are not known, at all that were described.
func (l *Layout) findLeaderless(trends *lag.Trends) []Leaderless {
	all := trends.Series
	if len(all) == 0 {
		all = l.describedLeaderless()
	}
	var found []Leaderless
	for _, s := range all {
		p, seen := l.statedLeaderless(s)
		if endless := withoutEnd(s); outlastsElection(endless, s) {
			p.Span = p.With(endless[0].At()).With(endless[len(endless)-1].At())
			if !seen {
				p.Quote, seen = endless[len(endless)-1].Quote(), true
			}
		}
		if !seen {
			continue
		}
		p.Partition, p.Lasts = s.Partition, !l.ledAfter(s, p)
		if leader, known := l.leaderBefore(s, p.From); known {
			p.Broker = evidence.Known(leader.Broker)
		}
		found = append(found, p)
	}
	return found
}

func (l *Layout) describedLeaderless() []*lag.Series {
	var all []*lag.Series
	for _, topic := range l.described {
		for _, number := range topic.Leaderless {
			all = append(all, &lag.Series{Partition: evidence.Partition{Topic: topic.Name, Number: number}})
		}
	}
	slices.SortFunc(all, func(a, b *lag.Series) int { return a.Compare(b.Partition) })
	return slices.CompactFunc(all, func(a, b *lag.Series) bool { return a.Partition == b.Partition })
}

func (l *Layout) statedLeaderless(s *lag.Series) (p Leaderless, seen bool) {
	none := func(p lag.Sample) bool { return p.Detail().Leader == evidence.Known[int32](-1) }
	if points := lists.Filter(s.Detailed(), none); outlastsElection(points, s) {
		last := points[len(points)-1]
		p = Leaderless{Span: timespan.Of(points[0].At(), last.At()), Stated: true, Quote: last.Quote()}
	}
	for _, topic := range l.described {
		if topic.Name == s.Topic && slices.Contains(topic.Leaderless, s.Number) {
			p.Span, p.Stated, p.Quote = p.With(exactTime(topic)), true, topicQuote(topic, "%s has no leader", s)
		}
	}
	return p, p.Stated
}

// outlastsElection is false for one sample without a leader that a later one makes good.
func outlastsElection(points []lag.Sample, s *lag.Series) bool {
	return len(points) > 1 || len(points) == 1 && points[0].At().Equal(s.Samples[len(s.Samples)-1].At())
}

// withoutEnd returns the rows in which the group tool has a commit and no end offset, which only a leader can give.
func withoutEnd(s *lag.Series) []lag.Sample {
	return lists.Filter(s.Samples, func(p lag.Sample) bool {
		isTable := !p.Snapshot().Sampled && p.Snapshot().Protocol != evidence.ProtocolZooKeeper
		return isTable && p.Committed().Known && !p.HighWatermark().Known
	})
}

func (l *Layout) ledAfter(s *lag.Series, p Leaderless) bool {
	if !p.Known() {
		return false
	}
	leader, known := l.LeaderAt(s, time.Time{})
	return known && leader.At.After(p.To) ||
		slices.ContainsFunc(s.Samples, func(point lag.Sample) bool { return point.HighWatermark().Known && point.At().After(p.To) })
}
