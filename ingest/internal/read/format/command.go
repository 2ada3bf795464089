package format

import (
	"regexp"
	"strings"
)

// Option returns what follows a flag, given as a pattern, in the part's command.
// It is empty if the flag is repeated, or if the shell would have expanded it.
func (p Part) Option(flag string) string {
	if p.Command == "" {
		return ""
	}
	pattern := regexp.MustCompile(`(?:^|\s)` + flag + `[ =]+(?:"([^"]*)"|'([^']*)'|([^\s;|'"]+))`)
	matches := pattern.FindAllStringSubmatch(p.Command, -1)
	if len(matches) != 1 {
		return ""
	}
	value := matches[0][1] + matches[0][2] + matches[0][3]
	if strings.ContainsAny(value, "$`") {
		return ""
	}
	return value
}
