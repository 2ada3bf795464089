package logs

import (
	"strings"
	"time"

	"github.com/lagmortem/lagmortem/ingest/internal/read/format"
	"github.com/lagmortem/lagmortem/ingest/internal/read/logs/layout"
	"github.com/lagmortem/lagmortem/ingest/internal/read/threaddump"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

const (
	maxDumpBytes = 24 << 20 // of all dumps in one log; the newest stay
	// A dump is over after so many lines in a row that are not its own.
	maxInterruption = 50
	dumpBanner      = "Full thread dump"
	deadlockBanner  = "Found one Java-level deadlock"
)

var dumpMarks = append([]string{dumpBanner, deadlockBanner, " prio=", " tid=0x", `" id=`}, threaddump.LifterMarks...)

// startsDump recognises HotSpot's banner, or a thread that is printed without one.
func startsDump(text string) bool {
	if !strings.HasPrefix(text, `"`) {
		return strings.HasPrefix(text, dumpBanner) || strings.HasPrefix(text, deadlockBanner)
	}
	first, _, _ := strings.Cut(text, "\n")
	return strings.Contains(first, " tid=0x") || strings.Contains(first, " prio=") || strings.Contains(first, `" Id=`)
}

// dumpKeeper lifts out the thread dumps that kill -3 or a watchdog wrote into a log.
type dumpKeeper struct {
	open    *openDump
	kept    []Excerpt
	size    int
	dropped int
}

type openDump struct {
	Excerpt
	text        strings.Builder
	prefixed    bool // a logger put its header before every line
	ending      bool // the last thread has been printed
	interrupted int

	lifter *threaddump.Lifter // nil for a JVM's
	seen   map[string]bool    // the threads so far
}

// takeDumpLine reports whether the line belongs to a dump.
func (r *reducer) takeDumpLine(e *entry) bool {
	k, line := &r.dumps, &e.line
	lifting := k.open != nil && k.open.lifter != nil
	if e.role == liftedStart || lifting && e.role != dumpStart {
		return r.liftLine(e)
	}
	if e.role == dumpStart && e.marked && (k.open == nil || lifting || k.open.Stream != line.Stream || strings.HasPrefix(line.Message, dumpBanner)) {
		k.close()
		k.open = r.startDump(line)
	}
	d := k.open
	if d == nil {
		return false
	}
	if line.Stream == d.Stream && d.holds(e) {
		d.add(line)
		return true
	}
	if d.interrupted++; d.interrupted > maxInterruption || d.ending && line.Stream == d.Stream {
		k.close()
	}
	return false
}

func (r *reducer) startDump(line *layout.Line) *openDump {
	d := &openDump{prefixed: line.Headed}
	d.Excerpt = Excerpt{Line: r.totals.Lines, Stream: strings.Clone(line.Stream), Time: line.Stamp}
	if d.Time.IsZero() {
		d.Time, d.Rough = r.latestStamp(), true
	}
	// HotSpot prints the time on the line above its banner.
	if before := r.behind.lines(); len(before) > 0 && !line.Headed {
		var above layout.Line
		if r.examiner.parser.Parse(before[len(before)-1], &above); above.Headed && above.Message == "" && above.Level == layout.NoLevel {
			d.Line--
			d.add(&above)
		}
	}
	return d
}

func (d *openDump) holds(e *entry) bool {
	if e.role != ordinary && e.role != traceStart {
		return e.role != gcLine
	}
	if e.line.Headed && !d.prefixed {
		return false
	}
	text := e.line.Message
	for _, start := range dumpLineStarts {
		if strings.HasPrefix(text, start) {
			return true
		}
	}
	if d.prefixed {
		return text == "" || namesLock(e.line.Text)
	}
	return text != e.line.Text && !e.kept // indented
}

func namesLock(text string) bool {
	return strings.Contains(text, "- locked <") || strings.Contains(text, "- waiting ") || strings.Contains(text, "- parking ")
}

var dumpLineStarts = []string{
	`"`, "- ", "java.lang.Thread.State", "Locked ", "No compile task", "Compiling:", "Carrying virtual", "Mounted virtual",
	"Threads class SMR", "_java_thread_list", "0x", "}", "JNI global", "Found ", "====", "Java stack information", "waiting ",
	"which is held", "Heap", "Number of locked",
}

func (d *openDump) add(line *layout.Line) {
	text := line.Text
	if d.prefixed {
		text = line.Message
		headerTookDash := strings.HasPrefix(text, "locked <") || strings.Contains(line.Text, "- "+text) && strings.Contains(text, "<0x")
		if headerTookDash {
			text = "- " + text
		}
	}
	d.ending = d.ending || strings.HasPrefix(text, "JNI global") || strings.HasPrefix(text, `"VM Periodic Task`)
	d.write(text)
}

func (d *openDump) write(text string) {
	d.interrupted = 0
	if d.text.Len() <= maxDumpBytes {
		d.text.WriteString(text)
		d.text.WriteByte('\n')
	}
}

func (k *dumpKeeper) close() {
	if k.open == nil {
		return
	}
	if k.open.Text = k.open.text.String(); k.open.lifter != nil {
		k.open.Text = k.open.lifter.Format.WithoutPrivate(k.open.Text)
	}
	k.kept, k.size = append(k.kept, k.open.Excerpt), k.size+len(k.open.Text)+itemOverhead
	k.open = nil
	for k.size > maxDumpBytes {
		k.size -= len(k.kept[0].Text) + itemOverhead
		k.kept[0] = Excerpt{}
		k.kept, k.dropped = k.kept[1:], k.dropped+1
	}
}

// DumpParts returns the thread dumps found in a log, for the thread dump reader.
func DumpParts(r *Reduced, options ReadOptions) []format.Part {
	if len(r.Dumps) == 0 {
		return nil
	}
	c := newClock(r, options)
	parts := make([]format.Part, len(r.Dumps))
	for i, dump := range r.Dumps {
		parts[i] = format.Part{
			File: options.File, Host: options.Host, Text: dump.Text, FirstLine: options.line(dump.Line),
			Stamp: evidence.Stamp{At: c.resolve(dump.Time, dump.Line), Rough: dump.Rough}, Zone: c.zoneOfDump(dump),
		}
	}
	return parts
}

// zoneOfDump finds the zone of the time that the JVM printed, which names none.
func (c *clock) zoneOfDump(dump Excerpt) *time.Location {
	if dump.Time.Clock != layout.Zoned {
		return c.zoneAt(dump.Line)
	}
	var parser layout.Parser
	var first layout.Line
	parser.Parse(lineAt(dump.Text, 0), &first)
	if offset, ok := first.Stamp.OffsetFrom(dump.Time.Micros); ok {
		return time.FixedZone("", int(offset))
	}
	return time.FixedZone("", int(dump.Time.Offset))
}
