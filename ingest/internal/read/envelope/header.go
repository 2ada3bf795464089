package envelope

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/read/logs/message"
)

// restoreHeader makes one line of a JSON log from a message and the fields that were parsed out of its line.
func (r *reading) restoreHeader(e *entry, from *row, textField name) {
	f, c := &r.fields, &r.choices
	level, logger, thread, trace := f.best(&c.level), f.best(&c.logger), f.best(&c.thread), f.best(&c.trace)
	continues := e.start == withFrame || e.text == "" || e.text[0] == ' ' || e.text[0] == '\t'
	atMostLevel := logger == "" && thread == "" && trace == ""
	switch {
	case continues, atMostLevel && (level == "" || e.start != withOther || message.ContinuesTrace(e.text)):
	case !e.own.IsZero():
		if trace != "" && !strings.Contains(e.text, trace) {
			e.text, e.spread = e.text+"\n"+trace, false
		}
	default:
		header := map[string]any{"level": level, "logger_name": logger, "thread_name": thread, "stack_trace": trace}
		maps.DeleteFunc(header, func(_ string, text any) bool { return text == "" })
		for _, member := range ownFields(from.fields) {
			first, _, _ := strings.Cut(member.key, ".")
			isEmpty := member.kind == aString && member.text == ""
			if n := nameOf(member.key); !isEmpty && n != textField && !slices.Contains(bookkeeping, n) &&
				!slices.Contains(bookkeeping, nameOf(first)) {
				header[member.key] = member.encodable()
			}
		}
		header["message"] = e.text
		var line strings.Builder
		encoder := json.NewEncoder(&line)
		encoder.SetEscapeHTML(false)
		if encoder.Encode(header) == nil {
			e.text, e.start, e.spread = strings.TrimSpace(line.String()), withHeader, false
		}
	}
}

// ownFields finds the object that has the application's fields.
func ownFields(entry object) object {
	for _, key := range []string{"_source", "jsonPayload", "attributes"} {
		if inner := entry.get(key); inner.kind == anObject {
			return ownFields(inner.inner)
		}
	}
	return entry
}
