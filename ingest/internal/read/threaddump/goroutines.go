package threaddump

import (
	"regexp"
	"strings"
	"time"

	"github.com/lagmortem/lagmortem/ingest/internal/read/format"
	"github.com/lagmortem/lagmortem/ingest/internal/read/logs/layout"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// Goroutines reads what Go prints for SIGQUIT, a fatal error and pprof's debug=2:
//
//	goroutine 7 [chan send, 12 minutes]:
//	main.(*ledger).book(0xc000012345)
//		/src/ledger.go:24 +0x2c
//	created by main.main in goroutine 1
//		/src/main.go:48 +0x54e
//
// gostackparse and panicparse would drop a goroutine that lost its tabs or has a log line in it.
var Goroutines = format.Format{Name: "goroutine dump", Kind: evidence.KindThreadDump, Detect: detectGoroutines, Parse: parseGoroutines}

var (
	// Since Go 1.23, "gp=0xc0 m=nil" may follow the id.
	goroutineHeader = regexp.MustCompile(`^goroutine (\d+) [^\[]*\[([^,\]]+)(.*)\].*:$`)
	minutesWaited   = regexp.MustCompile(`, (\d{1,7}) minutes`)
)

// detectGoroutines says no to running goroutines alone: those are the stack traces of panics.
func detectGoroutines(text string) bool {
	if !strings.Contains(text, "goroutine") {
		return false
	}
	for _, line := range unwrappedLines(text) {
		if match := goroutineHeader.FindStringSubmatch(line); match != nil && match[2] != "running" {
			return true
		}
	}
	return false
}

type goroutineReader struct {
	*stackReader
	call     string // a function whose file is due on the next line
	callLine int
}

func parseGoroutines(part format.Part, into *evidence.Set) (format.Result, error) {
	r := goroutineReader{stackReader: newStackReader(part, evidence.Go)}
	for index, line := range r.lines {
		r.read(index, line)
	}
	r.dropCall()
	return r.store(into)
}

func (r *goroutineReader) read(index int, line string) {
	if location, found := layout.GoLocation(line); found {
		r.addFrame(index, location)
		return
	}
	match := goroutineHeader.FindStringSubmatch(line)
	switch {
	case match != nil:
		r.dropCall()
		r.addGoroutine(index, match)
	case layout.IsGoCall(line):
		r.dropCall()
		r.call, r.callLine = line, index
	case strings.HasPrefix(line, "goroutine ") && strings.Contains(line, "["):
		r.damaged(index, "its goroutine's header is damaged")
		r.thread = nil
	case strings.Contains(line, "(0x") || strings.Contains(line, "({0x"):
		r.damaged(index, "its frame is damaged or cut off")
	}
}

func (r *goroutineReader) dropCall() {
	if r.call != "" {
		r.damaged(r.callLine, "its frame has no file and line")
	}
	r.call = ""
}

func (r *goroutineReader) addGoroutine(index int, header []string) {
	status, _, _ := strings.Cut(header[2], " labels:")
	thread := evidence.Thread{
		Name: "goroutine " + header[1], ID: integer(header[1]), Status: strings.Clone(status), State: goroutineState(status),
	}
	if minutes := minutesWaited.FindStringSubmatch(header[3]); minutes != nil {
		thread.Waited = evidence.Known(time.Duration(integer(minutes[1])) * time.Minute)
	}
	// The goroutine that writes a dump comes first, and has a new id each time.
	if status == "running" && len(r.entries) > 1 && r.entries[0].Status == "running" && r.writesDump(index) {
		r.startDump(index)
	}
	r.addThread(index, thread, thread.Name)
}

func (r *goroutineReader) writesDump(index int) bool {
	next := nextLine(r.lines, index)
	return strings.HasPrefix(next, "runtime/pprof.") || strings.HasPrefix(next, "runtime.Stack")
}

func goroutineState(status string) evidence.ThreadState {
	switch {
	case status == "running", status == "runnable", status == "preempted":
		return evidence.Runnable
	case strings.Contains(status, "Mutex"):
		return evidence.Blocked
	case status == "sleep":
		return evidence.TimedWaiting
	}
	return evidence.Waiting
}

func (r *goroutineReader) addFrame(index int, location string) {
	call := r.call
	if r.call = ""; call == "" {
		return
	}
	if r.thread == nil { // the paste starts in the middle of a goroutine
		r.addThread(index-1, evidence.Thread{Name: "a goroutine"}, "")
		r.dump.Partial = true
	}
	if creator, found := strings.CutPrefix(call, "created by "); found {
		creator, _, _ = strings.Cut(creator, " ")
		r.thread.CreatedBy = evidence.Frame{Method: strings.Clone(creator), Location: strings.Clone(location)}
		r.thread = nil
		return
	}
	r.pushFrame(r.thread, call[:strings.LastIndexByte(call, '(')], location)
}
