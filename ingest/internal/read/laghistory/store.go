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
	for group, times := range h.timesToKeep() {
		h.join(group, times)
	}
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
	metrics := h.metrics()
	for _, metric := range metrics {
		for _, p := range metric.Points {
			times[p.At] = true
		}
	}
	pods := h.podAddresses()
	h.warnUnused()
	if len(times)+len(pods) == 0 {
		return h.result.Refuse("a monitoring export with no lag, offsets or known metric in it")
	}
	into.Snapshots, into.Totals = append(into.Snapshots, snapshots...), append(into.Totals, totals...)
	into.Throttles, into.Metrics = append(into.Throttles, throttles...), append(into.Metrics, metrics...)
	into.Containers, into.Hosts = append(into.Containers, pods...), append(into.Hosts, scrapedPods(metrics)...)
	h.result.Records, h.result.Unit = max(len(times), 1), "sample"
	summaries := []string{format.DescribeGroups(snapshots), describeTotals(totals), throttled, describeMetrics(metrics)}
	h.result.Summary = strings.Join(slices.DeleteFunc(summaries, func(summary string) bool { return summary == "" }), "; ")
	return h.result, nil
}

// snapshots gives each row its partition's ends. Ends alone, as one query
// exports them, become snapshots of no group, for the analysis to join.
func (h *history) snapshots() []evidence.Snapshot {
	if len(h.samples) == 0 {
		h.sampleEnds()
	}
	var snapshots []evidence.Snapshot
	for _, key := range slices.SortedFunc(maps.Keys(h.samples), groupAt.compare) {
		s := h.samples[key]
		for i := range s.offsets {
			h.fillEnds(&s.offsets[i], key.at)
		}
		s.Rows, s.offsets = evidence.RowsOf(s.offsets...), nil
		snapshots = append(snapshots, s.Snapshot)
	}
	return snapshots
}

func (h *history) sampleEnds() {
	for _, partition := range slices.SortedFunc(maps.Keys(h.ends), evidence.Partition.Compare) {
		for _, c := range h.ends[partition] {
			if c.quantity == leader {
				h.leaveOut(c.labels.metric(), "leaders are read only from the file that has the partitions' lag")
				continue
			}
			for i := range c.times {
				p := c.point(i)
				first := h.sample("", p)
				first.Line = min(first.Line, h.part.FirstLine+p.index)
				first.row(partition).Line = h.part.FirstLine + p.index
			}
		}
	}
}

// finest drops the sums whose parts are there too, which would count twice.
func finest(totals []evidence.LagTotal, snapshots []evidence.Snapshot) []evidence.LagTotal {
	byPartition, byTopic := map[string]bool{}, map[string]bool{}
	for _, snapshot := range snapshots {
		if slices.ContainsFunc(snapshot.Rows, func(row evidence.Row) bool { return row.Lag().Known }) {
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
