// Package cite points to the lines that evidence was read from.
package cite

import (
	"cmp"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// Quote is a piece of evidence that a claim can point to.
type Quote struct {
	File string
	Line int
	Text string
	// Kind tells independent sources apart. All samples of a group's offsets and
	// members count as one, as they come from the same broker.
	Kind evidence.SourceKind
}

// Of quotes the line that an observation was read from.
func Of(origin evidence.Origin, kind evidence.SourceKind) Quote {
	return Quote{File: origin.File, Line: origin.Line, Text: origin.Text, Kind: kind}
}

// Evidence is the quote as a diagnosis holds it.
func (q Quote) Evidence() diagnosis.Evidence {
	line := evidence.Maybe[int]{Value: q.Line, Known: q.Line > 0}
	return diagnosis.Evidence{File: q.File, Line: line.Pointer(), Text: q.Text}
}

// InOrder compares two observations by time, and then by where they were read,
// so that the order of the inputs does not matter.
func InOrder(at, otherAt time.Time, origin, other evidence.Origin) int {
	return cmp.Or(at.Compare(otherAt), origin.CompareFile(&other), cmp.Compare(origin.Position(), other.Position()))
}
