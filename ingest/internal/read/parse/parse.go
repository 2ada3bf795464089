// Package parse turns a bundle's entries into typed evidence on one timeline.
package parse

import (
	"fmt"
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/ingest/internal/bundle"
	v1 "github.com/lagmortem/lagmortem/ingest/internal/bundle/v1"
	v2 "github.com/lagmortem/lagmortem/ingest/internal/bundle/v2"
	"github.com/lagmortem/lagmortem/ingest/internal/live"
	"github.com/lagmortem/lagmortem/ingest/internal/read/kubernetes"
	"github.com/lagmortem/lagmortem/ingest/internal/read/who"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/parallel"
	"github.com/lagmortem/lagmortem/internal/timespan"
	"github.com/lagmortem/lagmortem/internal/zone"
)

// Bundle parses every entry, and notes in each its kinds and its span of time.
func Bundle(b *bundle.Bundle) (*evidence.Set, error) {
	sets, failures := make([]*evidence.Set, len(b.Entries)), make([]error, len(b.Entries))
	parallel.Batches(len(b.Entries), 1, func(from, to int) {
		for i := from; i < to; i++ {
			sets[i], failures[i] = Entry(b.Entries[i])
		}
	})
	for i := range b.Entries {
		if failures[i] != nil {
			return nil, failures[i]
		}
		annotate(&b.Entries[i], sets[i].Sources)
		keepTables(&b.Entries[i], *sets[i])
	}
	all := merge(sets)
	kubernetes.Join(all)
	who.Resolve(all)
	for _, failure := range b.Failed {
		all.Sources = append(all.Sources, evidence.Source{
			File: failure.Origin, Kind: failure.Kind, Host: failure.Host, Failed: true, Warnings: []string{failure.Reason},
		})
	}
	all.Hints = evidence.Hints{
		Since: b.Hints.Since, Until: b.Hints.Until, LinkSpeed: b.Hints.LinkSpeed,
		RecordTime: time.Duration(b.Hints.RecordTimeMS * float64(time.Millisecond)),
	}
	all.Warnings = slices.Concat(zoneWarnings(all.Sources), b.LeftOut)
	return all, nil
}

// Entry parses one entry. It fails only for data that lagmortem did not write.
func Entry(entry bundle.Entry) (*evidence.Set, error) {
	set := &evidence.Set{}
	location, ok := zone.Parse(entry.Zone)
	var err error
	switch {
	case !ok && entry.Zone != "":
		err = fmt.Errorf("its time zone %q is unknown", entry.Zone)
	case entry.Form == bundle.Text:
		readText(entry, location, set)
	case entry.Form == bundle.Settings:
		err = readSettings(entry, set)
	case entry.Form == bundle.Log:
		err = readLog(entry, location, set)
	case entry.Form == bundle.Live:
		noteConnection(entry.Origin, entry.Command, set)
		err = live.Read(LiveEntry(entry), set)
	case entry.Form == bundle.Observations:
		err = readStored(entry, v1.Decode, set)
	case entry.Form == bundle.Parsed:
		err = readStored(entry, v2.Decode, set)
	default:
		err = fmt.Errorf("its form %q is unknown; use a newer lagmortem", entry.Form)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", entry.Origin, err)
	}
	if len(set.Sources) == 0 {
		set.Sources = []evidence.Source{{
			File: entry.Origin, Kind: evidence.KindUnknown, Host: entry.Host, Failed: true,
			Warnings: []string{"nothing in it could be read after redaction"},
		}}
	}
	switch {
	case entry.Form == bundle.Log: // it was described with its records at hand
	case set.Sources[0].Kind == evidence.KindLog:
		who.Describe(set, &who.Log{Stream: Stream(entry)})
	default:
		who.Describe(set, nil)
	}
	set.Sources[0].Warnings = slices.Concat(entry.Warnings, set.Sources[0].Warnings)
	return set, nil
}

// keepTables spares anonymizing a second parse of the consumer-groups tool's tables.
func keepTables(entry *bundle.Entry, set evidence.Set) {
	if entry.Form == bundle.Text && slices.Equal(entry.Kinds, []evidence.SourceKind{evidence.KindGroupTable}) {
		set.Sources = slices.Clone(set.Sources) // merging adds warnings
		entry.Tables = &bundle.ParsedTables{Data: entry.Data, Set: &set}
	}
}

// annotate notes in an entry what the manifest says of its content.
func annotate(entry *bundle.Entry, sources []evidence.Source) {
	entry.Kinds = nil
	var whole timespan.Span
	for _, source := range sources {
		if !slices.Contains(entry.Kinds, source.Kind) {
			entry.Kinds = append(entry.Kinds, source.Kind)
		}
		whole = whole.With(source.From).With(source.To)
	}
	entry.From, entry.To = whole.From, whole.To
}
