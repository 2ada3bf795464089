package message

import (
	"github.com/lagmortem/lagmortem/ingest/internal/read/logs/layout"
)

// Classifier matches records' first lines against the table. No row depends on a
// digit, so it remembers its answers by the rest: a storm of a million lines holds
// only a few messages. Its zero value is ready, and it is not for concurrent use.
type Classifier struct {
	recent [1 << 10]struct {
		key   uint64
		match Match
	}
}

// Classify searches the header too, so that a message whose first words pass
// for part of it still matches.
func (c *Classifier) Classify(line *layout.Line) Match {
	text := line.Text
	if line.Structured {
		text = line.Message
	}
	least := leastUsage(line)
	key := Fingerprint(text) + uint64(least)
	known := &c.recent[key%uint64(len(c.recent))]
	if known.key != key {
		known.key, known.match = key, find(text, least)
	}
	m := known.match
	// The rows in an application's words are too loose for Kafka's own chatter.
	if stated := m.row(statement); stated.Client == "" && len(stated.Kinds) > 0 && IsKafkas(line) {
		m[statement] = 0
	}
	return m
}
