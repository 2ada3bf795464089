package envelope

import (
	"bufio"
	"cmp"
	"encoding/json"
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
	clock    cells.Clock
	parser   layout.Parser
	fields   fields
	common   object // the labels that a header gives for all rows
	previous entry
}

var commonLabels = regexp.MustCompile(`Common labels: (.*)`)

func newReading(e *Export, out *bufio.Writer) *reading {
	r := &reading{Export: e, fields: fields{}, clock: cells.Clock{Zone: cmp.Or(e.options.Zone, time.UTC)}}
	r.batch = batch{out: out, limit: maxHeld, newestFirst: e.platform.newestFirst, tooLargeToSort: e.options.Size > maxUnsorted}
	if e.platform.inUTC {
		r.clock.Zone = time.UTC
	}
	for _, sampled := range e.sample {
		f := fieldsOf(sampled)
		for _, field := range timeFields {
			r.clock.Learn(f[field].text)
		}
	}
	if match := commonLabels.FindStringSubmatch(withoutColours(e.above)); match != nil {
		r.common = labelsIn(match[1])
	}
	return r
}

func (r *reading) run(file io.Reader) error {
	source := newWindow(file, 1+strings.Count(r.above, "\n"))
	var refusal error
	damage := r.decode(source, &r.notes, func(next row) error {
		refusal = r.take(next)
		return refusal
	})
	switch err := cmp.Or(refusal, source.failed); {
	case err != nil:
		return err
	case errors.Is(damage, errLongEntry):
		return fmt.Errorf("what ends on line %d is %w", source.line, damage)
	case r.notes.entries == 0:
		return cmp.Or(damage, errors.New("an export with no log entries in it"))
	case damage != nil:
		r.notes.damage = fmt.Sprintf("it is cut off or damaged after line %d (%v); what came before was read", source.line, damage)
	}
	return r.batch.flush()
}

func (r *reading) take(next row) error {
	if next.fields == nil {
		return r.takeStray(next)
	}
	if next.labels == nil {
		next.labels = r.common
	}
	f := r.fields
	f.fill(next)
	from, found := f.text(r.message)
	if f["preview"].text == "true" || !found && f["lastrow"].text != "" {
		return nil // Splunk sends a preview's rows again
	}
	if r.notes.entries++; !found {
		r.notes.textless.add(next.lineOf(""))
		return nil
	}
	e := entry{line: next.lineOf(from), spread: next.spread, text: r.unquoted(f[from].text)}
	if err := r.date(&e); err != nil {
		return err
	}
	e.sequence, _ = cells.Int(f.first(sequenceFields))
	r.takeOutOfShipper(&e)
	r.examine(&e)
	isWholeLine := from == "line" || slices.Contains(r.platform.line, from) || slices.Contains(lineFields, from)
	if !isWholeLine {
		r.restoreHeader(&e, next, from)
	}
	e.subject = r.subjects.of(f, r.platform)
	r.previous = e
	return r.batch.add(e)
}

// takeStray keeps what a process printed between the lines of its JSON log.
func (r *reading) takeStray(next row) error {
	switch text := strings.TrimSpace(withoutColours(next.stray)); {
	case notice.MatchString(text):
	case strings.HasPrefix(text, `{"`) || r.previous.subject == nil:
		r.notes.misfits.add(next.lineOf(""))
	default:
		e := entry{text: next.stray, line: next.lineOf(""), at: r.previous.at, assumed: r.previous.assumed, subject: r.previous.subject}
		r.examine(&e)
		return r.batch.add(e)
	}
	return nil
}

func (r *reading) unquoted(text string) string {
	if r.platform.quotesTwice && len(text) > 1 && text[0] == '"' && text[len(text)-1] == '"' {
		return text[1 : len(text)-1]
	}
	return text
}

// zoneName matches an abbreviation such as CST, which stands for several zones.
var zoneName = regexp.MustCompile(` [A-Z]{2,4}T$`)

// date takes the finest time that can be read, as a spreadsheet spoils nanoseconds. With none, an entry
// has the time of the one before.
func (r *reading) date(e *entry) error {
	var unreadable error
	for i := range timeFields {
		text := r.unquoted(r.fields.first(timeFields[i : i+1]))
		if text == "" {
			continue
		}
		at, err := r.readTime(text)
		if err == nil {
			e.at, e.assumed = at.UnixNano(), r.clock.AssumedZone && !r.platform.inUTC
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

func (r *reading) readTime(text string) (time.Time, error) {
	r.clock.AssumedZone = false
	at, err := time.Parse(time.RFC3339Nano, text)
	if err != nil {
		at, err = r.clock.Read(strings.Replace(text, " @ ", " ", 1))
	}
	if err != nil && zoneName.MatchString(text) {
		return r.clock.Read(zoneName.ReplaceAllString(text, ""))
	}
	return at, err
}

// takeOutOfShipper opens a second envelope: a shipper's JSON, which the platform stored as the message.
func (r *reading) takeOutOfShipper(e *entry) {
	if !strings.HasPrefix(e.text, "{") || !strings.Contains(e.text, `"log"`) && !strings.Contains(e.text, `"kubernetes"`) {
		return
	}
	if inner, ok := objectIn(e.text); ok {
		r.fields.add(object{"kubernetes": inner["kubernetes"]}, nil, -1)
		if line, has := inner["log"].(string); has {
			e.text, e.spread = line, false
		}
	}
}

// examine notes how an entry's text starts.
func (r *reading) examine(e *entry) {
	e.text = strings.TrimRight(e.text, "\r\n")
	first, _, _ := strings.Cut(e.text, "\n")
	var line layout.Line
	r.parser.Reset()
	r.parser.Parse(first, &line)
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

// restoreHeader makes one line of a JSON log from a message and the fields that were parsed out of its line.
func (r *reading) restoreHeader(e *entry, from row, textField name) {
	f := r.fields
	header := object{}
	for key, among := range map[string][]name{
		"level": levelFields, "logger_name": loggerFields, "thread_name": threadFields, "stack_trace": traceFields,
	} {
		if value := f.first(among); value != "" {
			header[key] = value
		}
	}
	continues := e.start == withFrame || strings.TrimLeft(e.text, " \t") != e.text || e.text == ""
	onlyLevel := len(header) == 1 && header["level"] != nil
	switch {
	case len(header) == 0, continues, onlyLevel && (e.start != withOther || message.ContinuesTrace(e.text)):
	case !e.own.IsZero():
		if trace := f.first(traceFields); trace != "" && !strings.Contains(e.text, trace) {
			e.text, e.spread = e.text+"\n"+trace, false
		}
	default:
		for key, value := range ownFields(from.fields) {
			first, _, _ := strings.Cut(key, ".")
			if n := nameOf(key); value != "" && n != textField && !slices.Contains(bookkeeping, n) &&
				!slices.Contains(bookkeeping, nameOf(first)) {
				header[key] = value
			}
		}
		header["message"] = e.text
		var line strings.Builder
		encoder := json.NewEncoder(&line)
		encoder.SetEscapeHTML(false)
		if encoder.Encode(header) == nil {
			e.text, e.start, e.spread = strings.TrimSpace(line.String()), withHeader, false
		}
	}
}

// ownFields finds the object that has the application's fields.
func ownFields(entry object) object {
	for _, key := range []string{"_source", "jsonPayload", "attributes"} {
		if inner, has := entry[key].(object); has {
			return ownFields(inner)
		}
	}
	return entry
}
