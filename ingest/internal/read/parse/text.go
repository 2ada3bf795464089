package parse

import (
	"cmp"
	"time"

	"github.com/lagmortem/lagmortem/ingest/internal/bundle"
	"github.com/lagmortem/lagmortem/ingest/internal/read/sections"
	"github.com/lagmortem/lagmortem/ingest/internal/read/settings"
	"github.com/lagmortem/lagmortem/ingest/internal/read/transcript"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

func readText(entry bundle.Entry, zone *time.Location, set *evidence.Set) {
	file := transcript.File{Name: entry.Origin, Zone: zone, Modified: entry.Modified}
	if entry.HostGiven {
		file.Host = entry.Host
	}
	split := transcript.Split(entry.Data, file)
	sources := tally{file: entry.Origin}
	if split.Zone != nil {
		sources.zone = split.Zone.String()
	}
	var finder sections.Finder
	var found []sections.Section
	for _, piece := range split.Pieces {
		piece.Host = cmp.Or(piece.Host, entry.Host)
		if !entry.Taken.IsZero() {
			piece.Timing = transcript.Timing{Stamp: evidence.Stamp{At: entry.Taken}, From: fromCapture}
		}
		noteConnection(entry.Origin, piece.Command, set)
		found = append(found, finder.Of(piece)...)
	}
	sources.parseAll(found, set)
	if entry.PID != 0 {
		for i := range set.Dumps {
			set.Dumps[i].PID = entry.PID
		}
	}
	set.Sources = sources.finish()
	if len(set.Sources) > 0 {
		set.Sources[0].Warnings = append(set.Sources[0].Warnings, split.Warnings...)
	}
}

// readSettings reads a file that may well set nothing: then every default holds.
func readSettings(entry bundle.Entry, set *evidence.Set) error {
	found, warnings, err := settings.Parse(entry.Origin, entry.Data.String())
	if err != nil {
		return err
	}
	if len(found.Values) == 0 {
		warnings = append(warnings, "it holds no Kafka consumer setting")
	}
	found.Host = entry.Host
	set.Settings = append(set.Settings, found)
	set.Sources = append(set.Sources, evidence.Source{
		File: entry.Origin, Kind: evidence.KindSettings, Host: entry.Host,
		Records: len(found.Values), Summary: human.Count(len(found.Values), "setting"), Warnings: warnings,
	})
	return nil
}
