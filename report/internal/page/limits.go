package page

import (
	"cmp"
	"strings"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/internal/human"
	"github.com/lagmortem/lagmortem/internal/plaintext"
)

// Limits say how much of each kind a page holds.
type Limits struct {
	Groups   int // reported in full
	Overview int // groups listed
	Findings int
	Claims   int // of a finding
	Quotes   int // of a claim
	Lines    int // of a quote
	Charts   int
	Figures  int
	Moments  int
	Markers  int // of a group's charts that lead to a quote
	Rows     int // of a table of partitions or owners
	Items    int // of any other list
	Text     int // characters of a sentence, a quoted line or a command
	Name     int // characters of a name
	Names    int // characters of the names in a sentence, beyond which they are only counted
}

// List is the start of a list.
type List[T any] struct {
	Items   []T
	Omitted string // says what was left out, if anything was
}

func cut[From, To any](all []From, limit int, noun string, convert func(From) To) List[To] {
	var list List[To]
	for _, item := range all[:min(limit, len(all))] {
		list.Items = append(list.Items, convert(item))
	}
	list.Omitted = omitted(len(all)-limit, noun)
	return list
}

func omitted(count int, noun string) string {
	if count <= 0 {
		return ""
	}
	return human.Number(count) + " more " + human.Plural(count, noun) + " not shown."
}

// builder words a diagnosis within its limits.
type builder struct {
	Limits
	clock
	origin string // tells a baseline's files from the later run's, which may have the same names
}

// text is for the diagnosis's own sentences, whose times it gives in the display zone.
func (b builder) text(s string) string { return b.verbatim(b.localized(s)) }

func (b builder) verbatim(s string) string { return plaintext.Clip(plaintext.Line(s), b.Text) }

// name shortens in the middle, as paths, ids and frames differ most at their ends.
func (b builder) name(s string) string {
	runes := []rune(plaintext.Line(s))
	if len(runes) <= b.Name {
		return string(runes)
	}
	head := b.Name / 3
	return string(runes[:head]) + "…" + string(runes[len(runes)-(b.Name-head-1):])
}

// names lists the first few of all, and counts the rest.
func (b builder) names(all []string) string {
	const most = 5
	var shown []string
	for _, name := range all {
		longer := append(shown, b.name(name))
		if len(shown) == most || len(shown) > 0 && len(strings.Join(longer, ", ")) > b.Names {
			return strings.Join(shown, ", ") + " and " + human.Number(len(all)-len(shown)) + " more"
		}
		shown = longer
	}
	return strings.Join(shown, ", ")
}

// pasteable never shortens s: half a command is a different command.
func (b builder) pasteable(s string) string {
	s = strings.Trim(plaintext.Block(s), "\n")
	if len([]rune(s)) > b.Text {
		return "# Too long to show here; the JSON form has it."
	}
	return s
}

func (b builder) title(title string, cause diagnosis.Cause) string {
	return human.Capital(b.text(cmp.Or(title, strings.ReplaceAll(string(cause), "-", " "))))
}
