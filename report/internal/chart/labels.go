package chart

import (
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"

	"github.com/lagmortem/lagmortem/internal/plaintext"
)

// labels fits names into a picture. One that is too long, or that the font
// can't draw, is numbered and spelt out in a key.
type labels struct{ key []string }

const (
	keyLength  = 150 // characters of a name in the key
	keyEntries = 24
)

func (l *labels) fit(name string, room vg.Length) string {
	name = plaintext.Clip(plaintext.Line(name), keyLength)
	if drawable(name) && textWidth(name) <= room {
		return name
	}
	number := ""
	if len(l.key) < keyEntries {
		number = fmt.Sprintf("[%d] ", len(l.key)+1)
		l.key = append(l.key, number+name)
	}
	// What is left of the name is its end, which tells members and partitions apart.
	rest := []rune(name)
	for len(rest) > 0 && (!drawable(string(rest)) || textWidth(number+"…"+string(rest)) > room) {
		rest = rest[1:]
	}
	if len(rest) == 0 && number != "" {
		return strings.TrimSpace(number)
	}
	return number + "…" + string(rest)
}

// drawable reports whether the built-in font has all of s. It lacks Chinese, for one.
func drawable(s string) bool {
	face := font.DefaultCache.Lookup(labelFont, labelSize)
	return !slices.ContainsFunc([]rune(s), func(r rune) bool {
		glyph, err := face.Face.GlyphIndex(nil, r)
		return err != nil || glyph == 0
	})
}
