package membership

import (
	"testing"
	"time"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

func TestTablesWithTheSameOwnersShareThemAndQuoteTheirOwnRows(t *testing.T) {
	owners := []string{"a", "a", "b"}
	var set evidence.Set
	for i, owner := range owners {
		set.Snapshots = append(set.Snapshots, evidence.Snapshot{
			Stamp: evidence.Stamp{At: time.Unix(1e9+int64(i), 0)},
			Rows:  evidence.RowsOf(evidence.Offsets{Member: owner, Line: i + 1, Text: "orders 0 " + owner}),
		})
	}
	samples := ReadSamples(&set)
	for i, owner := range owners {
		member := samples[i].Members[0]
		if quote := samples[i].MemberQuote(member); member.ID != owner || quote.Line != i+1 || quote.Text != "orders 0 "+owner {
			t.Errorf("table %d has %s, quoted as %+v", i+1, member.ID, quote)
		}
	}
	if &samples[0].Members[0] != &samples[1].Members[0] {
		t.Error("equal owners are held twice")
	}
}
