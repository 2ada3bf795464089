package laghistory

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/lagmortem/lagmortem/ingest/internal/read/format"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

func (h *history) store(into *evidence.Set) (format.Result, error) {
	snapshots := h.snapshots()
	totals := finest(h.totals, snapshots)
	times := map[time.Time]bool{}
	for _, snapshot := range snapshots {
		times[snapshot.At] = true
	}
	for _, total := range totals {
		times[total.At] = true
	}
	throttles, throttled := h.throttling()
	for _, reading := range throttles {
		times[reading.At] = true
	}
	h.warnUnused()
	if len(times) == 0 {
		return h.result.Refuse("a monitoring export with no lag, offsets or CPU throttling in it")
	}
	into.Snapshots, into.Totals = append(into.Snapshots, snapshots...), append(into.Totals, totals...)
	into.Throttles = append(into.Throttles, throttles...)
	h.result.Records, h.result.Unit = len(times), "sample"
	summaries := []string{format.DescribeGroups(snapshots), describeTotals(totals), throttled}
	h.result.Summary = strings.Join(slices.DeleteFunc(summaries, func(summary string) bool { return summary == "" }), "; ")
	return h.result, nil
}

// snapshots gives each row its partition's ends. Ends alone, as one query
// exports them, become snapshots of no group, for the analysis to join.
func (h *history) snapshots() []evidence.Snapshot {
	if len(h.samples) == 0 {
		for key, known := range h.ends {
			first := h.sample("", known.point)
			first.Line = min(first.Line, h.part.FirstLine+known.index)
			first.row(key.Partition).Line = h.part.FirstLine + known.index
		}
	}
	var snapshots []evidence.Snapshot
	for _, key := range slices.SortedFunc(maps.Keys(h.samples), groupAt.compare) {
		snapshot := h.samples[key].Snapshot
		slices.SortFunc(snapshot.Offsets, func(a, b evidence.Offsets) int { return a.Compare(b.Partition) })
		for i := range snapshot.Offsets {
			row := &snapshot.Offsets[i]
			known := h.ends[partitionAt{row.Partition, key.at}]
			if row.HighWatermark = known.highWatermark; known.logStart.Known {
				detail(row).LogStart = known.logStart
			}
		}
		snapshots = append(snapshots, snapshot)
	}
	return snapshots
}

// finest drops the sums whose parts are there too, which would count twice.
func finest(totals []evidence.LagTotal, snapshots []evidence.Snapshot) []evidence.LagTotal {
	byPartition, byTopic := map[string]bool{}, map[string]bool{}
	for _, snapshot := range snapshots {
		if slices.ContainsFunc(snapshot.Offsets, func(row evidence.Offsets) bool { return row.Lag.Known }) {
			byPartition[snapshot.Group] = true
		}
	}
	for _, total := range totals {
		byTopic[total.Group] = byTopic[total.Group] || total.Topic != ""
	}
	return slices.DeleteFunc(totals, func(total evidence.LagTotal) bool {
		return byPartition[total.Group] || byTopic[total.Group] && total.Topic == ""
	})
}

func describeTotals(totals []evidence.LagTotal) string {
	peaks := map[string]int64{}
	for _, total := range totals {
		name := cmp.Or(strings.Trim(total.Group+"/"+total.Topic, "/"), "lag")
		peaks[name] = max(peaks[name], total.Lag)
	}
	var described []string
	for _, name := range slices.Sorted(maps.Keys(peaks)) {
		described = append(described, name+" up to "+human.Number(peaks[name]))
	}
	return human.List(described)
}
