package terminal

import (
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/internal/plaintext"
	"github.com/lagmortem/lagmortem/report/internal/page"
)

// style is the parameters of an ANSI colour sequence.
type style string

const (
	plain  style = ""
	bold   style = "1"
	dim    style = "2"
	cyan   style = "36"
	yellow style = "33"
)

var moods = map[page.Mood]style{page.Good: "1;32", page.Unsure: "1;33", page.Bad: "1;31"}

// screen gathers wrapped lines.
type screen struct {
	width int
	color bool
	lines []string
}

func (s *screen) paint(look style, text string) string {
	if !s.color || look == plain || text == "" {
		return text
	}
	return "\x1b[" + string(look) + "m" + text + "\x1b[0m"
}

func (s *screen) blank() {
	if len(s.lines) > 0 && s.lines[len(s.lines)-1] != "" {
		s.lines = append(s.lines, "")
	}
}

// section puts a heading over the lines that write adds, if it adds any.
func (s *screen) section(heading string, write func()) {
	s.blank()
	start := len(s.lines)
	if write(); len(s.lines) > start {
		s.lines = slices.Insert(s.lines, start, s.paint(bold, heading))
	}
}

// hang wraps text behind lead, and indents its later lines to match.
func (s *screen) hang(lead string, look style, text string) { s.annotate(lead, look, text, "") }

// annotate is hang with a dim note, which follows the text on its last line if it fits there.
func (s *screen) annotate(lead string, look style, text, note string) {
	if text == "" {
		return
	}
	indent := strings.Repeat(" ", plaintext.Width(lead))
	room := s.width - len(indent)
	lines := plaintext.Wrap(text, room)
	lead = s.paint(dim, lead)
	for _, line := range lines {
		s.lines = append(s.lines, lead+s.paint(look, line))
		lead = indent
	}
	if note != "" && plaintext.Width(lines[len(lines)-1]+"  "+note) <= room {
		s.lines[len(s.lines)-1] += "  " + s.paint(dim, note)
	} else if note != "" {
		s.hang(indent, dim, note)
	}
}

// list is hang for items, and breaks lines between them where it can.
func (s *screen) list(lead string, items []string) {
	indent := strings.Repeat(" ", plaintext.Width(lead))
	for len(items) > 0 {
		line := items[0]
		for items = items[1:]; len(items) > 0 && plaintext.Width(indent+line+" · "+items[0]) <= s.width; items = items[1:] {
			line += " · " + items[0]
		}
		s.hang(lead, plain, line)
		lead = indent
	}
}

// command leaves the wrapping to the terminal, so that it can be copied whole.
func (s *screen) command(indent, command string) {
	for line := range strings.Lines(command) {
		s.lines = append(s.lines, indent+s.paint(cyan, strings.TrimSuffix(line, "\n")))
	}
}

// rows is how many rows the lines take in a terminal.
func (s *screen) rows() int {
	rows := 0
	for _, line := range s.lines {
		rows += max(1, (plaintext.Width(line)+s.width-1)/s.width)
	}
	return rows
}
