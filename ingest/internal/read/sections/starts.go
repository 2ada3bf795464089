package sections

import (
	"regexp"
	"slices"
	"sort"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/read/format"
	"github.com/lagmortem/lagmortem/ingest/internal/read/formats"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// start is where a format's text begins.
type start struct {
	offset int
	format *format.Format
}

var paragraphEnd = regexp.MustCompile(`\n(?:[ \t]*\n)+`)

// findStarts goes paragraph by paragraph. One that no format knows belongs to the one above.
func findStarts(text string) []start {
	var starts []start
	offset, claimed := 0, 0
	for _, gap := range append(paragraphEnd.FindAllStringIndex(text, -1), []int{len(text), len(text)}) {
		for _, s := range startsIn(Head(text[offset:gap[1]])) {
			if len(starts) == 0 {
				starts = append(starts, start{0, s.format})
			} else if starts[len(starts)-1].format != s.format {
				starts = append(starts, start{withLeadIn(text, claimed, offset+s.offset), s.format})
			}
			claimed = offset + s.offset + 1
		}
		offset = gap[1]
	}
	return starts
}

// withoutEnclosedSettings leaves a container's environment, or a Secret's data, to the format that sifts it.
func withoutEnclosedSettings(starts []start, text string) []start {
	isSettings := func(s start) bool { return s.format.Kind == evidence.KindSettings }
	if !slices.ContainsFunc(starts, isSettings) {
		return starts
	}
	whole := Detect(text)
	if (whole == nil || whole.Sift == nil) && !slices.ContainsFunc(starts, func(s start) bool { return s.format.Sift != nil }) {
		return starts
	}
	starts = slices.CompactFunc(slices.DeleteFunc(starts, isSettings), func(a, b start) bool { return a.format == b.format })
	if len(starts) > 0 {
		starts[0].offset = 0
	}
	return starts
}

// leadIn matches the first lines of an output, where they come before anything that its format knows.
var leadIn = regexp.MustCompile(`(?m)^(?:\d+:\n)?(?:[\d-]{10} [\d:]{8}\n)?Full thread dump |^Process \d+: |^top - \d|^Linux \d+\.\d`)

func withLeadIn(text string, from, offset int) int {
	if from < offset {
		if found := leadIn.FindAllStringIndex(text[from:offset], -1); found != nil && found[len(found)-1][0] > 0 {
			return from + found[len(found)-1][0]
		}
	}
	return offset
}

// startsIn finds the formats of one paragraph, in order.
func startsIn(paragraph string) []start {
	var starts []start
	for i := range formats.All {
		if formats.All[i].Detect(paragraph) {
			starts = append(starts, start{0, &formats.All[i]})
		}
	}
	if len(starts) < 2 {
		return starts
	}
	var taken []span
	var distinct []start
	for _, s := range starts {
		// Of two formats that know the same lines, the first in the list reads them.
		if mark := signature(paragraph, s.format); !slices.ContainsFunc(taken, mark.overlaps) {
			taken, distinct = append(taken, mark), append(distinct, start{mark.from, s.format})
		}
	}
	slices.SortFunc(distinct, func(a, b start) int { return a.offset - b.offset })
	distinct[0].offset = 0
	return distinct
}

type span struct{ from, to int }

func (s span) overlaps(other span) bool { return s.from < other.to && other.from < s.to }

// signature finds, by bisection, the first few lines that a format knows in text that it detects.
func signature(text string, known *format.Format) span {
	borders := []int{0}
	for line := range strings.Lines(text) {
		borders = append(borders, borders[len(borders)-1]+len(line))
	}
	last := sort.Search(len(borders)-1, func(i int) bool { return known.Detect(text[:borders[i]]) })
	past := sort.Search(last, func(i int) bool { return !known.Detect(text[borders[i]:borders[last]]) })
	return span{borders[max(past-1, 0)], borders[last]}
}
