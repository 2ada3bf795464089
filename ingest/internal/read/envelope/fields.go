package envelope

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
)

// object is a JSON object, or a table's row by its columns. Shippers choose the fields, so no struct can.
type object = map[string]any

// name is a field's name without letter case and punctuation, so that "Pod Name", "pod_name", "podName"
// and {"pod": {"name": …}} are one.
type name string

func nameOf(text string) name { return name(appendName(nil, text)) }

func appendName(to []byte, text string) []byte {
	for _, b := range []byte(text) {
		switch {
		case b >= 'A' && b <= 'Z':
			to = append(to, b+'a'-'A')
		case b >= 'a' && b <= 'z', b >= '0' && b <= '9', b >= 0x80:
			to = append(to, b)
		}
	}
	return to
}

func names(texts ...string) []name {
	all := make([]name, len(texts))
	for i, text := range texts {
		all[i] = nameOf(text)
	}
	return all
}

func signs(lists ...string) (all [][]name) {
	for _, list := range lists {
		all = append(all, names(strings.Fields(list)...))
	}
	return all
}

// appendKey adds a key, which may be dotted, to the name of the object that has it.
func appendKey(path []byte, key string) []byte {
	for part := range strings.SplitSeq(strings.TrimSuffix(key, ".keyword"), ".") {
		if slices.Contains(wrappers, name(path)) {
			path = path[:0]
		}
		path = appendName(path, part)
	}
	return path
}

// columnName is the name of a field that is written with dots.
func columnName(key string) name { return name(appendKey(nil, key)) }

// fields are the values of a row by name.
type fields map[name]field

type field struct {
	text  string
	depth int
}

// add takes in an object's values. Of two with one name, the less deeply wrapped stays.
func (f fields) add(from object, path []byte, depth int) {
	for key, value := range from {
		full := appendKey(path, key)
		if inner, isObject := value.(object); isObject {
			if slices.Contains(wrappers, name(full)) {
				full = full[:0]
			}
			f.add(inner, full, depth+1)
		} else if text, ok := textOf(value); ok {
			old, taken := f[name(full)]
			if !taken || depth < old.depth || depth == old.depth && text > old.text {
				f[name(full)] = field{text, depth}
			}
		}
	}
}

func (f fields) fill(r row) {
	const belowAll = 100
	clear(f)
	var path [128]byte
	f.add(r.fields, path[:0], 0)
	f.add(r.labels, path[:0], belowAll)
}

func fieldsOf(r row) fields {
	f := fields{}
	f.fill(r)
	return f
}

// first is the first value under one of the names. OTLP writes an unknown time as 0.
func (f fields) first(among []name) string {
	for _, n := range among {
		if text := strings.TrimSpace(f[n].text); text != "" && text != "0" {
			return text
		}
	}
	return ""
}

// text returns the field that holds the entry's text, which is empty for a log's blank line.
func (f fields) text(among []name) (from name, found bool) {
	for _, n := range among {
		if value, has := f[n]; value.text != "" {
			return n, true
		} else if has && !found {
			from, found = n, true
		}
	}
	return from, found
}

// textOf reads a value. Elasticsearch's "fields" and Splunk give theirs as lists.
func textOf(value any) (string, bool) {
	switch v := value.(type) {
	case string:
		return v, true
	case json.Number:
		return v.String(), true
	case bool:
		return strconv.FormatBool(v), true
	case []any:
		var lines []string
		for _, element := range v {
			if text, ok := textOf(element); ok {
				lines = append(lines, text)
			}
		}
		return strings.Join(lines, "\n"), lines != nil
	}
	return "", false
}

func isNumber(value any) bool {
	text, _ := textOf(value)
	return text != "" && strings.Trim(text, "0123456789") == ""
}

// plain undoes the ways in which OTLP and CloudWatch spell an object: as a list of
// {"key": …, "value": …} or {"field": …, "value": …}, and with each value under the name of its type.
func plain(value any) any {
	switch v := value.(type) {
	case object:
		for key, inner := range v {
			if len(v) == 1 && slices.Contains(typeKeys, key) {
				return plain(inner)
			}
			v[key] = plain(inner)
		}
	case []any:
		if pairs, ok := fromPairs(v); ok {
			return pairs
		}
	}
	return value
}

var typeKeys = []string{"stringValue", "intValue", "doubleValue", "boolValue"}

func fromPairs(list []any) (object, bool) {
	var pairs object
	for _, element := range list {
		pair, _ := element.(object)
		key, isPair := pair["key"].(string)
		if !isPair {
			key, isPair = pair["field"].(string)
		}
		if !isPair {
			return nil, false
		}
		if pairs == nil {
			pairs = object{}
		}
		pairs[key] = plain(pair["value"])
	}
	return pairs, pairs != nil
}

// objectIn decodes text that is one JSON object.
func objectIn(text string) (object, bool) {
	if text = strings.TrimSpace(text); !strings.HasPrefix(text, "{") {
		return nil, false
	}
	var decoded object
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	err := decoder.Decode(&decoded)
	return decoded, err == nil && decoder.InputOffset() == int64(len(text))
}

// keysOf lists an object's fields as the user would write them.
func keysOf(from object) (keys []string) {
	for key, value := range from {
		inner, isObject := value.(object)
		if !isObject {
			keys = append(keys, key)
		}
		for _, innerKey := range keysOf(inner) {
			keys = append(keys, key+"."+innerKey)
		}
	}
	slices.Sort(keys)
	return keys
}
