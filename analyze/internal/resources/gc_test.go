package resources

import (
	"testing"
	"time"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

func TestManyShortCollectionsAreNotOneLongStop(t *testing.T) {
	for name, c := range map[string]struct {
		young, full  int64
		paused, want time.Duration
	}{
		"young ones":          {40, 0, 4 * time.Second, 100 * time.Millisecond},
		"one full among them": {40, 1, 6 * time.Second, 6 * time.Second},
		"back to back":        {0, 5, 9500 * time.Millisecond, 9500 * time.Millisecond},
	} {
		gc := gcFromCounters([]evidence.GCCounter{{}, {
			Interval: 10 * time.Second, Young: evidence.Known(c.young), Full: evidence.Known(c.full), Time: c.paused,
		}})
		if got := gc.Longest().Duration; got != c.want || gc.Paused != c.paused {
			t.Errorf("%s: the longest is %v of %v, want %v of %v", name, got, gc.Paused, c.want, c.paused)
		}
	}
}
