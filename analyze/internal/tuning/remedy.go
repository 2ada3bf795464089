package tuning

// Remedy says what consumer settings can do about a cause.
type Remedy struct {
	Change Change
	// Why says, where no setting is advised, why not and what to do instead.
	Why string
	// Standstill marks a fault that has nothing to do with speed, so that the group can't be sized from it.
	Standstill bool
	// HoldsHeartbeats marks a batch that outlasted the session, as no heartbeat was sent during it.
	HoldsHeartbeats bool
	// NeedsCapacity marks a group that works, and only has too much to do.
	NeedsCapacity bool
}

// Change is the kind of setting that would help.
type Change int

// The changes.
const (
	Undecided Change = iota // a slow batch may or may not be hiding behind the cause
	NoneHelps
	NoneNeeded
	SizeBatch
	SizeBatchIfSlow // the handler may be stuck instead
	LengthenSession
)

// WontFix is the remedy for a fault that settings would only hide.
func WontFix(why string) Remedy {
	return Remedy{Change: NoneHelps, Why: "Tuning will not fix this: " + why}
}

// NotThePollSettings is the remedy for a fault that lies outside the handler.
func NotThePollSettings(why string) Remedy {
	return Remedy{Change: NoneHelps, Why: "The poll settings are not the problem: " + why}
}

// NotYet is the remedy for trouble whose reason is not shown.
func NotYet(why string) Remedy {
	return Remedy{Change: Undecided, Why: "Change no setting yet: " + why}
}

// AtAnySpeed marks the fault as a Standstill.
func (r Remedy) AtAnySpeed() Remedy {
	r.Standstill = true
	return r
}

// ByCapacity marks the group as one that NeedsCapacity.
func (r Remedy) ByCapacity() Remedy {
	r.NeedsCapacity = true
	return r
}

// SizesBatch reports whether the cause is a batch that outlasts its limit, or may be.
func (r Remedy) SizesBatch() bool { return r.Change == SizeBatch || r.Change == SizeBatchIfSlow }
