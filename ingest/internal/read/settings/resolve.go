package settings

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/read/format"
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
	key  string
	rank int
}

func resolve(part format.Part, entries document, isYAML bool, result *format.Result) evidence.Settings {
	r := &resolver{
		part: part, result: result, written: map[string]string{}, winners: map[string]winner{},
		found: evidence.Settings{Form: evidence.Properties, Values: map[string]evidence.Setting{}, Ignored: map[string]evidence.Setting{}},
	}
	for _, e := range entries {
		r.written[e.key] = e.value
	}
	// A Connect worker is in a group of its own, whose settings have no prefix.
	_, distributed := r.written["offset.storage.topic"]
	separator, springForm := "=", evidence.SpringProperties
	if isYAML {
		separator, springForm = ": ", evidence.SpringYAML
	}
	for _, e := range entries {
		meant, known := interpret(e.key)
		if meant.spring || strings.HasPrefix(e.key, "spring.kafka.") {
			r.found.Form = springForm
		}
		workersOwn := distributed && meant.rank == rankCommon && meant.key != "offset.flush.interval.ms"
		if known && !workersOwn {
			r.add(e, meant, evidence.Setting{Line: part.FirstLine + e.index, Text: e.key + separator + e.value})
		}
	}
	r.nameGroup(entries)
	return r.found
}

func (r *resolver) add(e entry, meant meaning, setting evidence.Setting) {
	value, resolved := expand(e.value, r.written)
	if meant.typed || meant.misspelt || meant.rank == rankOwnPrefix {
		value = convert(meant.key, value)
	}
	if isNumeric(meant.key) {
		value = strings.TrimSuffix(value, ",") // an argument that was pasted from code
	}
	setting.Value = value
	earlier, set := r.winners[meant.key]
	switch {
	case meant.misspelt:
		r.found.Ignored[meant.key] = setting
		r.result.Warn(fmt.Sprintf("line %d: %s has no effect; the setting is %s", setting.Line, e.key, spelling(meant)))
		return
	case set && earlier.rank > meant.rank:
		return
	case !resolved:
		delete(r.found.Values, meant.key)
		r.result.Warn(fmt.Sprintf("line %d: %s is set outside this file, so its value is unknown", setting.Line, e.key))
	case value != "":
		r.check(e, meant, setting)
		r.found.Values[meant.key] = setting
	}
	r.winners[meant.key] = winner{e.key, meant.rank}
}

func (r *resolver) check(e entry, meant meaning, setting evidence.Setting) {
	if isNumeric(meant.key) && strings.Trim(setting.Value, "-0123456789") != "" {
		r.result.Skip(r.part, e.index, setting.Text, "its value is no whole number")
	}
	earlier, set := r.found.Values[meant.key]
	if rival := r.winners[meant.key]; set && rival.rank == meant.rank && rival.key != e.key && earlier.Value != setting.Value {
		r.result.Warn(fmt.Sprintf("lines %d and %d give %s different values; the later is used", earlier.Line, setting.Line, meant.key))
	}
}

func spelling(meant meaning) string {
	switch {
	case meant.key == evidence.ListenerConcurrency:
		return "spring.kafka.listener.concurrency"
	case meant.spring:
		return "spring.kafka.consumer.properties." + meant.key
	}
	return meant.key
}

// nameGroup derives the group's id as Streams and Connect do.
func (r *resolver) nameGroup(entries document) {
	values := r.found.Values
	if _, set := values["group.id"]; set {
		return
	}
	if application, set := values["application.id"]; set {
		values["group.id"] = application
	}
	_, isConnector := r.written["connector.class"]
	if i := slices.IndexFunc(entries, func(e entry) bool { return e.key == "name" }); isConnector && i >= 0 {
		name := entries[i]
		values["group.id"] = evidence.Setting{Value: "connect-" + name.value, Line: r.part.FirstLine + name.index, Text: "name=" + name.value}
	}
}
