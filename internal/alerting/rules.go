package alerting

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

const (
	// changeWindow is how far back a rule looks for a change. It is a prime number of seconds so that no sample lies
	// on its edge, which Prometheus 2 counts as inside and Prometheus 3 as outside.
	changeWindow = 601 * time.Second
	// leastBacklog keeps a handful of records from being called a backlog or a rewind.
	leastBacklog = 100
)

// A rule says the same thing twice: to Prometheus in expr, and in holds for the replay. The generated test checks that they agree.
type rule struct {
	name string
	// means completes "It fires when ...", and says where any threshold other than the wait came from.
	means string
	// summary is a template. Names reach it only through $labels, so that none is ever read as a template.
	summary string
	expr    string
	pending time.Duration // its "for"
	// lacks is what the exporter would have to publish for the rule to be written, if it does not.
	lacks string
	// reads names what the evidence must have for the rule to be replayed.
	reads   string
	metrics []string
	// subjects are those for which the evidence has the series.
	subjects []subject
}

// subject is a partition or a group, which gets an alert of its own.
type subject struct {
	labels labels
	holds  func(tick int) bool
}

// writer makes the rules for one incident.
type writer struct {
	view
	grid
	wait time.Duration
}

func (w writer) rule(symptom Symptom) rule {
	return map[Symptom]func() rule{
		Stall: w.stalled, Backlog: w.fallingBehind, NoMembers: w.noMembers, Churn: w.churning, Rewind: w.rewound, Deletion: w.deleted,
	}[symptom]()
}

// ago is the modifier for a value one wait earlier.
func (w writer) ago() string { return " offset " + promDuration(w.wait) }

func (w writer) groupTemplate() string { return "{{ $labels." + w.names.Group + " }}" }

func (w writer) partitionTemplate() string {
	return fmt.Sprintf("{{ $labels.%s }}-{{ $labels.%s }}", w.names.Topic, w.names.Partition)
}

// offsets are a partition's columns.
type offsets struct{ committed, end, logStart column }

// onPartitions completes a rule about committed offsets.
func (w writer) onPartitions(r rule, holds func(o offsets, tick int) bool) rule {
	needsStart := slices.Contains(r.metrics, w.names.LogStart)
	r.metrics, r.reads = append(r.metrics, w.names.Lag, w.names.Committed), "committed offsets"
	if w.names.Lag == "" || w.names.Committed == "" {
		r.metrics = append(r.metrics, w.names.End)
	}
	if needsStart {
		r.reads = "log start offsets"
	}
	if !w.names.HasOffsets() || needsStart && w.names.LogStart == "" {
		r.lacks = r.reads
	}
	for _, p := range w.Partitions {
		o := offsets{w.resample(p.Committed), w.resample(p.End), w.resample(p.LogStart)}
		if slices.Contains(w.LeftOut, p.Topic) || o.committed.isEmpty() || needsStart && o.logStart.isEmpty() {
			continue
		}
		r.subjects = append(r.subjects, subject{w.onPartition(w.groupLabels(), p.Partition), func(tick int) bool { return holds(o, tick) }})
	}
	return r
}

// onGroup completes a rule about one series of the whole group.
func (w writer) onGroup(r rule, metric string, points []Point, holds func(c column, tick int) bool) rule {
	if r.metrics = []string{metric}; metric == "" {
		r.lacks = r.reads
	}
	if c := w.resample(points); !c.isEmpty() {
		r.subjects = []subject{{w.groupLabels(), func(tick int) bool { return holds(c, tick) }}}
	}
	return r
}

func lines(parts ...string) string { return strings.Join(parts, "\n") }

func (w writer) stalled() rule {
	wait := human.Duration(w.wait)
	return w.onPartitions(rule{
		name:    "KafkaConsumerStalled",
		means:   "records have waited on a partition for " + wait + " with no commit",
		summary: fmt.Sprintf("Group %s has not committed on %s for %s while records wait", w.groupTemplate(), w.partitionTemplate(), wait),
		expr:    lines(w.committed(""), "  == "+w.committed(w.ago()), fmt.Sprintf("and %s > %d", w.lag(w.ago()), evidence.MarkerLag)),
	}, func(o offsets, tick int) bool {
		committed, committedThen, known := o.committed.pair(tick, w.ticksIn(w.wait))
		_, endThen, _ := o.end.pair(tick, w.ticksIn(w.wait))
		return known && committed == committedThen && endThen-committedThen > evidence.MarkerLag
	})
}

// fallingBehind goes by how long records wait, and not by how many, so it holds at any volume.
func (w writer) fallingBehind() rule {
	wait := human.Duration(w.wait)
	return w.onPartitions(rule{
		name:    "KafkaConsumerFallingBehind",
		means:   "a partition has uncommitted records that are older than " + wait + ", and its lag has grown in that time",
		summary: fmt.Sprintf("Group %s is over %s behind on %s, and the lag grows", w.groupTemplate(), wait, w.partitionTemplate()),
		expr: lines(w.committed(""), "  - "+w.committed(w.ago()), fmt.Sprintf("  < %s - %d", w.lag(w.ago()), evidence.MarkerLag),
			"and "+w.lag(""), "  > "+w.lag(w.ago())),
	}, func(o offsets, tick int) bool {
		committed, committedThen, known := o.committed.pair(tick, w.ticksIn(w.wait))
		end, endThen, _ := o.end.pair(tick, w.ticksIn(w.wait))
		return known && committed < endThen-evidence.MarkerLag && end-committed > endThen-committedThen
	})
}

func (w writer) rewound() rule {
	most := max(w.Batch, leastBacklog)
	return w.onPartitions(rule{
		name: "KafkaConsumerRewound",
		means: fmt.Sprintf("a committed offset went back by over %s in the last 10 min, "+
			"which is more than a late commit of one batch explains", human.Count(most, "record")),
		summary: fmt.Sprintf("The offset of group %s on %s went back", w.groupTemplate(), w.partitionTemplate()),
		// Exporters give -1 for an offset that has expired.
		expr: lines(fmt.Sprintf("max_over_time(%s[%s:])", w.committed(""), promDuration(changeWindow)),
			fmt.Sprintf("  - (%s >= 0) > %d", w.committed(""), most)),
	}, func(o offsets, tick int) bool {
		return o.committed[tick].Known && slices.Max(o.committed.window(tick, int(changeWindow/w.step)))-o.committed[tick].Value > most
	})
}

func (w writer) deleted() rule {
	return w.onPartitions(rule{
		name:    "KafkaConsumerBehindRetention",
		means:   "retention has deleted records past the committed offset",
		summary: fmt.Sprintf("Records on %s were deleted before group %s committed them", w.partitionTemplate(), w.groupTemplate()),
		expr: lines(fmt.Sprintf("(%s >= 0) + %d", w.committed(""), evidence.MarkerLag),
			fmt.Sprintf("  < on (%s) group_left () %s", w.partitionLabels(), w.ofPartition(w.names.LogStart, ""))),
		metrics: []string{w.names.LogStart},
	}, func(o offsets, tick int) bool {
		committed, start := o.committed[tick], o.logStart[tick]
		return committed.Known && start.Known && committed.Value+evidence.MarkerLag < start.Value
	})
}

func (w writer) noMembers() rule {
	wait := human.Duration(w.wait)
	return w.onGroup(rule{
		name:    "KafkaConsumerGroupEmpty",
		means:   "the group has had no members for " + wait,
		summary: fmt.Sprintf("Group %s has had no members for %s", w.groupTemplate(), wait),
		expr:    w.perGroup(w.selector(w.names.Members)) + " == 0",
		pending: w.wait, reads: "member counts",
	}, w.names.Members, w.Members, func(members column, tick int) bool { return members[tick].Known && members[tick].Value == 0 })
}

func (w writer) churning() rule {
	recent := w.selector(w.names.Members) + "[" + promDuration(changeWindow) + "]"
	return w.onGroup(rule{
		name:    "KafkaConsumerMembersChurning",
		means:   "the member count fell more often in 10 min than there are members, which one rolling restart can't explain",
		summary: fmt.Sprintf("Members keep leaving group %s", w.groupTemplate()),
		expr:    lines(w.perGroup("resets("+recent+")"), "  > "+w.perGroup("max_over_time("+recent+")")),
		reads:   "member counts",
	}, w.names.Members, w.Members, func(members column, tick int) bool {
		counts, falls := members.window(tick, int(changeWindow/w.step)), int64(0)
		for i := 1; i < len(counts); i++ {
			if counts[i] < counts[i-1] {
				falls++
			}
		}
		return falls > 0 && falls > slices.Max(counts)
	})
}

// lagGrowing stands in for the rules on offsets where there is only the lag. That takes a threshold in records.
func (w writer) lagGrowing() rule {
	var calm []int64
	for _, p := range w.Lag {
		if !p.At.Before(w.start) && w.isCalmAt(p.At) {
			calm = append(calm, p.Value)
		}
	}
	most, from := max(w.Batch, leastBacklog), "a floor of at least one batch, so raise it if the usual lag is near it"
	if level := usual(calm); 2*level > most {
		most, from = 2*level, "twice the usual lag "+w.calmWords()+", so review it when the volume changes"
	}
	return w.onGroup(rule{
		name: "KafkaConsumerLagGrowing",
		means: fmt.Sprintf("the lag has been over %s and growing for %s. That number is %s",
			human.Count(most, "record"), human.Duration(w.wait), from),
		summary: fmt.Sprintf("The lag of group %s is over %s and growing", w.groupTemplate(), human.Count(most, "record")),
		expr:    lines(fmt.Sprintf("%s > %d", w.total(""), most), "  > "+w.total(w.ago())),
		pending: w.wait, reads: "lag history",
	}, w.names.Total, w.Lag, func(lag column, tick int) bool {
		now, then, known := lag.pair(tick, w.ticksIn(w.wait))
		return known && now > most && now > then
	})
}

// promDuration writes whole seconds as Prometheus reads them: "2m30s".
func promDuration(d time.Duration) string {
	text := d.Round(time.Second).String()
	if strings.HasSuffix(text, "m0s") {
		return strings.TrimSuffix(text, "0s")
	}
	return text
}
