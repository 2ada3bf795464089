package charts

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/internal/human"
)

// partitionChart is drawn where it matters which partitions lag: some do, and some don't.
func partitionChart(in incident) *diagnosis.Chart {
	tracks := in.TracksWhere(func(t *lag.Track) bool { return t.Last.Lag.Known })
	lagging := lists.Filter(in.Lagging, func(t *lag.Track) bool { return t.Last.Lag.Known })
	skewed := len(lagging) < len(tracks) || in.wants(EachPartition) || len(in.Lag) < 2
	if in.Incident == nil || len(tracks) < 2 || len(lagging) == 0 || !skewed {
		return nil
	}
	backlog, when := func(t *lag.Track) float64 { return float64(t.Last.Lag.Value) }, "as last seen"
	if in.Incident.Status != diagnosis.Ongoing {
		backlog, when = func(t *lag.Track) float64 { return float64(t.PeakLag(in.Window())) }, "at its peak"
	}
	owner, grouping := in.grouping(tracks)
	slices.SortStableFunc(tracks, func(a, b *lag.Track) int { return cmp.Compare(owner(a), owner(b)) })
	behind := map[*lag.Track]bool{}
	for _, track := range lagging {
		behind[track] = true
	}
	chart := &diagnosis.Chart{Name: "partitions", Unit: diagnosis.Records}
	var total, held float64
	for _, track := range tracks {
		bar := diagnosis.Bar{Label: track.String(), Group: owner(track), Value: backlog(track)}
		if total += bar.Value; behind[track] {
			bar.Tone, held = diagnosis.Bad, held+bar.Value
		}
		chart.Bars = append(chart.Bars, bar)
	}
	chart.Title = fmt.Sprintf("%s of %s fell behind", human.Number(len(lagging)), human.Count(len(tracks), "partition"))
	if len(lagging) == 1 {
		chart.Title = fmt.Sprintf("Of %s, only %s fell behind", human.Count(len(tracks), "partition"), lagging[0])
	} else if hosts := lists.Distinct(lagging, hostOf); len(hosts) == 1 && hosts[0] != noOwner && len(lists.Distinct(tracks, hostOf)) > 1 {
		chart.Title += ", all of them on " + hosts[0]
	}
	chart.Caption = "Each partition's lag " + when + grouping + "."
	if len(lagging) == len(tracks) {
		worst := lists.Most(chart.Bars, func(bar diagnosis.Bar) float64 { return bar.Value })
		chart.Title = fmt.Sprintf("All %s are behind, %s the most", human.Count(len(tracks), "partition"), worst.Label)
		return chart
	}
	// Rounding up to 100% would say that the others have none.
	share := math.Floor(100*held/max(total, 1)) / 100
	chart.Caption += " What fell behind holds " + human.Percent(share) + " of the lag."
	return chart
}

const noOwner = "no owner"

func hostOf(t *lag.Track) string { return cmp.Or(t.Owner.Host, noOwner) }

// grouping is by host, or by member where the members' shares are the point.
func (in incident) grouping(tracks []*lag.Track) (owner func(*lag.Track) string, words string) {
	member := func(t *lag.Track) string { return cmp.Or(t.Owner.Name, noOwner) }
	hosts := len(lists.Distinct(tracks, hostOf))
	switch {
	case in.wants(ByMember) && len(lists.Distinct(tracks, member)) > 1:
		return member, ", grouped by member"
	case !in.wants(EachPartition) && hosts > 1 && hosts < len(tracks):
		return hostOf, ", grouped by host"
	}
	return func(*lag.Track) string { return "" }, ""
}
