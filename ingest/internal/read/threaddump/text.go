package threaddump

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/lagmortem/lagmortem/ingest/internal/packed"
	"github.com/lagmortem/lagmortem/ingest/internal/read/cells"
	"github.com/lagmortem/lagmortem/ingest/internal/read/format"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// Text reads jstack's layout and its relatives: kill -3, jcmd, jstack -F,
// ThreadMXBean printers, Spring's actuator, IntelliJ and Arthas.
var Text = format.Format{
	Name: "thread dump", Kind: evidence.KindThreadDump, Detect: detectText, Independent: true,
	Parse: func(part format.Part, into *evidence.Set) (format.Result, error) {
		return parseBlocks(part, packed.Of(part.Text).Blocks(), into)
	},
	ParseLong: func(part format.Part, text packed.Text, into *evidence.Set) (format.Result, error) {
		return parseBlocks(part, text.Blocks(), into)
	},
}

const (
	banner         = "Full thread dump"
	debuggerBanner = "Attaching to process ID "
)

func detectText(text string) bool {
	var clean cleaner
	clean.addLines(text)
	lines := clean.lines
	for i, line := range lines {
		if arthasHeader.MatchString(line) || reportsWait(lines, i) {
			return true
		}
		if headerAt(lines, i) != nil && (startsBody(nextLine(lines, i)) || strings.Contains(line, " tid=0x") || line[0] != '"') {
			return true
		}
	}
	return false
}

// headingLines is how many lines stand above the first thread of Thread.dump_to_file. Nothing looks back further.
const headingLines = 3

// parseBlocks holds one block's lines at a time, and the few before them, as a loop's dumps may come to a gigabyte.
func parseBlocks(part format.Part, blocks []packed.Text, into *evidence.Set) (format.Result, error) {
	r := &textReader{builder: newBuilder(), part: part, seen: map[identity]bool{}, named: map[string][]*entry{}}
	r.clock.Zone = part.Zone
	next := 0
	readUpTo := func(end int) {
		for ; next < end; next++ {
			r.read(next, r.lines[next])
		}
	}
	for _, block := range blocks {
		done := r.filledAbove(next, headingLines)
		r.lines, next, r.part.FirstLine = slices.Delete(r.lines, 0, done), next-done, r.part.FirstLine+done
		r.addLines(block.String())
		// The last line may yet change, and the one above it is read in its light.
		readUpTo(r.filledAbove(len(r.lines), 2))
	}
	readUpTo(len(r.lines))
	r.result.AssumedZone = r.clock.AssumedZone
	return store(part, r.finish(), r.result, into)
}

// identity is what no two threads of one dump share.
type identity struct {
	name         string
	id, nativeID int64
}

type textReader struct {
	*builder
	cleaner
	part   format.Part // its FirstLine is that of the lines in hand
	clock  cells.Clock
	result format.Result

	inDump  bool
	inTable bool // Arthas's
	seen    map[identity]bool
	named   map[string][]*entry
	thread  *entry // nil between threads
	// interrupted is set once an exception's trace has been logged into the thread's.
	interrupted bool
	waiter      string // the last thread named in a deadlock section
	pid         int    // for the next dump
}

var (
	pidLine       = regexp.MustCompile(`^(?:(\d+):|pid: (\d+)|` + debuggerBanner + `(\d+),.*)$`)
	startsOfTrace = regexp.MustCompile(`(?:Exception|Error|Throwable)(?::|$)|^Caused by:`)
)

func (r *textReader) read(index int, line string) {
	if line == "" || r.thread != nil && r.readBody(index, line) {
		return
	}
	if thread := headerAt(r.lines, index); thread != nil {
		r.addThread(index, thread)
		return
	}
	if r.readArthas(index, line) {
		return
	}
	if match := pidLine.FindStringSubmatch(line); match != nil {
		r.pid = int(integer(match[1] + match[2] + match[3]))
	}
	switch {
	case strings.HasPrefix(line, banner), strings.HasPrefix(line, debuggerBanner):
		r.startDump(index, false)
	case strings.HasPrefix(line, "JNI global ref"), line == "<EndOfDump>":
		r.inDump, r.thread = false, nil
	case strings.HasPrefix(line, `"`) && strings.HasSuffix(line, `":`):
		r.readWaiter(index)
	case r.waiter != "" && strings.Contains(line, heldBy):
		_, holder, _ := strings.Cut(line, heldBy)
		r.noteReportedWait(strings.TrimSuffix(holder, `"`))
	case strings.HasPrefix(line, `"`) && strings.Contains(line, "nid="), strings.HasPrefix(line, statePrefix):
		r.result.Skip(r.part, index, line, "its thread's header is damaged or missing")
		r.thread = nil
	case r.thread != nil && r.lines[index-1] == "":
		r.thread = nil
	case r.thread != nil && startsOfTrace.MatchString(line):
		r.interrupted = true
	}
}

// headerAt returns the thread that starts at a line, or nil.
func headerAt(lines []string, index int) *entry {
	line := lines[index]
	thread := parseHeader(line)
	if thread == nil {
		return nil
	}
	onlyAName := line[0] == '"' && strings.HasSuffix(line, `"`) && thread.ID == 0
	if onlyAName && !startsBody(nextLine(lines, index)) {
		return nil
	}
	return thread
}

func nextLine(lines []string, index int) string {
	for _, line := range lines[index+1:] {
		if line != "" {
			return line
		}
	}
	return ""
}

func (r *textReader) addThread(index int, thread *entry) {
	key := identity{thread.Name, thread.ID, thread.NativeID}
	repeated := r.seen[key] && (thread.ID != 0 || thread.NativeID != 0)
	// Thread.dump_to_file has no banner, and opens with the process id, the time and the version.
	toFile := r.lines[index][0] == '#'
	switch {
	case toFile && (!r.inDump || repeated):
		r.startDump(index, false)
		r.readFileHeading(index)
	case !r.inDump || repeated || r.dump.Partial && !r.timeAbove(index).IsZero():
		r.startDump(index, true)
	}
	if fromDebugger := r.lines[index][0] == 'T'; fromDebugger || toFile && thread.State == "" {
		r.dump.NoLocks = true
	}
	thread.Line = r.part.FirstLine + index
	r.seen[key], r.thread, r.interrupted = true, r.add(thread), false
	r.named[thread.Name] = append(r.named[thread.Name], thread)
}

func (r *textReader) startDump(index int, partial bool) {
	dump := evidence.ThreadDump{Origin: r.part.Origin(index, r.lines[index]), Partial: partial}
	dump.At, dump.PID = r.timeAbove(index), r.pid
	r.start(dump)
	r.inDump, r.inTable, r.thread, r.pid = true, false, nil, 0
	clear(r.seen)
	clear(r.named)
}

func (r *textReader) readFileHeading(index int) {
	const stamp, pid = 1, 2
	if above := r.linesAbove(index, headingLines); len(above) == headingLines {
		if at, err := time.Parse(time.RFC3339Nano, above[stamp]); err == nil {
			r.dump.At, r.dump.PID = at.UTC(), int(integer(above[pid]))
			return
		}
	}
	r.dump.Partial = true
}

// linesAbove returns the nearest lines that are not blank, nearest first.
func (r *textReader) linesAbove(index, count int) []string {
	var above []string
	for i := index - 1; i >= 0 && len(above) < count; i-- {
		if r.lines[i] != "" {
			above = append(above, r.lines[i])
		}
	}
	return above
}
