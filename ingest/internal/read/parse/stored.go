package parse

import (
	"cmp"
	"errors"

	"github.com/lagmortem/lagmortem/ingest/internal/bundle"
	v2 "github.com/lagmortem/lagmortem/ingest/internal/bundle/v2"
	"github.com/lagmortem/lagmortem/ingest/internal/live"
	"github.com/lagmortem/lagmortem/ingest/internal/packed"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/parallel"
)

// LiveEntry is an entry of the form bundle.Live as package live takes it.
func LiveEntry(entry bundle.Entry) live.Entry {
	samples := live.Entry{Name: entry.Origin, Host: entry.Host, Kind: evidence.KindUnknown, Data: []byte(entry.Data.String())}
	if len(entry.Kinds) > 0 {
		samples.Kind = entry.Kinds[0]
	}
	return samples
}

// StoredForm copies the evidence that was parsed from an entry. The entry's name stays out of it, as a merge may change that.
func StoredForm(entry bundle.Entry, set *evidence.Set) *v2.Entry {
	stored, own := v2.From(set), Stream(entry)
	stored.Rewrite(func(holds v2.Text, text string) string {
		if _, isStream := holds.(v2.StreamName); isStream && text == own {
			return ""
		}
		return text
	})
	return stored
}

// StoredText encodes an entry's evidence part by part, on all cores. If edit is set, each part goes through it first.
func StoredText(entry bundle.Entry, set *evidence.Set, edit func(part *v2.Entry)) (packed.Text, error) {
	parts := v2.Parts(set)
	data, failures := make([]packed.Text, len(parts)), make([]error, len(parts))
	parallel.Batches(len(parts), 1, func(i, _ int) {
		stored := StoredForm(entry, parts[i])
		if edit != nil {
			edit(stored)
		}
		data[i], failures[i] = stored.Text()
	})
	return packed.Join(data...), errors.Join(failures...)
}

// Store replaces an entry's data with its parsed evidence, which had these sources.
func Store(entry *bundle.Entry, data packed.Text, sources []evidence.Source) {
	*entry = bundle.Entry{
		Form: bundle.Parsed, Origin: entry.Origin, Host: entry.Host, Command: entry.Command, FirstLine: entry.FirstLine,
		Rank: entry.Rank, Data: data,
	}
	annotate(entry, sources)
}

func readStored(entry bundle.Entry, decode func(string, *evidence.Set) error, set *evidence.Set) error {
	if err := decode(entry.Data.String(), set); err != nil {
		return err
	}
	stream := Stream(entry)
	renameStreams(set, func(named string) string { return cmp.Or(named, stream) })
	set.EachOrigin(func(_ evidence.Kind, origin *evidence.Origin) {
		origin.File, origin.FileRank, origin.Host = entry.Origin, entry.Rank, cmp.Or(origin.Host, entry.Host)
	})
	for i := range set.Sources {
		set.Sources[i].File = entry.Origin
	}
	return nil
}
