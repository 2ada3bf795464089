package lag

import (
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

// UnreadTopic has committed offsets of a group that works on other topics, and nobody owns, commits to or mentions it.
// Its lag is left out of the group's.
type UnreadTopic struct {
	Name   string
	Tracks []*Track
	State  UnreadState
}

// UnreadState says how much is known about why a topic is not read.
type UnreadState int

// The states of an unread topic.
const (
	// Undecided may be a listener that stopped long ago, or offsets that were left behind.
	Undecided UnreadState = iota
	// Quiet gets no new records, or has none waiting.
	Quiet
	// Dropped is in no member's subscription, and the logs show them all.
	Dropped
)

const (
	// longUnread is the age beyond which a backlog may be left over from an earlier subscription, as a listener
	// that stops is noticed sooner.
	longUnread = 30 * time.Minute
	// restartTime is how long before the members' start a backlog begins if their deploy dropped the topic by mistake.
	restartTime = 2 * time.Minute
	// quietFor is how long an end offset must stand still for nothing to be written to it.
	quietFor = time.Minute
)

// unreadTopics finds the topics whose lag is not the group's, by name.
func unreadTopics(all []*Series, log *clientlog.Log) map[string]UnreadState {
	unread := map[string]UnreadState{}
	if !slices.ContainsFunc(all, func(s *Series) bool { return len(s.Owned) > 0 }) {
		return unread // the source shows no owners, or the whole group is gone
	}
	mentioned := mentionedTopics(log)
	started, subscriptionsShown := ownersSubscribed(all, log)
	byNumber := func(a, b *Series) int { return a.Compare(b.Partition) }
	for _, topic := range lists.Series(all, func(s *Series) string { return s.Topic }, byNumber) {
		name := topic[0].Topic
		isRead := slices.ContainsFunc(topic, func(s *Series) bool { return len(s.Owned) > 0 || s.Moved() })
		if isRead || mentioned[name] {
			continue
		}
		growing := lists.Filter(topic, (*Series).grows)
		leftOver := slices.ContainsFunc(growing, func(s *Series) bool {
			first, age := s.span().From, s.ageAt(0).Duration
			predatesMembers := subscriptionsShown && started.Sub(first.Add(-age)) > restartTime
			return predatesMembers || age >= longUnread
		})
		switch {
		case len(growing) > 0 && !leftOver: // an incident
		case subscriptionsShown && !slices.ContainsFunc(topic, (*Series).ageIsUnknown):
			unread[name] = Dropped
		case !slices.ContainsFunc(topic, (*Series).mayGetRecords):
			unread[name] = Quiet
		default:
			unread[name] = Undecided
		}
	}
	return unread
}

func (s *Series) grows() bool {
	return s.Last.Lag.Value > evidence.MarkerLag && s.ProduceRate(timespan.Span{}).Value > 0
}

// mayGetRecords reports whether records wait, and the partition was not seen to be quiet.
func (s *Series) mayGetRecords() bool { return s.grows() || s.ageIsUnknown() }

// ageIsUnknown reports whether records wait, and the samples are too few to show since when.
func (s *Series) ageIsUnknown() bool {
	return s.Last.Lag.Value > evidence.MarkerLag && !s.grows() && s.span().Duration() < quietFor
}

// ownersSubscribed returns when the first of the current owners subscribed, if the logs name the topics of them all.
func ownersSubscribed(all []*Series, log *clientlog.Log) (first time.Time, shown bool) {
	subscribed := map[string]time.Time{}
	for _, e := range clientlog.OfKind(log.History, evidence.Subscribed) {
		if e.Consumer != nil && len(e.Topics) > 0 {
			for _, member := range e.Consumer.Members {
				subscribed[member] = e.At
			}
		}
	}
	var times timespan.Span
	for _, s := range all {
		if member, owned := s.LastMember(); owned {
			at, logged := subscribed[member]
			if !logged {
				return time.Time{}, false
			}
			times = times.With(at)
		}
	}
	return times.From, true
}

// mentionedTopics leaves out a consumer's earlier runs, which may have read other topics.
func mentionedTopics(log *clientlog.Log) map[string]bool {
	topics := map[string]bool{}
	for _, e := range log.History {
		if c := e.Consumer; c != nil && !e.At.IsZero() && !c.StartAfter(e.At.Add(timespan.ClockSkew)).IsZero() {
			continue
		}
		for _, topic := range e.Topics {
			topics[topic] = true
		}
		for _, partition := range e.Partitions {
			topics[partition.Topic] = true
		}
	}
	return topics
}
