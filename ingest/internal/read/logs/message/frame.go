package message

import (
	"regexp"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/read/logs/layout"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/runtimes"
)

var (
	// File "/app/pay.py", line 8, in charge
	pythonFrame = regexp.MustCompile(`^File "(.*)", line (\d+),? in (.+)`)
	// at async Pay.charge (/app/pay.js:8:11), or at /app/pay.js:8:11
	nodeFrame = regexp.MustCompile(`^at (?:async )?(?:(.+?) \()?(?:file://)?([^()]+:\d+):\d+\)?(?: \{|,)?$`)
)

// parseFrame reads a line for which layout.IsFrame holds. Go names a function
// on the line above its file. The runtime is empty if the line names no call.
func parseFrame(text, above string) (evidence.Frame, evidence.Runtime) {
	if location, found := layout.GoLocation(text); found {
		if layout.IsGoCall(above) && strings.HasSuffix(above, ")") {
			above = above[:strings.LastIndexByte(above, '(')]
		}
		if strings.Contains(above, " ") { // "created by"
			return evidence.Frame{}, ""
		}
		return evidence.Frame{Method: above, Location: location}, evidence.Go
	}
	if strings.HasPrefix(text, "File ") {
		if match := pythonFrame.FindStringSubmatch(text); match != nil {
			return evidence.Frame{Method: match[3], Location: match[1] + ":" + match[2]}, evidence.Python
		}
	}
	call, found := strings.CutPrefix(text, "at")
	if strings.Count(text, ":") >= 2 && !strings.Contains(text, ".java:") {
		if match := nodeFrame.FindStringSubmatch(text); match != nil {
			if match[1] == "" {
				match[1] = "<anonymous>"
			}
			return evidence.Frame{Method: match[1], Location: match[2]}, evidence.Node
		}
	}
	method, location, called := strings.Cut(strings.TrimSpace(call), "(")
	method = method[strings.LastIndexByte(method, '/')+1:]
	if !found || !called || !strings.Contains(method, ".") || strings.Contains(method, " ") {
		return evidence.Frame{}, ""
	}
	location, _, _ = strings.Cut(location, ")")
	return evidence.Frame{Method: method, Location: location}, evidence.JVM
}

func isApplication(frame evidence.Frame, id evidence.Runtime) bool {
	runtime := runtimes.Of(id)
	return runtime != nil && runtime.IsApplication(frame)
}
