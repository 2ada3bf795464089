package facts

import (
	"cmp"
	"maps"
	"slices"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

func (g *Group) snapshotsInOrder() []*evidence.Snapshot {
	snapshots := make([]*evidence.Snapshot, len(g.seen.Snapshots))
	for i := range snapshots {
		snapshots[i] = &g.seen.Snapshots[i]
	}
	slices.SortStableFunc(snapshots, func(a, b *evidence.Snapshot) int {
		return inOrder(a.At, b.At, a.Origin, b.Origin)
	})
	return snapshots
}

func (g *Group) readTracks() {
	snapshots := g.snapshotsInOrder()
	stale := g.staleStore(snapshots)
	tracks := map[evidence.Partition]*Track{}
	for _, snapshot := range snapshots {
		for _, row := range snapshot.Offsets {
			if tracks[row.Partition] == nil && (snapshot.Group != "" || concernsGroup(row)) {
				tracks[row.Partition] = &Track{Partition: row.Partition}
			}
		}
	}
	for _, snapshot := range snapshots {
		ignored := stale(snapshot)
		for i := range snapshot.Offsets {
			if row := &snapshot.Offsets[i]; tracks[row.Partition] != nil {
				tracks[row.Partition].add(snapshot, row, ignored)
			}
		}
	}
	g.Tracks = slices.SortedFunc(maps.Values(tracks), func(a, b *Track) int { return a.Compare(b.Partition) })
	for _, track := range g.Tracks {
		track.finish(g.Topics)
	}
}

func (t *Track) add(snapshot *evidence.Snapshot, row *evidence.Offsets, ownerOnly bool) {
	point := Point{snapshot.At, row.Committed, row.HighWatermark, row.Lag, snapshot, row}
	if row.Member != "" || row.ClientID != "" {
		t.addOwner(point)
	}
	if t.Last.Row == nil { // a row without numbers can still be quoted
		t.Last = Point{At: point.At, Snapshot: snapshot, Row: row}
	}
	if hasNumbers := row.Committed.Known || row.HighWatermark.Known || row.Lag.Known; ownerOnly || !hasNumbers {
		return
	}
	last := len(t.Points) - 1
	switch {
	case !snapshot.Exact():
		if point.complete(); point.Lag.Known || !t.Last.Lag.Known {
			t.Last = point
		}
	case last >= 0 && t.Points[last].At.Equal(point.At):
		t.Points[last].fillFrom(point)
	default:
		t.Points = append(t.Points, point)
	}
}

// addOwner keeps only the first and the last point of each tenure.
func (t *Track) addOwner(point Point) {
	same := func(i int) bool { return i >= 0 && t.owners[i].Row.Member == point.Row.Member }
	if last := len(t.owners) - 1; same(last) && same(last-1) {
		t.owners[last] = point
		return
	}
	t.owners = append(t.owners, point)
}

func (p *Point) fillFrom(other Point) {
	if !p.Committed.Known && !p.Lag.Known {
		p.Snapshot, p.Row = other.Snapshot, other.Row
	}
	p.Committed = cmp.Or(p.Committed, other.Committed)
	p.HighWatermark = cmp.Or(p.HighWatermark, other.HighWatermark)
	p.Lag = cmp.Or(p.Lag, other.Lag)
}

// complete derives the third of a point's numbers from the other two. A commit
// can be read after the high watermark and lie beyond it, which is no lag.
func (p *Point) complete() {
	switch {
	case p.Committed.Known && p.HighWatermark.Known:
		p.Lag = evidence.Known(p.HighWatermark.Value - p.Committed.Value)
	case p.Lag.Known && p.HighWatermark.Known:
		p.Committed = evidence.Known(p.HighWatermark.Value - p.Lag.Value)
	case p.Lag.Known && p.Committed.Known:
		p.HighWatermark = evidence.Known(p.Committed.Value + p.Lag.Value)
	}
	p.Lag.Value = max(p.Lag.Value, 0)
}

func (t *Track) finish(topics []evidence.Topic) {
	placed := func(p Point) bool { return p.Committed.Known && p.HighWatermark.Known }
	all := true
	for i := range t.Points {
		t.Points[i].complete()
		all = all && placed(t.Points[i])
	}
	if t.positions = t.Points; !all {
		t.positions = Filter(t.Points, placed)
	}
	if len(t.owners) > 0 && !slices.ContainsFunc(t.Points, func(p Point) bool { return p.Lag.Known || p.Committed.Known }) {
		t.standInForCommits()
	}
	for _, point := range t.Points {
		if point.Lag.Known || !t.Last.Lag.Known {
			t.Last = point
		}
	}
	for _, topic := range topics {
		if end, found := topic.HighWatermarks[t.Number]; found && topic.Name == t.Topic && !t.Last.HighWatermark.Known {
			t.Last.HighWatermark = evidence.Known(end)
			t.Last.complete()
		}
		if start, found := topic.LogStarts[t.Number]; found && topic.Name == t.Topic && t.Last.Row.Detail == nil {
			row := *t.Last.Row
			row.Detail = &evidence.OffsetsDetail{LogStart: evidence.Known(start)}
			t.Last.Row = &row
		}
	}
}

func (t *Track) standInForCommits() {
	// A live sample whose commits could not be read has no rows, so these are truly absent.
	points := Filter(t.Points, func(p Point) bool { return p.HighWatermark.Known && !p.Snapshot.Sampled })
	if len(points) < 2 || points[len(points)-1].HighWatermark.Value-points[0].HighWatermark.Value <= smallLag {
		return
	}
	for i := range points {
		points[i].Committed = points[0].HighWatermark
		points[i].complete()
	}
	t.positions, t.Uncommitted = points, true
}

// setAbandonedAside drops topics that nobody owns, commits to or mentions
// while the group works on others: their lag grows until the offsets expire.
func (g *Group) setAbandonedAside() {
	live := map[string]bool{}
	owned := false
	for _, track := range g.Tracks {
		owned = owned || len(track.owners) > 0
		live[track.Topic] = live[track.Topic] || len(track.owners) > 0 || track.Moved()
	}
	for _, e := range g.History {
		if c := e.Consumer; c != nil && !e.At.IsZero() && !c.startAfter(e.At.Add(ClockSkew)).IsZero() {
			continue // an earlier run may have read other topics
		}
		for _, topic := range e.Topics {
			live[topic] = true
		}
		for _, partition := range e.Partitions {
			live[partition.Topic] = true
		}
	}
	if owned {
		g.Abandoned = g.TracksWhere(func(t *Track) bool { return !live[t.Topic] })
		g.Tracks = g.TracksWhere(func(t *Track) bool { return live[t.Topic] })
	}
	g.Lag = g.sumLag()
}

// UntimedViews counts the views of offsets that could not be placed in time.
func (g *Group) UntimedViews() int {
	return len(Filter(g.seen.Snapshots, func(s evidence.Snapshot) bool { return len(s.Offsets) > 0 && !s.Exact() }))
}
