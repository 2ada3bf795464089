package envelope

import (
	"encoding/json"
	"slices"
	"strings"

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
