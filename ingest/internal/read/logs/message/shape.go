package message

import "strings"

// mask stands in a shape for a number, an id or a value.
const mask = '#'

// A statement shows in its first words. What follows is mostly its data.
const (
	shapeBytes = 80
	shapeWords = 12
)

// AppendShape appends the start of a message with every word that holds a digit
// masked, so that repeats of one statement come out equal.
func AppendShape(shape []byte, text string) []byte {
	start := len(shape)
	for at := 0; at < len(text) && len(shape)-start < shapeBytes && text[at] != '\n'; {
		word, numbered := wordAt(text[at:])
		switch {
		case word == "":
			shape = append(shape, text[at])
			at++
			continue
		case numbered:
			shape = appendMask(shape)
		default:
			shape = append(shape, word...)
		}
		at += len(word)
	}
	return shape
}

// AppendWorkShape is AppendShape for an application's per-record lines, which
// carry the record's data: values, quoted text and payloads are masked too.
func AppendWorkShape(shape []byte, text string, timed bool) []byte {
	words, isValue := 0, false
	for at := 0; at < len(text) && at < 4*shapeBytes && words < shapeWords; {
		word, numbered := wordAt(text[at:])
		if word != "" {
			if at += len(word); numbered || isValue {
				shape = appendMask(shape)
			} else {
				shape = append(shape, word...)
			}
			words, isValue = words+1, false
			continue
		}
		b := text[at]
		at++
		switch closing := strings.IndexByte(text[at:], b); {
		case b == '{' || b == '\n' || b == ':' && words >= 2 && !timed:
			return append(shape, " …"...)
		case (b == '"' || b == '\'') && closing >= 0 && (at == 1 || !isLetter(text[at-2])):
			shape, at = appendMask(shape), at+closing+1
		case b != ' ' && b != '\t':
			shape, isValue = append(shape, b), b == '='
		case len(shape) > 0 && shape[len(shape)-1] != ' ':
			shape = append(shape, ' ')
		}
	}
	return shape
}

const (
	letterClass = 1 + iota
	digitClass
)

var wordClass = func() (classes [256]uint8) {
	for b := range classes {
		switch {
		case isDigit(byte(b)):
			classes[b] = digitClass
		case isWordByte(byte(b)) || b == '-' || b == '.':
			classes[b] = letterClass
		}
	}
	return classes
}()

func wordAt(text string) (word string, numbered bool) {
	var seen uint8
	end := 0
	for ; end < len(text) && wordClass[text[end]] != 0; end++ {
		seen |= wordClass[text[end]]
	}
	return text[:end], seen&digitClass != 0
}

// appendMask writes one mask for a whole list, whatever its length.
func appendMask(shape []byte) []byte {
	if n := len(shape); n >= 3 && shape[n-3] == mask && shape[n-2] == ',' && shape[n-1] == ' ' {
		return shape[:n-2]
	}
	return append(shape, mask)
}
