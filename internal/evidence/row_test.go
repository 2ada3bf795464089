package evidence

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

func TestARowGivesBackWhatItWasMadeOf(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	values := []int64{0, 1, 7, 10, 77, 1500, -1, -7, 1 << 62}
	number := func() Maybe[int64] { return Maybe[int64]{values[random.IntN(len(values))], random.IntN(5) > 0} }
	gaps := []string{" ", "  ", "      ", strings.Repeat(" ", 300), "\t", ",", " | ", `"`, "-", ""}
	for range 5000 {
		want := Offsets{
			Partition: Partition{"orders", 7}, Line: 12, Committed: number(), HighWatermark: number(), Lag: number(),
			Member: "app-1-f00", ClientID: "app-1", Address: "10.0.0.7",
		}
		for range random.IntN(7) {
			want.Text += gaps[random.IntN(len(gaps))] + strconv.FormatInt(number().Value, 10) + gaps[random.IntN(len(gaps))]
		}
		if row := want.Row(); row.Offsets() != want || row.HasText() != (want.Text != "") {
			t.Fatalf("got  %#v\nwant %#v", row.Offsets(), want)
		}
	}
}

func TestSamplesOfAPartitionShareTheirText(t *testing.T) {
	for _, layout := range []string{
		"mail outbox 3 %d %d %d app-1 /10.0.0.7",
		"mail   outbox   3   %-15d %-15d %-15d app-1   /10.0.0.7",
		"mail,outbox,3,%d,%d,%d,app-1",
		"outbox  3  %-12[2]d 0     %-12[1]d %[3]d", // kafkactl has the end first
	} {
		places := map[RowPlace]bool{}
		for _, sample := range [][2]int64{{95, 99}, {99, 99}, {120, 4800}, {4797, 4800}, {100000, 2000000}} {
			committed, end := sample[0], sample[1]
			if committed == end && strings.Contains(layout, "[2]") {
				continue // nothing tells the two apart
			}
			row := Offsets{
				Committed: Known(committed), HighWatermark: Known(end), Lag: Known(end - committed),
				Text: fmt.Sprintf(layout, committed, end, end-committed),
			}.Row()
			places[row.Place()] = true
		}
		if len(places) != 1 {
			t.Errorf("%q is kept %d times", layout, len(places))
		}
	}
}
