package alerting

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

// shortestWait is two scrapes at the common interval. With less, a rule could compare a sample with itself.
const shortestWait = 30 * time.Second

// chooseWait returns how long records may wait before a rule fires. Nothing that happened after the onset goes into it.
func chooseWait(i Incident, g grid, given time.Duration) Wait {
	candidates := []Wait{{given, "from --wait"}}
	if given == 0 {
		pause := i.usualPause(g.start)
		candidates = []Wait{
			{roundUp(i.Pause.Length), i.Pause.From},
			{shortestWait, fmt.Sprintf("two scrapes of 15 s, the least that is safe. The settings alone give %s: %s",
				human.Duration(i.Pause.Length), i.Pause.From)},
			{roundUp(2 * pause), fmt.Sprintf("twice the %s that records usually waited for a commit %s", human.Duration(pause), i.calmWords())},
		}
	}
	candidates = append(candidates, Wait{2 * g.step, "two of the evidence's samples, the least that they can show"})
	return slices.MaxFunc(candidates, func(a, b Wait) int { return cmp.Compare(a.Length, b.Length) })
}

// isCalmAt reports whether a time shows the group as it is when all is well.
func (i Incident) isCalmAt(at time.Time) bool { return i.Healthy || at.Before(i.Onset) }

func (i Incident) calmWords() string {
	if i.Healthy {
		return "in the evidence"
	}
	return "before the onset"
}

// usualPause catches an application that commits more rarely than its settings say, or whose batches are long.
func (i Incident) usualPause(from time.Time) time.Duration {
	var pauses []time.Duration
	for _, p := range i.Partitions {
		if slices.Contains(i.LeftOut, p.Topic) {
			continue
		}
		var waiting Point // the first sample at this offset with records behind it
		for k, commit := range p.Committed {
			if commit.At.Before(from) || !i.isCalmAt(commit.At) {
				continue
			}
			if !waiting.At.IsZero() && commit.Value != waiting.Value {
				// The commit came after the sample before this one, and no more is known.
				pauses, waiting = append(pauses, p.Committed[k-1].At.Sub(waiting.At)), Point{}
			}
			if waiting.At.IsZero() && p.End[k].Value-commit.Value > evidence.MarkerLag {
				waiting = commit
			}
		}
	}
	return usual(pauses).Round(time.Second)
}

// usual is the 90th percentile, so that an earlier incident does not pass for a habit.
func usual[N cmp.Ordered](values []N) (value N) {
	if len(values) == 0 {
		return value
	}
	return slices.Sorted(slices.Values(values))[len(values)*9/10]
}

// roundUp gives a time that a person would write.
func roundUp(d time.Duration) time.Duration {
	unit := 5 * time.Second
	if d > 5*time.Minute {
		unit = time.Minute
	}
	return (d + unit - 1) / unit * unit
}
