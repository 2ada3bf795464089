// Package transcript splits pasted terminal text into each command's output,
// and finds the host and the time of each. It knows no tool's format.
package transcript

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/lagmortem/lagmortem/ingest/internal/packed"
	"github.com/lagmortem/lagmortem/ingest/internal/read/format"
)

// File is what is known about a text apart from its content.
type File struct {
	Name     string
	Host     string         // given by the user; it outranks any prompt
	Zone     *time.Location // given by the user, or nil
	Modified time.Time
}

// Transcript is a text in pieces. A text without prompts or date lines is one piece.
type Transcript struct {
	Pieces []Piece
	Hosts  []string // named by prompts
	// Zone is nil unless the user or a date line gave one.
	Zone     *time.Location
	Warnings []string

	commands []mark
}

// Piece is the text between two prompts or date lines.
type Piece struct {
	Text packed.Text
	// These are as in format.Part.
	File, Host, Command string
	FirstLine           int
	Zone                *time.Location

	Timing
	Offset int // of Text in the whole text
	// Continues means that no prompt stands between the previous piece and this one.
	Continues bool
}

// Part is the piece as a format takes it, with the given text: all of the piece's, its head or none.
func (p Piece) Part(text string) format.Part {
	return format.Part{File: p.File, Text: text, FirstLine: p.FirstLine, Host: p.Host, Command: p.Command, Stamp: p.Stamp, Zone: p.Zone}
}

// Split cuts text, which has been through Clean, at prompts, date lines and watch headers.
func Split(text packed.Text, file File) Transcript {
	marks := scan(text)
	s := splitter{text: text, clock: clock{file: file}}
	command := ""
	for _, m := range marks {
		if m.kind == promptMark {
			command = m.command
		}
		if m.dated {
			s.clock.learn(m.read, command)
		}
	}
	s.timing = s.clock.start()
	s.datesFollow = datesFollowOutput(text, marks)
	offset, line := 0, 1
	for _, m := range marks {
		s.addPiece(offset, m.start, line)
		s.apply(m)
		if m.command != "" {
			s.result.commands = append(s.result.commands, m)
		}
		offset, line = m.end, m.line+m.lines
	}
	s.addPiece(offset, text.Len(), line)
	s.result.Warnings = s.clock.warnings
	s.result.Zone = cmp.Or(file.Zone, s.clock.zone)
	return s.result
}

type splitter struct {
	text        packed.Text
	clock       clock
	datesFollow bool
	result      Transcript

	host, command string
	continues     bool
	timing        Timing
	// sinceTime lists the commands that have printed something under the current timing.
	sinceTime []string
}

// datesFollowOutput recognises `while true; do COMMAND; date; done`: output
// comes first, and the text ends with a date.
func datesFollowOutput(text packed.Text, marks []mark) bool {
	first := slices.IndexFunc(marks, func(m mark) bool { return m.kind == dateMark })
	if first < 0 || slices.ContainsFunc(marks[first:], func(m mark) bool { return m.kind != dateMark }) {
		return false
	}
	above := 0
	if first > 0 {
		above = marks[first-1].end
	}
	// One line above the first date is a title.
	hasOutput := strings.Contains(strings.TrimSpace(text.Slice(above, marks[first].start).String()), "\n")
	return hasOutput && isBlank(text.Slice(marks[len(marks)-1].end, text.Len()))
}

func isBlank(text packed.Text) bool {
	return !text.Any(func(block string) bool { return strings.TrimSpace(block) != "" })
}

func (s *splitter) apply(m mark) {
	from := FromDateLine
	switch m.kind {
	case promptMark:
		from = fromPrompt
		s.enter(m.prompt)
	case watchMark:
		from = fromWatch
		s.enter(prompt{host: cmp.Or(m.host, s.host), command: m.command})
	case separatorMark:
		s.continues = false
	}
	if !m.dated {
		return
	}
	s.timing, s.sinceTime = s.clock.resolve(m.read, from, m.line), nil
	if last := len(s.result.Pieces) - 1; s.datesFollow && m.kind == dateMark && last >= 0 {
		s.result.Pieces[last].Timing = s.timing
	}
}

func (s *splitter) enter(typed prompt) {
	s.host, s.command, s.continues = typed.host, typed.command, false
	s.noteHost()
	if host, remote := remoteHost(typed.command); remote {
		s.host = host
		s.noteHost()
	}
	// The same command again, or any after a pause, ran at some later time that is not shown.
	if slices.Contains(s.sinceTime, s.command) || strings.HasPrefix(s.command, "sleep ") {
		s.timing.Stamp.Rough, s.sinceTime = !s.timing.Stamp.At.IsZero(), nil
	}
}

func (s *splitter) noteHost() {
	if s.host != "" && !slices.Contains(s.result.Hosts, s.host) {
		s.result.Hosts = append(s.result.Hosts, s.host)
	}
}

func (s *splitter) addPiece(start, end, line int) {
	text := s.text.Slice(start, end)
	if isBlank(text) {
		return
	}
	s.result.Pieces = append(s.result.Pieces, Piece{
		File: s.clock.file.Name, Text: text, FirstLine: line, Host: cmp.Or(s.clock.file.Host, s.host), Command: s.command,
		Zone: s.clock.localZone(), Timing: s.timing, Offset: start, Continues: s.continues,
	})
	s.continues = true
	if s.timing.Stamp.Exact() {
		s.sinceTime = append(s.sinceTime, s.command)
	}
}
