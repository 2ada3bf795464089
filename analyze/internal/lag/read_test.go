package lag

import (
	"strings"
	"testing"
	"time"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

// However the numbers are spread over the rows of one time, the sample has all three, and quotes a row as it was.
func TestASampleDerivesWhatItsRowsLeaveOut(t *testing.T) {
	committed, end, lag := evidence.Known[int64](70), evidence.Known[int64](100), evidence.Known[int64](30)
	at := time.Unix(1e9, 0).UTC()
	for quoted, rows := range map[string][]evidence.Offsets{
		"committed 70, high watermark 100":        {{Committed: committed, HighWatermark: end}},
		"committed 70, high watermark 100, lag 5": {{Committed: committed, HighWatermark: end, Lag: evidence.Known[int64](5)}},
		"committed 70, lag 30":                    {{Committed: committed, Lag: lag}},
		"high watermark 100, lag 30":              {{HighWatermark: end, Lag: lag}},
		"lag 30":                                  {{HighWatermark: end}, {Lag: lag}},
		"committed 70":                            {{Committed: committed}, {HighWatermark: end}},
	} {
		var set evidence.Set
		for line, row := range rows {
			set.Snapshots = append(set.Snapshots, evidence.Snapshot{
				Origin: evidence.Origin{Line: line}, Stamp: evidence.Stamp{At: at}, Group: "billing", Rows: evidence.RowsOf(row),
			})
		}
		series, _ := Read(&set)
		samples := series[0].Samples
		got := samples[0].Point()
		if len(samples) != 1 || got != (Point{at, committed, end, lag, got.Snapshot, got.Row}) || got != series[0].Last {
			t.Errorf("%s: %d samples, the first %+v", quoted, len(samples), got)
		}
		if text := got.Quote().Text; !strings.HasSuffix(text, ": "+quoted) {
			t.Errorf("%s is quoted as %q", quoted, text)
		}
	}
}
