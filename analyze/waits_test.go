package analyze_test

import (
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"
)

func TestTheAdviceFollowsFromWhatTheHandlerWaitsOn(t *testing.T) {
	for name, c := range map[string]struct{ says, never []string }{
		"row-lock":                 {[]string{"pg_blocking_pids", "Skip no record"}, []string{"on a record", "--reset-offsets"}},
		"pool-drained":             {[]string{"HikariPool-1", "10 other threads", "StockController.sales"}, []string{"is down"}},
		"leaked-pool-sarama":       {[]string{"never given back"}, []string{"is down"}},
		"rate-limited":             {[]string{"is rate limiting it", "429"}, []string{"is down", "--reset-offsets"}},
		"under-min-isr":            {[]string{"payment-updates", "Bring back broker 3"}, []string{"--reset-offsets"}},
		"call-returns":             {[]string{"No batch size would have helped", "timeout"}, []string{"Set max.poll.records"}},
		"service-down-kafka-go":    {[]string{"pricing:8080"}, []string{"--reset-offsets", "jstack"}},
		"full-channel-kafka-go":    {[]string{"channel"}, []string{"jstack", "Thread goroutine"}},
		"leaked-pool-kafka-python": {[]string{"reserve_stock"}, []string{"--reset-offsets", "jstack"}},
	} {
		t.Run(name, func(t *testing.T) {
			r := recorded(t, name)
			got := r.verdictOn(r.set)
			mustSay(t, got, c.says...)
			for _, phrase := range c.never {
				if said := everythingSaid(got); strings.Contains(said, phrase) {
					t.Errorf("it says %q:\n%s", phrase, said)
				}
			}
		})
	}
}

// In each 10 s of the recording's own lines, the mean is 50 to 73 ms before the fault, and 427 to 448 ms after it.
func TestASlowdownGivesTheTimeBeforeAndAfter(t *testing.T) {
	r := recorded(t, "query-slows")
	summary := r.verdictOn(r.set).Verdict.Summary
	times := regexp.MustCompile(`took (\d+) ms, and now takes (\d+) ms`).FindStringSubmatch(summary)
	if times == nil {
		t.Fatal(summary)
	}
	before, _ := strconv.Atoi(times[1])
	after, _ := strconv.Atoi(times[2])
	if before < 50 || before > 73 || after < 427 || after > 448 {
		t.Error(summary)
	}
}

// The log has no config dump, and the members were evicted some 40 s after their last commits.
func TestAnAssumedLimitDoesNotDateTheTroubleBeforeTheLastCommits(t *testing.T) {
	r := recorded(t, "row-lock")
	if window := r.verdictOn(r.set).Verdict.Window; window.To.Sub(*window.From) > 70*time.Second {
		t.Errorf("it lasts from %s to %s", window.From, window.To)
	}
}
