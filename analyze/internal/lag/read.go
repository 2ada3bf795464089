package lag

import (
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/analyze/internal/cite"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/subjects"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/parallel"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

// SnapshotsInOrder sorts snapshots by time.
func SnapshotsInOrder(set *evidence.Set) []*evidence.Snapshot {
	snapshots := lists.Pointers(set.Snapshots)
	slices.SortStableFunc(snapshots, func(a, b *evidence.Snapshot) int { return cite.InOrder(a.At, b.At, a.Origin, b.Origin) })
	return snapshots
}

// Read lines up the samples of each partition, in order of partition. The notes say which offsets were used.
func Read(set *evidence.Set) (all []*Series, notes []string) {
	snapshots := SnapshotsInOrder(set)
	isStale, notes := staleStore(snapshots)
	all = byPartition(snapshots)
	slices.SortFunc(all, func(a, b *Series) int { return a.Compare(b.Partition) })
	eachInParallel(all, func(s *Series) {
		s.readRows(isStale)
		s.finish(set.Topics)
		s.measurePace()
	})
	return all, notes
}

// byPartition returns a series for each of the group's partitions, with a sample for every row of it.
func byPartition(snapshots []*evidence.Snapshot) []*Series {
	type partition struct {
		*Series
		rows    int
		ofGroup bool // else only its end was exported
	}
	var partitions []partition
	var index lists.Index[evidence.Partition]
	total := 0
	for _, snapshot := range snapshots {
		total += len(snapshot.Rows)
	}
	numbers := make([]int32, 0, total) // of each row's partition
	for _, snapshot := range snapshots {
		for i := range snapshot.Rows {
			row := &snapshot.Rows[i]
			number, isNew := index.Of(row.Partition())
			if isNew {
				partitions = append(partitions, partition{Series: &Series{Partition: row.Partition()}})
			}
			p := &partitions[number]
			p.rows, p.ofGroup = p.rows+1, p.ofGroup || snapshot.Group != "" || subjects.ConcernsGroup(*row)
			numbers = append(numbers, int32(number))
		}
	}
	var all []*Series
	for _, p := range partitions {
		if p.ofGroup {
			p.Samples, all = make([]Sample, 0, p.rows), append(all, p.Series)
		}
	}
	bases := make([]Point, len(snapshots))
	for s, snapshot := range snapshots {
		bases[s].At, bases[s].Snapshot = snapshot.At, snapshot
		for i, number := range numbers[:len(snapshot.Rows)] {
			if p := partitions[number]; p.ofGroup {
				p.Samples = append(p.Samples, Sample{&bases[s], &snapshot.Rows[i]})
			}
		}
		numbers = numbers[len(snapshot.Rows):]
	}
	return all
}

// partitionsInBatch is enough work to be worth another core.
const partitionsInBatch = 32

// eachInParallel is for work on one partition, or on one member's, that changes no other.
func eachInParallel[T *Series | *Track | []*Track](partitions []T, work func(T)) {
	parallel.Batches(len(partitions), partitionsInBatch, func(from, to int) {
		for _, partition := range partitions[from:to] {
			work(partition)
		}
	})
}

// readRows keeps the samples that have numbers and an exact time, and joins those of one time.
// The rows of a stale store only name owners.
func (s *Series) readRows(isStale func(*evidence.Snapshot) bool) {
	rows := s.Samples
	s.Samples = rows[:0]
	var latest Point // as stated
	for _, sample := range rows {
		point := sample.stated()
		s.hasDetail = s.hasDetail || point.Row.Detail() != nil
		if hasOwner(*point.Row) {
			s.addOwner(point)
		} else {
			s.everOwnerless = true
		}
		if s.Last.Row == nil { // a row without numbers can still be quoted
			s.Last = Point{At: point.At, Snapshot: point.Snapshot, Row: point.Row}
		}
		hasNumbers := point.Committed.Known || point.HighWatermark.Known || point.Lag.Known
		switch {
		case !hasNumbers, isStale(point.Snapshot):
		case !point.Snapshot.Exact():
			if point.complete(); point.Lag.Known || !s.Last.Lag.Known {
				s.Last = point
			}
		case latest.At.Equal(point.At):
			latest.fillFrom(point)
			joined := latest
			joined.complete()
			s.Samples[len(s.Samples)-1] = pointSample(joined)
		default:
			latest, s.Samples = point, append(s.Samples, sample.completed(point))
		}
	}
}

// addOwner keeps only the first and the last point of each owner's time with the partition.
func (s *Series) addOwner(point Point) {
	same := func(i int) bool {
		return i >= 0 && (s.Owned[i].Row.Place() == point.Row.Place() || s.Owned[i].Row.Member() == point.Row.Member())
	}
	if last := len(s.Owned) - 1; same(last) && same(last-1) {
		s.Owned[last] = point
		return
	}
	s.Owned = append(s.Owned, point)
}

// finish finds the last sample, and adds what was read of the topic apart from the group.
func (s *Series) finish(topics []evidence.Topic) {
	s.positions = lists.Only(s.Samples, func(p Sample) bool { return p.Committed().Known && p.HighWatermark().Known })
	showsCommit := func(p Sample) bool { return p.Lag().Known || p.Committed().Known }
	if len(s.Owned) > 0 && !slices.ContainsFunc(s.Samples, showsCommit) {
		s.standInForCommits()
	}
	if untimed := s.Last; len(s.Samples) > 0 {
		last := s.Samples[len(s.Samples)-1].Point()
		if withLag := s.withLag(); len(withLag) > 0 {
			s.Last = withLag[len(withLag)-1].Point()
		} else if !untimed.Lag.Known {
			s.Last = last
		}
		if isLater(untimed, last, s.Last) {
			s.endWith(untimed)
		}
	}
	for _, topic := range topics {
		if end, found := topic.HighWatermarks[s.Number]; found && topic.Name == s.Topic && !s.Last.HighWatermark.Known {
			s.Last.HighWatermark = evidence.Known(end)
			s.Last.complete()
		}
		if start, found := topic.LogStarts[s.Number]; found && topic.Name == s.Topic && s.Last.Row.Detail() == nil {
			row := s.Last.Row.Offsets()
			row.Detail = &evidence.OffsetsDetail{LogStart: evidence.Known(start)}
			s.Last.Row = new(row.Row())
		}
	}
}

// isLater reports whether a sample without an exact time must have been taken after those that have one, of
// which last is the latest and lastWithLag the latest that gives the lag. The end of a log only grows.
func isLater(untimed, last, lastWithLag Point) bool {
	if !untimed.Lag.Known {
		return false
	}
	if earliest := untimed.Snapshot.NotBefore; !earliest.IsZero() {
		return !earliest.Before(last.At)
	}
	return lastWithLag.HighWatermark.Known && untimed.HighWatermark.Value > lastWithLag.HighWatermark.Value
}

// endWith puts a sample without an exact time last, at the earliest that it can have been taken.
// Its end offset is kept out of the points, as it would yield too high a rate.
func (s *Series) endWith(untimed Point) {
	untimed.At = timespan.Later(untimed.Snapshot.NotBefore, s.Samples[len(s.Samples)-1].At()).Add(time.Millisecond)
	s.Last, s.EndsUntimed = untimed, true
	untimed.HighWatermark = evidence.Maybe[int64]{}
	s.Samples = append(slices.Clip(s.Samples), pointSample(untimed))
}

// standInForCommits measures a partition that was never committed from where its end was first seen.
func (s *Series) standInForCommits() {
	// A live sample whose commits could not be read has no rows, so these are truly absent.
	points := lists.Filter(s.Samples, func(p Sample) bool { return p.HighWatermark().Known && !p.Snapshot().Sampled })
	if len(points) < 2 || points[len(points)-1].HighWatermark().Value-points[0].HighWatermark().Value <= SmallLag {
		return
	}
	for i, sample := range points {
		point := sample.Point()
		point.Committed = points[0].HighWatermark()
		point.complete()
		points[i] = pointSample(point)
	}
	s.positions, s.Uncommitted = points, true
}
