package parse

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/lagmortem/lagmortem/ingest/internal/bundle"
	"github.com/lagmortem/lagmortem/ingest/internal/logs"
	"github.com/lagmortem/lagmortem/ingest/internal/sections"
	"github.com/lagmortem/lagmortem/ingest/internal/transcript"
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

var (
	packed = regexp.MustCompile(`(?:\.(?:gz|zst|bz2|zip))+$`)
	// app.log.1, app.log.2026-12-25-08, app-2026-12-25.0.log, app.log-20261225, 0.log.20261225-082226.
	// A bare number before the extension is left, as app-1.log and app-2.log are two processes.
	rotation = regexp.MustCompile(`[-_.]20\d\d-?\d\d-?\d\d(?:[-_.T]\d+)*|(\.(?:log|out|txt|json))\.(?:\d+|old|bak)$`)
	// Logback numbers its files before the extension, with a dot.
	numbered = regexp.MustCompile(`([^\d])\.\d{1,2}(\.log)$`)
)

// Stream names the log that an entry is a part of: it is the same for all of a log's rotated files.
func Stream(entry bundle.Entry) string {
	folder, name := path.Split(entry.Origin)
	name = packed.ReplaceAllString(name, "")
	name = numbered.ReplaceAllString(rotation.ReplaceAllString(name, "$1"), "$1$2")
	stream := folder + name
	if entry.Host != "" && !strings.Contains("/"+folder, "/"+entry.Host+"/") {
		stream = entry.Host + ":" + stream
	}
	if entry.Command != "" {
		stream += " (" + entry.Command + ")"
	}
	return stream
}
