package lag

import (
	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/timespan"
)

// abandonedTest returns a test for topics that nobody owns, commits to or mentions
// while the group works on others: their lag grows until the offsets expire.
func abandonedTest(all []*Series, log *clientlog.Log) func(*Series) bool {
	live := mentionedTopics(log)
	anyOwned := false
	for _, s := range all {
		anyOwned = anyOwned || len(s.Owned) > 0
		live[s.Topic] = live[s.Topic] || len(s.Owned) > 0 || s.Moved()
	}
	return func(s *Series) bool { return anyOwned && !live[s.Topic] }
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
