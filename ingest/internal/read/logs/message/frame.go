package message

import (
	"regexp"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/read/logs/layout"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/runtimes"
)

// File "/app/pay.py", line 8, in charge
var pythonFrame = regexp.MustCompile(`^File "(.*)", line (\d+),? in (.+)`)

var jvmLocation = regexp.MustCompile(`^(?:\S+\.\w+(?::-?\d+)?|\S+:\d+|Native Method|Unknown Source|<generated>)$`)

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
	if function, location, found := layout.NodeFrame(text); found {
		return evidence.Frame{Method: function, Location: location}, evidence.Node
	}
	call, found := strings.CutPrefix(text, "at")
	method, location, called := strings.Cut(strings.TrimSpace(call), "(")
	method = method[strings.LastIndexByte(method, '/')+1:]
	if !found || !called || !strings.Contains(method, ".") || strings.Contains(method, " ") {
		return evidence.Frame{}, ""
	}
	location, _, _ = strings.Cut(location, ")")
	if !jvmLocation.MatchString(location) {
		return evidence.Frame{Method: method}, "" // .NET has the parameters there
	}
	return evidence.Frame{Method: method, Location: location}, evidence.JVM
}

func isApplication(frame evidence.Frame, id evidence.Runtime) bool {
	if runtime := runtimes.Of(id); runtime != nil {
		return runtime.IsApplication(frame)
	}
	root, _, _ := strings.Cut(frame.Method, ".")
	return root != "" && root != "System" && root != "Microsoft" && root != "Confluent"
}
