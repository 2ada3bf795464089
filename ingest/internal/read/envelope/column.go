package envelope

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/read/logs"
)

func (e *Export) sampleHas(among []name) bool {
	return slices.ContainsFunc(e.sample, func(r row) bool { return fieldsOf(r).first(among) != "" })
}

// sampleOf is the sample's values of one field, a line for each.
func (e *Export) sampleOf(field name) string {
	var text strings.Builder
	for _, r := range e.sample {
		text.WriteString(fieldsOf(r).get(field) + "\n")
	}
	return text.String()
}

// takeNamed uses the field that the user named, if this export has it.
func (e *Export) takeNamed() bool {
	named := []name{columnName(e.options.MessageColumn)}
	if named[0] == "" || !e.sampleHas(named) {
		return false
	}
	e.message = named
	return true
}

// chooseField settles where the text of JSON entries is, and reports whether they are a log's.
func (e *Export) chooseField() bool {
	if e.takeNamed() {
		return true
	}
	if e.message = e.platform.textFields(); e.sampleHas(e.message) {
		return true
	}
	return e.chooseByContent(keysOf(e.sample[0].fields))
}

// chooseColumn is chooseField for a table, whose columns the user picked, so that no name outranks another.
func (e *Export) chooseColumn(columns []string) bool {
	if e.takeNamed() {
		return true
	}
	e.message = e.platform.textFields()
	if e.platform.line != nil && e.sampleHas(e.platform.line) {
		return true
	}
	if e.sampleHas(e.message) && !slices.ContainsFunc(e.sample, e.hasTwoTexts) {
		return e.platform != unnamed || e.sampleHas(timeFields) || e.sampleHas(podFields) || logs.Detect(e.sampleOf("message"))
	}
	return e.chooseByContent(columns)
}

func (e *Export) hasTwoTexts(r row) bool {
	f := fieldsOf(r)
	first := f.first(e.message)
	return slices.ContainsFunc(e.message, func(n name) bool {
		other := strings.TrimSpace(f.get(n))
		return other != "" && other != first
	})
}

// chooseByContent takes the only column that holds log records. If there are several, the user must choose.
func (e *Export) chooseByContent(columns []string) bool {
	const mostColumns = 100 // past that it is a sheet of figures
	var holding []name
	for _, column := range columns[:min(len(columns), mostColumns)] {
		n := columnName(column)
		hasWords := func(r row) bool { return strings.Count(fieldsOf(r).get(n), " ") > 2 }
		if !slices.Contains(timeFields, n) && slices.ContainsFunc(e.sample[:min(len(e.sample), 10)], hasWords) &&
			logs.Detect(e.sampleOf(n)) {
			holding = append(holding, n)
		}
	}
	switch {
	case len(holding) == 1:
		e.message = holding
	case holding == nil && !e.sampleHas(e.message) && !e.isSurelyALog():
		return false
	default:
		e.refusal = fmt.Errorf("can't tell which column holds the log's text; give --message-column with one of: %s",
			strings.Join(columns, ", "))
	}
	return true
}

// isSurelyALog spares lag histories, which Grafana, Datadog and Splunk export too.
func (e *Export) isSurelyALog() bool {
	return e.sample[0].fields.get("_source").kind != 0
}
