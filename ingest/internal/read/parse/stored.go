package parse

import (
	"cmp"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/bundle"
	"github.com/lagmortem/lagmortem/ingest/internal/bundle/observations"
	"github.com/lagmortem/lagmortem/ingest/internal/live"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// LiveEntry is an entry of the form bundle.Live as package live takes it.
func LiveEntry(entry bundle.Entry) live.Entry {
	samples := live.Entry{Name: entry.Origin, Host: entry.Host, Kind: evidence.KindUnknown, Data: []byte(entry.Data)}
	if len(entry.Kinds) > 0 {
		samples.Kind = entry.Kinds[0]
	}
	return samples
}

// Store replaces an entry's data with set, which was parsed from it.
// The entry's name stays out of the data, as a merge may change it, and is blanked in set.
func Store(entry *bundle.Entry, set *evidence.Set) error {
	stream := Stream(*entry)
	observations.MapStrings(set, func(field, text string) string {
		if field == "File" || field == "Stream" && text == stream {
			return ""
		}
		return text
	})
	var data strings.Builder
	err := observations.Encode(&data, set)
	*entry = bundle.Entry{
		Form: bundle.Observations, Origin: entry.Origin, Host: entry.Host, Command: entry.Command, FirstLine: entry.FirstLine,
		Data: data.String(),
	}
	annotate(entry, set.Sources)
	return err
}

func readObservations(entry bundle.Entry, set *evidence.Set) error {
	if err := observations.Decode(entry.Data, set); err != nil {
		return err
	}
	stream := Stream(entry)
	renameStreams(set, func(named string) string { return cmp.Or(named, stream) })
	observations.EachOrigin(set, func(origin *evidence.Origin) {
		origin.File, origin.Host = entry.Origin, cmp.Or(origin.Host, entry.Host)
	})
	for i := range set.Sources {
		set.Sources[i].File = entry.Origin
	}
	return nil
}
