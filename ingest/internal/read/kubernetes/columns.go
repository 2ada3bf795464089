package kubernetes

import (
	"regexp"
	"strings"
	"time"

	"github.com/lagmortem/lagmortem/ingest/internal/read/cells"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// columns is the header of one of kubectl's tables.
type columns struct {
	names     []string // in upper case
	starts    []int    // in the line, if it is aligned with spaces
	separator rune
}

// row holds a line's cells by the names of their columns.
type row map[string]string

var (
	columnName = regexp.MustCompile(`(?i)(?:last|first) seen|nominated node|readiness gates|\S+`)
	// A cell is a word, a count with its age, an age with its count, or an autoscaler's list of targets.
	cellText = regexp.MustCompile(`(?:[\w-]+: )?\S+/\S+(?: \(avg\))?(?:, (?:[\w-]+: )?\S+/\S+(?: \(avg\))?)*(?: \+ \d+ more\S*)?|` +
		`\S+(?: \((?:\S+ ago|x\d+ over \S+)\))?`)
)

func columnsOf(line string) columns {
	c := columns{separator: cells.AlignedSeparator(line)}
	if c.separator != cells.Blanks {
		c.names = cells.Split(strings.ToUpper(line), c.separator)
		return c
	}
	for _, at := range columnName.FindAllStringIndex(line, -1) {
		c.names, c.starts = append(c.names, strings.ToUpper(line[at[0]:at[1]])), append(c.starts, at[0])
	}
	return c
}

// read returns nil for a line with too few cells.
func (c columns) read(line string) row {
	var values []string
	switch {
	case c.separator != cells.Blanks:
		values = cells.Split(line, c.separator)
	case c.isAligned(line):
		for i, start := range c.starts {
			end := len(line)
			if i+1 < len(c.starts) {
				end = c.starts[i+1]
			}
			values = append(values, strings.TrimSpace(line[start:end]))
		}
	default:
		found := cellText.FindAllStringIndex(line, len(c.names))
		for i, at := range found {
			if i == len(c.names)-1 && c.names[i] == "MESSAGE" {
				at[1] = len(line)
			}
			values = append(values, strings.TrimSpace(line[at[0]:at[1]]))
		}
	}
	if len(values) < len(c.names) {
		return nil
	}
	read := row{}
	for i, name := range c.names {
		read[name] = values[i]
	}
	return read
}

// isAligned reports whether a line has kubectl's gap before every column. Only then can a cell be told to be empty.
func (c columns) isAligned(line string) bool {
	for _, start := range c.starts[1:] {
		if start >= len(line) || start < 2 || line[start-2:start] != "  " {
			return false
		}
	}
	return line[c.starts[len(c.starts)-1]] != ' '
}

var (
	ageText  = regexp.MustCompile(`^(?:\d{1,4}[ydhms]){1,2}$`)
	agePart  = regexp.MustCompile(`(\d+)([ydhms])`)
	ageUnits = map[string]time.Duration{
		"s": time.Second, "m": time.Minute, "h": time.Hour, "d": 24 * time.Hour, "y": 365 * 24 * time.Hour,
	}
)

// ageOf reads "3m17s". It is unknown for kubectl's "<unknown>" and "<invalid>".
func ageOf(text string) moment {
	if !ageText.MatchString(text) {
		return moment{}
	}
	var age time.Duration
	for _, part := range agePart.FindAllStringSubmatch(text, -1) {
		age += time.Duration(number(part[1])) * ageUnits[part[2]]
	}
	m := moment{age: evidence.Known(age)}
	// How finely kubectl prints an age depends on the age alone; see apimachinery's duration.HumanDuration.
	switch {
	case age < 10*time.Minute:
		m.slack = time.Second
	case age < 8*time.Hour:
		m.slack = time.Minute
	case age < 8*ageUnits["d"]:
		m.slack = time.Hour
	default:
		m.slack = ageUnits["d"]
	}
	return m
}
