package threaddump

import (
	"cmp"
	"encoding/json"
	"regexp"
	"strconv"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/read/format"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// The dumps of a Python process.
var (
	PySpy = format.Format{
		Name: "py-spy dump", Kind: evidence.KindThreadDump, Detect: detectPySpy, Parse: parsePySpy,
		Private: regexp.MustCompile(`(?m)^(?: {12}\w+:|[ \t]*Process \d+: \S+)( .*)$`), // what --locals prints, and the arguments
	}
	PySpyJSON = format.Format{
		Name: "py-spy dump in JSON", Kind: evidence.KindThreadDump, Detect: detectPySpyJSON, Parse: parsePySpyJSON,
		Private: regexp.MustCompile(`"repr": ?"((?:[^"\\]|\\.)*)"`),
	}
	Faulthandler = format.Format{
		Name: "faulthandler dump", Kind: evidence.KindThreadDump, Detect: detectFaulthandler, Parse: parseFaulthandler,
	}
)

var (
	// Process 42: python worker.py
	pySpyProcess = regexp.MustCompile(`^Process (\d+): \S`)
	// Thread 42 (active+gil): "MainThread"
	pySpyThread = regexp.MustCompile(`^Thread (\d+|0x[0-9A-Fa-f]+) \((idle|active|active\+gil|gil)\)(?:: "(.*)")?$`)
	// Session.get (requests/sessions.py:671), or with --native: recv (libc.so.6)
	pySpyFrame = regexp.MustCompile(`^([^\s:]\S*[^\s:]|\w) \(([^()]+)\)$`)
	// Current thread 0x00007f (most recent call first): with [name] after the id from Python 3.14
	faultThread = regexp.MustCompile(`^(?:(?:Current t|T)hread (0x[0-9a-f]+)(?: \[(.*)\])?|Stack) \(most recent call first\):$`)
	// File "/app/pay.py", line 7 in charge
	faultFrame = regexp.MustCompile(`^File "(.*)", line (\d+|\?+) in (.+)$`)

	pySpyList = regexp.MustCompile(`\[\s*\{\s*"(?:pid|thread_id|thread_name|os_thread_id|active|owns_gil|frames|process_info)"`)
)

func hasLine(text, mark string, pattern *regexp.Regexp) bool {
	if !strings.Contains(text, mark) {
		return false
	}
	for _, line := range unwrappedLines(text) {
		if pattern.MatchString(line) {
			return true
		}
	}
	return false
}

func detectPySpy(text string) bool        { return hasLine(text, "Thread ", pySpyThread) }
func detectFaulthandler(text string) bool { return hasLine(text, "call first", faultThread) }
func detectPySpyJSON(text string) bool    { return format.HasJSON(text, "thread_id", "owns_gil") }

func pythonThread(name, id, status string) evidence.Thread {
	thread := evidence.Thread{Name: cmp.Or(name, "Thread "+id), Status: strings.Clone(status), State: evidence.Runnable}
	if status == "idle" {
		thread.State = evidence.Waiting
	}
	return thread
}

func parsePySpy(part format.Part, into *evidence.Set) (format.Result, error) {
	r := newStackReader(part, evidence.Python)
	for index, line := range r.lines {
		if match := pySpyProcess.FindStringSubmatch(line); match != nil {
			r.pid = int(integer(match[1]))
			r.startDump(index)
		} else if match := pySpyThread.FindStringSubmatch(line); match != nil {
			thread := pythonThread(match[3], match[1], match[2])
			if !strings.HasPrefix(match[1], "0x") {
				thread.NativeID = integer(match[1])
			}
			r.addThread(index, thread, match[1])
		} else if match := pySpyFrame.FindStringSubmatch(line); match != nil && r.thread != nil {
			r.pushFrame(r.thread, match[1], match[2])
		} else if strings.HasPrefix(line, "Thread ") {
			r.damaged(index, "its thread's header is damaged")
			r.thread = nil
		} else if r.thread != nil && pySpyFrame.MatchString(line+")") {
			r.damaged(index, "its frame is cut off")
		}
	}
	return r.store(into)
}

type pySpyTrace struct {
	PID      int
	ThreadID uint64 `json:"thread_id"`
	Name     string `json:"thread_name"`
	NativeID int64  `json:"os_thread_id"`
	Active   bool
	OwnsGIL  bool `json:"owns_gil"`
	Frames   []struct {
		Name, Filename string
		Line           int
	}
}

// parsePySpyJSON decodes thread by thread, so that a list that is cut off keeps its first ones.
func parsePySpyJSON(part format.Part, into *evidence.Set) (format.Result, error) {
	r := newStackReader(part, evidence.Python)
	for _, start := range jsonStarts(part.Text, pySpyList) {
		decoder := json.NewDecoder(strings.NewReader(part.Text[start.offset:]))
		_, err := decoder.Token()
		for first := true; err == nil && decoder.More(); first = false {
			var trace pySpyTrace
			if err = decoder.Decode(&trace); err != nil {
				break
			}
			if first || trace.PID != r.pid {
				r.pid = trace.PID
				r.startDump(start.index)
			}
			r.addPySpyTrace(start.index, trace)
		}
		if _, unclosed := decoder.Token(); err != nil || unclosed != nil {
			r.damaged(start.index, "the JSON that starts there is damaged or cut off")
		}
	}
	return r.store(into)
}

func (r *stackReader) addPySpyTrace(index int, trace pySpyTrace) {
	status := "idle"
	switch {
	case trace.Active && trace.OwnsGIL:
		status = "active+gil"
	case trace.Active:
		status = "active"
	case trace.OwnsGIL:
		status = "gil"
	}
	thread := pythonThread(trace.Name, "0x"+strconv.FormatUint(trace.ThreadID, 16), status)
	thread.NativeID = trace.NativeID
	r.addThread(index, thread, "")
	for _, frame := range trace.Frames {
		r.pushFrame(r.thread, frame.Name, frame.Filename+":"+strconv.Itoa(frame.Line))
	}
}

func parseFaulthandler(part format.Part, into *evidence.Set) (format.Result, error) {
	r := newStackReader(part, evidence.Python)
	for index, line := range r.lines {
		if match := faultThread.FindStringSubmatch(line); match != nil {
			id := cmp.Or(match[1], "0x0")
			r.addThread(index, evidence.Thread{Name: cmp.Or(match[2], "Thread "+id), ID: integer(id)}, id)
			r.dump.Partial = r.dump.Partial || match[1] == "" // all_threads=False
		} else if match := faultFrame.FindStringSubmatch(line); match != nil && r.thread != nil {
			r.pushFrame(r.thread, match[3], match[1]+":"+match[2])
			if match[3] == "<module>" && strings.HasPrefix(r.thread.Name, "Thread 0x") && !faultFrame.MatchString(nextLine(r.lines, index)) {
				r.thread.Name = "MainThread"
			}
		} else if strings.Contains(line, "hread 0x") {
			r.damaged(index, "its thread's header is damaged")
			r.thread = nil
		} else if strings.HasPrefix(line, `File "`) && !strings.Contains(line, ", in ") { // which is a traceback's
			r.damaged(index, "its frame is cut off, or has no thread")
		}
	}
	return r.store(into)
}
