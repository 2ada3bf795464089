// Package laghistory reads what monitoring kept of a group's lag, and of the metrics beside it: the answers of Prometheus,
// CloudWatch, Confluent Cloud, Datadog and Burrow, Grafana's CSV and an exporter's page. A gap in them is never a zero.
package laghistory

import (
	"cmp"
	"time"

	"github.com/lagmortem/lagmortem/ingest/internal/read/format"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/exporters"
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

func (p point) stamp() evidence.Stamp {
	return evidence.Stamp{At: p.at, Rough: p.rough && !p.at.IsZero()}
}

// history joins series by time into snapshots.
type history struct {
	part    format.Part
	result  format.Result
	rows    map[string]knownSeries         // by the metric's name
	groups  map[string][]curve             // by name
	ends    map[evidence.Partition][]curve // what a partition's own series say, for every group that reads it
	beside  []curve                        // of pods, processes and brokers
	samples map[groupAt]*sample
	totals  []evidence.LagTotal
	unused  map[string][]string // the names of series, by the reason
}

func newHistory(part format.Part) *history {
	return &history{
		part: part, rows: map[string]knownSeries{}, groups: map[string][]curve{}, ends: map[evidence.Partition][]curve{},
		samples: map[groupAt]*sample{}, unused: map[string][]string{},
	}
}

func (h *history) add(s series) { h.addCurve(curveOf(s)) }

// addCurve takes in a series, by its metric's name if it has one.
func (h *history) addCurve(c curve) {
	name := c.labels.metric()
	if _, seen := h.rows[name]; !seen {
		h.rows[name] = rowOf(name)
		h.result.Exporter = cmp.Or(h.result.Exporter, exporters.Publishing(name))
	}
	if c.knownSeries = h.rows[name]; name == "" {
		if !h.unnamedIsLag(c) {
			return
		}
		c.quantity = lag
	}
	c.partition, c.split = c.labels.partition()
	ofWholeGroup := c.quantity == lag || c.quantity == members || c.quantity == state
	switch c.dropGaps(); {
	case c.quantity == unusable:
		h.leaveOut(name, "they are no lag, nor another metric that lagmortem knows")
	case !c.labels.has(c.only), len(c.times) == 0:
	case c.quantity.isBesideLag():
		h.beside = append(h.beside, c)
	case !c.split && !ofWholeGroup:
		h.leaveOut(name, "they are not a lag, or one partition's offset")
	case c.quantity.isOfPartition():
		h.cover(c)
		h.ends[c.partition] = append(h.ends[c.partition], c)
	default:
		h.cover(c)
		group := c.labels.first(groupLabels...)
		h.groups[group] = append(h.groups[group], c)
	}
}

func (h *history) cover(c curve) {
	h.result.Cover(c.point(0).at)
	h.result.Cover(c.point(len(c.times) - 1).at)
}
