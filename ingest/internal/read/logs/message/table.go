// Package message says what a log message means, apart from its layout. Each
// message is a row of one table: those of package clients, then the application's.
package message

import (
	"slices"
	"strings"
	"sync"

	"github.com/lagmortem/lagmortem/ingest/internal/read/logs/literal"
	"github.com/lagmortem/lagmortem/internal/clients"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

type row = clients.Message

const (
	statement = clients.Statement
	thrown    = clients.Thrown
	cause     = clients.Cause
	slots     = clients.Slots
)

func fits(r *row, text string) bool {
	if r.ExactCase && !strings.Contains(text, r.Anchor) {
		return false
	}
	for _, oneOf := range r.Needs {
		if !literal.ContainsAny(text, oneOf...) {
			return false
		}
	}
	return !literal.ContainsAny(text, r.Excludes...)
}

// The application's words are the loosest, so they come last. Row 0 stands for no row.
var table = slices.Concat([]row{{Anchor: "\x00no row\x00"}}, clients.Messages(), applicationRows())

// Anchors lists the literals of which a line must hold one to match any row.
func Anchors() []string {
	anchors := make([]string, len(table))
	for i := range table {
		anchors[i] = table[i].Anchor
	}
	return anchors
}

var anchorSet = sync.OnceValue(func() *literal.Set { return literal.NewSet(Anchors()) })

// Match holds the row that a text fits in each slot.
type Match [slots]uint16

// Find matches a record's text, or its first line, against the table.
func Find(text string) Match { return find(text, mentioned) }

// find passes over the names of errors whose usage is below least.
func find(text string, least usage) Match {
	first, _, _ := strings.Cut(text, "\n")
	anchored := make([]int, 0, 32)
	for i, position := range anchorSet().All(text) {
		counts := position < len(first)
		if table[i].Slot != statement {
			counts = usageOf(table[i].Anchor, text, position) >= least
		}
		if counts && !slices.Contains(anchored, i) {
			anchored = append(anchored, i)
		}
	}
	slices.Sort(anchored)
	var m Match
	for _, i := range anchored {
		r, scope := &table[i], text
		if r.Slot == statement {
			scope = first
		}
		if m[r.Slot] == 0 && fits(r, scope) {
			m[r.Slot] = uint16(i)
		}
	}
	return m
}

func (m Match) row(s clients.Slot) *row { return &table[m[s]] }

// Any reports whether any row fits.
func (m Match) Any() bool { return m != Match{} }

// Statement reports whether the text starts a record that the table knows.
func (m Match) Statement() bool { return m[statement] != 0 }

// ByKafka reports whether a Kafka client, framework or broker made the statement.
func (m Match) ByKafka() bool { return m.row(statement).Client != "" }

// ByBroker reports whether a broker made the statement.
func (m Match) ByBroker() bool { return m.row(statement).Client == evidence.Broker }

// OnlyDownstream reports whether the text says no more than that some connection failed.
func (m Match) OnlyDownstream() bool { return m[thrown] == 0 && m.Kind() == evidence.DownstreamError }

// BySupervisor reports whether the text is about a process's start or end.
func (m Match) BySupervisor() bool {
	return m.Kind() == evidence.ProcessStarted || m.Kind() == evidence.ProcessExited
}

// InSentence reports whether the text matched by more than a class's name or a
// few common words, either of which prose may hold.
func (m Match) InSentence() bool {
	for s := range cause {
		if r := m.row(s); r.Client != "" && strings.Contains(r.Anchor, " ") {
			return true
		}
	}
	return m.Kind() == evidence.OutOfMemory && !strings.Contains(m.row(cause).Anchor, "OutOf")
}

// Kind is the main thing that the text says, or "" if it says nothing.
func (m Match) Kind() evidence.EventKind {
	stated := m.row(statement)
	if stated.Final {
		return ""
	}
	if stated.Weak && len(m.row(thrown).Kinds) > 0 {
		return m.row(thrown).Kinds[0]
	}
	for s := range slots {
		if kinds := m.row(s).Kinds; len(kinds) > 0 {
			return kinds[0]
		}
	}
	return ""
}

// phrases returns the words by which the text matched.
func (m Match) phrases(text string) []string {
	var phrases []string
	for s := range slots {
		if m[s] == 0 {
			continue
		}
		phrases = append(phrases, m.row(s).Anchor)
		for _, oneOf := range m.row(s).Needs {
			if at := slices.IndexFunc(oneOf, func(need string) bool { return literal.Contains(text, need) }); at >= 0 {
				phrases = append(phrases, oneOf[at])
			}
		}
	}
	return phrases
}
