package layout

import (
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// jsonFields walks the leaves of a JSON object. Unlike encoding/json it does not
// allocate, and gives what there is of a line that was cut off or redacted.
type jsonFields struct {
	cursor
	parents [8]string
	depth   int
	closed  bool
}

func (j *jsonFields) next(f *field) bool {
	for j.at < len(j.text) && !j.closed {
		switch j.text[j.at] {
		case '"':
			if j.member(f) {
				return true
			}
		case '}':
			j.at++
			j.closed = j.depth == 0
			j.depth = max(j.depth-1, 0)
		default:
			j.at++
		}
	}
	return false
}

// member reads a key, and reports whether a value other than an object follows.
func (j *jsonFields) member(f *field) bool {
	*f = field{parent: j.parents[min(j.depth, len(j.parents)-1)], root: j.parents[min(j.depth, 1)]}
	f.key, _ = j.quoted()
	j.skipBlanks()
	if !j.skip(':') {
		return false
	}
	j.skipBlanks()
	switch j.peek() {
	case '{':
		j.at++
		j.depth++
		j.parents[min(j.depth, len(j.parents)-1)] = f.key
		return false
	case '"':
		f.value, f.escaped = j.quoted()
	case '[':
		f.value = j.array()
	default:
		f.value = j.until(",} ")
	}
	return f.value != "null"
}

func (j *jsonFields) array() string {
	start := j.at
	for depth := 0; j.at < len(j.text); {
		switch j.text[j.at] {
		case '"':
			j.quoted()
			continue
		case '[':
			depth++
		case ']':
			depth--
		}
		if j.at++; depth == 0 {
			break
		}
	}
	return j.text[start:j.at]
}

func (p *Parser) valueOf(f field) string {
	if f.key == "MESSAGE" && len(f.value) > 2 && f.value[0] == '[' && strings.Trim(f.value, "[], 0123456789") == "" {
		return p.fromByteArray(f.value)
	}
	if !f.escaped {
		return f.value
	}
	start, text := len(p.scratch), f.value
	for {
		plain, rest, found := strings.Cut(text, `\`)
		p.write(plain)
		if !found || rest == "" {
			return p.since(start)
		}
		r, length := unescape(rest)
		if r != '\r' {
			p.scratch = utf8.AppendRune(p.scratch, r)
		}
		text = rest[length:]
	}
}

// unescape reads what follows a backslash.
func unescape(text string) (r rune, length int) {
	if at := strings.IndexByte("nrtbf", text[0]); at >= 0 {
		return rune("\n\r\t  "[at]), 1
	}
	r, ok := hexEscape(text)
	if !ok {
		return utf8.DecodeRuneInString(text)
	}
	if low, ok := hexEscape(strings.TrimPrefix(text[5:], `\`)); ok && utf16.IsSurrogate(r) && text[5] == '\\' {
		return utf16.DecodeRune(r, low), 11
	}
	return r, 5
}

func hexEscape(text string) (rune, bool) {
	if len(text) < 5 || text[0] != 'u' {
		return 0, false
	}
	code, err := strconv.ParseUint(text[1:5], 16, 16)
	return rune(code), err == nil
}

// fromByteArray reads journald's form of a message that has control characters.
func (p *Parser) fromByteArray(text string) string {
	start := len(p.scratch)
	for c := (cursor{text: text}); c.at < len(text); c.at++ {
		if value, digits := c.number(); digits > 0 {
			p.scratch = append(p.scratch, byte(value))
		}
	}
	return p.since(start)
}
