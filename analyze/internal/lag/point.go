package lag

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/lagmortem/lagmortem/analyze/internal/cite"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

// Point is one sample of a partition, unpacked.
type Point struct {
	At                            time.Time
	Committed, HighWatermark, Lag evidence.Maybe[int64]
	Snapshot                      *evidence.Snapshot
	Row                           *evidence.Row
}

// Detail is what the source knew beyond the two offsets.
func (p Point) Detail() evidence.OffsetsDetail {
	if p.Row == nil || p.Row.Detail() == nil {
		return evidence.OffsetsDetail{}
	}
	return *p.Row.Detail()
}

// Quote points to the row and spells its numbers out, as a row comes without its header.
func (p Point) Quote() cite.Quote {
	var numbers []string
	labels := []string{"committed", "high watermark", "lag", "log start", "last stable offset"}
	values := []evidence.Maybe[int64]{
		p.Row.Committed(), p.Row.HighWatermark(), p.Row.Lag(), p.Detail().LogStart, p.Detail().LastStable,
	}
	for i, value := range values {
		if value.Known {
			numbers = append(numbers, fmt.Sprintf("%s %d", labels[i], value.Value))
		}
	}
	text := p.Row.Partition().String()
	if p.Snapshot.Exact() {
		text += " at " + human.Clock(p.At)
	} else if earliest := p.Snapshot.NotBefore; !earliest.IsZero() {
		text += " at " + human.Clock(earliest) + " or later"
	}
	if status := p.Detail().Status; status != "" {
		numbers = append(numbers, "Burrow's status "+string(status))
	}
	text += ": " + strings.Join(numbers, ", ")
	if p.Row.Text() != "" {
		text = p.Row.Text() + "\n(" + text + ")"
	}
	line := cmp.Or(p.Row.Line(), p.Snapshot.Line)
	return cite.Quote{File: p.Snapshot.File, Line: line, Text: text, Kind: evidence.KindGroupTable}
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

// fillFrom takes the numbers that it lacks from another point of the same time.
func (p *Point) fillFrom(other Point) {
	if !p.Committed.Known && !p.Lag.Known {
		p.Snapshot, p.Row = other.Snapshot, other.Row
	}
	p.Committed = cmp.Or(p.Committed, other.Committed)
	p.HighWatermark = cmp.Or(p.HighWatermark, other.HighWatermark)
	p.Lag = cmp.Or(p.Lag, other.Lag)
}
