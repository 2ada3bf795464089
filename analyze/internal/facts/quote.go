package facts

import "github.com/lagmortem/lagmortem/internal/evidence"

// Quote is a piece of evidence that a claim can point to.
type Quote struct {
	File string
	Line int
	Text string
	// Kind tells independent sources apart. All views of a group's offsets and
	// members count as one, as they come from the same broker.
	Kind evidence.SourceKind
}

func quote(origin evidence.Origin, kind evidence.SourceKind) Quote {
	return Quote{File: origin.File, Line: origin.Line, Text: origin.Text, Kind: kind}
}
