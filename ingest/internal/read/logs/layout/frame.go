package layout

import "strings"

// IsFrame reports whether text, which is trimmed, is a call in a stack trace.
func IsFrame(text string) bool {
	switch {
	case strings.HasPrefix(text, "at ") || strings.HasPrefix(text, "at\t"):
		return strings.ContainsAny(text, "(/") || !strings.Contains(text[3:], " ")
	case strings.HasPrefix(text, "... "):
		return strings.HasSuffix(text, " more") || strings.HasSuffix(text, " omitted")
	case text == "" || isDigit(text[0]) || text[0] == '[' || text[0] == '{': // spares most of a log's lines
		return false
	}
	_, isLocation := GoLocation(text)
	return strings.HasPrefix(text, `File "`) || isLocation || IsGoCall(text)
}

// GoLocation reads the second line of a Go frame: "/app/pay.go:12 +0x1d".
func GoLocation(text string) (location string, found bool) {
	location, rest, _ := strings.Cut(text, " ")
	file := TrimNumber(location)
	found = len(file) < len(location) && (strings.HasSuffix(file, ".go:") || strings.HasSuffix(file, ".s:"))
	return location, found && (rest == "" || strings.HasPrefix(rest, "+0x") || strings.HasPrefix(rest, "fp=0x"))
}

// IsGoCall recognises the first line of a Go frame: "main.(*pay).charge(0xc000012345, {0x1, 0x2})".
func IsGoCall(text string) bool {
	if creator, found := strings.CutPrefix(text, "created by "); found {
		function, rest, _ := strings.Cut(creator, " ")
		return strings.Contains(function, ".") && (rest == "" || strings.HasPrefix(rest, "in goroutine "))
	}
	if !strings.HasSuffix(text, ")") {
		return false
	}
	open := strings.LastIndexByte(text, '(')
	if open <= 0 || strings.ContainsAny(text[:open], " \t=") {
		return false
	}
	arguments := text[open+1 : len(text)-1]
	onlyWords := strings.Trim(arguments, "0123456789abcdefx{}?,._ ") == "" && (arguments == "" || strings.ContainsAny(arguments, "x."))
	return onlyWords && (strings.Contains(text[:open], ".") || text[:open] == "panic")
}

// IsGoroutineHeader recognises "goroutine 7 [running]:".
func IsGoroutineHeader(text string) bool {
	rest, found := strings.CutPrefix(text, "goroutine ")
	return found && rest != "" && isDigit(rest[0]) && strings.Contains(rest, " [") && strings.HasSuffix(rest, ":")
}
