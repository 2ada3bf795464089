package live

import (
	"context"
	"testing"
	"time"
)

func TestSchedules(t *testing.T) {
	for _, test := range []struct {
		duration, interval time.Duration
		samples, dumps     int
	}{
		{0, 0, 1, 1}, {2 * time.Second, 0, 5, 3}, {time.Minute, 0, 13, 5}, {time.Minute, time.Hour, 2, 5},
		{time.Minute, time.Second, 61, 5}, {6 * time.Minute, 0, 73, 13}, {time.Hour, 0, 241, 20},
	} {
		options := Options{Duration: test.duration, Interval: test.interval}
		same(t, []int{sampleSchedule(options).steps + 1, dumpSchedule(options).steps + 1}, []int{test.samples, test.dumps})
	}
}

func TestHostIsReadTwiceHoweverSlowTheFirstReading(t *testing.T) {
	t.Parallel()
	for _, duration := range []time.Duration{0, time.Second} {
		later := 0
		hostSchedule(Options{Duration: duration}).follow(t.Context(), time.Now().Add(-time.Minute), func(context.Context) { later++ })
		same(t, later, 1)
	}
}
