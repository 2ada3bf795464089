package sections

import (
	"sort"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/format"
)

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
