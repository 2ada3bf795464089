// Package laghistory reads what monitoring kept of a group's lag: the answers of Prometheus, CloudWatch,
// Confluent Cloud, Datadog and Burrow, Grafana's CSV and an exporter's page. A gap in them is never a zero.
package laghistory

import (
	"cmp"
	"math"
	"time"

	"github.com/lagmortem/lagmortem/ingest/internal/read/format"
	"github.com/lagmortem/lagmortem/ingest/internal/read/kafkaterm"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

// series is one metric of one thing over time.
type series struct {
	labels labels
	points []point
}

type point struct {
	at    time.Time
	value float64
	index int  // of its line
	rough bool // the time is a file's
}

type groupAt struct {
	group string
	at    time.Time
}

func (g groupAt) compare(other groupAt) int {
	return cmp.Or(g.at.Compare(other.at), cmp.Compare(g.group, other.group))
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
	point                   // the last that was read
}

// history joins series by time into snapshots.
type history struct {
	part    format.Part
	result  format.Result
	samples map[groupAt]*sample
	ends    map[partitionAt]ends
	cpu     []series
	totals  []evidence.LagTotal
	seen    map[evidence.LagTotal]int64 // the lag of each total, by its time and subject
	unused  map[string][]string         // the names of series, by the reason
}

func newHistory(part format.Part) *history {
	return &history{
		part: part, samples: map[groupAt]*sample{}, ends: map[partitionAt]ends{},
		seen: map[evidence.LagTotal]int64{}, unused: map[string][]string{},
	}
}

// add takes in a series, by its metric's name if it has one.
func (h *history) add(s series) {
	measures := quantityOf(s.labels.metric())
	if s.labels.metric() == "" {
		if !h.unnamedIsLag(s) {
			return
		}
		measures = lag
	}
	if measures.countsPeriods() {
		h.cpu = append(h.cpu, s)
		return
	}
	group := s.labels.first(groupLabels...)
	partition, split := s.labels.partition()
	ofWholeGroup := measures == lag || measures == members || measures == state
	if measures == unusable || measures >= leader || !split && !ofWholeGroup {
		h.leaveOut(s.labels.metric(), "they are not a lag, or one partition's offset")
		return
	}
	for _, p := range s.points {
		if p.isGap(measures) {
			continue
		}
		h.result.Cover(p.at)
		value := evidence.Known(int64(math.Round(p.value)))
		switch {
		case measures == highWatermark || measures == logStart:
			h.setEnd(partitionAt{partition, p.at}, measures, value, p)
		case measures == members:
			h.sample(group, p).MemberCount = evidence.Known(int(value.Value))
		case measures == state:
			h.sample(group, p).State, _ = kafkaterm.State(s.labels["state"])
		case split:
			h.fill(h.sample(group, p).row(partition), s.labels, measures, value)
		case p.rough:
			h.leaveOut(s.labels.metric(), "a sum of lag needs a time; run date before curl")
		default:
			h.addTotal(evidence.LagTotal{At: p.at, Group: group, Topic: partition.Topic}, value.Value, p.index)
		}
	}
}

func (p point) stamp() evidence.Stamp {
	return evidence.Stamp{At: p.at, Rough: p.rough && !p.at.IsZero()}
}

// isGap reports whether a point holds no value. Exporters give -1 or NaN where nothing is committed.
func (p point) isGap(measures quantity) bool {
	return math.IsNaN(p.value) || math.Abs(p.value) > math.MaxInt64/2 || p.value == -1 || p.value < 0 && measures != lag
}

// Replicas of an exporter repeat each other, but two clusters may also have a group of one name.
const rivalSeries = "several series differ about the same group, topic and partition, and only one value was used for each time; " +
	"if they are not an exporter's replicas, export each on its own"

func (h *history) fill(row *evidence.Offsets, l labels, measures quantity, value evidence.Maybe[int64]) {
	switch measures {
	case lag:
		h.replace(&row.Lag, value)
	case committed:
		h.replace(&row.Committed, value)
	case age:
		detail(row).Age = evidence.Known(human.Seconds(float64(value.Value)))
	}
	if member := l.first("consumer_id"); member != "" {
		row.Member, row.ClientID, row.Address = member, l.first("client_id"), kafkaterm.Address(l.first("member_host"))
	}
}

func (h *history) replace(kept *evidence.Maybe[int64], value evidence.Maybe[int64]) {
	if kept.Known && *kept != value {
		h.result.Warn(rivalSeries)
	}
	*kept = value
}

func detail(row *evidence.Offsets) *evidence.OffsetsDetail {
	if row.Detail == nil {
		row.Detail = &evidence.OffsetsDetail{}
	}
	return row.Detail
}

func (h *history) setEnd(key partitionAt, which quantity, value evidence.Maybe[int64], p point) {
	known := h.ends[key]
	if known.point = p; which == logStart {
		known.logStart = value
	} else {
		known.highWatermark = value
	}
	h.ends[key] = known
}

func (h *history) addTotal(total evidence.LagTotal, value int64, index int) {
	if earlier, seen := h.seen[total]; seen {
		if earlier != value {
			h.result.Warn(rivalSeries)
		}
		return
	}
	h.seen[total] = value
	total.Origin, total.Lag = h.part.Origin(index, ""), value
	h.totals = append(h.totals, total)
}

func (h *history) sample(group string, p point) *sample {
	key := groupAt{group, p.at}
	if h.samples[key] == nil {
		h.samples[key] = &sample{
			Snapshot: evidence.Snapshot{Origin: h.part.Origin(p.index, ""), Stamp: p.stamp(), Group: group, Sampled: true},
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
