package laghistory

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

// counters are both series of one run of a container, by time.
type counters struct {
	container
	periods, throttled map[time.Time]point
}

// step is what the counters rose by up to a point.
type step struct {
	point
	periods, throttled int64
}

// throttling returns the readings of each pod's application, and a summary.
func (h *history) throttling() (readings []evidence.ThrottleSample, summary string) {
	steps := map[container][]step{}
	for _, run := range h.pairCounters() {
		if own := run.steps(); len(own) > 0 {
			steps[run.container] = append(steps[run.container], own...)
		} else {
			h.leaveOut(run.String(), "throttling needs container_cpu_cfs_periods_total and "+
				"container_cpu_cfs_throttled_periods_total in one file")
		}
	}
	var pods []string
	for _, c := range h.applications(slices.Collect(maps.Keys(steps))) {
		readings, pods = append(readings, h.addUp(c, steps[c])...), append(pods, c.pod)
	}
	if len(pods) == 0 {
		return nil, ""
	}
	return readings, "CPU throttling of " + human.List(pods)
}

func (h *history) pairCounters() map[string]counters {
	runs := map[string]counters{}
	for _, s := range h.besideWhere(quantity.countsPeriods) {
		of := containerOf(s.labels)
		if of.pod == "" {
			h.leaveOut(s.labels.metric(), "they name no pod")
			continue
		}
		shared := maps.Clone(s.labels)
		delete(shared, nameLabel)
		run, seen := runs[shared.key()]
		if !seen {
			run = counters{of, map[time.Time]point{}, map[time.Time]point{}}
			runs[shared.key()] = run
		}
		counter := run.periods
		if s.quantity == throttledPeriods {
			counter = run.throttled
		}
		for i := range s.times {
			counter[s.point(i).at] = s.point(i)
		}
	}
	return runs
}

// steps counts from zero at the first point, and again wherever a restart has reset the counters.
func (c counters) steps() (steps []step) {
	var periodsBefore, throttledBefore int64
	for _, at := range slices.SortedFunc(maps.Keys(c.periods), time.Time.Compare) {
		p, paired := c.throttled[at]
		if !paired {
			continue
		}
		periods, throttled := int64(c.periods[at].value), int64(p.value)
		if periods < periodsBefore || throttled < throttledBefore {
			periodsBefore, throttledBefore = 0, 0
		}
		steps = append(steps, step{p, periods - periodsBefore, throttled - throttledBefore})
		periodsBefore, throttledBefore = periods, throttled
	}
	return steps
}

// addUp joins a container's runs into totals that never fall.
func (h *history) addUp(c container, steps []step) (readings []evidence.ThrottleSample) {
	slices.SortFunc(steps, func(a, b step) int { return cmp.Or(a.at.Compare(b.at), cmp.Compare(a.index, b.index)) })
	var periods, throttled int64
	for i, s := range steps {
		periods, throttled = periods+s.periods, throttled+s.throttled
		if i+1 < len(steps) && steps[i+1].at.Equal(s.at) {
			continue
		}
		origin := h.part.Origin(s.index, human.Number(throttled)+" of "+human.Count(periods, "CPU period")+" throttled so far")
		origin.Subject = c.subject()
		readings = append(readings, evidence.ThrottleSample{
			Origin: origin, Stamp: s.stamp(), Periods: periods, ThrottledPeriods: throttled, Namespace: c.namespace,
		})
		h.result.Cover(s.at)
	}
	return readings
}
