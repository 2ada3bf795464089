package ingest

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lagmortem/lagmortem/ingest/internal/bundle"
	"github.com/lagmortem/lagmortem/ingest/internal/read/logs"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// testdata/format-1.zip has an entry of every form, and an observation of every
// kind. Its logs, tables, dumps and most counters were recorded in the lab; the
// live samples are of an in-process broker, and the rest is constructed.
// Users hold such bundles, so never write it again: add one for the next format.
func TestFormat1OpensWhole(t *testing.T) {
	collected := collect(t, Options{}, "testdata/format-1.zip")
	set := collected.set
	equal(t, "hints", set.Hints, evidence.Hints{Since: time.Date(2026, 12, 1, 0, 0, 0, 0, time.UTC), RecordTime: 700 * time.Millisecond, LinkSpeed: 1e9})
	equal(t, "sources", sources(set), strings.Join([]string{
		"app-3/pid-28644-cpu.jsonl cpu 4",
		"consumer.properties settings 2",
		"file-bemajapi.properties settings 5",
		"file-jogizeka cpu 1",
		"file-nekesotu.txt zookeeper 1",
		"file-pagodido.log log 78",
		"file-povigemu.json lag-history 2",
		"file-sebugage.log gc 1",
		"file-tiketato.jsonl kafka-snapshot 4",
		"host-dovosari/file-vivaleba.jsonl cpu 4",
		"host-kuledipo/file-lajigebo.txt cpu 10",
		"host-kuledipo/file-rimeduda-10.txt gc 24",
		"host-kuledipo/file-rubunonu.txt network 50",
		"host-kuledipo/file-vunejafu-10.txt thread-dump 5",
		"host-kuledipo/file-zimebima-3.log log 135",
		"kafka.jsonl kafka-snapshot 4",
		"plain/app-1/app.log log 22",
		"plain/app-1/threads.txt thread-dump 1",
		"plain/kafka-1/offsets.txt group-table 6",
		"file-vusazipu thread-dump 0",
		"pid 28644, thread dumps and GC counters thread-dump 0",
		"plain/notes.txt unknown 0",
	}, ", "))

	// A later reader may find more in it, and never less.
	for name, counts := range map[string][2]int{
		"Snapshots":  {len(set.Snapshots), 15},
		"Totals":     {len(set.Totals), 2},
		"Topics":     {len(set.Topics), 2},
		"Events":     {len(set.Events), 48},
		"Activities": {len(set.Activities), 4},
		"Settings":   {len(set.Settings), 7},
		"Dumps":      {len(set.Dumps), 6},
		"GCPauses":   {len(set.GCPauses), 1},
		"GCCounters": {len(set.GCCounters), 24},
		"Hosts":      {len(set.Hosts), 27},
		"CPU":        {len(set.CPU), 16},
		"Throttles":  {len(set.Throttles), 1},
		"Network":    {len(set.Network), 28},
	} {
		if counts[0] < counts[1] {
			t.Errorf("%s: got %d, want %d", name, counts[0], counts[1])
		}
	}
	for _, dump := range set.Dumps {
		equal(t, "a dump has stacks", slices.ContainsFunc(dump.Threads, func(thread evidence.Thread) bool { return len(thread.Frames) > 5 }), true)
	}
	for _, entry := range collected.content.Entries {
		if entry.Form == bundle.Log {
			reduced, err := logs.Decode(entry.Data.String())
			must(t, err)
			again, err := reduced.Encode()
			must(t, err)
			equal(t, "every key and value of "+entry.Origin+" is still read", again == entry.Data.String(), true)
		}
	}
	equal(t, "redacted", fmt.Sprint(collected.content.Redacted), "map[passwords, tokens and keys:1]")
}
