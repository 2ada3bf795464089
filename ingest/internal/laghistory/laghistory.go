// Package laghistory reads what monitoring kept of a group's lag: Prometheus's
// answers, Grafana's CSV and Burrow's JSON. A gap in them is never a zero.
package laghistory

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/lagmortem/lagmortem/ingest/internal/format"
	"github.com/lagmortem/lagmortem/ingest/internal/kafkaterm"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

// series is one metric of one thing over time.
type series struct {
	labels   labels
	quantity quantity
	points   []point
}

type point struct {
	at    time.Time
	value float64
	index int // of its line
}

type groupAt struct {
	group string
	at    time.Time
}

type partitionAt struct {
	evidence.Partition
	at time.Time
}

// sample is a snapshot while its rows are being filled in.
type sample struct {
	evidence.Snapshot
	rows map[evidence.Partition]int
}

// ends are what a partition's own series say, for every group that reads it.
type ends struct {
	highWatermark, logStart evidence.Maybe[int64]
	index                   int
}

// history joins series by time into snapshots.
type history struct {
	part    format.Part
	result  format.Result
	samples map[groupAt]*sample
	ends    map[partitionAt]ends
	totals  []evidence.LagTotal
	seen    map[evidence.LagTotal]bool // replicas of an exporter repeat each other
}

func newHistory(part format.Part) *history {
	return &history{part: part, samples: map[groupAt]*sample{}, ends: map[partitionAt]ends{}, seen: map[evidence.LagTotal]bool{}}
}

func (h *history) add(s series) {
	group := s.labels.first(groupLabels...)
	partition, split := s.labels.partition()
	if s.quantity == unusable || !split && s.quantity != lag && s.quantity != members && s.quantity != state {
		h.result.Warn("the series of " + format.Excerpt(s.labels.metric()) + " were not used: they are not a lag, or one partition's offset")
		return
	}
	for _, p := range s.points {
		// Exporters give -1 or NaN where nothing is committed.
		if math.IsNaN(p.value) || math.Abs(p.value) > math.MaxInt64/2 || p.value == -1 || p.value < 0 && s.quantity != lag {
			continue
		}
		h.result.Cover(p.at)
		value := evidence.Known(int64(math.Round(p.value)))
		switch {
		case s.quantity == highWatermark || s.quantity == logStart:
			h.setEnd(partitionAt{partition, p.at}, s.quantity, value, p.index)
		case s.quantity == members:
			h.sample(group, p).MemberCount = evidence.Known(int(value.Value))
		case s.quantity == state:
			h.sample(group, p).State, _ = kafkaterm.State(s.labels["state"])
		case split:
			s.fill(h.sample(group, p).row(partition), value)
		default:
			h.addTotal(evidence.LagTotal{At: p.at, Group: group, Topic: partition.Topic}, value.Value, p.index)
		}
	}
}

func (s series) fill(row *evidence.Offsets, value evidence.Maybe[int64]) {
	switch s.quantity {
	case lag:
		row.Lag = value
	case committed:
		row.Committed = value
	case age:
		detail(row).Age = evidence.Known(time.Duration(min(value.Value, math.MaxInt32)) * time.Second)
	}
	if member := s.labels.first("consumer_id"); member != "" {
		row.Member, row.ClientID, row.Address = member, s.labels.first("client_id"), kafkaterm.Address(s.labels.first("member_host"))
	}
}

func detail(row *evidence.Offsets) *evidence.OffsetsDetail {
	if row.Detail == nil {
		row.Detail = &evidence.OffsetsDetail{}
	}
	return row.Detail
}

func (h *history) setEnd(key partitionAt, which quantity, value evidence.Maybe[int64], index int) {
	known := h.ends[key]
	if known.index = index; which == logStart {
		known.logStart = value
	} else {
		known.highWatermark = value
	}
	h.ends[key] = known
}

func (h *history) addTotal(total evidence.LagTotal, value int64, index int) {
	if !h.seen[total] {
		h.seen[total] = true
		total.Origin, total.Lag = h.part.Origin(index, ""), value
		h.totals = append(h.totals, total)
	}
}

func (h *history) sample(group string, p point) *sample {
	key := groupAt{group, p.at}
	if h.samples[key] == nil {
		h.samples[key] = &sample{
			Snapshot: evidence.Snapshot{Origin: h.part.Origin(p.index, ""), Stamp: evidence.Stamp{At: p.at}, Group: group, Sampled: true},
			rows:     map[evidence.Partition]int{},
		}
	}
	return h.samples[key]
}

func (s *sample) row(partition evidence.Partition) *evidence.Offsets {
	if _, seen := s.rows[partition]; !seen {
		s.rows[partition] = len(s.Offsets)
		s.Offsets = append(s.Offsets, evidence.Offsets{Partition: partition, Line: s.Line})
	}
	return &s.Offsets[s.rows[partition]]
}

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
	if len(times) == 0 {
		return h.result.Refuse("a monitoring export with no lag or offsets in it")
	}
	into.Snapshots, into.Totals = append(into.Snapshots, snapshots...), append(into.Totals, totals...)
	h.result.Records, h.result.Unit = len(times), "sample"
	h.result.Summary = strings.Trim(format.DescribeGroups(snapshots)+"; "+describeTotals(totals), "; ")
	return h.result, nil
}

// snapshots gives each row its partition's ends. Ends alone, as one query
// exports them, become snapshots of no group, for the analysis to join.
func (h *history) snapshots() []evidence.Snapshot {
	if len(h.samples) == 0 {
		for key, known := range h.ends {
			first := h.sample("", point{at: key.at, index: known.index})
			first.Line = min(first.Line, h.part.FirstLine+known.index)
			first.row(key.Partition).Line = h.part.FirstLine + known.index
		}
	}
	var snapshots []evidence.Snapshot
	for _, key := range slices.SortedFunc(maps.Keys(h.samples), func(a, b groupAt) int { return cmp.Or(a.at.Compare(b.at), cmp.Compare(a.group, b.group)) }) {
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
