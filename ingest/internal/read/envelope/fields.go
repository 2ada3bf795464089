package envelope

import (
	"slices"
	"strings"
)

// fields are the values of a row by name. The rows of an export have the same few keys, so each is worked out once.
type fields struct {
	byName map[name]*field
	top    key
	keys   int
	names  int // counts up with each that is new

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
		f.names++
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
		*f = fields{names: f.names + 1}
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

// choice is some names, best first, for a caller that asks every row for them. An export has few of them, and which
// is worked out again only when a row brings a new name.
type choice struct {
	among []name
	found []*field
	names int // that were known then
}

func (f *fields) candidates(c *choice) []*field {
	if c.names != f.names {
		f.lookUp(c)
	}
	return c.found
}

func (f *fields) lookUp(c *choice) {
	c.found, c.names = c.found[:0], f.names
	for _, n := range c.among {
		if found := f.byName[n]; found != nil {
			c.found = append(c.found, found)
		}
	}
}

// textOf is empty if this row lacks the field.
func (f *fields) textOf(found *field) string {
	if found == nil || found.row != f.row {
		return ""
	}
	return found.text
}

// valueOf is textOf without blanks. OTLP writes an unknown time as 0.
func (f *fields) valueOf(found *field) string {
	if text := strings.TrimSpace(f.textOf(found)); text != "0" {
		return text
	}
	return ""
}

func (f *fields) get(n name) string { return f.textOf(f.byName[n]) }

// best is the first value under one of the names.
func (f *fields) best(c *choice) string {
	for _, found := range f.candidates(c) {
		if text := f.valueOf(found); text != "" {
			return text
		}
	}
	return ""
}

// first is best for a caller that asks once.
func (f *fields) first(among []name) string { return f.best(&choice{among: among}) }

// holdingText returns the field with the entry's text, which is empty for a log's blank line. It is nil if there is none.
func (f *fields) holdingText(c *choice) (blank *field) {
	for _, found := range f.candidates(c) {
		if f.textOf(found) != "" {
			return found
		} else if found.row == f.row && blank == nil {
			blank = found
		}
	}
	return blank
}
