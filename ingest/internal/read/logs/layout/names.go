package layout

import (
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/read/logs/literal"
)

// startsMessage recognises the bracketed prefixes that Kafka puts in its messages.
func startsMessage(inside string) bool {
	word, rest, spaced := strings.Cut(inside, " ")
	switch word {
	case "Consumer", "Producer", "AdminClient", "Worker", "ShareConsumer":
		return !spaced || strings.Contains(rest, "Id=")
	case "GroupCoordinator", "GroupMetadataManager", "Group", "GroupId", "Runner", "ConsumerGroup", "Connection":
		return true
	}
	return strings.HasPrefix(word, "thrd:") || strings.HasPrefix(word, "GroupId=")
}

// isLogger reports whether word is a dotted name, such as a class or a source file.
func isLogger(word string) bool {
	if word == "" || !isLetter(word[0]) || word[len(word)-1] == '.' {
		return false
	}
	dotted := false
	for i := range len(word) {
		switch b := word[i]; {
		case b == '.' || b == '$':
			dotted = true
		case b == '(' && dotted: // log4j's %l
			return true
		case !isLetter(b) && !isDigit(b) && b != '_' && b != '/':
			return false
		}
	}
	return dotted
}

// IsThrowable reports whether word is the name of an exception's class.
func IsThrowable(word string) bool {
	for _, suffix := range [...]string{"Exception", "Error", "Throwable"} {
		if strings.HasSuffix(word, suffix) {
			return isLetter(word[0]) && !strings.ContainsAny(word, "=/(")
		}
	}
	return false
}

const maybeThread, surelyThread = 1, 2

// threadScore rates a bracketed name, as applications also bracket request ids,
// their own name and the like.
func threadScore(name string) int {
	switch {
	case name == "" || strings.ContainsAny(name, ",=") && !strings.HasPrefix(name, "Thread[") || isTraceID(name):
		return 0
	case name == "main" || isNumbered(name) || strings.Contains(name, "| ") || literal.Contains(name, "thread"):
		return surelyThread
	case isUpper(name[0]) && !strings.ContainsAny(name, "-_ ") || strings.ContainsAny(name, ": "):
		return 0 // a class or a component
	}
	return maybeThread
}

func isNumbered(name string) bool {
	stem := TrimNumber(name)
	return len(stem) < len(name) && len(name)-len(stem) < 6 && (strings.HasSuffix(stem, "-") || strings.HasSuffix(stem, "#"))
}

// TrimNumber cuts the digits off the end of text.
func TrimNumber(text string) string {
	for text != "" && isDigit(text[len(text)-1]) {
		text = text[:len(text)-1]
	}
	return text
}

// isBareThread recognises the thread names that need no brackets to be told from a message.
func isBareThread(word string) bool {
	return word == "MainThread" || isNumbered(word) && (literal.Contains(word, "thread") || strings.Contains(word, "-C-"))
}

// isTraceID reports whether name is blank, a number, or hexadecimal ids.
func isTraceID(name string) bool {
	for i := range len(name) {
		if b := name[i]; !isDigit(b) && b-'a' >= 6 && b != '-' && b != ',' {
			return false
		}
	}
	return len(name) == 0 || len(name) >= 16 || !isLetter(name[0])
}
