package logs

import (
	"slices"
	"sync"

	"github.com/lagmortem/lagmortem/ingest/internal/read/logs/layout"
	"github.com/lagmortem/lagmortem/ingest/internal/read/logs/literal"
	"github.com/lagmortem/lagmortem/ingest/internal/read/logs/message"
	"github.com/lagmortem/lagmortem/ingest/internal/read/rdstats"
	"github.com/lagmortem/lagmortem/internal/clients"
)

// fixedMarks are the literals of which every line that may matter holds one,
// unless it is on a consumer's thread or continues such a line.
var fixedMarks = slices.Concat(
	message.Anchors(), message.WorkMarks, clients.AllSigns().Marks, clients.AllSigns().ThreadMarks, dumpMarks, gcMarks,
	[]string{"warn", "erro", "fatal", "severe", "critical", "fail: "},
	[]string{" wrn ", " wrn]", "[wrn]", " err ", " err]", "[err]", " ftl]", `"level":4`, `"level":5`, `"level":6`},
	[]string{"exception", "traceback", "panic: ", "panic serving", "failed to ", "unable to ", "could not ", "cannot ", "node.js v"},
	[]string{"kafka."},
	[]string{"stdout p ", "stderr p ", rdstats.Mark},
)

var fixedMarkSet = sync.OnceValue(func() *literal.Set { return literal.NewSet(fixedMarks) })

// standsOut reports whether a line is parsed for its shape alone: it is blank,
// indented or binary, or so long that it may be a fragment.
func standsOut(raw string) bool {
	const escape, fragment = 0x1b, 16 << 10
	return raw == "" || raw[0] <= ' ' && raw[0] != escape || len(raw) >= fragment
}

// block is a run of whole lines, and what a worker found in it.
type block struct {
	buffer   []byte
	text     string
	searched chan struct{}

	marks    *literal.Set // what it was searched for
	lines    int
	entries  []entry
	examiner examiner
}

// search parses the lines that hold a mark or stand out, and counts the others.
func (b *block) search(marks *literal.Set, order layout.DayOrder) {
	b.marks, b.lines, b.entries = marks, 0, b.entries[:0]
	b.examiner.reset(order)
	b.text = plainSpaces(b.text)
	text, hit, repeating := b.text, -1, false
	for start := 0; start < len(text); b.lines++ {
		raw := lineAt(text, start)
		// After a repeat, the next line is likely another, and looking it up is quicker than searching it.
		if repeating = repeating && b.addRepeat(start, raw); !repeating {
			if hit < start {
				if hit = marks.Find(text[start:]); hit < 0 {
					hit = len(text)
				}
				hit += start
			}
			if hit < start+len(raw) || standsOut(raw) {
				repeating = b.examiner.examine(raw, b.addEntry(start, raw))
			}
		}
		start += len(raw) + 1
	}
}

func (b *block) addEntry(start int, raw string) *entry {
	b.entries = append(b.entries, entry{})
	e := &b.entries[len(b.entries)-1]
	e.index, e.start, e.length, e.marked = b.lines, start, len(raw), true
	return e
}

func (b *block) addRepeat(start int, raw string) bool {
	var o outline
	b.examiner.outline(raw, &o)
	if b.examiner.recall(&o, b.addEntry(start, raw)) {
		return true
	}
	b.entries = b.entries[:len(b.entries)-1]
	return false
}
