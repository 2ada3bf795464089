package logs

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/lagmortem/lagmortem/ingest/internal/read/logs/layout"
)

// A record's memory is used again once it has folded, so each that stays must still show its own line.
func TestAStormKeepsEachRecordsOwnText(t *testing.T) {
	const count = 3000
	line := func(i int) string {
		return fmt.Sprintf("%s INFO a.B - [Consumer clientId=c-%d, groupId=g] Seeking to offset %d for partition pay-0%s",
			layout.Stamp{Micros: int64(i) * layout.Second}.Time().Format("2006-01-02 15:04:05"), i%3, i, strings.Repeat(" x", i*i%700))
	}
	var f Follower
	var halfway []Record
	for i := range count {
		fmt.Fprintln(&f, line(i))
		if i == count/2 {
			halfway = f.Reduced().Records
		}
	}
	records, total := f.Reduced().Records, 0
	for _, record := range records {
		total += record.count()
	}
	if total != count || len(records) > count/2 || records[len(records)-1].Line != count {
		t.Errorf("%d records stand for %d lines", len(records), total)
	}
	for _, record := range slices.Concat(halfway, records) {
		if record.Text != line(record.Line-1) {
			t.Fatalf("line %d reads %q", record.Line, record.Text)
		}
	}
}
