package threaddump

import (
	"regexp"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/read/cells"
	"github.com/lagmortem/lagmortem/ingest/internal/read/format"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// Javacore reads the file that OpenJ9 and IBM's JVMs write on kill -3.
var Javacore = format.Format{
	Name: "OpenJ9 javacore", Kind: evidence.KindThreadDump,
	Detect: format.Matching(javacoreStart, "0section", "3xmthreadinfo"), Trim: trimJavacore, Parse: parseJavacore,
}

var (
	javacoreStart = regexp.MustCompile(`(?m)^[ \t]*(?:0SECTION\s+TITLE|3XMTHREADINFO\s)`)
	j9Header      = regexp.MustCompile(`^"(.*)"\s+\(?(?:J9VMThread|TID):(\w+).*state:(\w+)`)
	j9Time        = regexp.MustCompile(`Date:\s+(\S+) at (\d\S+)`)
	j9Number      = regexp.MustCompile(`(?:getId:|thread ID:|Process ID: |usage total: )([\w.,]+)`)
	j9Owner       = regexp.MustCompile(`^(?:Blocked|Parked) on:.*Owned by: ".*" \(J9VMThread:(\w+)`)
	j9States      = map[string]evidence.ThreadState{
		"R": evidence.Runnable, "B": evidence.Blocked, "CW": evidence.Waiting, "P": evidence.Waiting,
	}
)

type javacoreReader struct {
	*builder
	part   format.Part
	clock  cells.Clock
	thread *entry
	seen   map[string]bool // the current thread may be listed twice
	inUTC  bool
}

func parseJavacore(part format.Part, into *evidence.Set) (format.Result, error) {
	r := &javacoreReader{builder: newBuilder(), part: part, clock: cells.Clock{Zone: part.Zone}, seen: map[string]bool{}}
	r.start(evidence.ThreadDump{Origin: part.Origin(0, ""), Partial: true})
	for index, line := range cells.Lines(part.Text) {
		line = strings.TrimSpace(line)
		if end := strings.IndexAny(line, " \t"); end > 0 {
			r.read(index, line[:end], strings.TrimSpace(line[end:]))
		}
	}
	return store(part, r.finish(), format.Result{AssumedZone: r.clock.AssumedZone}, into)
}

// j9Needed matches the title, the process id and the threads. Other sections hold the command line and the environment.
var j9Needed = regexp.MustCompile(`^\s*(?:$|0SECTION\s|1TIDATETIME|1CIPROCESSID\s|3XM|4XESTACKTRACE\s)`)

func trimJavacore(part format.Part, _ *format.Result) (string, error) {
	lines := strings.Split(part.Text, "\n")
	for i, line := range lines {
		if !j9Needed.MatchString(line) {
			lines[i] = "NULL" // a javacore's own empty line
		}
	}
	return strings.Join(lines, "\n"), nil
}

func (r *javacoreReader) read(index int, tag, text string) {
	switch tag {
	case "0SECTION":
		if strings.HasPrefix(text, "TITLE") {
			r.start(evidence.ThreadDump{Origin: r.part.Origin(index, tag+" "+text)})
			r.inUTC = false
			clear(r.seen)
		}
		r.thread = nil
	case "1TIDATETIMEUTC", "1TIDATETIME":
		r.readTime(text, tag == "1TIDATETIMEUTC")
	case "1CIPROCESSID":
		r.dump.PID = int(integer(j9Value(text)))
	case "3XMTHREADINFO":
		r.thread = nil
		if match := j9Header.FindStringSubmatch(text); match != nil && !r.seen[match[2]] {
			// A thread stands for the locks that it holds: waiters name it by this address.
			thread := evidence.Thread{Name: match[1], State: j9States[match[3]], Line: r.part.FirstLine + index}
			r.thread, r.seen[match[2]] = r.add(&entry{Thread: thread, holds: []string{match[2]}}), true
		}
	default:
		if r.thread != nil {
			r.readDetail(tag, text)
		}
	}
}

func (r *javacoreReader) readTime(text string, inUTC bool) {
	match := j9Time.FindStringSubmatch(text)
	if match == nil || r.inUTC {
		return
	}
	text = match[1] + " " + match[2]
	if r.inUTC = inUTC; inUTC {
		text += " UTC"
	}
	r.dump.At, _ = r.clock.Read(text) // zero if it is no time
}

func (r *javacoreReader) readDetail(tag, text string) {
	switch tag {
	case "3XMJAVALTHREAD":
		r.thread.ID = integer(j9Value(text))
	case "3XMTHREADINFO1":
		r.thread.NativeID = integer(j9Value(text))
	case "3XMCPUTIME":
		r.thread.CPU = duration(j9Value(text) + "s")
	case "3XMTHREADBLOCK":
		if match := j9Owner.FindStringSubmatch(text); match != nil {
			r.thread.wants = match[1]
		}
	case "4XESTACKTRACE":
		if frame, ok := frameText(text); ok {
			method, location, _ := strings.Cut(frame, "(")
			r.push(r.thread, strings.ReplaceAll(method, "/", ".")+"("+location)
		}
	}
}

func j9Value(text string) string {
	if match := j9Number.FindStringSubmatch(text); match != nil {
		return strings.TrimRight(match[1], ",")
	}
	return ""
}
