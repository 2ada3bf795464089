// Package message says what a log message means, apart from its layout. Each
// message is a row of one table, which is split into a file per client.
package message

import (
	"slices"
	"strings"
	"sync"

	"github.com/lagmortem/lagmortem/ingest/internal/read/logs/literal"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// slot is the question that a row answers. A record takes the first row that
// fits in each slot, so specific rows come before general ones.
type slot uint8

const (
	statement slot = iota // what the record's first line says
	thrown                // a Kafka error, anywhere in the record
	cause                 // what failed underneath: memory, or another service
	slots
)

// row is one message. Matching ignores case, and holds for every version, as
// patch releases backport wording. No anchor, need or exclusion holds a digit.
type row struct {
	slot      slot
	anchor    string
	kinds     []evidence.EventKind // none: known, and means nothing
	client    evidence.Client      // none: the application's own words
	framework evidence.Framework

	needs     [][]string // of each list, one must be in the text too
	excludes  []string
	templates []string // see compile
	exactCase bool     // applications use these words too, seldom in this very case
	multiline bool     // its templates also read the lines after the first
	weak      bool     // its kinds count only if no Kafka error is thrown
	final     bool     // nothing else in the record counts
}

func says(anchor string, kinds ...evidence.EventKind) row {
	return row{slot: statement, anchor: anchor, kinds: kinds}
}

func throws(anchor string, kinds ...evidence.EventKind) row {
	return row{slot: thrown, anchor: anchor, kinds: kinds}
}

// routine is a statement that is harmless, whatever its level or stack trace.
func routine(anchor string) row { return row{slot: statement, anchor: anchor, final: true} }

func (r row) with(oneOf ...string) row {
	r.needs = append(r.needs, lowerAll(oneOf))
	return r
}

func (r row) without(anyOf ...string) row {
	r.excludes = lowerAll(anyOf)
	return r
}

func (r row) take(templates ...string) row {
	r.templates = templates
	return r
}

func (r row) inThisCase() row {
	r.exactCase = true
	return r
}

func (r row) onLaterLines() row {
	r.multiline = true
	return r
}

func (r row) unlessThrown() row {
	r.weak = true
	return r
}

func (r *row) fits(text string) bool {
	if r.exactCase && !strings.Contains(text, r.anchor) {
		return false
	}
	for _, oneOf := range r.needs {
		if !literal.ContainsAny(text, oneOf...) {
			return false
		}
	}
	return !literal.ContainsAny(text, r.excludes...)
}

func lowerAll(texts []string) []string {
	lower := make([]string, len(texts))
	for i, text := range texts {
		lower[i] = strings.ToLower(text)
	}
	return lower
}

func from(client evidence.Client, framework evidence.Framework, rows []row) []row {
	for i := range rows {
		rows[i].client, rows[i].framework = client, framework
	}
	return rows
}

// Brokers and frameworks quote the Java client, and other clients borrow its
// words, so they all come before it. Row 0 stands for no row.
var table = slices.Concat(
	[]row{{anchor: "\x00no row\x00"}},
	from(evidence.Broker, "", brokerRows),
	from(evidence.Librdkafka, "", librdkafkaRows),
	from(evidence.KafkaJS, "", kafkaJSRows),
	from(evidence.Sarama, "", saramaRows),
	from(evidence.FranzGo, "", franzGoRows),
	from(evidence.KafkaPython, "", pythonRows),
	from(evidence.Scala, "", scalaRows),
	from(evidence.Java, evidence.Streams, streamsRows),
	from(evidence.Java, evidence.Connect, connectRows),
	from(evidence.Java, "", javaRows),
	from(evidence.Java, evidence.Spring, springRows),
	applicationRows(),
)

// Anchors lists the literals of which a line must hold one to match any row.
func Anchors() []string {
	anchors := make([]string, len(table))
	for i := range table {
		anchors[i] = table[i].anchor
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
		if table[i].slot != statement {
			counts = usageOf(table[i].anchor, text, position) >= least
		}
		if counts && !slices.Contains(anchored, i) {
			anchored = append(anchored, i)
		}
	}
	slices.Sort(anchored)
	var m Match
	for _, i := range anchored {
		r, scope := &table[i], text
		if r.slot == statement {
			scope = first
		}
		if m[r.slot] == 0 && r.fits(scope) {
			m[r.slot] = uint16(i)
		}
	}
	return m
}

func (m Match) row(s slot) *row { return &table[m[s]] }

// Any reports whether any row fits.
func (m Match) Any() bool { return m != Match{} }

// Statement reports whether the text starts a record that the table knows.
func (m Match) Statement() bool { return m[statement] != 0 }

// ByKafka reports whether a Kafka client, framework or broker made the statement.
func (m Match) ByKafka() bool { return m.row(statement).client != "" }

// ByBroker reports whether a broker made the statement.
func (m Match) ByBroker() bool { return m.row(statement).client == evidence.Broker }

// OnlyDownstream reports whether the text says no more than that some connection failed.
func (m Match) OnlyDownstream() bool { return m[thrown] == 0 && m.Kind() == evidence.DownstreamError }

// InSentence reports whether the text matched by more than a class's name or a
// few common words, either of which prose may hold.
func (m Match) InSentence() bool {
	for s := range cause {
		if r := m.row(s); r.client != "" && strings.Contains(r.anchor, " ") {
			return true
		}
	}
	return m.Kind() == evidence.OutOfMemory && !strings.Contains(m.row(cause).anchor, "OutOf")
}

// Kind is the main thing that the text says, or "" if it says nothing.
func (m Match) Kind() evidence.EventKind {
	stated := m.row(statement)
	if stated.final {
		return ""
	}
	if stated.weak && len(m.row(thrown).kinds) > 0 {
		return m.row(thrown).kinds[0]
	}
	for s := range slots {
		if kinds := m.row(s).kinds; len(kinds) > 0 {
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
		phrases = append(phrases, m.row(s).anchor)
		for _, oneOf := range m.row(s).needs {
			if at := slices.IndexFunc(oneOf, func(need string) bool { return literal.Contains(text, need) }); at >= 0 {
				phrases = append(phrases, oneOf[at])
			}
		}
	}
	return phrases
}
