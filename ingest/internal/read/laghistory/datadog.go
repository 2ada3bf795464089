package laghistory

import (
	"cmp"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/read/format"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// Datadog reads the answer to /api/v1/query.
var Datadog = format.Format{Name: "Datadog metrics", Kind: evidence.KindLagHistory, Detect: detectDatadog, Parse: parseDatadog}

func detectDatadog(text string) bool {
	return format.HasJSON(text, "series", "pointlist") || format.HasJSON(text, "series", "res_type")
}

type datadogSeries struct {
	Metric, Scope, Aggr, Expression string
	Tags                            []string      `json:"tag_set"`
	Pointlist                       [][2]*float64 // milliseconds and a value, which is null in a gap
}

func parseDatadog(part format.Part, into *evidence.Set) (format.Result, error) {
	h := newHistory(part)
	for _, document := range format.Documents(part, &h.result) {
		var body struct {
			Error  string
			Series []datadogSeries
		}
		if !document.Decode(part, &body, &h.result) {
			continue
		}
		if body.Error != "" {
			h.warnIncomplete("Datadog", body.Error)
		}
		for _, found := range body.Series {
			s := h.datadogSeries(found, document.Index)
			if _, split := s.labels.partition(); !split && quantityOf(found.Metric) == lag && found.isNoSum() {
				h.result.Warn("the query does not add up the partitions, so the group's lag may be higher than shown; ask for sum:")
			}
			h.add(s)
		}
	}
	return h.store(into)
}

func (d datadogSeries) isNoSum() bool {
	aggregator, _, _ := strings.Cut(cmp.Or(d.Aggr, d.Expression), ":")
	return aggregator == "avg" || aggregator == "max" || aggregator == "min"
}

func (h *history) datadogSeries(d datadogSeries, index int) series {
	s := series{labels: labels{nameLabel: d.Metric}}
	for _, tag := range append(strings.Split(d.Scope, ","), d.Tags...) {
		if name, value, _ := strings.Cut(strings.TrimSpace(tag), ":"); value != "N/A" {
			s.labels[name] = value
		}
	}
	for _, p := range d.Pointlist {
		if p[0] == nil || p[1] == nil {
			continue
		}
		if at, ok := sinceEpoch(*p[0] / 1000); ok {
			s.points = append(s.points, point{at: at, value: *p[1], index: index})
		} else {
			h.result.Skip(h.part, index, d.Metric, "a point's time is not in milliseconds")
		}
	}
	return s
}
