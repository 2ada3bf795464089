package logs

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

func TestStatisticsInALog(t *testing.T) {
	data, err := os.ReadFile("../rdstats/testdata/statistics.json")
	if err != nil {
		t.Fatal(err)
	}
	const partitions = 4
	statistics := strings.TrimSpace(string(data))
	for _, line := range []string{
		statistics,
		"2024-05-01 10:00:00 INFO Kafka says " + statistics,
		fmt.Sprintf(`{"level":"info","msg":%q}`, statistics),
		`{"level":"info","msg":"statistics","stats":` + statistics + `}`,
	} {
		log := line + "\n" + line + "\n" + line[:len(line)/2] + "\n"
		set, result := readStored(t, reduce(t, log), ReadOptions{})
		if !Detect(log) || len(set.Events) != 2*partitions || result.BadLines == 0 {
			t.Fatalf("%.60s: %v, %+v", line, kindsOf(set.Events), result)
		}
		if e := set.Events[partitions]; e.Kind != evidence.Position || e.Line != 2 || e.Offset.Value != 10 || e.Commit.Value != 3 {
			t.Errorf("%.60s: %+v", line, e)
		}
	}
}
