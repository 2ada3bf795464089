// Package causal decides how sure each finding is, which findings explain which,
// and which one is the verdict. It names no cause: a rule says what its finding
// can bring about, when and where it began, and how each claim bears on it.
package causal

import "slices"

// Finding is what the reasoning needs to know of something that a rule found.
type Finding struct {
	Nature Nature
	Harm   Harm
	// Brings lists all that it can bring about, and Shows the effects of which it is an observation.
	Brings, Shows []Effect
	Timing
	Scope  Scope
	Claims []Claim
}

// Effect is something that a fault does to a consumer. Effects are only ever compared.
type Effect string

// Nature says what kind of statement a finding is.
type Nature int

const (
	// Exact names a fault.
	Exact Nature = iota
	// General names trouble and leaves its reason open, so even a guess may sharpen it.
	General
	// Trigger is a change that brings out a fault that was already there.
	Trigger
	// Circumstance makes a fault worse, and causes no trouble alone.
	Circumstance
	// Latent has done the group no harm so far.
	Latent
)

// Harm is how badly a finding, by itself, shows the group to be doing.
type Harm int

// The harms, from least to worst.
const (
	NoHarm       Harm = iota // such as an error line or a host's figures
	MemberStops              // which the other members may make up for
	FallsBehind              // the members work, and lag grows
	MembersDrop              // members lose their place in the group
	Standstill               // records wait, and nothing is committed
	PositionLost             // records are skipped or read again
)

func (f *Finding) bringsAny(effects []Effect) bool {
	return slices.ContainsFunc(effects, func(effect Effect) bool { return slices.Contains(f.Brings, effect) })
}

// canLead reports whether the finding may be a root cause.
func (f *Finding) canLead() bool {
	return (f.Nature == Exact || f.Nature == General) && !f.has(Contradicts)
}

// explains is the one test of cause and effect: a mechanism, a shared scope, and the right order in time.
func (f *Finding) explains(effect *Finding) bool {
	return f.mayBring(effect) && f.inTimeFor(effect, Timing.sustains)
}

// setOff reports whether the finding was there as the effect began, whether or not it lasted as long.
func (f *Finding) setOff(effect *Finding) bool {
	return f.mayBring(effect) && f.inTimeFor(effect, Timing.starts)
}

func (f *Finding) mayBring(effect *Finding) bool {
	if f == effect || !f.bringsAny(effect.Shows) || !f.Scope.Meets(effect.Scope) {
		return false
	}
	overrulesProof := !f.proved() && effect.proved() && effect.Nature != General
	return !overrulesProof
}

// inTimeFor applies a test of time. Where trouble reached its partitions at different times,
// it must hold on at least half of those that the two have in common.
func (f *Finding) inTimeFor(effect *Finding, test func(cause, effect Timing) bool) bool {
	common, passed := 0, 0
	for partition, timing := range effect.Scope.Timings {
		if !f.Scope.reaches(partition) {
			continue
		}
		common++
		if test(f.Timing, timing) {
			passed++
		}
	}
	if common == 0 {
		return test(f.Timing, effect.Timing)
	}
	return 2*passed >= common
}
