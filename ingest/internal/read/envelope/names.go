package envelope

import (
	"slices"
	"strings"
)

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
