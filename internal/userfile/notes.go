package userfile

import (
	"regexp"
	"strings"
)

var notesKey = regexp.MustCompile(`(?i)^(title|ticket|severity|summary|impact|events|actions):`)

// IsNotes reports whether head is the start of a report's notes file. Left in the folder of
// evidence, its events would pass for a log.
func IsNotes(head string) bool {
	found := false
	for line := range strings.Lines(head) {
		if strings.ContainsAny(line[:1], " \t\r\n#-`") { // no key: a value, a comment, a list or a code fence
			continue
		}
		if found = notesKey.MatchString(line); !found {
			break
		}
	}
	return found
}
