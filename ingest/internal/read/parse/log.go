package parse

import (
	"cmp"
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/ingest/internal/bundle"
	"github.com/lagmortem/lagmortem/ingest/internal/packed"
	"github.com/lagmortem/lagmortem/ingest/internal/read/logs"
	"github.com/lagmortem/lagmortem/ingest/internal/read/sections"
	"github.com/lagmortem/lagmortem/ingest/internal/read/transcript"
	"github.com/lagmortem/lagmortem/ingest/internal/read/who"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

func readLog(entry bundle.Entry, zone *time.Location, set *evidence.Set) error {
	reduced, err := logs.Decode(entry.Data.String())
	if err != nil {
		return err
	}
	options := logs.ReadOptions{
		File: entry.Origin, Host: entry.Host, Stream: Stream(entry), FirstLine: entry.FirstLine,
		Zone: cmp.Or(zone, time.UTC), Reference: entry.Modified,
	}
	if day, ok := transcript.DayInName(entry.Origin, options.Zone); ok && !entry.Modified.IsZero() {
		options.Reference = day.Add(24*time.Hour - time.Second)
	}
	sources := tally{file: entry.Origin, zone: entry.Zone}
	sources.add(evidence.KindLog, entry.Host, logs.Read(reduced, options, set), transcript.Timing{})
	readPrinted(reduced, options, &sources, set)
	set.Sources = sources.finish()

	log := &who.Log{Stream: options.Stream, Records: make([]who.Record, len(reduced.Records))}
	for i, record := range reduced.Records {
		log.Records[i] = who.Record{
			Stream: cmp.Or(record.Stream, options.Stream), Line: lineInFile(record.Line, options), Text: record.Text,
		}
	}
	who.Describe(set, log)
	if len(reduced.Places) > 0 {
		pointToExport(set, reduced.Places, options)
	}
	return nil
}

// pointToExport replaces the line numbers of a log with those of the export that it was taken out of.
func pointToExport(set *evidence.Set, places logs.Places, options logs.ReadOptions) {
	inFile := func(line int) int {
		if line == 0 {
			return 0
		}
		return lineInFile(places.InFile(line-lineInFile(0, options)), options)
	}
	set.EachOrigin(func(_ evidence.Kind, origin *evidence.Origin) {
		origin.Sequence, origin.Line = origin.Line, inFile(origin.Line)
	})
	for _, dump := range set.Dumps {
		for i := range dump.Threads {
			dump.Threads[i].Line = inFile(dump.Threads[i].Line)
		}
	}
	for _, settings := range set.Settings {
		for key, setting := range settings.Values {
			setting.Line = inFile(setting.Line)
			settings.Values[key] = setting
		}
	}
}

func lineInFile(line int, options logs.ReadOptions) int { return line + max(options.FirstLine, 1) - 1 }

// readPrinted reads the dumps and GC lines that a process printed into its log.
func readPrinted(reduced *logs.Reduced, options logs.ReadOptions, sources *tally, set *evidence.Set) {
	streams := map[int]string{}
	for _, excerpt := range slices.Concat(reduced.Dumps, reduced.GC) {
		streams[lineInFile(excerpt.Line, options)] = excerpt.Stream
	}
	for _, part := range slices.Concat(logs.DumpParts(reduced, options), logs.GCParts(reduced, options)) {
		if known := sections.Detect(part.Text); known != nil {
			section := sections.Section{Format: known, Piece: transcript.Piece{
				Text: packed.Of(part.Text), File: part.File, Host: part.Host, Command: part.Command, FirstLine: part.FirstLine,
				Zone: part.Zone, Timing: transcript.Timing{Stamp: part.Stamp, From: "the log around them"},
			}}
			readAsOfProcess(streams[part.FirstLine], set, func() { sources.parse(section, set) })
		}
	}
}

// readAsOfProcess names the process in each observation that read adds to the set.
func readAsOfProcess(process string, set *evidence.Set, read func()) {
	before := make([]int, len(evidence.Kinds))
	for i, kind := range evidence.Kinds {
		before[i] = kind.In(set).Len()
	}
	read()
	for i, kind := range evidence.Kinds {
		for list, j := kind.In(set), before[i]; j < list.Len(); j++ {
			list.Origin(j).Process = process
		}
	}
}
