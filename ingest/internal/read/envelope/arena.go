package envelope

import "unsafe"

// arena copies many short texts into few allocations. A text is valid until the arena is emptied, so one that is
// kept for longer must be cloned. Fresh memory for each would have the garbage collector take a sixth of the time.
type arena struct{ bytes []byte }

func (a *arena) keep(text string) string {
	const mostShared = 2 * runSize // one that is never emptied must let go of what is no longer used
	if room := cap(a.bytes); len(text) > room-len(a.bytes) {
		a.bytes = make([]byte, 0, max(len(text), min(2*room, mostShared)))
	}
	a.bytes = append(a.bytes, text...)
	return view(a.bytes[len(a.bytes)-len(text):])
}

func (a *arena) empty() { a.bytes = a.bytes[:0] }

// view is text that is valid until its bytes are written to.
func view(text []byte) string { return unsafe.String(unsafe.SliceData(text), len(text)) }
