package logs

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/lagmortem/lagmortem/ingest/internal/read/format"
	"github.com/lagmortem/lagmortem/ingest/internal/read/logs/layout"
	"github.com/lagmortem/lagmortem/ingest/internal/read/logs/message"
	"github.com/lagmortem/lagmortem/internal/clients"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/parallel"
)

// ReadOptions say where a log came from.
type ReadOptions struct {
	File, Host string
	// Stream is the same for all files of one process. Pods and containers that
	// the lines name are streams of their own.
	Stream    string
	FirstLine int            // of the log within its file, if it is part of a transcript
	Zone      *time.Location // of stamps that name none; nil means UTC
	// Reference is at or soon after the log's end. It dates stamps with no year or date.
	Reference time.Time
}

func (o ReadOptions) line(number int) int { return number + max(o.FirstLine, 1) - 1 }

func (o ReadOptions) stream(named string) string { return cmp.Or(named, o.Stream) }

func (o ReadOptions) origin(number int, text string) evidence.Origin {
	const longestQuote = 2000 // a screenful
	text = strings.ToValidUTF8(cut(strings.TrimSpace(text), longestQuote), "")
	return evidence.Origin{File: o.File, Line: o.line(number), Text: text, Subject: evidence.Subject{Host: o.Host}}
}

// parsed is a kept record, taken apart again.
type parsed struct {
	*message.Record
	kept *Record
	// polling says that the record's thread is a consumer's.
	polling bool
}

// recordsInBatch is enough for a classifier to meet most messages again.
const recordsInBatch = 1024

func parseRecords(records []Record) []parsed {
	all := make([]parsed, len(records))
	parallel.Batches(len(records), recordsInBatch, func(from, to int) {
		var x examiner
		for i := from; i < to; i++ {
			var line layout.Line
			first, rest, _ := strings.Cut(records[i].Text, "\n")
			x.parser.Parse(first, &line)
			all[i] = parsed{Record: x.classifier.Parse(line, rest), kept: &records[i]}
		}
	})
	polling := map[string]bool{}
	for _, record := range all {
		if message.ProvesConsumerThread(&record.Line, record.Match) {
			polling[record.Who.Thread] = true
		}
	}
	for i := range all {
		thread := all[i].Who.Thread
		all[i].polling = polling[thread] || clients.NamedAsConsumer(thread)
	}
	return all
}

// Read adds a reduced log's events, activities and settings to the set.
func Read(r *Reduced, options ReadOptions, into *evidence.Set) format.Result {
	c := newClock(r, options)
	records := parseRecords(r.Records)
	settings := readSettings(records, options, c)
	widenNames(records)
	shareIdentities(records)
	events := reconcile(readEvents(records, options, c))
	events = append(events, readStatistics(r, options)...)
	completeBrokers(events, records)
	into.Settings = append(into.Settings, settings...)
	if len(into.Events) == 0 && len(events) > 0 {
		into.Events = events // a storm's are too large to hold twice
	} else {
		into.Events = append(into.Events, events...)
	}
	into.Activities = slices.Grow(into.Activities, len(r.Activities))
	for i := range r.Activities {
		into.Activities = append(into.Activities, readActivity(&r.Activities[i], options, c))
	}

	result := format.Result{Records: r.Totals.Records, Unit: "record", BadLines: r.Totals.BadLines, Summary: summarize(r, events, settings)}
	result.Cover(c.resolve(r.Totals.First, 1))
	result.Cover(c.resolve(r.Totals.Last, r.Totals.Lines))
	for _, event := range events {
		result.Cover(event.At)
		result.Cover(event.Last)
	}
	result.AssumedZone = c.assumed != layout.Zoned
	result.Warnings = warnings(r.Totals, options, c, result.To)
	return result
}

func readEvents(records []parsed, options ReadOptions, c *clock) []evidence.Event {
	events := make([]evidence.Event, 0, len(records))
	for _, record := range records {
		kept := record.kept
		for _, event := range record.Events(record.polling) {
			runtime := event.Runtime
			event.Origin, event.Stream = options.origin(kept.Line, quote(record, event)), options.stream(kept.Stream)
			event.Runtime = cmp.Or(runtime, event.Runtime)
			event.At, event.Rough = c.resolve(kept.Time, kept.Line), kept.Rough
			event.Count, event.Last = kept.count(), c.resolve(cmp.Or(kept.Last, kept.Time), kept.Line)
			if event.Varied = kept.Varied; kept.Varied {
				event.Offset = evidence.Maybe[int64]{}
			}
			events = append(events, event)
		}
	}
	return events
}

// quote is the record's first line, followed by the exception that gave the
// event its meaning if that is on another line.
func quote(record parsed, event evidence.Event) string {
	first := lineAt(record.kept.Text, 0)
	if record.Line.Structured {
		first = lineAt(record.Line.Message, 0)
	}
	if thrown := record.Telling(event.Kind); thrown != "" && !strings.Contains(first, thrown) {
		return cut(first, 1000) + " … " + thrown
	}
	return first
}

func readActivity(a *Activity, options ReadOptions, c *clock) evidence.Activity {
	return evidence.Activity{
		Origin: options.origin(a.Line, a.Sample), Stream: options.stream(a.Stream), Thread: a.Thread, Shape: a.Shape,
		From: c.resolve(a.From, a.Line), To: c.resolve(a.To, a.Line), Lines: a.Lines,
		Stated: a.Stated, Records: a.Records, Gaps: a.Gaps, Identical: a.Identical,
		FirstOffset: a.FirstOffset, LastOffset: a.LastOffset, LastPartition: a.LastPartition,
	}
}
