package envelope

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// lenient takes what encoding/json takes.
var lenient = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}

// storage is the memory of values.
type storage struct {
	texts arena
	room  []value
}

// empty spoils the values so far.
func (s *storage) empty() {
	s.texts.empty()
	s.room = s.room[:0]
}

// builder makes values. They share their allocations, of which a large export would otherwise need a hundred million.
type builder struct {
	storage
	open     []value // the members and elements so far of all that has not ended
	unquoted []byte

	document bytes.Buffer
	decoder  jsontext.Decoder // of the document
}

func (b *builder) read(from *jsontext.Decoder) (v value, err error) {
	if v.kind = from.PeekKind(); v.kind != anObject && v.kind != aList {
		v.text, err = b.readText(from)
		return v, err
	}
	first := len(b.open)
	_, err = from.ReadToken()
	for err == nil && !isEnd(from.PeekKind()) {
		var key string
		var next value
		if v.kind == anObject {
			key, err = b.readText(from)
		}
		if err == nil {
			next, err = b.read(from)
			next.key = key
			b.open = append(b.open, next)
		}
	}
	if err == nil {
		_, err = from.ReadToken()
		v.inner = b.keep(b.open[first:])
	}
	b.open = b.open[:first]
	return v, err
}

func isEnd(kind jsontext.Kind) bool { return kind == '}' || kind == ']' }

func (b *builder) readText(from *jsontext.Decoder) (string, error) {
	raw, err := from.ReadValue()
	switch {
	case err != nil:
		return "", err
	case raw[0] != '"':
	case bytes.IndexByte(raw, '\\') < 0 && utf8.Valid(raw):
		raw = raw[1 : len(raw)-1]
	default:
		b.unquoted, _ = jsontext.AppendUnquote(b.unquoted[:0], raw) // it replaces what is not UTF-8
		raw = b.unquoted
	}
	return b.texts.keep(view(raw)), nil
}

// keep returns a copy, which is never nil.
func (b *builder) keep(values []value) []value {
	return append(b.allot(len(values)), values...)
}

// allot returns an empty list with room for some values.
func (b *builder) allot(count int) []value {
	if b.room == nil || count > cap(b.room)-len(b.room) {
		b.room = make([]value, 0, max(count, 2*cap(b.room)))
	}
	start := len(b.room)
	b.room = b.room[:start+count]
	return b.room[start : start : start+count]
}

// objectIn decodes text that is one JSON object.
func (b *builder) objectIn(text string) (object, bool) {
	if text = strings.TrimSpace(text); !strings.HasPrefix(text, "{") {
		return nil, false
	}
	b.document.Reset()
	b.document.WriteString(text)
	b.decoder.Reset(&b.document, lenient...)
	decoded, err := b.read(&b.decoder)
	return decoded.inner, err == nil && b.decoder.InputOffset() == int64(len(text))
}
