package parse

import (
	"bytes"
	"cmp"
	"io"
	"runtime"
	"sync"

	"github.com/lagmortem/lagmortem/ingest/internal/bundle"
	v2 "github.com/lagmortem/lagmortem/ingest/internal/bundle/v2"
	"github.com/lagmortem/lagmortem/ingest/internal/live"
	"github.com/lagmortem/lagmortem/ingest/internal/packed"
	"github.com/lagmortem/lagmortem/internal/evidence"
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

// Encoding returns what writes an entry's evidence as it is stored. Other cores encode the parts ahead of the
// one that is being written. If edit is set, each part goes through it first.
func Encoding(entry bundle.Entry, set *evidence.Set, edit func(part *v2.Entry)) func(io.Writer) error {
	type encoded struct {
		*bytes.Buffer
		err error
	}
	encode := func(part *evidence.Set, done chan<- encoded) {
		stored, data := StoredForm(entry, part), spareBuffers.Get().(*bytes.Buffer)
		if data.Reset(); edit != nil {
			edit(stored)
		}
		done <- encoded{data, stored.Encode(data)}
	}
	return func(w io.Writer) error {
		var ahead []chan encoded
		for parts := v2.Parts(set); len(parts)+len(ahead) > 0; ahead = ahead[1:] {
			for ; len(parts) > 0 && len(ahead) < partsAhead*runtime.GOMAXPROCS(0); parts = parts[1:] {
				ahead = append(ahead, make(chan encoded, 1))
				go encode(parts[0], ahead[len(ahead)-1])
			}
			next := <-ahead[0]
			if next.err != nil {
				return next.err
			}
			if _, err := next.WriteTo(w); err != nil {
				return err
			}
			spareBuffers.Put(next.Buffer)
		}
		return nil
	}
}

// partsAhead, for each core, keeps it busy while another writes.
const partsAhead = 4

var spareBuffers = sync.Pool{New: func() any { return &bytes.Buffer{} }}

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
