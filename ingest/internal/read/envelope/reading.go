package envelope

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/lagmortem/lagmortem/ingest/internal/read/cells"
	"github.com/lagmortem/lagmortem/ingest/internal/read/logs/layout"
	"github.com/lagmortem/lagmortem/ingest/internal/read/logs/message"
)

// reading turns the rows of one export into entries.
type reading struct {
	*Export
	notes    notes
	batch    batch
	subjects subjects
	clock    clock
	skimmer  layout.Skimmer
	parsed   layout.Line // here, or each would be allocated
	fields   fields
	choices  choices
	values   builder
	common   object   // the labels that a header gives for all rows
	previous struct { // what a later entry may take over from the last
		at      int64
		assumed bool
		subject *subject
	}
}

var errNoEntries = errors.New("an export with no log entries in it")

var commonLabels = regexp.MustCompile(`Common labels: (.*)`)

func newReading(e *Export) *reading {
	r := &reading{Export: e, subjects: newSubjects(), choices: e.platform.choices(e.message)}
	r.clock.Zone = cmp.Or(e.options.Zone, time.UTC)
	r.batch = batch{limit: maxHeld, runSize: runSize, tooLargeToSort: e.options.Size > maxUnsorted}
	r.batch.newestFirst = e.platform.newestFirst
	if e.platform.inUTC {
		r.clock.Zone = time.UTC
	}
	for _, sampled := range e.sample {
		f := fieldsOf(sampled)
		for _, field := range timeFields {
			r.clock.Learn(f.get(field))
		}
	}
	if match := commonLabels.FindStringSubmatch(withoutColours(e.above)); match != nil {
		r.common = labelsIn(match[1])
	}
	return r
}

func (r *reading) run(file io.Reader, out io.Writer) error {
	r.batch.printer.out = out
	source := newWindow(bufio.NewReaderSize(file, largestRead), 1+strings.Count(r.above, "\n"))
	defer r.batch.discard()
	refusal, damage := r.takeAll(source)
	switch err := cmp.Or(refusal, source.failed); {
	case err != nil:
		return err
	case errors.Is(damage, errLongEntry):
		return fmt.Errorf("what ends on line %d is %w", source.line, damage)
	case r.notes.entries == 0:
		return cmp.Or(damage, errNoEntries)
	case damage != nil:
		r.notes.damage = fmt.Sprintf("it is cut off or damaged after line %d (%v); what came before was read", source.line, damage)
	}
	return r.batch.flush()
}

func (r *reading) take(next *row) error {
	if next.fields == nil {
		return r.takeStray(next)
	}
	if next.labels == nil {
		next.labels = r.common
	}
	f := &r.fields
	f.fill(next)
	found := f.holdingText(&r.choices.text)
	if f.best(&r.choices.preview) == "true" || found == nil && f.get("lastrow") != "" {
		return nil // Splunk sends a preview's rows again
	}
	if r.notes.entries++; found == nil {
		r.notes.textless.add(next.lineOf(""))
		return nil
	}
	from := found.name
	e := entry{line: next.lineOf(from), spread: next.spread, text: r.unquoted(found.text)}
	if err := r.date(&e); err != nil {
		return err
	}
	if sequence := f.best(&r.choices.sequence); sequence != "" {
		e.sequence, _ = cells.Int(sequence)
	}
	r.takeOutOfShipper(&e)
	r.examine(&e)
	isWholeLine := from == "line" || slices.Contains(r.platform.line, from) || slices.Contains(lineFields, from)
	if !isWholeLine {
		r.restoreHeader(&e, next, from)
	}
	e.subject = r.subjects.of(f, &r.choices)
	r.previous.at, r.previous.assumed, r.previous.subject = e.at, e.assumed, e.subject
	return r.batch.add(&e)
}

// takeStray keeps what a process printed between the lines of its JSON log.
func (r *reading) takeStray(next *row) error {
	switch text := strings.TrimSpace(withoutColours(next.stray)); {
	case notice.MatchString(text):
	case strings.HasPrefix(text, `{"`) || r.previous.subject == nil:
		r.notes.misfits.add(next.lineOf(""))
	default:
		e := entry{text: next.stray, line: next.lineOf(""), at: r.previous.at, assumed: r.previous.assumed, subject: r.previous.subject}
		r.examine(&e)
		return r.batch.add(&e)
	}
	return nil
}

func (r *reading) unquoted(text string) string {
	if r.platform.quotesTwice && len(text) > 1 && text[0] == '"' && text[len(text)-1] == '"' {
		return text[1 : len(text)-1]
	}
	return text
}

// date takes the finest time that can be read, as a spreadsheet spoils nanoseconds. With none, an entry
// has the time of the one before.
func (r *reading) date(e *entry) error {
	var unreadable error
	for _, field := range r.fields.candidates(&r.choices.time) {
		text := r.unquoted(r.fields.valueOf(field))
		if text == "" {
			continue
		}
		at, assumed, err := r.clock.read(text)
		if err == nil {
			e.at, e.assumed = at.UnixNano(), assumed && !r.platform.inUTC
			return nil
		}
		unreadable = err
	}
	e.at, e.assumed = r.previous.at, r.previous.assumed
	if unreadable == nil {
		return nil
	}
	if e.at == 0 {
		return fmt.Errorf("line %d: %w", e.line, unreadable)
	}
	r.notes.undated.add(e.line)
	return nil
}

// takeOutOfShipper opens a second envelope: a shipper's JSON, which the platform stored as the message.
func (r *reading) takeOutOfShipper(e *entry) {
	if !strings.HasPrefix(e.text, "{") || !strings.Contains(e.text, `"log"`) && !strings.Contains(e.text, `"kubernetes"`) {
		return
	}
	r.values.empty()
	if inner, ok := r.values.objectIn(e.text); ok {
		r.fields.add(object{inner.get("kubernetes")}, -1)
		if line := inner.get("log"); line.kind == aString {
			e.text, e.spread = line.text, false
		}
	}
}

// examine notes how an entry's text starts.
func (r *reading) examine(e *entry) {
	e.text = withoutLineEnd(e.text)
	first, _, _ := strings.Cut(e.text, "\n")
	line := &r.parsed
	r.skimmer.Skim(first, line)
	// A container runtime's own prefix gives the time, and says whether the line is whole.
	e.prefixed = line.Text != first && line.Stream == "" && line.Stamp.Clock == layout.Zoned && !strings.Contains(first, "\x1b")
	if line.Message != "" {
		e.own = line.Stamp
	}
	switch {
	case layout.IsFrame(line.Message):
		e.start = withFrame
	case line.Headed && line.Message != "":
		e.start = withHeader
	case message.OpensTrace(line.Message):
		e.start = withException
	}
}
