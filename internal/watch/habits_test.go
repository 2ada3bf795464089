package watch

import (
	"slices"
	"testing"
	"time"

	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/recording"
)

func TestDumpsAreTakenOnlyWhenAHabitIsBroken(t *testing.T) {
	const end = 900
	// Each gives a count at a second.
	steady := func(second int) int { return 10 * second }
	until := func(stop int, count func(int) int) func(int) int {
		return func(s int) int { return count(min(s, stop)) }
	}
	everyMinute := func(second int) int { return steady(second / 60 * 60) }
	for name, c := range map[string]struct {
		produced, committed, logged func(int) int
		want                        []int
	}{
		"all is well":            {steady, steady, steady, nil},
		"commits every minute":   {steady, everyMinute, nil, nil},
		"the topic falls quiet":  {until(100, steady), until(100, steady), until(100, steady), nil},
		"only markers are left":  {func(s int) int { return steady(min(s, 100)) + 2 }, until(100, steady), nil, nil},
		"commits stop":           {steady, until(600, steady), nil, []int{615, 630, 660, 720, 840}},
		"rare commits stop":      {steady, until(600, everyMinute), nil, []int{780}},
		"lines stop, no offsets": {nil, nil, until(800, steady), []int{805, 810, 820, 840, 880}},
		"lines tell sooner":      {steady, until(780, everyMinute), until(820, steady), []int{825, 830, 840, 860}},
		"one hang is no habit": {steady, func(s int) int {
			if s > 100 && s < 125 {
				return steady(100)
			}
			return steady(min(s, 870))
		}, nil, []int{115, 885}},
	} {
		h := habits{pulses: map[string]*pulse{}}
		var got []int
		for second := range end {
			now := midnight.Add(time.Duration(second) * time.Second)
			var news recording.News
			if c.produced != nil && second%5 == 0 {
				row := evidence.Offsets{
					Committed: evidence.Known(int64(c.committed(second))), HighWatermark: evidence.Known(int64(c.produced(second))),
				}
				news.Snapshots = []evidence.Snapshot{{Stamp: evidence.Stamp{At: now}, Rows: evidence.RowsOf(row)}}
			}
			if c.logged != nil {
				news.Work = map[string]int64{"thread 1": int64(c.logged(second))}
			}
			if _, isDue := h.note(now, news); isDue {
				got = append(got, second)
			}
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: dumps at seconds %v, want %v", name, got, c.want)
		}
	}
}
