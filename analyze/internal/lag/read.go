package lag

import (
	"cmp"
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/analyze/internal/cite"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/subjects"
	"github.com/lagmortem/lagmortem/analyze/internal/timespan"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/parallel"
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
	numbered, numbers := emptySeries(snapshots)
	// One partition's rows lie far apart in memory, so a batch takes its partitions' rows table by table.
	const mostBatches = 8
	parallel.Batches(len(numbered), max(partitionsInBatch, len(numbered)/mostBatches), func(from, to int) {
		rest := numbers
		for _, snapshot := range snapshots {
			ownerOnly := isStale(snapshot)
			for i, number := range rest[:len(snapshot.Rows)] {
				if from <= number && number < to && numbered[number] != nil {
					numbered[number].add(snapshot, &snapshot.Rows[i], ownerOnly)
				}
			}
			rest = rest[len(snapshot.Rows):]
		}
	})
	all = lists.Filter(numbered, func(s *Series) bool { return s != nil })
	slices.SortFunc(all, func(a, b *Series) int { return a.Compare(b.Partition) })
	eachInParallel(all, func(s *Series) { s.finish(set.Topics) })
	return all, notes
}

// emptySeries returns a series with room for its points for each partition, or nil for one that is not the group's,
// and the index of each row's series.
func emptySeries(snapshots []*evidence.Snapshot) (all []*Series, numbers []int) {
	var partitions lists.Index[evidence.Partition]
	var rows []int // of each partition
	total := 0
	for _, snapshot := range snapshots {
		total += len(snapshot.Rows)
	}
	numbers = make([]int, 0, total)
	for _, snapshot := range snapshots {
		for i := range snapshot.Rows {
			row := &snapshot.Rows[i]
			number, isNew := partitions.Of(row.Partition())
			if isNew {
				all, rows = append(all, nil), append(rows, 0)
			}
			rows[number]++
			numbers = append(numbers, number)
			if all[number] == nil && (snapshot.Group != "" || subjects.ConcernsGroup(*row)) {
				all[number] = &Series{Partition: row.Partition()}
			}
		}
	}
	for number, s := range all {
		if s != nil {
			s.Points = make([]Point, 0, rows[number])
		}
	}
	return all, numbers
}

// partitionsInBatch is enough work to be worth another core.
const partitionsInBatch = 32

// eachInParallel is for work on one partition that changes no other.
func eachInParallel[T *Series | *Track](partitions []T, work func(T)) {
	parallel.Batches(len(partitions), partitionsInBatch, func(from, to int) {
		for _, partition := range partitions[from:to] {
			work(partition)
		}
	})
}

func (s *Series) add(snapshot *evidence.Snapshot, row *evidence.Row, ownerOnly bool) {
	point := Point{snapshot.At, row.Committed(), row.HighWatermark(), row.Lag(), snapshot, row}
	if row.Detail() != nil {
		point.At, s.hasDetail = point.At.Add(row.Detail().Delay), true
	}
	if hasOwner(*row) {
		s.addOwner(point)
	} else {
		s.everOwnerless = true
	}
	if s.Last.Row == nil { // a row without numbers can still be quoted
		s.Last = Point{At: point.At, Snapshot: snapshot, Row: row}
	}
	if hasNumbers := row.Committed().Known || row.HighWatermark().Known || row.Lag().Known; ownerOnly || !hasNumbers {
		return
	}
	last := len(s.Points) - 1
	switch {
	case !snapshot.Exact():
		if point.complete(); point.Lag.Known || !s.Last.Lag.Known {
			s.Last = point
		}
	case last >= 0 && s.Points[last].At.Equal(point.At):
		s.Points[last].fillFrom(point)
	default:
		s.Points = append(s.Points, point)
	}
}

// addOwner keeps only the first and the last point of each tenure.
func (s *Series) addOwner(point Point) {
	same := func(i int) bool { return i >= 0 && s.Owned[i].Row.Member() == point.Row.Member() }
	if last := len(s.Owned) - 1; same(last) && same(last-1) {
		s.Owned[last] = point
		return
	}
	s.Owned = append(s.Owned, point)
}

func (p *Point) fillFrom(other Point) {
	if !p.Committed.Known && !p.Lag.Known {
		p.Snapshot, p.Row = other.Snapshot, other.Row
	}
	p.Committed = cmp.Or(p.Committed, other.Committed)
	p.HighWatermark = cmp.Or(p.HighWatermark, other.HighWatermark)
	p.Lag = cmp.Or(p.Lag, other.Lag)
}

// finish derives the numbers that no source stated, and adds what was read of the topic apart from the group.
func (s *Series) finish(topics []evidence.Topic) {
	placed := func(p Point) bool { return p.Committed.Known && p.HighWatermark.Known }
	all := true
	for i := range s.Points {
		s.Points[i].complete()
		all = all && placed(s.Points[i])
	}
	if s.positions = s.Points; !all {
		s.positions = lists.Filter(s.Points, placed)
	}
	showsCommit := func(p Point) bool { return p.Lag.Known || p.Committed.Known }
	if len(s.Owned) > 0 && !slices.ContainsFunc(s.Points, showsCommit) {
		s.standInForCommits()
	}
	untimed := s.Last
	for _, point := range s.Points {
		if point.Lag.Known || !s.Last.Lag.Known {
			s.Last = point
		}
	}
	if len(s.Points) > 0 && isLater(untimed, s.Points[len(s.Points)-1], s.Last) {
		s.endWith(untimed)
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
	untimed.At = timespan.Later(untimed.Snapshot.NotBefore, s.Points[len(s.Points)-1].At).Add(time.Millisecond)
	s.Last, s.EndsUntimed = untimed, true
	untimed.HighWatermark = evidence.Maybe[int64]{}
	s.Points = append(slices.Clip(s.Points), untimed)
}

// standInForCommits measures a partition that was never committed from where its end was first seen.
func (s *Series) standInForCommits() {
	// A live sample whose commits could not be read has no rows, so these are truly absent.
	points := lists.Filter(s.Points, func(p Point) bool { return p.HighWatermark.Known && !p.Snapshot.Sampled })
	if len(points) < 2 || points[len(points)-1].HighWatermark.Value-points[0].HighWatermark.Value <= SmallLag {
		return
	}
	for i := range points {
		points[i].Committed = points[0].HighWatermark
		points[i].complete()
	}
	s.positions, s.Uncommitted = points, true
}
