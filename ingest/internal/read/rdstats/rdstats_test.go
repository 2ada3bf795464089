package rdstats

import (
	"bytes"
	"encoding/json"
	"regexp"
	"testing"
	"time"

	"github.com/lagmortem/lagmortem/ingest/internal/read/format"
	ft "github.com/lagmortem/lagmortem/ingest/internal/read/format/formattest"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// statistics.json is recorded from a consumer on librdkafka's mock cluster,
// which had read 10 records of each of 4 partitions and committed 3.
func indented(t testing.TB) string {
	var text bytes.Buffer
	if err := json.Indent(&text, []byte(ft.File(t, "statistics.json")), "", "  "); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func TestThePositionIsBesideTheCommit(t *testing.T) {
	set, _ := ft.Read(t, Statistics, ft.Part("", indented(t)))
	if len(set.Events) != 4 {
		t.Fatalf("%+v", set.Events)
	}
	for i, e := range set.Events {
		const offsets = ": app_offset=10 committed_offset=3 hi_offset=10 fetch_state=active"
		partition := evidence.Partition{Topic: "pay", Number: int32(i)}
		if e.Kind != evidence.Position || e.Offset.Value != 10 || e.Commit.Value != 3 || e.Text != "statistics of "+partition.String()+offsets {
			t.Errorf("%+v", e)
		}
	}
}

func TestThrottling(t *testing.T) {
	text := regexp.MustCompile(`(?s)("nodeid": 2,.*?"throttle": \{\s*"min": 0,\s*"max": )0`).ReplaceAllString(indented(t), "${1}750")
	set, _ := ft.Read(t, Statistics, ft.Part("", text))
	if e := set.Events[4]; e.Kind != evidence.Throttled || e.Duration != 750*time.Millisecond || e.Broker.Value != 2 || e.BrokerAddress == "" {
		t.Errorf("%+v", e)
	}
}

func TestCondensingKeepsTheEvents(t *testing.T) {
	condensed, err := Condense(In("INFO stats: " + ft.File(t, "statistics.json") + " (pay.py)"))
	if err != nil {
		t.Fatal(err)
	}
	whole, _ := ft.Read(t, Statistics, ft.Part("", indented(t)))
	var set evidence.Set
	if _, err := Statistics.Parse(ft.Part("", condensed), &set); err != nil {
		t.Fatal(err)
	}
	ft.Equal(t, set.Events, whole.Events)
}

func FuzzStatistics(f *testing.F) {
	condensed, _ := Condense(ft.File(f, "statistics.json"))
	ft.Fuzz(f, []format.Format{Statistics}, ft.Part("", condensed))
}
