package cells

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestInt(t *testing.T) {
	for _, text := range []string{"1234567", "1,234,567", "1.234.567", "1 234 567", "1'234'567", "12,34,567", "1234567.0", "1.234.567,00"} {
		if got, ok := Int(text); !ok || got != 1234567 {
			t.Errorf("Int(%q) = %d, %t", text, got, ok)
		}
	}
	for _, text := range []string{"", "-", "1.5", "0.123", "1.23E+08", "1,23", "99999999999999999999"} {
		if got, ok := Int(text); ok {
			t.Errorf("Int(%q) = %d, want a refusal", text, got)
		}
	}
}

func TestFloat(t *testing.T) {
	for _, text := range []string{"1234.5", "1234,500", "1,234.5", "1.234,5", "1 234,5", "1.2345e3"} {
		if got, ok := Float(text); !ok || got != 1234.5 {
			t.Errorf("Float(%q) = %v, %t", text, got, ok)
		}
	}
	for _, text := range []string{"NaN", "Inf", "1.234.5", "1,2.5"} {
		if got, ok := Float(text); ok {
			t.Errorf("Float(%q) = %v, want a refusal", text, got)
		}
	}
}

func TestSplit(t *testing.T) {
	want := []string{"a", "", "b|c"}
	for line, separator := range map[string]rune{`a, ,"b|c"`: ',', `"a";;b|c`: ';', "a\t\tb|c": '\t', `| **a** | | b\|c |`: '|'} {
		if got := Split(line, separator); !slices.Equal(got, want) {
			t.Errorf("Split(%q) = %q", line, got)
		}
	}
}

func TestAppendWordsIsFields(t *testing.T) {
	random, pieces := rand.New(rand.NewPCG(1, 2)), []string{" ", " ", " ", "a", "7", "~", "\t", "\x01", "é", "\u2003"}
	for range 2000 {
		var line strings.Builder
		for range random.IntN(12) {
			line.WriteString(pieces[random.IntN(len(pieces))])
		}
		if got, want := AppendWords(nil, line.String()), strings.Fields(line.String()); !slices.Equal(got, want) {
			t.Fatalf("%q: got %q, want %q", line.String(), got, want)
		}
	}
}

func TestClockReadsEverySpelling(t *testing.T) {
	want := time.Date(2026, time.March, 14, 13, 5, 0, 0, time.UTC)
	for text, assumed := range map[string]bool{
		"2026-03-14T13:05:00Z": false, "2026-03-14 15:05:00.000+0200": false, "2026-03-14T09:35-03:30": false,
		"2026-03-14 21:05 GMT+8": false, "2026-03-14 18:35 utc+5:30": false,
		"Sat Mar 14 13:05:00 UTC 2026": false, "1773493500": false, "1773493500000": false, "1773493500.0": false,
		"46095.8784722222": true, "2026/3/14 21:05": true, "14.03.2026 21:05:00": true, "3/14/26 9:05 PM": true, "14/03/2026, 21:05:00": true,
		"March 14, 2026 9:05:00 pm": true, "14-Mar-2026 21:05": true, "2026年3月14日 21:05:00": true,
	} {
		clock := Clock{Zone: time.FixedZone("", 8*3600)}
		if got, err := clock.Read(text); err != nil || !got.Equal(want) || clock.AssumedZone != assumed {
			t.Errorf("Read(%q) = %v, %v; zone assumed: %t", text, got, err, clock.AssumedZone)
		}
	}
}

func TestClockDoesNotGuessTheOrder(t *testing.T) {
	clock := Clock{Zone: time.UTC}
	if _, err := clock.Read("03/04/2026 10:00"); !errors.Is(err, errAmbiguousDate) {
		t.Errorf("got %v, want the date refused", err)
	}
	clock.Learn("13/04/2026 10:00")
	if got, err := clock.Read("03/04/2026 10:00"); err != nil || got.Month() != time.April {
		t.Errorf("got %v, %v, want 3 April", got, err)
	}
}
