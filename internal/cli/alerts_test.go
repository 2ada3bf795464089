package cli

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

// history is a constructed answer of Prometheus, with a sample every 15 s from 09:00 UTC. Its one series has the given labels.
func history(labels string, samples int, value func(tick int) int) string {
	var values []string
	for tick := range samples {
		values = append(values, fmt.Sprintf(`[%d,"%d"]`, 1773478800+15*tick, value(tick)))
	}
	return `{"metric":{` + labels + `},"values":[` + strings.Join(values, ",") + `]}`
}

func writeAnswer(t *testing.T, path string, series ...string) {
	writeFile(t, path, `{"status":"success","data":{"resultType":"matrix","result":[`+strings.Join(series, ",")+`]}}`)
}

// writeStall writes KMinion's series of a group whose commits stop at 09:05.
func writeStall(t *testing.T, samples int) {
	const partition = `"topic_name":"orders","partition_id":"0"`
	writeAnswer(t, "lag.json",
		history(`"__name__":"kminion_kafka_consumer_group_topic_partition_lag","group_id":"billing",`+partition, samples,
			func(tick int) int { return 100 * max(tick-20, 0) }),
		history(`"__name__":"kminion_kafka_topic_partition_high_water_mark",`+partition, samples, func(tick int) int { return 100 * tick }))
}

func TestAlerts(t *testing.T) {
	t.Chdir(t.TempDir())
	writeStall(t, 60)
	// Records first wait at 09:05:15, and the wait of 55 s takes four samples.
	expect(t, "alerts lag.json -o out --series lag.om", 0, "KafkaConsumerStalled", "Would have fired at 09:06:15 UTC",
		"The wait of 55 s", "session.timeout.ms (an assumed", "those of kminion, as in lag.json", "promtool test rules")
	if test := readFile(t, "out/kafka-billing_test.yml"); !strings.Contains(test, "eval_time: 6m15s") {
		t.Errorf("the test is not of that time:\n%s", test)
	}
	if series := readFile(t, "lag.om"); !strings.Contains(series, `{partition_id="0",topic_name="orders"} 100 1773478815.000`) {
		t.Errorf("a sample is missing:\n%s", series)
	}
	expect(t, "alerts lag.json --wait 2m", 0, "Would have fired at 09:07:15 UTC")
	if printed := expect(t, "alerts lag.json --exporter Kafka-Exporter", 0); !strings.Contains(printed.out, `{consumergroup="billing"}`) ||
		strings.Contains(printed.out, "Would have fired") {
		t.Errorf("standard output is not the rules alone:\n%s", printed.out)
	}
	expect(t, "ingest lag.json --anonymize --key-file key -o public.zip", 0)
	expect(t, "alerts public.zip", 0, "those of kminion")

	expect(t, "alerts lag.json -o out --wait 20m", 0, "Too little history")
	if _, err := os.Stat("out/kafka-billing_test.yml"); err == nil {
		t.Error("the test of the earlier rules is still there")
	}
	expect(t, "alerts lag.json --exporter kminoin", 2, "Did you mean kminion?")
	expect(t, "alerts lag.json --wait 0s", 2, "--wait")
	expect(t, "alerts lag.json --series lag.json", 1, "is an input")
}

func TestAlertsFromLagAlone(t *testing.T) {
	t.Chdir(t.TempDir())
	writeAnswer(t, "lag.json", history(`"consumergroup":"billing"`, 80, func(tick int) int { return 400 + 500*max(tick-40, 0) }))
	expect(t, "alerts lag.json -o out", 0, "KafkaConsumerLagGrowing", "Would have fired", "over 800 records", "Not tried", "promtool test rules")
}

func TestAlertsWithoutOffsets(t *testing.T) {
	inWorkspace(t)
	expect(t, "alerts in -o out", 0, "Not tried.", "half of max.poll.interval.ms", "Too little history")
	if files, _ := os.ReadDir("out"); len(files) != 1 {
		t.Errorf("there are %d files, and not the rules alone", len(files))
	}
	expect(t, "alerts in --series s.om", 1, "no timed samples")
}
