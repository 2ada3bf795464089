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

// fields are the values of a row by name. The rows of an export have the same few keys, so each is worked out once.
type fields struct {
	byName map[name]*field
	top    key
	keys   int
	// byHash has a field for each hash that any has, which spares most look-ups in byName.
	byHash [256]*field

	row   int // counts up, which empties all fields at once
	count int // of the fields that this row has
}

type field struct {
	name       name
	text       string
	depth, row int
	from       *key
}

// key is a key at some depth of an object.
type key struct {
	text    string
	field   *field
	path    name // that its members' names start with
	inner   map[string]*key
	inOrder []*key // as the last object had them
}

func (n name) hash() byte {
	if n == "" {
		return 0
	}
	return byte(len(n))*37 + n[0]*7 + n[len(n)-1]
}

func (f *fields) keyIn(outer *key, text string) *key {
	if known := outer.inner[text]; known != nil {
		return known
	}
	if f.byName == nil {
		f.byName = map[name]*field{}
	}
	if outer.inner == nil {
		outer.inner = map[string]*key{}
	}
	full := name(appendKey([]byte(outer.path), text))
	if f.byName[full] == nil {
		f.byName[full] = &field{name: full, row: -1}
		f.byHash[full.hash()] = f.byName[full]
	}
	k := &key{text: strings.Clone(text), field: f.byName[full]}
	if !slices.Contains(wrappers, full) {
		k.path = full
	}
	outer.inner[k.text] = k
	f.keys++
	return k
}

// add takes in an object's values. Of two with one name, the less deeply wrapped stays.
func (f *fields) add(from object, depth int) { f.addUnder(&f.top, from, depth) }

func (f *fields) addUnder(outer *key, from object, depth int) {
	for i := range from {
		member := &from[i]
		if i == len(outer.inOrder) || outer.inOrder[i].text != member.key {
			outer.inOrder = append(outer.inOrder[:i], f.keyIn(outer, member.key))
		}
		k := outer.inOrder[i]
		if member.kind == anObject {
			f.addUnder(k, member.inner, depth+1)
			continue
		}
		text, ok := member.asText()
		switch old := k.field; {
		case !ok:
		case old.row != f.row:
			f.count++
			fallthrough
		case depth < old.depth, depth == old.depth && (old.from == k || text > old.text):
			old.text, old.depth, old.row, old.from = text, depth, f.row, k
		}
	}
}

func (f *fields) clear() {
	const mostKeys = 10_000 // some applications put ids in their keys
	if f.row, f.count = f.row+1, 0; f.keys > mostKeys {
		*f = fields{}
	}
}

func (f *fields) fill(r *row) {
	const belowAll = 100
	f.clear()
	f.add(r.fields, 0)
	f.add(r.labels, belowAll)
}

func fieldsOf(r row) *fields {
	f := &fields{}
	f.fill(&r)
	return f
}

func (f *fields) lookUp(n name) (text string, has bool) {
	found := f.byHash[n.hash()]
	if found != nil && found.name != n {
		found = f.byName[n]
	}
	if found == nil || found.row != f.row {
		return "", false
	}
	return found.text, true
}

func (f *fields) get(n name) string {
	text, _ := f.lookUp(n)
	return text
}

// first is the first value under one of the names. OTLP writes an unknown time as 0.
func (f *fields) first(among []name) string {
	for _, n := range among {
		if f.byHash[n.hash()] == nil {
			continue
		}
		if text := strings.TrimSpace(f.get(n)); text != "" && text != "0" {
			return text
		}
	}
	return ""
}

// text returns the field that holds the entry's text, which is empty for a log's blank line.
func (f *fields) text(among []name) (from name, found bool) {
	for _, n := range among {
		if text, has := f.lookUp(n); text != "" {
			return n, true
		} else if has && !found {
			from, found = n, true
		}
	}
	return from, found
}
