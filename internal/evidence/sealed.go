package evidence

// Sealed carries a Set through a user's program, from ingest to analyze,
// without making its fields part of the public API.
type Sealed struct{ set *Set }

// Seal wraps a set.
func Seal(set *Set) Sealed { return Sealed{set: set} }

// Open unwraps a set. The zero Sealed holds no evidence.
func Open(sealed Sealed) *Set {
	if sealed.set == nil {
		return &Set{}
	}
	return sealed.set
}
