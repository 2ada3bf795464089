// Package format is the contract between ingest and the readers of text
// evidence. Logs are not read through it: they are too large to hold, and go
// through the streaming reducer.
package format

import (
	"regexp"
	"time"

	"github.com/lagmortem/lagmortem/ingest/internal/packed"
	"github.com/lagmortem/lagmortem/ingest/internal/read/logs/literal"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// Format reads one kind of text evidence.
type Format struct {
	Name string // "describe table"
	Kind evidence.SourceKind
	// Detect reports whether text, which is at most the first HeadSize bytes of
	// a part, is in this format. It must say no to an application's log.
	Detect func(text string) bool
	// Command, if set, matches commands whose output is in this format although
	// Detect can't tell, such as nproc's lone number.
	Command *regexp.Regexp
	// Private, if set, matches in its first group what no reader needs and a
	// bundle must not hold, such as a process's environment.
	Private *regexp.Regexp
	// Sift is for a format whose text is mostly not for a bundle, and may hold anything, even what other formats
	// detect. It returns what Parse needs of a part, and the lines that are not in this format. Both keep the lines' numbers.
	Sift func(text string) (kept, foreign string)
	// Trim is for a format of which Parse uses some lines or words, while the others may hold anything. It returns
	// the part's text without those, in the same format and with the same line numbers, and warns of what that hides.
	Trim func(part Part, result *Result) (string, error)
	// Dated marks a format in which every record has its full time, so that the file's own does not matter.
	Dated bool
	// Parse adds what the part holds to the set. A bad line costs that line; an
	// error means that the part is in this format and nothing in it can be used.
	Parse func(part Part, into *evidence.Set) (Result, error)
	// ParseLong, if set, is Parse for a text that may be too long to unpack at once. The part's own Text is empty.
	ParseLong func(part Part, text packed.Text, into *evidence.Set) (Result, error)
	// Independent marks a Parse that does not look at what the set holds, so that several parts can be parsed at once.
	// It must keep none of the text alive, as files in such a format are held packed.
	Independent bool
}

// HeadSize is how much text Detect is shown.
const HeadSize = 64 << 10

// Part is a file, or one command's output in a transcript, without the prompt
// and the date or watch line above it.
type Part struct {
	File      string
	Text      string // valid UTF-8 with LF line ends and no terminal escapes
	FirstLine int    // the line of the file that Text starts at, from 1
	Host      string // from HOST=PATH or a shell prompt
	Command   string // typed at that prompt, if there was one
	// Stamp is from a date or watch line above the part, else from the file's
	// name, else from its modification time. It also dates a bare time of day.
	Stamp evidence.Stamp
	Zone  *time.Location // of times that name none; never nil
}

// Origin points to the line at index, counted from 0 within Text.
func (p Part) Origin(index int, text string) evidence.Origin {
	return evidence.Origin{File: p.File, Line: p.FirstLine + index, Text: text, Subject: evidence.Subject{Host: p.Host}}
}

// Matching is a Detect for text that matches a pattern. Every format is asked about every paragraph, so the
// pattern is tried only where one of the words is, in any letter case. They are in lower case, and each match holds one.
func Matching(pattern *regexp.Regexp, words ...string) func(text string) bool {
	return func(text string) bool { return literal.ContainsAny(text, words...) && pattern.MatchString(text) }
}
