package laghistory

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/lagmortem/lagmortem/ingest/internal/read/format"
	ft "github.com/lagmortem/lagmortem/ingest/internal/read/format/formattest"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// All of these answers are constructed.

const (
	metricData = `{"MetricDataResults":[{"Id":"a","Label":"SumOffsetLag","StatusCode":"Complete",
"Timestamps":["2026-03-14T13:00:00+01:00",1773489660,1773489720.0],"Values":[4.0,null,1500.0]},
{"Id":"b","Label":"EstimatedMaxTimeLag","Timestamps":["2026-03-14T12:00:00Z"],"Values":[9]},
{"Id":"c","Label":"BytesInPerSec","Timestamps":["2026-03-14T12:00:00Z"],"Values":[9]}],"Messages":[]}`
	metricStatistics = `{"Label":"SumOffsetLag","Datapoints":[{"Timestamp":"2026-03-14T12:00:00Z","Maximum":4,"Sum":20,"Unit":"None"},
{"Timestamp":"2026-03-14T12:02:00Z","Maximum":1500,"Sum":7000,"Unit":"None"}]}`
	confluentFlat = `{"data":[{"timestamp":"2026-03-14T12:00:00Z","value":4.0,"metric.consumer_group_id":"mail"},
{"timestamp":"2026-03-14T12:02:00Z","value":1500.0,"metric.consumer_group_id":"mail"}]}`
	confluentGrouped = `{"data":[{"metric.consumer_group_id":"mail","points":[{"timestamp":"2026-03-14T12:00:00Z","value":4.0},
{"timestamp":"2026-03-14T12:02:00Z","value":1500.0}]}],"meta":{"pagination":{"page_size":100}}}`
	datadogQuery = `{"status":"ok","series":[{"metric":"kafka.consumer_lag","aggr":"sum","scope":"consumer_group:mail,topic:N/A",
"pointlist":[[1773489600000.0,4.0],[1773489660000.0,null],[1773489720000.0,1500.0]]}]}`
	exporterPage = `# HELP kafka_consumer_group_lag How far behind.
# TYPE kafka_consumer_group_lag gauge
kafka_consumer_group_lag{group="mail",note="a \"b\" }",partition="0",topic="outbox",} 1.5e+03
go_goroutines 12
`
)

func TestEveryServicesLag(t *testing.T) {
	for _, c := range []struct {
		format      format.Format
		text, group string
	}{
		{CloudWatch, metricData, ""}, {CloudWatch, metricStatistics, ""}, {Datadog, datadogQuery, "mail"},
		{ConfluentCloud, confluentFlat, "mail"}, {ConfluentCloud, confluentGrouped, "mail"},
	} {
		set, _ := ft.Read(t, c.format, ft.Part("", c.text))
		ft.Equal(t, set.Totals, []evidence.LagTotal{
			{At: ft.Noon, Group: c.group, Lag: 4}, {At: ft.Noon.Add(2 * time.Minute), Group: c.group, Lag: 1500},
		})
	}
}

func TestWhatAnAnswerLacksIsSaid(t *testing.T) {
	lagOfMail := matrix(metric("'__name__':'kafka_consumer_group_lag','group':'mail'", "5"))
	for _, c := range []struct {
		format                  format.Format
		text, old, edited, says string
	}{
		{Prometheus, lagOfMail, `"data"`, `"warnings":["a store is down"],"data"`, "higher than shown; Prometheus said: a store is down"},
		{CloudWatch, metricData, "Complete", "PartialData", "may be missing"},
		{CloudWatch, metricData, `"Messages":[]`, `"NextToken":"x"`, "next page"},
		{CloudWatch, metricData, "SumOffsetLag", "OffsetLag", "one partition's lag"},
		{CloudWatch, metricData, "BytesInPerSec", "CpuUser", "CpuUser, EstimatedMaxTimeLag were not used"},
		{CloudWatch, metricData, "BytesInPerSec", "news SumOffsetLag", "the lag of a group, named by its label"},
		{ConfluentCloud, confluentGrouped, `"page_size":100`, `"next_page_token":"x"`, "next page"},
		{Datadog, datadogQuery, `"sum"`, `"avg"`, "does not add up"},
		{Page, exporterPage, "go_goroutines 12", exporterPage, "only the first of several pages"},
	} {
		_, whole := ft.Read(t, c.format, ft.Part("", c.text))
		if strings.Contains(strings.Join(whole.Warnings, "\n"), c.says) {
			t.Errorf("the whole answer says %q", c.says)
		}
		_, result := ft.Read(t, c.format, ft.Part("", strings.Replace(c.text, c.old, c.edited, 1)))
		ft.Warned(t, result, c.says)
	}
	ft.Refused(t, CloudWatch, ft.Part("", strings.ReplaceAll(metricStatistics, "Maximum", "SampleCount")), "--statistics Maximum")
	ft.Refused(t, CloudWatch, ft.Part("", strings.Replace(metricData, "SumOffsetLag", "MaxOffsetLag", 1)), "MaxOffsetLag were not used")
}

func TestASeriesThatALaterPageCompletesLacksNothing(t *testing.T) {
	for first, want := range map[string]int{"PartialData": 0, "InternalError": 1} {
		_, result := ft.Read(t, CloudWatch, ft.Part("", `{"MetricDataResults":[
{"Id":"a","Label":"SumOffsetLag","StatusCode":"`+first+`","Timestamps":[1773489720],"Values":[1500]},
{"Id":"a","Label":"SumOffsetLag","StatusCode":"Complete","Timestamps":[1773489600],"Values":[4]}]}`))
		ft.Equal(t, len(result.Warnings), want)
	}
}

func TestAPageIsOneMoment(t *testing.T) {
	part := ft.Part("", exporterPage)
	set, _ := ft.Read(t, Page, part)
	ft.Equal(t, set.Snapshots, []evidence.Snapshot{lagAt(0, 1500)})

	part.Stamp.Rough = true
	set, _ = ft.Read(t, Page, part)
	ft.Equal(t, set.Snapshots[0].Stamp, part.Stamp)

	for _, own := range []string{"1773489720000", "1773489720.0"} {
		part.Text = strings.Replace(exporterPage, "e+03", "e+03 "+own, 1)
		set, _ = ft.Read(t, Page, part)
		ft.Equal(t, set.Snapshots, []evidence.Snapshot{lagAt(2, 1500)})
	}
	part.Text = `kafka_consumergroup_lag_sum{consumergroup="mail"} 5`
	ft.Refused(t, Page, part, "needs a time")
}

func TestManyUnusedSeriesAreNamedByPrefix(t *testing.T) {
	var page strings.Builder
	for i := range 50 {
		fmt.Fprintf(&page, "jvm_pool%d_bytes 1\n", i)
	}
	_, result := ft.Read(t, Page, ft.Part("", exporterPage+page.String()))
	ft.Warned(t, result, "some series of go_goroutines, jvm_* were not used")
}

func TestALogThatQuotesAMetricIsNoPage(t *testing.T) {
	if Page.Detect("12:00:00 INFO scraped\nup{job=\"a\"} 1\n12:00:01 WARN poll timeout has expired\n") {
		t.Error("a log was taken for a page")
	}
}
