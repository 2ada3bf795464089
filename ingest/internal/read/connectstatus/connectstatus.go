// Package connectstatus reads what Kafka Connect's REST API says of connectors and their tasks.
package connectstatus

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/read/format"
	"github.com/lagmortem/lagmortem/ingest/internal/read/logs/layout"
	"github.com/lagmortem/lagmortem/ingest/internal/read/logs/message"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

// Status reads /connectors/NAME/status and /connectors?expand=status.
var Status = format.Format{
	Name: "Connect status", Kind: evidence.KindLog, Detect: detect, Parse: parse,
	Private: regexp.MustCompile(`"config"\s*:\s*\{((?:"(?:[^"\\]|\\.)*"|[^"}])*)`), // what expand=info adds
}

func detect(text string) bool {
	isLog := strings.Contains(text, `"level"`) || strings.Contains(text, `"@timestamp"`)
	return !isLog && format.HasJSON(text, "connector", "state", "worker_id")
}

type connector struct {
	Name, Type string
	Tasks      []task
}

type task struct {
	ID           int
	State, Trace string
}

func parse(part format.Part, into *evidence.Set) (format.Result, error) {
	result := format.Result{Unit: "connector"}
	var described []string
	for _, document := range format.Documents(part, &result) {
		for _, c := range connectorsIn(part, document, &result) {
			result.Records++
			described = append(described, c.describe())
			for _, t := range c.Tasks {
				into.Events = append(into.Events, c.events(t, part, document.Index)...)
			}
		}
	}
	if result.Records == 0 {
		return result.Refuse("no connector's status")
	}
	result.Summary = human.List(slices.Compact(described))
	return result, nil
}

func connectorsIn(part format.Part, document format.Document, result *format.Result) (found []connector) {
	var one connector
	if json.Unmarshal(document.JSON, &one) == nil && one.Name != "" {
		return []connector{one}
	}
	var expanded map[string]struct{ Status connector }
	if document.Decode(part, &expanded, result) {
		for _, name := range slices.Sorted(maps.Keys(expanded)) {
			if c := expanded[name].Status; c.Name != "" {
				found = append(found, c)
			}
		}
	}
	return found
}

func (c connector) describe() string {
	running := 0
	for _, t := range c.Tasks {
		if t.State == "RUNNING" {
			running++
		}
	}
	return fmt.Sprintf("%s (%d of %s running)", c.Name, running, human.Count(len(c.Tasks), "task"))
}

// events reads a task's state as the worker would have logged it. Only a sink has a group.
func (c connector) events(t task, part format.Part, index int) []evidence.Event {
	if c.Type == "source" || t.State != "FAILED" && t.State != "PAUSED" {
		return nil
	}
	said := fmt.Sprintf("WorkerSinkTask{id=%s-%d} Task threw an uncaught and unrecoverable exception", c.Name, t.ID)
	var classifier message.Classifier
	record := classifier.Parse(layout.Line{Text: said, Message: said, Level: layout.Error, Headed: true}, t.Trace)
	events := record.Events(true)
	if t.State == "PAUSED" {
		paused := record.Who
		paused.Kind, paused.At, paused.Rough = evidence.Paused, part.Stamp.At, part.Stamp.Rough
		events = []evidence.Event{paused}
	}
	for i := range events {
		e := &events[i]
		quote := fmt.Sprintf("task %d of %s is %s", t.ID, c.Name, t.State)
		if t.Trace == "" {
			e.Detail = ""
		} else if e.Detail != "" {
			quote += ": " + e.Detail
		}
		// A status does not say when its task failed, so that event has no time.
		e.Origin, e.Count, e.Last = part.Origin(index, quote), 1, e.At
		e.Runtime = evidence.JVM
	}
	return events
}
