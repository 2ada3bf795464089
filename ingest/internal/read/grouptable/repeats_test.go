package grouptable

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	ft "github.com/lagmortem/lagmortem/ingest/internal/read/format/formattest"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

func TestARowReadsTheSameWhateverCameBefore(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(words ...string) string { return words[random.IntN(len(words))] }
	number := func() string {
		return pick("0", "0", "1", "1", "71000", "123456789", "-", "-1", "007", "1,500", "99999999999999999999")
	}
	header, _, _ := strings.Cut(current, "\n")
	read := func(text string, known *knownRows) (snapshots []evidence.Snapshot, badLines int) {
		var set evidence.Set
		result, _ := readTables(ft.Part("", text), known, &set)
		return set.Snapshots, result.BadLines
	}
	used := newKnownRows()
	for range 400 {
		text := header + "\n" + fmt.Sprintf(pick("%s %s %s %s %s %s %s\n%s", "%-6s %-7s %-3s %-8s %-8s %-8s %s\n%s"),
			pick("mail", "1"), "outbox", pick("0", "1"), number(), number(), number(),
			pick(memberID+" /10.1.0.7 mail-sender", "- - -"), pick("", "-1"))
		got, gotBad := read(text, used)
		want, wantBad := read(text, newKnownRows())
		if diff := cmp.Diff(want, got, ft.Unpacked); diff != "" || gotBad != wantBad {
			t.Fatalf("%s\n%s", text, diff)
		}
	}
	if len(used.byStart) == 0 {
		t.Error("no row was known")
	}
}
