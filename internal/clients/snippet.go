package clients

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

// Snippet is settings that are ready to paste.
type Snippet struct {
	Title, Language, Text string
	// Caveat says how they may yet fail to take effect. It may be empty.
	Caveat string
}

// A form is one way to write settings down.
type form struct {
	title, language string
	head, foot      string
	// prefix comes before each key. It is the one that outranks all others, so that no line of the user's wins over it.
	prefix string
	// path comes before the prefix where the key stands on one line, and not under the head.
	path string
	line string // takes the key and the value
	// ownLines take the place of line for some of the Keys.
	ownLines  map[string]string
	inSeconds bool   // its times, where Kafka has milliseconds
	separator string // between lines, before the line break
	caveat    string
}

func propertiesForm(title, prefix string) form {
	return form{title: title, language: "properties", prefix: prefix, line: "%s=%d"}
}

func alwaysIn(f form) func(Profile) form { return func(Profile) form { return f } }

func (p Profile) form() form {
	for _, c := range []*client{p.framework(), p.library()} {
		if c.form != nil {
			return c.form(p)
		}
	}
	return unknown.form(p)
}

// ownKey returns the user's key for a setting where the form's would not be sure to win over it: a variable,
// a key under the application's own prefix, or another spelling of the form's own.
func (p Profile) ownKey(key string) (written string, needed bool) {
	written = p.Written[key]
	meant, known := Interpret(written)
	isVariable := written == strings.ToUpper(written)
	return written, known && (isVariable || meant.prefix == rankOwnPrefix || strings.Contains(written, "["))
}

// KeyToSet is the spelling of one of the Keys that takes effect whatever else the user's settings hold.
func (p Profile) KeyToSet(key string) string {
	if written, needed := p.ownKey(key); needed {
		return written
	}
	f := p.form()
	return f.path + f.prefix + p.Spelling(key)
}

// Assignment words one change for a sentence: "max_poll_records=10".
func (p Profile) Assignment(key string, value int64) string {
	return fmt.Sprintf("%s=%d", p.KeyToSet(key), p.InOwnUnit(key, value))
}

// InOwnUnit converts a value of one of the Keys to the number that the user writes.
func (p Profile) InOwnUnit(key string, value int64) int64 {
	if p.form().inSeconds && key != MaxPollRecords {
		return (value + 999) / 1000
	}
	return value
}

// Snippet writes values for some of the Keys as this application's settings are written.
func (p Profile) Snippet(values map[string]int64) Snippet {
	keys := slices.DeleteFunc(slices.Clone(Keys), func(key string) bool { _, set := values[key]; return !set })
	f := p.form()
	name := func(key string) string { return f.prefix + p.Spelling(key) }
	if slices.ContainsFunc(keys, func(key string) bool { _, needed := p.ownKey(key); return needed }) {
		f, name = p.flatForm(), p.KeyToSet
	}
	var lines []string
	for _, key := range keys {
		lines = append(lines, fmt.Sprintf(cmp.Or(f.ownLines[key], f.line), name(key), p.InOwnUnit(key, values[key])))
	}
	text := f.head + strings.Join(lines, f.separator+"\n") + "\n" + f.foot
	return Snippet{Title: f.title, Language: f.language, Text: text, Caveat: f.caveat}
}

// flatForm has each key whole on its line.
func (p Profile) flatForm() form {
	f := propertiesForm("in place of the same keys in your settings", "")
	if f.caveat = p.form().caveat; p.Form == evidence.SpringYAML {
		f.language, f.line = "yaml", "%s: %d"
	}
	return f
}
