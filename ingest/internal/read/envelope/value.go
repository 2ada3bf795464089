package envelope

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// value is any JSON value, or a table's cell. Shippers choose the fields, so no struct can.
type value struct {
	key   string // under which an object has it
	kind  jsontext.Kind
	text  string  // of a string, a number or a boolean
	inner []value // an object's members, or a list's elements
}

// object is the members of a JSON object, or a table's row by its columns.
type object []value

const (
	aString  jsontext.Kind = '"'
	aNull    jsontext.Kind = 'n'
	anObject jsontext.Kind = '{'
	aList    jsontext.Kind = '['
)

func textValue(key, text string) value { return value{key: key, kind: aString, text: text} }

// get returns a value of no kind if there is none under the key.
func (o object) get(key string) value {
	for i := len(o) - 1; i >= 0; i-- {
		if o[i].key == key {
			return o[i]
		}
	}
	return value{}
}

func (v value) members() object {
	if v.kind != anObject {
		return nil
	}
	return v.inner
}

// asText reads a value. Elasticsearch's "fields" and Splunk give theirs as lists.
func (v *value) asText() (string, bool) {
	if v.kind != aList {
		return v.text, v.kind != anObject && v.kind != aNull && v.kind != 0
	}
	var lines []string
	for i := range v.inner {
		if text, ok := v.inner[i].asText(); ok {
			lines = append(lines, text)
		}
	}
	return strings.Join(lines, "\n"), lines != nil
}

func (v value) isNumber() bool {
	text, _ := v.asText()
	return text != "" && strings.Trim(text, "0123456789") == ""
}

// encodable is the value as encoding/json takes it.
func (v value) encodable() any {
	switch v.kind {
	case aString:
		return v.text
	case anObject:
		members := map[string]any{}
		for _, member := range v.inner {
			members[member.key] = member.encodable()
		}
		return members
	case aList:
		elements := make([]any, len(v.inner))
		for i, element := range v.inner {
			elements[i] = element.encodable()
		}
		return elements
	case 0: // a pair without its value
		return nil
	}
	return json.RawMessage(v.text)
}

var typeKeys = []string{"stringValue", "intValue", "doubleValue", "boolValue"}

// makePlain undoes the ways in which OTLP and CloudWatch spell an object: as a list of
// {"key": …, "value": …} or {"field": …, "value": …}, and with each value under the name of its type.
func (v *value) makePlain() {
	if v.kind == aList && len(v.inner) > 0 && !slices.ContainsFunc(v.inner, func(pair value) bool { return keyOf(pair).kind != aString }) {
		for i, pair := range v.inner {
			v.inner[i] = pair.members().get("value")
			v.inner[i].key = keyOf(pair).text
		}
		v.kind = anObject
	}
	if v.kind != anObject {
		return
	}
	for i := range v.inner {
		v.inner[i].makePlain()
	}
	if len(v.inner) == 1 && slices.Contains(typeKeys, v.inner[0].key) {
		v.kind, v.text, v.inner = v.inner[0].kind, v.inner[0].text, v.inner[0].inner
	}
}

func keyOf(pair value) value {
	if key := pair.members().get("key"); key.kind == aString {
		return key
	}
	return pair.members().get("field")
}

// keysOf lists an object's fields as the user would write them.
func keysOf(from object) (keys []string) {
	for _, member := range from {
		if member.kind != anObject {
			keys = append(keys, member.key)
		}
		for _, innerKey := range keysOf(member.members()) {
			keys = append(keys, member.key+"."+innerKey)
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// lenient takes what encoding/json takes.
var lenient = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}

// builder makes values. They share their allocations, of which a large export would otherwise need a hundred million.
type builder struct {
	texts    arena
	room     []value // of those that were made; its owner empties it when they are no longer needed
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
	return b.texts.keepBytes(raw), nil
}

// keep returns a copy, which is never nil.
func (b *builder) keep(values []value) []value {
	if b.room == nil || len(values) > cap(b.room)-len(b.room) {
		b.room = make([]value, 0, max(len(values), 2*cap(b.room)))
	}
	b.room = append(b.room, values...)
	return slices.Clip(b.room[len(b.room)-len(values):])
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

// arena copies many short texts into few allocations. One that is kept for long must be cloned.
type arena struct{ strings.Builder }

func (a *arena) makeRoom(size int) (start int) {
	const mostShared = 32 << 10
	if room := a.Cap(); size > room-a.Len() {
		a.Reset()
		a.Grow(max(size, min(2*room, mostShared)))
	}
	return a.Len()
}

func (a *arena) keep(text string) string {
	start := a.makeRoom(len(text))
	a.WriteString(text)
	return a.String()[start:]
}

func (a *arena) keepBytes(text []byte) string {
	start := a.makeRoom(len(text))
	a.Write(text)
	return a.String()[start:]
}
