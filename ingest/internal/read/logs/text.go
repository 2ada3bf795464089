package logs

import (
	"strings"
	"unsafe"
)

// view reads bytes as a string without copying them. Blocks are reused, so
// whatever outlives one must be cloned.
func view(data []byte) string { return unsafe.String(unsafe.SliceData(data), len(data)) }

// plainSpaces undoes the no-break spaces of text that was copied from a web page.
func plainSpaces(text string) string { return strings.ReplaceAll(text, "\u00a0", " ") }

func lineAt(text string, start int) string {
	text = text[start:]
	if end := strings.IndexByte(text, '\n'); end >= 0 {
		return text[:end]
	}
	return text
}

func cut(text string, limit int) string { return text[:min(len(text), limit)] }

// shorten is cut for text that is kept. It leaves no part of a word, as half
// of "postgres://shop:secret@db" would no longer be known for a secret.
func shorten(text string, limit int) string {
	const longestWord = 200
	if len(text) <= limit {
		return text
	}
	from := max(limit-longestWord, 0)
	if end := strings.LastIndexAny(text[from:limit+1], " \t\""); end >= 0 {
		return text[:from+end]
	}
	return text[:limit]
}
