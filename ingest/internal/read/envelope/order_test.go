package envelope

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

// printed gives entries, whose line stands for one of three subjects, to a batch.
func printed(b *batch, entries []entry) (string, error) {
	defer b.discard()
	var out strings.Builder
	b.printer.out = &out
	pods := map[int]*subject{}
	for _, e := range entries {
		if pods[e.line] == nil {
			pods[e.line] = &subject{index: len(pods)}
		}
		e.subject = pods[e.line]
		if err := b.add(&e); err != nil {
			return "", err
		}
	}
	err := b.flush()
	return out.String(), err
}

func TestOnlyWhatIsOldestFirstMayExceedTheLimit(t *testing.T) {
	entries := make([]entry, 100)
	for i := range entries {
		entries[i] = entry{text: strconv.Itoa(i), at: 1e18 + int64(i), start: withHeader}
	}
	lines, err := printed(&batch{limit: 1000, runSize: 300}, entries)
	if err != nil || strings.Count(lines, "\n") != len(entries) || !strings.HasSuffix(lines, ".000000099Z stdout F 99\n") {
		t.Errorf("oldest first: %v, %q", err, lines)
	}
	slices.Reverse(entries)
	if _, err := printed(&batch{limit: 1000, runSize: 300}, entries); !errors.Is(err, errTooLargeToSort) {
		t.Errorf("newest first: %v", err)
	}
}

func TestRunsGiveTheOrderOfOneSort(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 40 {
		entries, at := make([]entry, 300), int64(1e18)
		for i := range entries {
			at += int64(random.IntN(4)/2) * int64(random.IntN(9)-2) * 1e8
			e := entry{text: strconv.Itoa(i), line: random.IntN(3), start: start(random.IntN(4)), sequence: int64(random.IntN(2))}
			if isDated := round%4 < 2; isDated {
				e.at = at
			} else if e.start == withHeader {
				e.own.Micros = at / 1000
			}
			entries[i] = e
		}
		if round%2 == 0 {
			slices.Reverse(entries)
		}
		want, _ := printed(&batch{limit: maxHeld, runSize: runSize}, entries)
		got, err := printed(&batch{limit: maxHeld, runSize: 1000}, entries)
		if err != nil || got != want || strings.Count(got, "\n") != len(entries) {
			t.Fatalf("round %d: %v, got\n%s\nwant\n%s", round, err, got, want)
		}
	}
}

func TestATraceIsJoinedHoweverMuchComesBetweenItsLines(t *testing.T) {
	const between = 2 * printEvery / 100
	entries := []entry{{text: "first", line: 1, at: 1e18, start: withHeader}}
	for i := range int64(between) {
		entries = append(entries, entry{text: "other", line: 2, at: 1e18 + i, start: withHeader})
	}
	entries = append(entries, entry{text: "last", line: 1, at: 1e18 + longestPrinting, start: withFrame})
	lines, err := printed(&batch{limit: maxHeld, runSize: blockSize * 2}, entries)
	if second := strings.Split(lines, "\n")[1]; err != nil || !strings.HasSuffix(second, " last") {
		t.Errorf("%v, %q", err, second)
	}
}

func TestARememberedMinuteChangesNoTime(t *testing.T) {
	var quick, slow clock
	quick.Zone, slow.Zone = time.FixedZone("", 3600), time.FixedZone("", 3600)
	for _, form := range []string{
		"2026-03-14T09:00:SSZ", "2026-03-14T09:00:SS+05:30", "Mar 14, 2026 @ 09:00:SS", "3/14/2026 9:00:SS PM", "2026-03-14 09:00:SS CST",
	} {
		for _, seconds := range []string{"00", "07.5", "59,123", "12.123456789", "12.1234567891", "60", "61", "7", "123", "12.", "12.5.5"} {
			text := strings.Replace(form, "SS", seconds, 1)
			got, gotAssumed, gotErr := quick.read(text)
			want, assumed, err := slow.readAny(text)
			if !got.Equal(want) || gotAssumed != assumed || (gotErr == nil) != (err == nil) {
				t.Errorf("%s: got %v, %v, %v, want %v, %v, %v", text, got, gotAssumed, gotErr, want, assumed, err)
			}
		}
	}
}
