package parse

import (
	"cmp"
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/ingest/internal/bundle"
	"github.com/lagmortem/lagmortem/ingest/internal/read/logs"
	"github.com/lagmortem/lagmortem/ingest/internal/read/sections"
	"github.com/lagmortem/lagmortem/ingest/internal/read/transcript"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

func readLog(entry bundle.Entry, zone *time.Location, set *evidence.Set) error {
	reduced, err := logs.Decode(entry.Data)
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
	for _, part := range slices.Concat(logs.DumpParts(reduced, options), logs.GCParts(reduced, options)) {
		if known := sections.Detect(part.Text); known != nil {
			timing := transcript.Timing{Stamp: part.Stamp, From: "the log around them"}
			sources.parse(sections.Section{Piece: transcript.Piece{Part: part, Timing: timing}, Format: known}, set)
		}
	}
	set.Sources = sources.finish()
	return nil
}
