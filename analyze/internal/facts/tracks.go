package facts

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

// Track is one partition over time.
type Track struct {
	evidence.Partition
	Points []Point // those with exact times, in order
	Last   Point   // the latest view, however roughly timed
	Owner  Owner   // the latest that was seen during the episode

	Spells []Spell
	Jumps  []Jump
	Now    Course // at the end of the evidence
	// Uncommitted means that a member owns it and has never committed. Its lag is
	// unknown, and its spells count only the records that came while it was watched.
	Uncommitted bool

	positions []Point // the points that give both offsets
	owners    []Point // the points that name an owner, in order
}

// Point is one view of a partition.
type Point struct {
	At                            time.Time
	Committed, HighWatermark, Lag evidence.Maybe[int64]
	Snapshot                      *evidence.Snapshot
	Row                           *evidence.Offsets
}

// Detail is what the source knew beyond the two offsets.
func (p Point) Detail() evidence.OffsetsDetail {
	if p.Row == nil || p.Row.Detail == nil {
		return evidence.OffsetsDetail{}
	}
	return *p.Row.Detail
}

// Quote points to the row and spells its numbers out, as a row comes without its header.
func (p Point) Quote() Quote {
	var numbers []string
	labels := []string{"committed", "high watermark", "lag", "log start", "last stable offset"}
	for i, value := range []evidence.Maybe[int64]{p.Row.Committed, p.Row.HighWatermark, p.Row.Lag, p.Detail().LogStart, p.Detail().LastStable} {
		if value.Known {
			numbers = append(numbers, fmt.Sprintf("%s %d", labels[i], value.Value))
		}
	}
	text := p.Row.String()
	if p.Snapshot.Exact() {
		text += " at " + human.Clock(p.At)
	}
	text += ": " + strings.Join(numbers, ", ")
	if p.Row.Text != "" {
		text = p.Row.Text + "\n(" + text + ")"
	}
	return Quote{File: p.Snapshot.File, Line: cmp.Or(p.Row.Line, p.Snapshot.Line), Text: text, Kind: evidence.KindGroupTable}
}

// TracksWhere returns the partitions that pass a test.
func (g *Group) TracksWhere(keep func(*Track) bool) []*Track { return Filter(g.Tracks, keep) }

// Track finds a partition, or returns nil.
func (g *Group) Track(p evidence.Partition) *Track {
	if i, found := slices.BinarySearchFunc(g.Tracks, p, func(t *Track, p evidence.Partition) int { return t.Compare(p) }); found {
		return g.Tracks[i]
	}
	return nil
}

// Names spells partitions out: "orders-0".
func Names(partitions []evidence.Partition) []string {
	var names []string
	for _, partition := range partitions {
		names = append(names, partition.String())
	}
	return names
}

// Partitions returns the tracks' partitions.
func Partitions(tracks []*Track) []evidence.Partition {
	partitions := make([]evidence.Partition, len(tracks))
	for i, track := range tracks {
		partitions[i] = track.Partition
	}
	return partitions
}

// Moved reports whether the committed offset ever changed.
func (t *Track) Moved() bool {
	return slices.ContainsFunc(t.positions, func(p Point) bool { return p.Committed != t.positions[0].Committed })
}

// During returns the points within a span that give both offsets.
func (t *Track) During(span Span) []Point {
	if !span.Known() {
		return t.positions
	}
	from := sort.Search(len(t.positions), func(i int) bool { return !t.positions[i].At.Before(span.From) })
	to := sort.Search(len(t.positions), func(i int) bool { return t.positions[i].At.After(span.To) })
	return t.positions[from:max(from, to)]
}

// PeakLag is the greatest lag within a span, or the last one seen.
func (t *Track) PeakLag(span Span) int64 {
	peak := t.Last.Lag.Value
	for _, point := range t.Points {
		if span.Holds(point.At) {
			peak = max(peak, point.Lag.Value)
		}
	}
	return peak
}

// keepsCommitting reports whether a partition was never seen to stand still, in its turn or out of it.
func (t *Track) keepsCommitting() bool {
	return !slices.ContainsFunc(t.Spells, Spell.IsStill) && (t.Moved() || t.Last.Lag.Value <= smallLag)
}

// offsetsSpan is the time over which committed offsets were watched, which a history of lag alone does not add to.
func (g *Group) offsetsSpan() Span {
	var span Span
	for _, track := range g.Tracks {
		span = span.With(track.span().From).With(track.span().To)
	}
	return span
}

func (t *Track) span() Span {
	if len(t.positions) == 0 {
		return Span{}
	}
	return Span{t.positions[0].At, t.positions[len(t.positions)-1].At}
}
