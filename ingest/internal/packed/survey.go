package packed

// Survey is a question about a block's text. A packed block remembers the answer, and is not unpacked for it again.
type Survey[T any] struct{ answer func(block string) T }

// NewSurvey takes a function that depends on nothing but the text, and whose result keeps none of it alive.
func NewSurvey[T any](answer func(block string) T) *Survey[T] { return &Survey[T]{answer} }

// Of answers for one of a text's Blocks.
func (s *Survey[T]) Of(part Text) T {
	whole := part.wholeBlock()
	if whole == nil {
		return s.answer(part.String())
	}
	known, found := whole.answers.Load(s)
	if !found {
		known = s.answer(part.String())
		whole.answers.Store(s, known)
	}
	return known.(T)
}
