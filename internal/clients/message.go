package clients

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

// Slot is the question that a message answers. A record takes the first message that
// fits in each slot, so specific ones come before general ones.
type Slot uint8

// The slots.
const (
	Statement Slot = iota // what the record's first line says
	Thrown                // a Kafka error, anywhere in the record
	Cause                 // what failed underneath: memory, or another service
	Slots
)

// Message is one thing that a log may say. Matching ignores case, and holds for every version, as
// patch releases backport wording. No anchor, need or exclusion holds a digit.
type Message struct {
	Slot      Slot
	Anchor    string
	Kinds     []evidence.EventKind // none: known, and means nothing
	Reason    evidence.Reason
	Client    evidence.Client // none: the application's own words
	Framework evidence.Framework
	Sample    string // as the client writes it, without its layout, and cut short

	Needs     [][]string // of each list, one must be in the text too
	Excludes  []string
	Templates []string // take values from the text: "Stabilized group <group>"
	ExactCase bool     // applications use these words too, seldom in this very case
	Common    bool     // others use these words too, so they do not show who wrote them
	Relays    bool     // the client passes on the handler's errors in these words, as well as its own
	Multiline bool     // its templates also read the lines after the first
	NoCause   bool     // it tells of a failure, and its words are not that failure's text
	Weak      bool     // its kinds count only if no Kafka error is thrown
	Final     bool     // nothing else in the record counts
}

// turn orders the clients' messages, where two use the same words.
type turn int

const (
	first turn = iota - 2
	early
	_ // the usual turn
	late
	beforeItsLibrary // a framework around the Java client
	afterBorrowers   // the Java client, whose words the others have borrowed and added to
	last
)

// Messages lists those of all clients, in the order in which they are to be tried.
func Messages() []Message {
	var messages []Message
	for _, c := range slices.SortedStableFunc(slices.Values(all()), func(a, b *client) int { return cmp.Compare(a.turn, b.turn) }) {
		for _, m := range c.messages {
			m.Client, m.Framework = c.library, c.framework
			messages = append(messages, m)
		}
	}
	return messages
}

// Says is a message that opens a record.
func Says(anchor string, kinds ...evidence.EventKind) Message {
	return Message{Slot: Statement, Anchor: anchor, Kinds: kinds}
}

// Throws is an error of Kafka's.
func Throws(anchor string, kinds ...evidence.EventKind) Message {
	return Message{Slot: Thrown, Anchor: anchor, Kinds: kinds}
}

// routine is a statement that is harmless, whatever its level or stack trace.
func routine(anchor string) Message { return Message{Slot: Statement, Anchor: anchor, Final: true} }

// With needs one of some words besides the anchor.
func (m Message) With(oneOf ...string) Message {
	m.Needs = append(m.Needs, lowerAll(oneOf))
	return m
}

// Without rules out a text that holds any of some words.
func (m Message) Without(anyOf ...string) Message {
	m.Excludes = lowerAll(anyOf)
	return m
}

// Take sets the Templates.
func (m Message) Take(templates ...string) Message {
	m.Templates = templates
	return m
}

// Because sets the Reason.
func (m Message) Because(reason evidence.Reason) Message {
	m.Reason = reason
	return m
}

// notAMember are the ways in which clients quote a broker that no longer counts them in.
var notAMember = []string{
	"not aware of this member", "generation id is not valid", "unknown member", "UNKNOWN_MEMBER_ID", "ILLEGAL_GENERATION",
	"UnknownMemberId", "IllegalGeneration", "membership out of date", "assignment lost",
}

func (m Message) withoutCause() Message {
	m.NoCause = true
	return m
}

func (m Message) like(sample string) Message {
	m.Sample = sample
	return m
}

func (m Message) inThisCase() Message {
	m.ExactCase = true
	return m
}

func (m Message) inCommonWords() Message {
	m.Common = true
	return m
}

func (m Message) relaying() Message {
	m.Relays = true
	return m
}

func (m Message) onLaterLines() Message {
	m.Multiline = true
	return m
}

func (m Message) unlessThrown() Message {
	m.Weak = true
	return m
}

func lowerAll(texts []string) []string {
	lower := make([]string, len(texts))
	for i, text := range texts {
		lower[i] = strings.ToLower(text)
	}
	return lower
}
