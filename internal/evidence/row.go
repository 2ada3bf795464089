package evidence

import "unique"

// Row is Offsets as a snapshot keeps it. A cluster has millions, so a row holds only what
// changes from one sample to the next, and shares the rest with all rows that have the same.
// It keeps no text alive that it was made from.
type Row struct {
	rest                     *rowRest
	committed, highWatermark int64
	line                     int32
	known                    [rowNumbers]bool
	lagFollows               bool // it is the difference of the two offsets
}

// rowRest is the same in most samples of a partition. Those that come from Again share it.
type rowRest struct {
	place  unique.Handle[rowPlace]
	detail *OffsetsDetail
	lag    int64 // unless it follows
}

// The indexes of a row's numbers.
const (
	committedNumber = iota
	highWatermarkNumber
	lagNumber
	rowNumbers
)

type rowPlace struct {
	partition                 Partition
	member, clientID, address string
	text                      stencil
}

// RowPlace is quick to compare. Rows with the same one have the same partition and owner; the reverse may not hold.
type RowPlace struct{ handle unique.Handle[rowPlace] }

// Row packs the offsets.
func (o Offsets) Row() Row {
	r := Row{rest: &rowRest{detail: o.Detail}, line: int32(o.Line), known: [...]bool{o.Committed.Known, o.HighWatermark.Known, o.Lag.Known}}
	r.setNumbers([...]int64{o.Committed.Value, o.HighWatermark.Value, o.Lag.Value})
	r.rest.place = unique.Make(rowPlace{o.Partition, o.Member, o.ClientID, o.Address, stencilOf(o.Text, &r)})
	return r
}

func (r *Row) setNumbers(numbers [rowNumbers]int64) {
	r.committed, r.highWatermark = numbers[committedNumber], numbers[highWatermarkNumber]
	lag := numbers[lagNumber]
	if r.lagFollows = lag == r.highWatermark-r.committed; !r.lagFollows && lag != r.rest.lag {
		r.rest = &rowRest{r.rest.place, r.rest.detail, lag}
	}
}

func (r *Row) numbers() [rowNumbers]int64 {
	return [...]int64{r.committed, r.highWatermark, r.Lag().Value}
}

// RowsOf packs offsets in their order.
func RowsOf(all ...Offsets) []Row {
	if len(all) == 0 {
		return nil
	}
	rows := make([]Row, len(all))
	for i := range all {
		rows[i] = all[i].Row()
	}
	return rows
}

// Offsets unpacks the row.
func (r *Row) Offsets() Offsets {
	return Offsets{
		Partition: r.Partition(), Line: r.Line(), Text: r.Text(),
		Committed: r.Committed(), HighWatermark: r.HighWatermark(), Lag: r.Lag(),
		Member: r.Member(), ClientID: r.ClientID(), Address: r.Address(), Detail: r.Detail(),
	}
}

// These are the fields of Offsets.

func (r *Row) Committed() Maybe[int64] { return Maybe[int64]{r.committed, r.known[committedNumber]} }
func (r *Row) HighWatermark() Maybe[int64] {
	return Maybe[int64]{r.highWatermark, r.known[highWatermarkNumber]}
}
func (r *Row) Detail() *OffsetsDetail { return r.rest.detail }
func (r *Row) Line() int              { return int(r.line) }
func (r *Row) Partition() Partition   { return r.rest.place.Value().partition }
func (r *Row) Member() string         { return r.rest.place.Value().member }
func (r *Row) ClientID() string       { return r.rest.place.Value().clientID }
func (r *Row) Address() string        { return r.rest.place.Value().address }

func (r *Row) Lag() Maybe[int64] {
	if r.lagFollows {
		return Maybe[int64]{r.highWatermark - r.committed, r.known[lagNumber]}
	}
	return Maybe[int64]{r.rest.lag, r.known[lagNumber]}
}

// Text puts the row's line together again, so it is for a quote and not for a search.
func (r *Row) Text() string { return r.rest.place.Value().text.fill(r) }

// HasText reports whether the row was a line of its source.
func (r *Row) HasText() bool { return r.rest.place.Value().text != stencil{} }

// Place stands for the row's partition and owner.
func (r *Row) Place() RowPlace { return RowPlace{r.rest.place} }

// Offsets unpacks a copy of the rows.
func (s *Snapshot) Offsets() []Offsets {
	if len(s.Rows) == 0 {
		return nil
	}
	all := make([]Offsets, len(s.Rows))
	for i := range all {
		all[i] = s.Rows[i].Offsets()
	}
	return all
}

// EditRows replaces the rows with changed ones. Copies of the snapshot keep theirs.
func (s *Snapshot) EditRows(edit func(*Offsets)) {
	all := s.Offsets()
	for i := range all {
		edit(&all[i])
	}
	s.Rows = RowsOf(all...)
}
