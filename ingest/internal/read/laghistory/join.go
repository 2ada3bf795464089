package laghistory

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/ingest/internal/read/kafkaterm"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

type groupAt struct {
	group string
	at    time.Time
}

func (g groupAt) compare(other groupAt) int {
	return cmp.Or(g.at.Compare(other.at), cmp.Compare(g.group, other.group))
}

// sample is a snapshot while its rows, which are kept in order, are being filled in.
type sample struct {
	evidence.Snapshot
	offsets []evidence.Offsets
}

// join turns a group's series into samples and totals, at some of their times.
func (h *history) join(group string, times []int64) {
	type topicAt struct {
		topic string
		at    int64
	}
	summed, curves := map[topicAt]int64{}, h.groups[group]
	rows := rowsOfSample(curves)
	// In the order of their rows, each is added at the end.
	slices.SortStableFunc(curves, func(a, b curve) int { return a.partition.Compare(b.partition) })
	for _, c := range curves {
		for i := range c.at(times) {
			p := c.point(i)
			value := evidence.Known(int64(math.Round(p.value)))
			switch {
			case c.quantity == members:
				h.sample(group, p).MemberCount = evidence.Known(int(value.Value))
			case c.quantity == state:
				h.sample(group, p).State, _ = kafkaterm.State(c.labels["state"])
			case c.split:
				s := h.sample(group, p)
				if s.offsets == nil {
					s.offsets = make([]evidence.Offsets, 0, rows)
				}
				h.fill(s.row(c.partition), c.labels, c.quantity, value)
			case p.rough:
				h.leaveOut(c.labels.metric(), "a sum of lag needs a time; run date before curl")
			default:
				key := topicAt{c.partition.Topic, c.times[i]}
				if earlier, seen := summed[key]; !seen {
					summed[key] = value.Value
					h.totals = append(h.totals, evidence.LagTotal{
						Origin: h.part.Origin(p.index, ""), At: p.at, Group: group, Topic: key.topic, Lag: value.Value,
					})
				} else if earlier != value.Value {
					h.result.Warn(rivalSeries)
				}
			}
		}
	}
}

// Replicas of an exporter repeat each other, but two clusters may also have a group of one name.
const rivalSeries = "several series differ about the same group, topic and partition, and only one value was used for each time; " +
	"if they are not an exporter's replicas, export each on its own"

// rowsOfSample is how many rows a sample has on average. Allotting them at once leaves no garbage.
func rowsOfSample(curves []curve) int {
	points := 0
	for _, own := range byPartition(curves) {
		points += len(timesOf(own))
	}
	return points / len(timesOf(curves))
}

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

// fillEnds gives a row what its partition's own series say at a time.
func (h *history) fillEnds(row *evidence.Offsets, at time.Time) {
	for _, c := range h.ends[row.Partition] {
		i, found := slices.BinarySearch(c.times, at.UnixMilli())
		if !found {
			continue
		}
		switch value := int64(math.Round(c.values[i])); c.quantity {
		case highWatermark:
			row.HighWatermark = evidence.Known(value)
		case logStart:
			detail(row).LogStart = evidence.Known(value)
		case leader:
			detail(row).Leader = evidence.Known(int32(value))
		}
	}
}

func (h *history) sample(group string, p point) *sample {
	key := groupAt{group, p.at}
	if h.samples[key] == nil {
		h.samples[key] = &sample{Snapshot: evidence.Snapshot{
			Origin: h.part.Origin(p.index, ""), Stamp: p.stamp(), Group: group, Sampled: true,
		}}
	}
	return h.samples[key]
}

func (s *sample) row(partition evidence.Partition) *evidence.Offsets {
	i, found := slices.BinarySearchFunc(s.offsets, partition, evidence.Offsets.Compare)
	if !found {
		s.offsets = slices.Insert(s.offsets, i, evidence.Offsets{Partition: partition, Line: s.Line})
	}
	return &s.offsets[i]
}
