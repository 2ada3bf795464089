package rules

import (
	"fmt"
	"slices"

	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/resources"
	"github.com/lagmortem/lagmortem/analyze/internal/subjects"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

// ownedOn keeps the partitions whose owner may run on a host.
func ownedOn(tracks []*lag.Track, host string) []*lag.Track {
	return lists.Filter(tracks, func(t *lag.Track) bool { return mayBeOwnedOn(t, host) })
}

func mayBeOwnedOn(t *lag.Track, host string) bool {
	return t.Owner.Host == "" || subjects.MayBeAmong(host, []string{t.Owner.Host})
}

// onTroubledHosts keeps the readings that may be from a host whose members lag or dropped out.
func onTroubledHosts[T resources.CPU | resources.GC | resources.Link | *evidence.ThreadDump](g *episode.Episode, readings []T, host func(T) string) []T {
	return lists.Filter(readings, func(reading T) bool { return g.OnTroubledHost(host(reading)) })
}

// confinedToOneHost reports whether the tracks share a host while other hosts keep up.
func confinedToOneHost(g *episode.Episode, tracks []*lag.Track) bool {
	hosts := lists.Distinct(tracks, func(t *lag.Track) string { return t.Owner.Host })
	return len(hosts) == 1 && slices.ContainsFunc(g.Tracks, func(t *lag.Track) bool {
		keepsUp := t.Now == lag.CaughtUp || t.Now == lag.Unknown && lag.StandOut*t.Last.Lag.Value < tracks[0].Last.Lag.Value
		return keepsUp && t.Owner.Host != "" && t.Owner.Host != hosts[0]
	})
}

func (f *Finding) claimSharedHost(g *episode.Episode, tracks []*lag.Track) {
	if !confinedToOneHost(g, tracks) {
		return
	}
	host := tracks[0].Owner.Host
	text := fmt.Sprintf("%d of the %d lagging partitions belong to %s", len(tracks), len(g.Lagging), host)
	if len(tracks) >= len(g.Lagging) {
		text = fmt.Sprintf("The lag is in %d of %s, and all of those belong to %s", len(tracks), human.Count(len(g.Tracks), "partition"), host)
	}
	if processes := lists.Distinct(tracks, func(t *lag.Track) string { return t.Owner.Process }); len(processes) > 1 {
		text += ", in processes " + human.List(processes)
	}
	f.claim(showsImpact, text+".", worst(g, tracks).Last.Quote())
}
