package cluster

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/analyze/internal/cite"
	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

// Layout is which broker did what for a group, as topic descriptions, live samples and the client's log tell it.
type Layout struct {
	described []evidence.Topic // in time order
	log       *clientlog.Log
	positions map[evidence.Partition][]*clientlog.Event // the lines that name a partition's leader
}

// ReadLayout leaves out the descriptions that were taken after until, if that is set.
func ReadLayout(topics []evidence.Topic, until time.Time, log *clientlog.Log) *Layout {
	l := &Layout{log: log, positions: map[evidence.Partition][]*clientlog.Event{}}
	l.described = lists.Filter(topics, func(t evidence.Topic) bool { return timespan.NotAfter(exactTime(t), until) })
	slices.SortStableFunc(l.described, func(a, b evidence.Topic) int {
		return cite.InOrder(a.Stamp.At, b.Stamp.At, a.Origin, b.Origin)
	})
	for _, e := range clientlog.OfKind(log.History, evidence.Resumed, evidence.PositionReset, evidence.Position) {
		if e.Broker.Known && len(e.Partitions) == 1 && !e.Varied {
			l.positions[e.Partitions[0]] = append(l.positions[e.Partitions[0]], e)
		}
	}
	return l
}

func exactTime(t evidence.Topic) time.Time {
	if !t.Stamp.Exact() {
		return time.Time{}
	}
	return t.Stamp.At
}

// Leader is a broker that was seen to lead a partition.
type Leader struct {
	Broker int32
	At     time.Time
	Quote  cite.Quote
}

// LeaderAt returns the last leader that was seen by a time, or else the first after it. A zero time asks for the last.
func (l *Layout) LeaderAt(s *lag.Series, at time.Time) (leader Leader, known bool) {
	seen := l.leadersOf(s)
	if len(seen) == 0 {
		return Leader{}, false
	}
	leader = seen[0]
	for _, next := range seen {
		if timespan.NotAfter(next.At, at) {
			leader = next
		}
	}
	return leader, true
}

// leaderBefore is for a time after which leaders may have moved. If none was seen earlier, it takes the preferred one.
func (l *Layout) leaderBefore(s *lag.Series, at time.Time) (leader Leader, known bool) {
	leader, known = l.LeaderAt(s, at)
	if known && !leader.At.IsZero() && leader.At.Before(at) {
		return leader, true
	}
	for _, topic := range l.described {
		if id, listed := topic.PreferredLeaders[s.Number]; listed && topic.Name == s.Topic {
			return Leader{Broker: id, Quote: topicQuote(topic, "%s has broker %d as its first replica", s, id)}, true
		}
	}
	return leader, known
}

func (l *Layout) leadersOf(s *lag.Series) []Leader {
	var seen []Leader
	for _, topic := range l.described {
		if id, led := topic.Leaders[s.Number]; led && topic.Name == s.Topic {
			seen = append(seen, Leader{id, exactTime(topic), topicQuote(topic, "%s is led by broker %d", s, id)})
		}
	}
	for _, e := range l.positions[s.Partition] {
		seen = append(seen, Leader{e.Broker.Value, e.At, e.Quote()})
	}
	var before evidence.Maybe[int32]
	for _, p := range s.Detailed() {
		if id := p.Detail().Leader; id.Known && id.Value >= 0 && id != before {
			seen, before = append(seen, Leader{id.Value, p.At(), p.Quote()}), id
		}
	}
	slices.SortStableFunc(seen, func(a, b Leader) int { return a.At.Compare(b.At) })
	return seen
}

// topicQuote points to a description's first line, and adds what one of its rows says.
func topicQuote(topic evidence.Topic, format string, values ...any) cite.Quote {
	quote := cite.Of(topic.Origin, evidence.KindGroupTable)
	quote.Text += "\n(" + fmt.Sprintf(format, values...) + ")"
	return quote
}

// coordinatorBefore is the coordinator that the client last named by a time, or else the first that it lost after it.
func (l *Layout) coordinatorBefore(at time.Time) (id evidence.Maybe[int32]) {
	for _, e := range clientlog.OfKind(l.log.History, evidence.CoordinatorFound, evidence.CoordinatorLost) {
		switch {
		case !e.Broker.Known:
		case e.At.Before(at):
			id = e.Broker
		case e.Is(evidence.CoordinatorLost):
			return cmp.Or(id, e.Broker)
		}
	}
	return id
}

// BrokerName is "broker 3 (kafka-3:9092)", without the address if no line gives it.
func (l *Layout) BrokerName(id int32) string {
	for _, e := range slices.Backward(l.log.History) {
		if e.Broker == evidence.Known(id) && e.BrokerAddress != "" {
			return fmt.Sprintf("broker %d (%s)", id, e.BrokerAddress)
		}
	}
	return fmt.Sprintf("broker %d", id)
}
