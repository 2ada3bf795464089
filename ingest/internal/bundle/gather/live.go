package gather

import (
	"cmp"
	"path"

	"github.com/lagmortem/lagmortem/ingest/internal/bundle"
	"github.com/lagmortem/lagmortem/ingest/internal/live"
	"github.com/lagmortem/lagmortem/ingest/internal/packed"
	"github.com/lagmortem/lagmortem/ingest/internal/read/transcript"
	"github.com/lagmortem/lagmortem/ingest/internal/source/input"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// AddCapture adds a live capture. Files that are added after it are taken to be in its host's zone.
func (g *Gatherer) AddCapture(captured live.Result) {
	g.localZone = captured.Zone
	add := func(entry bundle.Entry) {
		entry.Origin = path.Join(entry.Host, entry.Origin)
		g.hold(entry, input.Place{Name: entry.Origin, Path: entry.Origin})
	}
	for _, samples := range captured.Entries {
		entry := bundle.Entry{Form: bundle.Live, Origin: samples.Name, Host: samples.Host, Warnings: samples.Warnings}
		entry.Kinds, entry.Data = append(entry.Kinds, samples.Kind), packed.Of(string(samples.Data))
		if samples.Kind == evidence.KindKafkaSnapshot || samples.Kind == evidence.KindZooKeeper {
			entry.Command = captured.Flags
		}
		if len(g.options.Redact) > 0 {
			entry.Data = packed.Of(g.redactor.JSON(entry.Data.String()))
		}
		add(entry)
	}
	for _, dump := range captured.Dumps {
		add(bundle.Entry{
			Form: bundle.Text, Origin: dump.Name, Host: dump.Host, HostGiven: true, PID: dump.PID, Taken: dump.At.UTC(),
			Zone: cmp.Or(captured.Zone, g.options.Zone), Data: packed.Of(g.redactor.Text(transcript.Clean(dump.Text))),
		})
	}
	for _, failure := range captured.Failures {
		g.fail(bundle.Failure{Origin: failure.Source, Kind: failure.Kind, Host: failure.Host, Reason: failure.Reason})
	}
}
