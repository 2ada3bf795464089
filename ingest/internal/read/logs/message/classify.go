package message

import (
	"encoding/binary"
	"hash/maphash"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/read/logs/layout"
)

// Classifier matches records' first lines against the table. No row depends on a
// digit, so it remembers its answers by the rest: a storm of a million lines holds
// only a few messages. Its zero value is ready, and it is not for concurrent use.
type Classifier struct {
	masked []byte
	recent [1 << 10]struct {
		key   uint64
		match Match
	}
}

var seed = maphash.MakeSeed()

// Classify searches the header too, so that a message whose first words pass
// for part of it still matches.
func (c *Classifier) Classify(line *layout.Line) Match {
	text := line.Text
	if line.Structured {
		text = line.Message
	}
	least := leastUsage(line)
	key := c.Fingerprint(text) + uint64(least)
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

// Fingerprint is equal for texts that differ only in their digits, or in the member's id.
func (c *Classifier) Fingerprint(text string) uint64 {
	before, after := aroundMemberID(text)
	key := maphash.Bytes(seed, c.maskDigits(before))
	if after != "" {
		key += maphash.String(seed, after)
	}
	return key
}

// maskDigits turns every digit into 0, eight bytes at a time.
func (c *Classifier) maskDigits(text string) []byte {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	c.masked = append(append(c.masked[:0], text...), make([]byte, 8-len(text)%8)...)
	for rest := c.masked; len(rest) >= 8; rest = rest[8:] {
		word := binary.LittleEndian.Uint64(rest)
		value := word ^ '0'*ones // below 10 in the bytes that are digits
		digits := ^(value&^highs + (0x80-10)*ones | value) & highs
		binary.LittleEndian.PutUint64(rest, word&^(digits>>7*0x0f))
	}
	return c.masked
}

// aroundMemberID leaves out the numbers and the member id of a closing Generation{…}, which are new at each rebalance.
func aroundMemberID(text string) (before, after string) {
	if strings.HasSuffix(text, "'}") {
		if at := strings.LastIndexByte(text, '{'); at >= 0 && strings.HasPrefix(text[at:], "{generationId=") {
			return text[:at], text[max(strings.LastIndexByte(text, ','), at):]
		}
	}
	return text, ""
}
