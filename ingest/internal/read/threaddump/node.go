package threaddump

import (
	"cmp"
	"encoding/json"
	"regexp"
	"strings"
	"time"

	"github.com/lagmortem/lagmortem/ingest/internal/read/format"
	"github.com/lagmortem/lagmortem/ingest/internal/read/logs/layout"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// NodeReport reads Node's diagnostic report. One that a signal asked for is
// written between two callbacks, and so has no stack.
var NodeReport = format.Format{
	Name: "Node.js report", Kind: evidence.KindThreadDump, Detect: format.Matching(nodeReportStart, "reportversion"), Parse: parseNodeReport,
	Private: regexp.MustCompile(`"(?:environmentVariables": ?\{|commandLine": ?\[)((?:"(?:[^"\\]|\\.)*"|[^"}\]])*)`),
}

var nodeReportStart = regexp.MustCompile(`\{\s*"header":\s*\{\s*"reportVersion"`)

type nodeReport struct {
	header struct {
		Event, Trigger, Host string
		DumpEventTimeStamp   json.Number
		ProcessID            int
	}
	script struct {
		Message string
		Stack   []string
	}
	usage struct{ UserCPUSeconds, KernelCPUSeconds float64 }
}

// decode reads section by section, so that a report that is cut off keeps its first ones.
func (n *nodeReport) decode(text string) error {
	decoder := json.NewDecoder(strings.NewReader(text))
	_, err := decoder.Token()
	for err == nil && decoder.More() {
		var key json.Token
		if key, err = decoder.Token(); err != nil {
			break
		}
		switch key {
		case "header":
			err = decoder.Decode(&n.header)
		case "javascriptStack":
			err = decoder.Decode(&n.script)
		case "resourceUsage":
			err = decoder.Decode(&n.usage)
		default:
			err = decoder.Decode(&json.RawMessage{})
		}
	}
	if err == nil {
		_, err = decoder.Token()
	}
	return err
}

func parseNodeReport(part format.Part, into *evidence.Set) (format.Result, error) {
	r := newStackReader(part, evidence.Node)
	for _, start := range jsonStarts(part.Text, nodeReportStart) {
		var report nodeReport
		err := report.decode(part.Text[start.offset:])
		if report.header.ProcessID != 0 {
			r.addNodeReport(start.index, &report)
			into.Events = append(into.Events, report.crash(&r.dump)...)
		}
		if err != nil {
			r.damaged(start.index, "the JSON that starts there is damaged or cut off")
		}
	}
	return r.store(into)
}

func (r *stackReader) addNodeReport(index int, report *nodeReport) {
	r.pid = report.header.ProcessID
	r.startDump(index)
	r.dump.Host, r.dump.Text = cmp.Or(r.dump.Host, report.header.Host), "Node.js report: "+format.Excerpt(report.header.Event)
	const mostMillis, mostSeconds = 1 << 43, 1 << 32 // larger numbers would overflow as nanoseconds
	if millis := integer(report.header.DumpEventTimeStamp.String()); millis > 0 && millis < mostMillis {
		r.dump.At = time.UnixMilli(millis).UTC()
	}
	thread := evidence.Thread{Name: "main"}
	if seconds := report.usage.UserCPUSeconds + report.usage.KernelCPUSeconds; seconds > 0 && seconds < mostSeconds {
		thread.CPU = evidence.Known(time.Duration(seconds * float64(time.Second)))
	}
	r.addThread(index, thread, "")
	for _, line := range report.script.Stack {
		if function, location, found := layout.NodeFrame(line); found {
			r.pushFrame(r.thread, function, location)
			r.thread.State = evidence.Runnable
		}
	}
}

// crash is the error that ended the process, if that is why the report was written.
func (n *nodeReport) crash(dump *evidence.ThreadDump) []evidence.Event {
	event := evidence.Event{Origin: dump.Origin, Kind: evidence.OtherError, At: dump.At, Last: dump.At, Count: 1, EndedProcess: true}
	switch n.header.Trigger {
	case "Exception":
		event.Detail = format.Excerpt(n.script.Message)
	case "FatalError", "OOMError":
		if event.Detail = format.Excerpt(n.header.Event); strings.Contains(event.Detail, "out of memory") {
			event.Kind = evidence.OutOfMemory
		}
	default:
		return nil
	}
	return []evidence.Event{event}
}
