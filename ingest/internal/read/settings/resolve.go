package settings

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/read/format"
	"github.com/lagmortem/lagmortem/internal/clients"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

type resolver struct {
	part    format.Part
	result  *format.Result
	written map[string]string
	found   evidence.Settings
	winners map[string]winner
}

// winner is the entry that a setting has come from so far.
type winner struct {
	key   string
	meant clients.Meaning
}

func resolve(part format.Part, entries document, isYAML bool, result *format.Result) evidence.Settings {
	r := &resolver{
		part: part, result: result, written: map[string]string{}, winners: map[string]winner{},
		found: evidence.Settings{Form: evidence.Properties, Values: map[string]evidence.Setting{}, Ignored: map[string]evidence.Setting{}},
	}
	for _, e := range entries {
		r.written[e.key] = e.value
	}
	separator, springForm := "=", evidence.SpringProperties
	if isYAML {
		separator, springForm = ": ", evidence.SpringYAML
	}
	for _, e := range entries {
		meant, known := clients.Interpret(e.key)
		if meant.Spring {
			r.found.Form = springForm
		}
		if known && meant.ReachesConsumer(r.written) {
			r.add(e, meant, evidence.Setting{Line: part.FirstLine + e.index, Text: e.key + separator + e.value})
		}
	}
	r.nameGroup(entries)
	return r.found
}

func (r *resolver) add(e entry, meant clients.Meaning, setting evidence.Setting) {
	value, resolved := expand(e.value, r.written)
	if meant.Typed || meant.Misspelt {
		value = convert(meant.Key, value)
	}
	if isNumeric(meant.Key) {
		value = strings.TrimSuffix(value, ",") // an argument that was pasted from code
	}
	setting.Value = value
	earlier, set := r.winners[meant.Key]
	switch {
	case meant.Misspelt:
		r.found.Ignored[meant.Key] = setting
		r.result.Warn(fmt.Sprintf("line %d: %s has no effect; the setting is %s", setting.Line, e.key, meant.Correct))
		return
	case set && earlier.meant.Compare(meant) > 0:
		return
	case value == leftOutValue, !resolved && clients.IsConnectionKey(meant.Key):
		delete(r.found.Values, meant.Key) // no verdict rests on it
	case !resolved:
		delete(r.found.Values, meant.Key)
		r.result.Warn(fmt.Sprintf("line %d: %s is set outside this file, so its value is unknown", setting.Line, e.key))
	case value != "":
		r.check(e, meant, setting)
		r.found.Values[meant.Key] = setting
	}
	r.winners[meant.Key] = winner{e.key, meant}
}

func (r *resolver) check(e entry, meant clients.Meaning, setting evidence.Setting) {
	if isNumeric(meant.Key) && strings.Trim(setting.Value, "-0123456789") != "" {
		r.result.Skip(r.part, e.index, setting.Text, "its value is no whole number")
	}
	earlier, set := r.found.Values[meant.Key]
	if rival := r.winners[meant.Key]; set && rival.meant.Compare(meant) == 0 && rival.key != e.key && earlier.Value != setting.Value {
		r.result.Warn(fmt.Sprintf("lines %d and %d give %s different values; the later is used", earlier.Line, setting.Line, meant.Key))
	}
}

// nameGroup derives the group's id as its framework does.
func (r *resolver) nameGroup(entries document) {
	if _, set := r.found.Values["group.id"]; set {
		return
	}
	key, prefix := clients.GroupKey(r.written)
	name, resolved := expand(r.written[key], r.written)
	if i := slices.IndexFunc(entries, func(e entry) bool { return e.key == key }); i >= 0 && resolved && name != "" {
		r.found.Values["group.id"] = evidence.Setting{
			Value: prefix + name, Line: r.part.FirstLine + entries[i].index, Text: key + "=" + entries[i].value,
		}
	}
}
