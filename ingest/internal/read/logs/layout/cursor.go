package layout

import "strings"

// cursor reads a line from left to right. A method that fails consumes nothing.
type cursor struct {
	text string
	at   int
}

func (c *cursor) peek() byte {
	if c.at < len(c.text) {
		return c.text[c.at]
	}
	return 0
}

func (c *cursor) skip(b byte) bool {
	if c.peek() != b {
		return false
	}
	c.at++
	return true
}

func (c *cursor) skipText(text string) bool {
	if !strings.HasPrefix(c.text[c.at:], text) {
		return false
	}
	c.at += len(text)
	return true
}

func (c *cursor) skipBlanks() {
	for isBlank(c.peek()) {
		c.at++
	}
}

// number reads up to 19 digits, and says how many.
func (c *cursor) number() (value int64, digits int) {
	rest := c.text[c.at:]
	for ; digits < min(len(rest), 19) && isDigit(rest[digits]); digits++ {
		value = value*10 + int64(rest[digits]-'0')
	}
	c.at += digits
	return value, digits
}

// fraction reads the digits after a decimal mark as microseconds.
func (c *cursor) fraction() (micros int64) {
	rest, digits := c.text[c.at:], 0
	scales := [...]int64{1e5, 1e4, 1e3, 100, 10, 1}
	for ; digits < len(rest) && isDigit(rest[digits]); digits++ {
		if digits < len(scales) {
			micros += int64(rest[digits]-'0') * scales[digits]
		}
	}
	c.at += digits
	return micros
}

// name reads one of names, in full or as its first three letters, and returns
// its place from 1, or 0.
func (c *cursor) name(names []string) int64 {
	end := c.at
	for end < len(c.text) && isLetter(c.text[end]) {
		end++
	}
	word := c.text[c.at:end]
	for i := 0; i < len(names) && len(word) >= 3; i++ {
		if name := names[i]; word[0]|0x20 == name[0] && len(word) <= len(name) && strings.EqualFold(word, name[:len(word)]) {
			c.at = end
			return int64(i + 1)
		}
	}
	return 0
}

func isDigit(b byte) bool  { return b-'0' < 10 }
func isLetter(b byte) bool { return (b|0x20)-'a' < 26 }
func isUpper(b byte) bool  { return b-'A' < 26 }
func isBlank(b byte) bool  { return b == ' ' || b == '\t' }

// until reads up to the next of the bytes in stops, or to the end.
func (c *cursor) until(stops string) string {
	start := c.at
	for c.at < len(c.text) && strings.IndexByte(stops, c.text[c.at]) < 0 {
		c.at++
	}
	return c.text[start:c.at]
}

// quoted reads a string from its opening quote.
func (c *cursor) quoted() (text string, escaped bool) {
	c.at++
	start := c.at
	for {
		next := strings.IndexByte(c.text[c.at:], '"')
		if next < 0 {
			c.at = len(c.text)
			text = c.text[start:]
			break
		}
		text = c.text[start : c.at+next]
		c.at += next + 1
		if (len(text)-len(strings.TrimRight(text, `\`)))%2 == 0 {
			break
		}
	}
	return text, strings.IndexByte(text, '\\') >= 0
}
