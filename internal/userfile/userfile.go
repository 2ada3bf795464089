// Package userfile holds what both the command line and ingest must know about a PATH.
package userfile

import (
	"os"
	"regexp"
	"strings"
)

var hostAndPath = regexp.MustCompile(`^([\pL\pN][\pL\pN._:-]*)=(.+)$`)

// SplitHost takes HOST=PATH apart. A file that has such a name is just a path.
func SplitHost(text string) (host, file string) {
	if match := hostAndPath.FindStringSubmatch(text); match != nil {
		if _, err := os.Lstat(text); err != nil {
			return match[1], match[2]
		}
	}
	return "", text
}

// IsReport reports whether head is the start of one of our own reports. They
// are often left in the folder of evidence, and they quote it.
func IsReport(head string) bool {
	return strings.Contains(head, "\n_Written by lagmortem.") ||
		strings.HasPrefix(head, "<!doctype html>") && strings.Contains(head, `<meta name="generator" content="lagmortem">`) ||
		strings.HasPrefix(head, "{\n  \"schema\": ") && strings.Contains(head, `"verdict": {`)
}
