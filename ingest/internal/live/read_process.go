package live

import (
	"fmt"
	"time"

	"github.com/lagmortem/lagmortem/ingest/internal/live/wire"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

func gcCounter(origin evidence.Origin, stamp evidence.Stamp, gc *wire.GC) evidence.GCCounter {
	counter := evidence.GCCounter{Origin: origin, Stamp: stamp}
	if gc.StartedMillis > 0 {
		counter.Uptime = evidence.Known(stamp.At.Sub(time.UnixMilli(gc.StartedMillis)))
	}
	for _, collector := range gc.Collectors {
		counter.Time += time.Duration(collector.Micros) * time.Microsecond
		switch collector.Number {
		case wire.YoungCollector:
			counter.Young = evidence.Known(collector.Count)
		case wire.FullCollector:
			counter.Full = evidence.Known(collector.Count)
		}
	}
	// A generation that can still grow is not full, whatever its present size.
	counter.OldUsed = share(gc.OldUsed, max(gc.OldCapacity, gc.OldMax))
	counter.Text = fmt.Sprintf("%s of GC pauses since the JVM started", human.Duration(counter.Time))
	return counter
}

// readCPU turns the totals into shares of the span since the reading before.
func readCPU(origin evidence.Origin, stamp evidence.Stamp, before, now *wire.CPU, span time.Duration, into *evidence.Set) {
	if cgroup := now.Cgroup; cgroup != nil {
		quoted := origin
		quoted.Text = fmt.Sprintf("nr_periods %d, nr_throttled %d", cgroup.Periods, cgroup.Throttled)
		into.Throttles = append(into.Throttles, evidence.ThrottleSample{
			Origin: quoted, Stamp: stamp, Periods: cgroup.Periods, ThrottledPeriods: cgroup.Throttled,
			ThrottledTime: time.Duration(cgroup.ThrottledMicros) * time.Microsecond,
		})
	}
	if before == nil || span < time.Millisecond {
		return
	}
	total := now.TotalMillis - before.TotalMillis
	sample := evidence.CPUSample{
		Origin: origin, Stamp: stamp,
		Busy:       share(now.BusyMillis-before.BusyMillis, total),
		Stolen:     share(now.StolenMillis-before.StolenMillis, total),
		MemoryUsed: share(now.MemoryTotal-now.MemoryAvailable, now.MemoryTotal),
		Load:       maybe(now.Load),
		Tasks:      []evidence.Task{task(before.Process, now.Process, span)},
	}
	earlier := make(map[int64]wire.Task, len(before.Threads))
	for _, thread := range before.Threads {
		earlier[thread.ID] = thread
	}
	for _, thread := range now.Threads {
		if was, existed := earlier[thread.ID]; existed && was.RunMillis <= thread.RunMillis {
			used := task(was, thread, span)
			used.Thread = true
			sample.Tasks = append(sample.Tasks, used)
		}
	}
	sample.Text = fmt.Sprintf("the process used %s of a core", human.Percent(sample.Tasks[0].Share))
	if sample.Busy.Known {
		sample.Text += fmt.Sprintf(", and the host was %s busy", human.Percent(sample.Busy.Value))
	}
	into.CPU = append(into.CPU, sample)
}

func task(before, now wire.Task, span time.Duration) evidence.Task {
	used := evidence.Task{ID: now.ID, Name: now.Name, Share: float64(now.RunMillis-before.RunMillis) / float64(span.Milliseconds())}
	if before.WaitMillis != nil && now.WaitMillis != nil {
		used.Starved = share(*now.WaitMillis-*before.WaitMillis, span.Milliseconds())
	}
	return used
}

func networkSample(origin evidence.Origin, stamp evidence.Stamp, counters wire.Interface) evidence.NetworkSample {
	origin.Text = fmt.Sprintf("%s: %d bytes received, %d sent", counters.Name, counters.Received, counters.Sent)
	sample := evidence.NetworkSample{
		Origin: origin, Stamp: stamp, Interface: counters.Name,
		Received: evidence.Known(counters.Received), Sent: evidence.Known(counters.Sent), Dropped: evidence.Known(counters.Dropped),
	}
	if counters.Megabits > 0 {
		sample.AdvertisedSpeed = evidence.Known(float64(counters.Megabits) * 1e6)
	}
	return sample
}

func share(part, whole int64) evidence.Maybe[float64] {
	if whole <= 0 || part < 0 {
		return evidence.Maybe[float64]{}
	}
	return evidence.Known(min(1, float64(part)/float64(whole)))
}

func maybe[T comparable](optional *T) evidence.Maybe[T] {
	if optional == nil {
		return evidence.Maybe[T]{}
	}
	return evidence.Known(*optional)
}
