package evidence

import "unique"

// Row is Offsets as a snapshot keeps it. A cluster has millions, so a row holds only what
// changes from one sample to the next, and shares the rest with all rows that have the same.
// It keeps no text alive that it was made from.
type Row struct {
	place   unique.Handle[rowPlace]
	numbers [rowNumbers]int64
	detail  *OffsetsDetail
	line    int32
	known   [rowNumbers]bool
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
	r := Row{
		numbers: [...]int64{o.Committed.Value, o.HighWatermark.Value, o.Lag.Value},
		known:   [...]bool{o.Committed.Known, o.HighWatermark.Known, o.Lag.Known},
		detail:  o.Detail, line: int32(o.Line),
	}
	r.place = unique.Make(rowPlace{o.Partition, o.Member, o.ClientID, o.Address, stencilOf(o.Text, &r)})
	return r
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
		Member: r.Member(), ClientID: r.ClientID(), Address: r.Address(), Detail: r.detail,
	}
}

// These are the fields of Offsets.

func (r *Row) Committed() Maybe[int64]     { return r.number(committedNumber) }
func (r *Row) HighWatermark() Maybe[int64] { return r.number(highWatermarkNumber) }
func (r *Row) Lag() Maybe[int64]           { return r.number(lagNumber) }
func (r *Row) Detail() *OffsetsDetail      { return r.detail }
func (r *Row) Line() int                   { return int(r.line) }
func (r *Row) Partition() Partition        { return r.place.Value().partition }
func (r *Row) Member() string              { return r.place.Value().member }
func (r *Row) ClientID() string            { return r.place.Value().clientID }
func (r *Row) Address() string             { return r.place.Value().address }

func (r *Row) number(index int) Maybe[int64] { return Maybe[int64]{r.numbers[index], r.known[index]} }

// Text puts the row's line together again, so it is for a quote and not for a search.
func (r *Row) Text() string { return r.place.Value().text.fill(r) }

// HasText reports whether the row was a line of its source.
func (r *Row) HasText() bool { return r.place.Value().text != stencil{} }

// Place stands for the row's partition and owner.
func (r *Row) Place() RowPlace { return RowPlace{r.place} }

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
