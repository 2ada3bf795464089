package message

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/read/logs/literal"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

func isDigit(b byte) bool     { return b-'0' < 10 }
func isLetter(b byte) bool    { return (b|0x20)-'a' < 26 }
func isWordByte(b byte) bool  { return isLetter(b) || isDigit(b) || b == '_' }
func isTopicByte(b byte) bool { return isWordByte(b) || b == '.' || b == '-' }
func isClassByte(b byte) bool { return isWordByte(b) || b == '.' || b == '$' }

func firstWord(text string) string {
	end := 0
	for end < len(text) && isClassByte(text[end]) {
		end++
	}
	return text[:end]
}

func lastWord(text string) string {
	start := len(text)
	for start > 0 && isClassByte(text[start-1]) {
		start--
	}
	return text[start:]
}

// endsInAny ignores ASCII case.
func endsInAny(text string, lowers ...string) bool {
	for _, lower := range lowers {
		if len(text) >= len(lower) && literal.HasPrefix(text[len(text)-len(lower):], lower) {
			return true
		}
	}
	return false
}

func number(word string) evidence.Maybe[int64] {
	if word == "" || len(word) > 18 || strings.Trim(word, "0123456789") != "" {
		return evidence.Maybe[int64]{}
	}
	n, err := strconv.ParseInt(word, 10, 64)
	return evidence.Maybe[int64]{Value: n, Known: err == nil}
}

func firstGroup(pattern *regexp.Regexp, text string) string {
	if match := pattern.FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return ""
}

func countOf(digits string) evidence.Maybe[int] {
	n := number(digits)
	return evidence.Maybe[int]{Value: int(n.Value), Known: n.Known}
}
