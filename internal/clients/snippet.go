package clients

import (
	"fmt"
	"strings"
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
	prefix    string
	line      string // takes the key and the value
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

// Assignment words one change for a sentence: "max_poll_records=10".
func (p Profile) Assignment(key string, value int64) string {
	return fmt.Sprintf("%s%s=%d", p.form().prefix, p.Spelling(key), value)
}

// Snippet writes values for some of the Keys as this application's settings are written.
func (p Profile) Snippet(values map[string]int64) Snippet {
	f := p.form()
	var lines []string
	for _, key := range Keys {
		if value, ok := values[key]; ok {
			lines = append(lines, fmt.Sprintf(f.line, f.prefix+p.Spelling(key), value))
		}
	}
	text := f.head + strings.Join(lines, f.separator+"\n") + "\n" + f.foot
	return Snippet{Title: f.title, Language: f.language, Text: text, Caveat: f.caveat}
}
