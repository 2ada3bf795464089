package logs

import (
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/read/format"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

const (
	maxGCLines = 5000 // the newest stay
	// maxGCSpan bounds the blank lines that GCParts puts in to keep line numbers.
	maxGCSpan = 20_000_000
)

var gcMarks = []string{"] GC(", "[GC (", "[Full GC", "Allocation Stall ("}

// isGCLine recognises the pauses that -Xlog:gc and -verbose:gc print to standard
// output, where in a container they end up in the application's log.
func isGCLine(text string) bool {
	switch {
	case strings.HasSuffix(text, "ms"):
		return strings.Contains(text, "] GC(") && strings.Contains(text, " Pause ") || strings.Contains(text, "] Allocation Stall (")
	case strings.HasSuffix(text, "s"):
		return strings.Contains(text, "] GC(") && strings.Contains(text, " Real=")
	}
	return strings.HasSuffix(strings.TrimSpace(text), "secs]") && (strings.Contains(text, "[GC (") || strings.Contains(text, "[Full GC"))
}

func (r *reducer) keepGCLine(e *entry) {
	if len(r.gcLines) == 2*maxGCLines {
		r.gcLines = slices.Delete(r.gcLines, 0, maxGCLines)
	}
	stream, text := strings.Clone(e.line.Stream), strings.Clone(cut(e.line.Text, maxSample))
	r.gcLines = append(r.gcLines, Excerpt{Line: r.totals.Lines, Stream: stream, Text: text})
}

// GCParts returns the GC lines found in a log, a part for each stream, for the
// GC log reader. Blank lines stand for the log's other lines.
func GCParts(r *Reduced, options ReadOptions) []format.Part {
	var streams grouper[string, Excerpt]
	for _, line := range r.GC {
		if behind := r.GC[len(r.GC)-1].Line - line.Line; behind >= 0 && behind < maxGCSpan {
			streams.add(line.Stream, line)
		}
	}
	c := newClock(r, options)
	var parts []format.Part
	for _, lines := range streams.groups {
		var text strings.Builder
		at := lines[0].Line
		for _, line := range lines {
			text.WriteString(strings.Repeat("\n", max(line.Line-at, 0)) + line.Text + "\n")
			at = max(at, line.Line) + 1
		}
		parts = append(parts, format.Part{
			File: options.File, Host: options.Host, Text: text.String(), FirstLine: options.line(lines[0].Line),
			Stamp: evidence.Stamp{At: c.resolve(r.Totals.Last, r.Totals.Lines), Rough: true}, Zone: c.zoneAt(lines[0].Line),
		})
	}
	return parts
}
