package threaddump

import (
	"regexp"
	"strings"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

var (
	// The numbers and addresses in the names of generated classes differ from run to run.
	generatedSuffix = regexp.MustCompile(`(\$\$Lambda)(?:\$\d+)?(?:[/.](?:0x)?[0-9a-f]+)?(\.[^.]+)$|/(?:0x[0-9a-f]+|\d+)(\.[^.]+)$`)
	debuggerLine    = regexp.MustCompile(`@bci=\d+, line=(\d+)`)
)

// parseFrame reads "java.base@17/a.B.call(B.java:12)", "a.B.call(java.base@17/B.java:12)"
// or the debugger's "a.B.call(int) @bci=3, line=12 (Compiled frame)".
func parseFrame(text string) evidence.Frame {
	method, rest, _ := strings.Cut(text, "(")
	method = withoutModule(generatedSuffix.ReplaceAllString(strings.TrimSpace(method), "$1$2$3"))
	if strings.Contains(rest, "@bci=") {
		if match := debuggerLine.FindStringSubmatch(rest); match != nil {
			return evidence.Frame{Method: method, Location: "line " + match[1]}
		}
		return evidence.Frame{Method: method}
	}
	location, _, _ := strings.Cut(rest, ")")
	location, _, _ = strings.Cut(location, "(") // OpenJ9 adds "(Compiled Code)"
	return evidence.Frame{Method: method, Location: withoutModule(location)}
}

func withoutModule(text string) string { return text[strings.LastIndexByte(text, '/')+1:] }
