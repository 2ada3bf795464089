package laghistory

import (
	"encoding/json"
	"regexp"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/read/format"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// ConfluentCloud reads an answer of the Metrics API, which does not name its metric.
var ConfluentCloud = format.Format{
	Name: "Confluent Cloud metrics", Kind: evidence.KindLagHistory, Detect: detectConfluent, Parse: parseConfluent,
}

var confluentStart = regexp.MustCompile(`(?m)^[ \t]*\{\s*"data"\s*:\s*\[\s*\{\s*"(?:timestamp|value|points|metric\.\w+|resource\.[\w.]+)"`)

func detectConfluent(text string) bool {
	return format.HasJSON(text, "data", "timestamp", "value") &&
		(confluentStart.MatchString(text) || format.HasJSON(text, "metric.consumer_group_id"))
}

type confluentPoint struct {
	Timestamp string
	Value     *float64
}

// confluentRow is one point with its labels or, in the grouped format, all that share them.
type confluentRow struct {
	labels labels
	points []confluentPoint
}

func (r *confluentRow) UnmarshalJSON(text []byte) error {
	var fields map[string]json.RawMessage
	var row struct {
		confluentPoint
		Points []confluentPoint
	}
	if err := json.Unmarshal(text, &fields); err != nil {
		return err
	}
	if err := json.Unmarshal(text, &row); err != nil {
		return err
	}
	r.labels, r.points = labels{}, append(row.Points, row.confluentPoint)
	for key := range fields {
		if label, isLabel := strings.CutPrefix(key, "metric."); isLabel && string(fields[key]) != "null" {
			r.labels[label] = strings.Trim(string(fields[key]), `"`)
		}
	}
	return nil
}

func parseConfluent(part format.Part, into *evidence.Set) (format.Result, error) {
	h := newHistory(part)
	var all seriesList
	hasNextPage := false
	for _, document := range format.Documents(part, &h.result) {
		var body struct {
			Data []confluentRow
			Meta struct {
				Pagination struct {
					Next string `json:"next_page_token"`
				}
			}
		}
		if !document.Decode(part, &body, &h.result) {
			continue
		}
		hasNextPage = body.Meta.Pagination.Next != ""
		for _, row := range body.Data {
			s := all.of(row.labels)
			for _, p := range row.points {
				if p.Value != nil {
					s.points = h.appendDated(s.points, p.Timestamp, *p.Value, document.Index)
				}
			}
		}
	}
	if hasNextPage {
		h.warnIncomplete("Confluent Cloud", "there is a next page")
	}
	for _, s := range all.inOrder {
		h.add(*s)
	}
	return h.store(into)
}
