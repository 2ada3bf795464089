package evidence

// Maybe is a value that a source may not give. Its zero value is "unknown",
// so a missing number can't pass for 0.
type Maybe[T comparable] struct {
	Value T
	Known bool
}

// Known wraps a value that was observed.
func Known[T comparable](value T) Maybe[T] { return Maybe[T]{Value: value, Known: true} }

// Or returns the value, or fallback if it is unknown.
func (m Maybe[T]) Or(fallback T) T {
	if m.Known {
		return m.Value
	}
	return fallback
}

// Pointer returns the value, or nil if it is unknown.
func (m Maybe[T]) Pointer() *T {
	if !m.Known {
		return nil
	}
	return &m.Value
}
