package analyze

import (
	"cmp"
	"maps"
	"slices"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// positionsOf lists the partitions as last seen, and rolls their lag up by owner.
func positionsOf(g *episode.Episode) (partitions []diagnosis.Partition, members, processes, hosts []diagnosis.Owner) {
	all := slices.Concat(g.Tracks, g.Abandoned)
	slices.SortFunc(all, func(a, b *lag.Track) int { return a.Compare(b.Partition) })
	for _, t := range all {
		partitions = append(partitions, diagnosis.Partition{
			Topic: t.Topic, Partition: t.Number,
			Committed: t.Last.Committed.Pointer(), HighWatermark: t.Last.HighWatermark.Pointer(), Lag: t.Last.Lag.Pointer(),
			Member: t.Owner.Member, Process: t.Owner.Process, Host: t.Owner.Host,
		})
	}
	return partitions,
		rollUp(g, func(o lag.Owner) string { return o.Member }),
		rollUp(g, processName),
		rollUp(g, func(o lag.Owner) string { return o.Host })
}

func rollUp(g *episode.Episode, nameOf func(lag.Owner) string) []diagnosis.Owner {
	owned, lagging := map[string][]*lag.Track{}, map[string]int{}
	for _, track := range g.Tracks {
		owned[nameOf(track.Owner)] = append(owned[nameOf(track.Owner)], track)
	}
	for _, track := range g.Lagging {
		lagging[nameOf(track.Owner)]++
	}
	delete(owned, "")
	names := slices.Sorted(maps.Keys(owned))
	lags := map[string]evidence.Maybe[int64]{}
	for _, name := range names {
		lags[name] = lag.Sum(owned[name])
	}
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(lags[b].Value, lags[a].Value) })
	var owners []diagnosis.Owner
	for _, name := range names {
		owners = append(owners, diagnosis.Owner{
			Name: name, Host: owned[name][0].Owner.Host, Partitions: len(owned[name]), Lagging: lagging[name], Lag: lags[name].Pointer(),
		})
	}
	return owners
}

func processName(owner lag.Owner) string {
	if owner.Process == "" && owner.Consumer != nil {
		return "the writer of " + owner.Consumer.Stream
	}
	return owner.Process
}
