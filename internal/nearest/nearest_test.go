package nearest

import (
	"slices"
	"testing"
)

func TestNameSuggestsOnlyWhatIsNear(t *testing.T) {
	names := []string{"analyze", "report", "--bootstrap-server", "max.poll.records", "max.poll.interval.ms"}
	for typed, want := range map[string]string{
		"analyse":                                "analyze",
		"REPROT":                                 "report",
		"--bootstrap":                            "--bootstrap-server",
		"MAX_POLL_RECORDS":                       "max.poll.records",
		"max.poll.interval":                      "max.poll.interval.ms",
		"spring.kafka.consumer.max-poll-records": "max.poll.records",
		"frobnicate":                             "",
		"report-of-monday.zip":                   "",
	} {
		if got, found := Name(typed, names); got != want || found != (want != "") {
			t.Errorf("Name(%q) = %q, %v; want %q", typed, got, found, want)
		}
	}
}

func TestRankedPutsTheNearestFirst(t *testing.T) {
	got := Ranked("order", []string{"billing", "orders-enrichment", "orders"})
	if want := []string{"orders", "orders-enrichment", "billing"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
