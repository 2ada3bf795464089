package rules

import (
	"fmt"
	"slices"

	"github.com/lagmortem/lagmortem/analyze/internal/facts"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

// ownedOn keeps the partitions whose owner may run on a host.
func ownedOn(tracks []*facts.Track, host string) []*facts.Track {
	return facts.Filter(tracks, func(t *facts.Track) bool { return t.Owner.Host == "" || facts.MayBeAmong(host, []string{t.Owner.Host}) })
}

// onTroubledHosts keeps the readings that may be from a host whose members lag or dropped out.
func onTroubledHosts[T facts.CPU | facts.GC | facts.Link | *evidence.ThreadDump](g *facts.Group, readings []T, host func(T) string) []T {
	hosts := g.TroubledHosts()
	return facts.Filter(readings, func(reading T) bool { return facts.MayBeAmong(host(reading), hosts) })
}

// confinedToOneHost reports whether the tracks share a host while other hosts keep up.
func confinedToOneHost(g *facts.Group, tracks []*facts.Track) bool {
	hosts := facts.Distinct(tracks, func(t *facts.Track) string { return t.Owner.Host })
	return len(hosts) == 1 && slices.ContainsFunc(g.Tracks, func(t *facts.Track) bool {
		keepsUp := t.Now == facts.CaughtUp || t.Now == facts.Unsure && facts.StandOut*t.Last.Lag.Value < tracks[0].Last.Lag.Value
		return keepsUp && t.Owner.Host != "" && t.Owner.Host != hosts[0]
	})
}

func (f *Finding) claimSharedHost(g *facts.Group, tracks []*facts.Track) {
	if !confinedToOneHost(g, tracks) {
		return
	}
	host := tracks[0].Owner.Host
	text := fmt.Sprintf("%d of the %d lagging partitions belong to %s", len(tracks), len(g.Lagging), host)
	if len(tracks) >= len(g.Lagging) {
		text = fmt.Sprintf("The lag is in %d of %s, and all of those belong to %s", len(tracks), human.Count(len(g.Tracks), "partition"), host)
	}
	if processes := facts.Distinct(tracks, func(t *facts.Track) string { return t.Owner.Process }); len(processes) > 1 {
		text += ", in processes " + human.List(processes)
	}
	f.claim(text+".", worst(g, tracks).Last.Quote())
}
