package gather

import (
	"cmp"
	"fmt"
	"io/fs"
	"slices"

	"github.com/lagmortem/lagmortem/ingest/internal/bundle"
	"github.com/lagmortem/lagmortem/ingest/internal/packed"
	"github.com/lagmortem/lagmortem/ingest/internal/read/logs"
	"github.com/lagmortem/lagmortem/ingest/internal/source/input"
)

// addBundle takes over the entries and hints of an existing bundle.
func (g *Gatherer) addBundle(place input.Place, root fs.FS) error {
	other, err := bundle.Read(root)
	if err != nil {
		return err
	}
	for i := range other.Entries {
		if err := g.redactAgain(&other.Entries[i]); err != nil {
			return fmt.Errorf("%s: %w", other.Entries[i].Origin, err)
		}
	}
	isNew := false
	for _, entry := range other.Entries {
		isNew = isNew || !g.has(entry)
		entry.Zone = cmp.Or(entry.Zone, g.options.Zone)
		entry.Host = cmp.Or(entry.Host, place.Host)
		g.entries = append(g.entries, pending{Entry: entry, place: place, inBundle: true})
	}
	if isNew {
		for kind, count := range other.Redacted {
			g.redactor.Counts[kind] += count
		}
	}
	g.keys[other.AnonymizedWith] = true
	g.result.Failed = append(g.result.Failed, other.Failed...)
	g.result.LeftOut = append(g.result.LeftOut, other.LeftOut...)
	g.result.Hints = mergeHints(g.result.Hints, other.Hints)
	return nil
}

func (g *Gatherer) has(entry bundle.Entry) bool {
	return slices.ContainsFunc(g.entries, func(held pending) bool { return held.Data.Equal(entry.Data) })
}

// redactAgain applies new patterns to an entry that has been through the default ones.
func (g *Gatherer) redactAgain(entry *bundle.Entry) error {
	if len(g.options.Redact) == 0 {
		return nil
	}
	switch entry.Form {
	case bundle.Text, bundle.Settings:
		entry.Data = g.redactor.Long(entry.Data)
	case bundle.Log:
		reduced, err := logs.Decode(entry.Data.String())
		if err != nil {
			return err
		}
		return g.storeLog(reduced, entry)
	default:
		entry.Data = packed.Of(g.redactor.JSON(entry.Data.String()))
	}
	return nil
}

// mergeHints does not depend on the order of the bundles: it keeps the widest
// window, the slower record and the slower link.
func mergeHints(a, b bundle.Hints) bundle.Hints {
	if a.Since.IsZero() || !b.Since.IsZero() && b.Since.Before(a.Since) {
		a.Since = b.Since
	}
	if b.Until.After(a.Until) {
		a.Until = b.Until
	}
	a.RecordTimeMS = max(a.RecordTimeMS, b.RecordTimeMS)
	a.LinkSpeed = min(cmp.Or(a.LinkSpeed, b.LinkSpeed), cmp.Or(b.LinkSpeed, a.LinkSpeed))
	return a
}

// anonymizedWith is the key of all sources, if they share one.
func (g *Gatherer) anonymizedWith() string {
	if len(g.keys) > 1 {
		g.result.LeftOut = append(g.result.LeftOut,
			"The sources were not all anonymized with one key, so the same host or group may appear under two names.")
		return ""
	}
	for key := range g.keys {
		return key
	}
	return ""
}
