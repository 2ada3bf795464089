package laghistory

import (
	"bytes"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/lagmortem/lagmortem/ingest/internal/read/format"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// Prometheus reads the answer to /api/v1/query_range or /api/v1/query.
var Prometheus = format.Format{Name: "Prometheus query", Kind: evidence.KindLagHistory, Detect: detectPrometheus, Parse: parsePrometheus}

func detectPrometheus(text string) bool {
	return format.HasJSON(text, "resultType") || format.HasJSON(text, "metric", "values") || format.HasJSON(text, "status", "errorType", "error")
}

type answer struct {
	Metric labels
	Values []pair
	Value  *pair
}

// pair is [1767225600.5, "120"].
type pair struct{ seconds, value float64 }

func (p *pair) UnmarshalJSON(text []byte) (err error) {
	seconds, value, _ := bytes.Cut(text, []byte(","))
	const around = "[]\" \t\r\n"
	if p.seconds, err = strconv.ParseFloat(string(bytes.Trim(seconds, around)), 64); err != nil {
		return err
	}
	if p.value, err = strconv.ParseFloat(string(bytes.Trim(value, around)), 64); err != nil {
		p.value = math.NaN()
	}
	return nil
}

func parsePrometheus(part format.Part, into *evidence.Set) (format.Result, error) {
	h := newHistory(part)
	for _, document := range format.Documents(part, &h.result) {
		var body struct {
			Error    string
			Warnings []string
			Data     struct{ Result []answer }
			Result   []answer // after jq .data
			answer            // after jq .data.result[]
		}
		var target any = &body
		if document.JSON[0] == '[' { // promtool
			target = &body.Result
		}
		if !document.Decode(part, target, &h.result) {
			continue
		}
		if body.Error != "" {
			h.result.Warn("Prometheus reported: " + format.Excerpt(body.Error))
		}
		for _, warning := range body.Warnings {
			h.warnIncomplete("Prometheus", warning)
		}
		for _, found := range slices.Concat(body.Data.Result, body.Result, []answer{body.answer}) {
			if s := found.series(document.Index); len(s.points) > 0 {
				h.add(s)
			}
		}
	}
	return h.store(into)
}

func (a answer) series(index int) series {
	s := series{labels: a.Metric}
	if a.Value != nil {
		a.Values = append(a.Values, *a.Value)
	}
	for _, p := range a.Values {
		if at, ok := sinceEpoch(p.seconds); ok {
			s.points = append(s.points, point{at: at, value: p.value, index: index})
		}
	}
	return s
}

func sinceEpoch(seconds float64) (time.Time, bool) {
	const latest = 1e10 // the year 2286
	return time.UnixMilli(int64(math.Round(seconds * 1000))).UTC(), seconds > 0 && seconds < latest
}
