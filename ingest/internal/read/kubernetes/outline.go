package kubernetes

import (
	"regexp"
	"strings"
)

// entry is a line of `kubectl describe`, with those that are indented below it.
type entry struct {
	text, key, value string
	index, indent    int
	below            []*entry
	used             bool // it was asked for, and so a bundle keeps it
}

// elided stands in a bundle for a line that was left out. A blank one would end the description's paragraph.
const elided = "…"

var (
	nameLine      = regexp.MustCompile(`^ *Name: +\S+ *$`)
	namespaceLine = regexp.MustCompile(`^ *Namespace: +\S+ *$`)
	topLevelLine  = regexp.MustCompile(`^[A-Z][\w ()-]*:(?: |$)`)
)

// outlines cuts lines into one tree for each object that they describe, and returns the indexes of those in none.
func outlines(lines []string) (objects []*entry, foreign []int) {
	var open []*entry // the object, and the entries that the next line may be below
	holdsData := false
	for index, line := range lines {
		line = strings.ReplaceAll(line, "\t", "        ")
		e := &entry{text: line, index: index, indent: indentOf(line)}
		key, value, _ := strings.Cut(strings.TrimSpace(line)+" ", ": ")
		e.key, e.value = strings.TrimSpace(key), strings.TrimSpace(value)
		atTop := len(open) == 0 || e.indent <= open[0].indent+1
		switch {
		case e.key == "", e.key == elided:
			continue
		case atTop && nameLine.MatchString(line) && index+1 < len(lines) && namespaceLine.MatchString(lines[index+1]):
			open, holdsData = []*entry{{index: index, indent: e.indent - 1}}, false
			objects = append(objects, open[0])
		case holdsData, len(open) > 0 && atTop && e.key == "Data":
			holdsData = true // a Secret's or a ConfigMap's, which is not indented and may be anything
			continue
		case len(open) == 0, atTop && !topLevelLine.MatchString(strings.TrimSpace(line)):
			open, foreign = nil, append(foreign, index)
			continue
		}
		for len(open) > 1 && open[len(open)-1].indent >= e.indent {
			open = open[:len(open)-1]
		}
		parent := open[len(open)-1]
		parent.below, open = append(parent.below, e), append(open, e)
	}
	return objects, foreign
}

// get follows keys downwards. What is not there is an empty entry.
func (e *entry) get(keys ...string) *entry {
	if len(keys) == 0 {
		return e
	}
	for _, next := range e.below {
		if next.key == keys[0] {
			next.used = true
			return next.get(keys[1:]...)
		}
	}
	return &entry{}
}

func (e *entry) has(key string) bool { return e.get(key).key != "" }

// keep copies the entries that were used to their lines.
func (e *entry) keep(lines []string) {
	for _, next := range e.below {
		if next.used {
			lines[next.index] = next.text
			next.keep(lines)
		}
	}
}
