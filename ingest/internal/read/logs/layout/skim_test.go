package layout

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestSkimmingIsParsing(t *testing.T) {
	starts := []string{
		"2024-05-01 10:00:00.123", "2024-05-02 11:00:00,456", "[2024-05-01 10:00:00,123]", "2024-05-01T10:00:00.123+02:00",
		"2024-05-01T10:00:00.123456789Z", "2024-05-01T10:00:00.123456789Z stdout F", "",
	}
	headers := []string{
		"  INFO 1 --- [   main] a.B   : ", " [pool-1] WARN a.B - ", " - a.B - INFO - ", " INFO [main] a.B ", " INFO:a.B: ", " ERROR - ",
		" INFO a.B --- ", " 10:00:01 INFO a.B: ", " host app[1]: INFO a.B: ",
	}
	pieces := []string{
		"Hi", " ", "- ", ": ", "c.D", "[x-1]", "app[2]: ", "at a.B.run(B.java:1)", " (c.D)", "\r", "\x1b[0m", "\x00", "ERROR",
		`{"timestamp":"2024-05-01T09:00:00Z","logger":"kafkajs"}`,
	}
	random, skimmed := rand.New(rand.NewPCG(1, 2)), 0
	pick := func(among []string) string { return among[random.IntN(len(among))] }
	var skimmer Skimmer
	for range 500 {
		header := pick(starts) + pick(headers)
		for range 20 {
			raw := header + pick(pieces) + strings.Repeat(pick(pieces), random.IntN(3))
			var got, want Line
			skimmer.Skim(raw, &got)
			new(Parser).Parse(raw, &want)
			if got.Level == NoLevel && want.Level != NoLevel {
				want.Level, want.Thread, want.Logger, skimmed = NoLevel, "", "", skimmed+1
			}
			if got != want {
				t.Fatalf("%q:\n got %+v\nwant %+v", raw, got, want)
			}
		}
	}
	if skimmed == 0 {
		t.Error("no header was remembered")
	}
}
