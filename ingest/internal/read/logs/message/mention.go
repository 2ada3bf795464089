package message

import (
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/read/logs/layout"
	"github.com/lagmortem/lagmortem/ingest/internal/read/logs/literal"
)

// usage is how a text uses the name of an exception or an error code.
type usage uint8

const (
	listed    usage = iota // as configuration: "retryOn=[FooException, BarException]", "fooExceptionBackoff=5s"
	mentioned              // in a sentence, which means it only at a level for trouble: "gave up after FooException"
	raised                 // "FooException: no luck", "error=FooException", "failed with FooException"
)

// isName tells an anchor that names an error from a phrase.
func isName(anchor string) bool {
	return !strings.ContainsFunc(strings.TrimSuffix(anchor, ":"), func(r rune) bool { return r > 127 || !isClassByte(byte(r)) })
}

// usageAt judges the name in text[from:to], which may be part of a longer one.
func usageAt(text string, from, to int) usage {
	nameEnd := to
	for from > 0 && isClassByte(text[from-1]) {
		from--
	}
	for to < len(text) && isClassByte(text[to]) {
		to++
	}
	word := strings.TrimRight(text[from:to], ".")
	before, after := text[strings.LastIndexByte(text[:from], '\n')+1:from], text[from+len(word):]
	outer, _, _ := strings.Cut(word, "$")
	switch isClass := layout.IsThrowable(word) || layout.IsThrowable(outer); {
	case from+len(word) > nameEnd && !isClass, strings.HasSuffix(before, "-XX:+"):
		return listed
	case strings.HasPrefix(strings.TrimLeft(after, " "), "="):
		if !isClass && strings.HasPrefix(after, "=true") { // OOMKilled=true
			return raised
		}
		return listed
	case strings.HasPrefix(after, ":"), strings.HasPrefix(after, "("), strings.HasPrefix(after, `": true`), strings.TrimSpace(before) == "" && !inList(before, after):
		return raised
	case inList(before, after):
		return listed
	default:
		return usageAfter(before, isClass)
	}
}

// inList reports whether a comma parts the name from that of another exception.
func inList(before, after string) bool {
	const marks = ` "'`
	previous, follows := strings.CutSuffix(strings.TrimRight(strings.TrimSuffix(before, "class "), marks), ",")
	next, precedes := strings.CutPrefix(strings.TrimLeft(after, marks), ",")
	next = strings.TrimPrefix(strings.TrimLeft(next, marks), "class ")
	return follows && layout.IsThrowable(lastWord(strings.TrimRight(previous, marks))) ||
		precedes && (layout.IsThrowable(firstWord(next)) || next == "" || next[0] == '\n')
}

// usageAfter judges a name by the words that lead up to it.
func usageAfter(before string, isClass bool) usage {
	lead := strings.TrimRight(strings.TrimSuffix(before, "class "), ` "'[{(<`)
	if key, isValue := strings.CutSuffix(lead, "="); isValue {
		switch {
		case namesAnError(lastWord(strings.TrimRight(key, " "))):
			return raised
		case isClass:
			return listed
		}
		return mentioned // {orders=TOPIC_AUTHORIZATION_FAILED}
	}
	if key, isValue := strings.CutSuffix(lead, ":"); isValue && namesAnError(lastWord(strings.TrimRight(key, `"`))) {
		return raised
	}
	if endsInAny(strings.TrimSuffix(lead, ":"), "caused by", "caught", "threw", "raised", "due to", "failed with", "failed", " was", "exception is") {
		return raised
	}
	return mentioned
}

// namesAnError tells the field that holds what went wrong from a setting about such things.
func namesAnError(key string) bool {
	return endsInAny(key, "err", "error", "exception", "cause", "reason", "code", "status", "type", "exc", "throwable") &&
		!literal.ContainsAny(key, "retry", "ignor", "skip", "fatal", "include", "exclude", "expect")
}

// usageOf judges an anchor that was found at a position. A phrase always counts.
func usageOf(anchor, text string, position int) usage {
	if !isName(anchor) {
		return raised
	}
	return usageAt(text, position, position+len(strings.TrimSuffix(anchor, ":")))
}

// leastUsage is what a name's usage must come to in a line, to count as that error.
func leastUsage(line *layout.Line) usage {
	if line.Level == layout.Info || line.Level == layout.Debug {
		return raised
	}
	return mentioned
}
