// Package envelope reads what log platforms export. It takes each entry out of its envelope as a time, a
// subject and a text, puts the entries in order, and hands them to the log reducer as a collector would.
package envelope

import (
	"errors"
	"io"
	"regexp"
	"strings"
	"time"

	"golang.org/x/text/runes"
	"golang.org/x/text/transform"

	"github.com/lagmortem/lagmortem/ingest/internal/read/logs"
)

// Options say what an export doesn't.
type Options struct {
	Zone          *time.Location // of times that name none; nil means UTC
	MessageColumn string         // the column or field that holds the log's text, if the user named one
	Size          int64          // of the file; 0 if unknown
}

// Export is a file that was recognised as one.
type Export struct {
	options  Options
	platform *platform
	decode   decoder
	above    string // the title, prompt or header lines before the first entry
	sample   []row  // its first rows
	message  []name // the fields that may hold an entry's text; the first that a row has does
	endsInCR bool   // its lines do, as in a spreadsheet's "CSV (Macintosh)"
	refusal  error  // why it can't be read
}

// row is one entry, still in its envelope.
type row struct {
	fields object
	labels object // that it shares with the rows around it
	line   int    // of the file, on which it starts
	// linesBefore counts its lines before a field. It is nil for a row on one line.
	linesBefore func(field name) int
	// spread says that line breaks in a field are line breaks of the file.
	spread bool
	// stray is a line between the rows that is not one.
	stray string
}

// lineOf says on which line of the file a field is.
func (r *row) lineOf(field name) int {
	if r.linesBefore == nil {
		return r.line
	}
	return r.line + r.linesBefore(field)
}

// decoder passes each row of a source to take, and notes what the file says about itself.
type decoder func(source *window, values *builder, notes *notes, take func(row) error) error

const (
	titleLines = 3
	sampleRows = 200
)

// remark matches what Grafana, logcli, stern, curl and spreadsheets print above the entries.
var remark = regexp.MustCompile(`^(?:[\d/]{10} [\d:]{8} )?(?:https?://\S+$|HTTP/\d|[A-Z][a-z][A-Za-z -]{1,40}: |sep=.$)|` + sternNotice)

// Detect returns nil unless head is the start of an export.
func Detect(head string, options Options) *Export {
	const mostLinesAbove = 200
	first, _, _ := strings.Cut(head, "\n")
	endsInCR := strings.Contains(first, "\r") && !strings.Contains(head, "\r\n")
	if endsInCR {
		head = strings.ReplaceAll(head, "\r", "\n")
	}
	titles, start := 0, len(head)-len(strings.TrimPrefix(head, "\ufeff"))
	for range mostLinesAbove {
		line, _, more := strings.Cut(head[start:], "\n")
		if text := strings.TrimSpace(withoutColours(line)); strings.Trim(text, ",;") != "" {
			for _, detect := range []func(*Export, string) bool{detectJSON, detectText, detectCSV} {
				if export := (&Export{options: options, above: head[:start], endsInCR: endsInCR}); detect(export, head[start:]) {
					return export
				}
			}
			if !remark.MatchString(text) {
				if titles++; titles > titleLines || strings.ContainsAny(text[:1], "{[") || logs.HasRecords(text) {
					return nil
				}
			}
		}
		if !more {
			break
		}
		start += len(line) + 1
	}
	return nil
}

var errEnough = errors.New("enough rows")

// trial makes decode the export's decoder, and reports whether it finds rows in the start of the file.
func (e *Export) trial(decode decoder, head string) bool {
	e.decode, e.sample = decode, nil
	// The head ends anywhere, so an error says nothing.
	_ = decode(newWindow(strings.NewReader(head), 1), &builder{}, &notes{}, func(r row) error {
		if r.fields != nil {
			e.sample = append(e.sample, r)
		}
		if len(e.sample) == sampleRows {
			return errEnough
		}
		return nil
	})
	return len(e.sample) > 0
}

// Reduce reads the whole file, from its first byte. The result's lines lead back to those of the file.
func (e *Export) Reduce(file io.Reader) (reduced *logs.Reduced, warnings []string, err error) {
	if e.refusal != nil {
		return nil, nil, e.refusal
	}
	if _, err := io.CopyN(io.Discard, file, int64(len(e.above))); err != nil {
		return nil, nil, err
	}
	if e.endsInCR {
		file = transform.NewReader(file, runes.Map(lineFeedForCR))
	}
	r := newReading(e)
	lines, stop := pull(func(out io.Writer) error { return r.run(file, out) })
	reduced, err = logs.Reduce(lines)
	stop()
	if err != nil {
		return nil, nil, err
	}
	reduced.PlaceIn(&r.batch.printer.places)
	return reduced, r.warnings(), nil
}

func lineFeedForCR(r rune) rune {
	if r == '\r' {
		return '\n'
	}
	return r
}
