package laghistory

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/read/format"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// CloudWatch reads the answer to get-metric-data or get-metric-statistics.
var CloudWatch = format.Format{
	Name: "CloudWatch metrics", Kind: evidence.KindLagHistory, Detect: detectCloudWatch, Parse: parseCloudWatch,
}

func detectCloudWatch(text string) bool {
	return format.HasJSON(text, "MetricDataResults") || format.HasJSON(text, "Datapoints", "Timestamp", "Unit")
}

type cloudWatchAnswer struct {
	MetricDataResults []cloudWatchResult
	Messages          []struct{ Value string }
	NextToken         string

	// Of get-metric-statistics.
	Label      string
	Datapoints []struct {
		Timestamp                 json.RawMessage
		Maximum, Average, Minimum *float64
	}
}

type cloudWatchResult struct {
	ID, Label, StatusCode string
	Timestamps            []json.RawMessage // text or seconds, as the CLI is configured
	Values                []*float64
	Messages              []struct{ Value string }
}

// cloudWatchSeries is one query's points, from all pages.
type cloudWatchSeries struct {
	id, label string
	status    string // of its last page, or of the first that failed
	points    []point
}

// A series that goes on in the next page is partial, and complete there.
const complete, partial = "Complete", "PartialData"

func (s cloudWatchSeries) failed() bool {
	return s.status != "" && s.status != complete && s.status != partial
}

func parseCloudWatch(part format.Part, into *evidence.Set) (format.Result, error) {
	h := newHistory(part)
	var found []cloudWatchSeries
	hasNextPage := false
	for _, document := range format.Documents(part, &h.result) {
		var body cloudWatchAnswer
		if !document.Decode(part, &body, &h.result) {
			continue
		}
		hasNextPage = body.NextToken != ""
		for _, result := range append(body.MetricDataResults, h.statistics(body)...) {
			body.Messages = append(body.Messages, result.Messages...)
			i := slices.IndexFunc(found, func(s cloudWatchSeries) bool { return s.id == result.ID && s.label == result.Label })
			if i < 0 {
				i, found = len(found), append(found, cloudWatchSeries{id: result.ID, label: result.Label})
			}
			if !found[i].failed() {
				found[i].status = result.StatusCode
			}
			found[i].points = append(found[i].points, h.cloudWatchPoints(result, document.Index)...)
		}
		for _, message := range body.Messages {
			h.warnIncomplete("CloudWatch", message.Value)
		}
	}
	for _, s := range found {
		if s.failed() || s.status == partial {
			h.warnIncomplete("CloudWatch", s.status)
		}
	}
	if hasNextPage {
		h.warnIncomplete("CloudWatch", "there is a next page")
	}
	h.addCloudWatch(found)
	return h.store(into)
}

// statistics puts the answer to get-metric-statistics into the shape of the other.
func (h *history) statistics(body cloudWatchAnswer) []cloudWatchResult {
	if len(body.Datapoints) == 0 {
		return nil
	}
	result := cloudWatchResult{Label: body.Label}
	for _, p := range body.Datapoints {
		if value := cmp.Or(p.Maximum, p.Average, p.Minimum); value != nil {
			result.Timestamps, result.Values = append(result.Timestamps, p.Timestamp), append(result.Values, value)
		} else {
			h.leaveOut(body.Label, "a sum or a count of readings is no lag; ask for --statistics Maximum")
		}
	}
	return []cloudWatchResult{result}
}

func (h *history) cloudWatchPoints(result cloudWatchResult, index int) (points []point) {
	if len(result.Timestamps) != len(result.Values) {
		h.result.Skip(h.part, index, result.Label, "its times and values differ in number")
		return nil
	}
	for i, stamp := range result.Timestamps {
		if value := result.Values[i]; value != nil {
			points = h.appendDated(points, strings.Trim(string(stamp), `"`), *value, index)
		}
	}
	return points
}

// A label holds the metric's name, the values of some dimensions, or both.
var (
	mskLag           = regexp.MustCompile(`\b\w*(?:Offset|Time)Lag\w*`)
	cloudWatchMetric = regexp.MustCompile(`(?:^|\s)[A-Z][a-z]*[A-Z][A-Za-z]+$`)
)

func (h *history) addCloudWatch(found []cloudWatchSeries) {
	var lags []series
	for _, s := range found {
		metric := mskLag.FindString(s.label)
		if metric == "" && !saysLag.MatchString(s.label) {
			metric = strings.TrimSpace(cloudWatchMetric.FindString(s.label))
		}
		named := parseLegend(cmp.Or(strings.TrimSpace(strings.Replace(s.label, metric, "", 1)), s.id))
		named[nameLabel] = cmp.Or(metric, named[nameLabel])
		switch {
		case len(s.points) == 0:
			h.leaveOut(cmp.Or(s.label, s.id), "they hold no points")
		case metric != "" && quantityOf(metric) != lag:
			h.add(series{named, s.points})
		default:
			lags = append(lags, series{named, s.points})
		}
	}
	if guessSubjects(lags) {
		h.result.Warn("each series was taken to be the lag of a group, named by its label or id")
	}
	for _, s := range lags {
		if _, split := s.labels.partition(); !split && s.labels.metric() == "OffsetLag" {
			h.result.Warn("OffsetLag is one partition's lag, and was taken for a group's; SumOffsetLag covers the topic")
		}
		h.add(s)
	}
}
