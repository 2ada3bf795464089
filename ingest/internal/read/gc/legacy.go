package gc

import (
	"regexp"
	"strings"
	"time"

	"github.com/lagmortem/lagmortem/ingest/internal/read/cells"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

var (
	// 2026-01-02T03:04:05.678+0100: 1.053: [GC (Allocation Failure) ... 218496K->25704K(791936K), 0.0146984 secs]
	legacyStart = regexp.MustCompile(`^(?:(\d{4}-\d\d-\d\d[T ][\d:.,]+(?:Z|[-+][\d:]+)?):\s+)?` +
		`(?:(\d+[.,]\d+):\s+)?(?:#\d+:\s+)?(\[(Full\s+)?GC\b\s*(concurrent)?)`)
	legacyLength = regexp.MustCompile(`(\d+[.,]\d+)\s+secs\]$`)
	notHeap      = regexp.MustCompile(`\[(?:Metaspace|PSPermGen|CMS Perm|Perm)\s*:[^\]]*\]`)
	g1Heap       = regexp.MustCompile(`^\[Eden:.* Heap: ([^\]]*)`)
)

// legacyPause is an event whose brackets, which nest and span lines, are still open.
type legacyPause struct {
	evidence.GCPause
	index, depth int
	text         strings.Builder
}

// legacyEvent matches a line that starts a pause.
func legacyEvent(line string) []string {
	if !strings.Contains(line, "GC") {
		return nil
	}
	match := legacyStart.FindStringSubmatch(line)
	if match == nil {
		return nil
	}
	concurrent, timed := match[5] != "", match[1]+match[2] != ""
	// Without a time, only its cause or its sizes tell it from a log line of a thread named GC.
	if concurrent || !timed && !strings.Contains(line, "(") {
		return nil
	}
	return match
}

func (r *logReader) readLegacy(index int, line string) {
	if match := legacyEvent(line); match != nil {
		r.abandonLegacy()
		r.open = &legacyPause{index: index, GCPause: evidence.GCPause{Origin: r.origin(index, line), Full: match[4] != ""}}
		r.open.Start, _ = r.clock.Read(match[1]) // zero without date stamps
		uptime, known := cells.Float(match[2])
		r.open.Uptime = evidence.Maybe[time.Duration]{Value: seconds(uptime), Known: known}
		line = line[len(match[0])-len(match[3]):]
	}
	if r.open != nil {
		line = r.continueLegacy(line)
	}
	// G1 puts a pause's sizes and times on lines of their own.
	if match := g1Heap.FindStringSubmatch(line); match != nil && len(r.pauses) > 0 {
		readHeap(match[1], &r.pauses[len(r.pauses)-1])
	} else if strings.HasPrefix(line, "[Times:") {
		r.readCPU(line)
	}
}

// continueLegacy returns what follows the event, if it ends on this line.
func (r *logReader) continueLegacy(line string) (rest string) {
	open := r.open
	for i := range len(line) {
		switch line[i] {
		case '[':
			open.depth++
		case ']':
			if open.depth--; open.depth == 0 {
				open.text.WriteString(line[:i+1])
				r.closeLegacy()
				return strings.TrimSpace(line[i+1:])
			}
		}
	}
	open.text.WriteString(line + " ")
	return ""
}

func (r *logReader) closeLegacy() {
	text := r.open.text.String()
	const tail = 40 // holds ", 0.0146984 secs]", and spares the pattern the rest
	match := legacyLength.FindStringSubmatch(text[max(0, len(text)-tail):])
	if match == nil {
		r.abandonLegacy()
		return
	}
	length, _ := cells.Float(match[1])
	r.open.Duration = seconds(length)
	readHeap(notHeap.ReplaceAllString(text, ""), &r.open.GCPause)
	r.pauses, r.open = append(r.pauses, r.open.GCPause), nil
}

func (r *logReader) abandonLegacy() {
	if r.open != nil {
		r.result.Skip(r.part, r.open.index, r.open.Text, "its pause has no length")
		r.open = nil
	}
}
