// Package plaintext makes untrusted text safe to show, and fits it to a width.
package plaintext

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/rivo/uniseg"
)

// Unsafe reports whether r can drive a terminal, or break or reorder a line.
func Unsafe(r rune) bool {
	if r >= ' ' && r <= '~' {
		return false
	}
	return unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) || r == 0xFFFE || r == 0xFFFF
}

// Block keeps the lines of s and spells out other control characters: ESC reads as \x1b.
func Block(s string) string {
	var safe strings.Builder
	for _, r := range strings.ReplaceAll(s, "\r\n", "\n") {
		switch {
		case r == '\t':
			safe.WriteString("    ")
		case r == '\n' || !Unsafe(r):
			safe.WriteRune(r)
		case r < 0x100:
			fmt.Fprintf(&safe, `\x%02x`, r)
		default:
			fmt.Fprintf(&safe, `\u%04x`, r)
		}
	}
	return safe.String()
}

// Line is Block on one line: each run of white space becomes a space.
func Line(s string) string { return strings.Join(strings.Fields(Block(s)), " ") }

// Width is how many terminal columns s takes.
func Width(s string) int { return uniseg.StringWidth(s) }

// Clip shortens s to at most that many characters, the last of them an ellipsis.
func Clip(s string, characters int) string {
	runes := []rune(s)
	if len(runes) <= characters {
		return s
	}
	return string(runes[:max(characters-1, 0)]) + "…"
}

// Wrap breaks s at spaces into lines of at most width columns.
// A word is split only if it is wider than a line.
func Wrap(s string, width int) []string {
	var lines []string
	line := ""
	for word := range strings.SplitSeq(s, " ") {
		switch {
		case line != "" && Width(line)+1+Width(word) <= width:
			line += " " + word
			continue
		case line != "":
			lines = append(lines, line)
		}
		pieces := split(word, width)
		lines = append(lines, pieces[:len(pieces)-1]...)
		line = pieces[len(pieces)-1]
	}
	return append(lines, line)
}

func split(word string, width int) []string {
	var pieces []string
	start, used := 0, 0
	for characters := uniseg.NewGraphemes(word); characters.Next(); {
		if used > 0 && used+characters.Width() > width {
			end, _ := characters.Positions()
			pieces = append(pieces, word[start:end])
			start, used = end, 0
		}
		used += characters.Width()
	}
	return append(pieces, word[start:])
}
