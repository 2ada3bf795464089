package causal

import (
	"slices"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// Bearing is what a claim does for its finding.
type Bearing int

const (
	// ShowsImpact says what the trouble cost or where it lies, as any other cause's would.
	ShowsImpact Bearing = iota
	// Supports fits this cause better than its rivals.
	Supports
	// Proves leaves no ordinary explanation but this cause.
	Proves
	// Contradicts shows that this is not what holds the group up.
	Contradicts
)

// Claim is a statement's bearing, and the kinds of source that it rests on.
type Claim struct {
	Bearing Bearing
	Sources []evidence.SourceKind
}

func (f *Finding) has(bearing Bearing) bool {
	return slices.ContainsFunc(f.Claims, func(claim Claim) bool { return claim.Bearing == bearing })
}

func (f *Finding) proved() bool { return f.has(Proves) && !f.has(Contradicts) }

// Confidence follows from the bearings of the finding's claims, and from nothing else that a rule says.
func (f *Finding) Confidence() diagnosis.Confidence {
	switch {
	case !f.proved():
		return diagnosis.Possible
	case f.Onset.Known() && f.backedIndependently():
		return diagnosis.Confirmed
	}
	return diagnosis.Likely
}

// backedIndependently reports whether a claim speaks for the finding from a kind of source that a proof does not use.
func (f *Finding) backedIndependently() bool {
	for _, proof := range f.Claims {
		if proof.Bearing != Proves {
			continue
		}
		unused := func(kind evidence.SourceKind) bool {
			// A settings file says what someone meant to happen, not what did.
			return kind != evidence.KindSettings && !slices.Contains(proof.Sources, kind)
		}
		for _, other := range f.Claims {
			if (other.Bearing == Supports || other.Bearing == Proves) && slices.ContainsFunc(other.Sources, unused) {
				return true
			}
		}
	}
	return false
}
