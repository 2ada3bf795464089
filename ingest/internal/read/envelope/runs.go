package envelope

import (
	"container/heap"
	"slices"

	"github.com/klauspost/compress/s2"

	"github.com/lagmortem/lagmortem/ingest/internal/spool"
)

// blockSize is how much of each run is in memory while they are merged.
const blockSize = 64 << 10

// run is some of an export's entries, sorted, in compressed blocks.
type run struct {
	blocks   []extent
	reversed bool   // the entries of one instant were taken last first
	next     entry  // only its order and sequence, until a block is read
	block    []byte // that is being read
	rest     []byte // of that
	rank     int    // among the runs, for entries of one instant
}

type extent struct{ offset, size int64 }

// shelf keeps runs.
type shelf struct {
	spool.Spool
	plain, packed []byte
	unused        [][]byte // the blocks of runs that have ended
}

// put stores entries, of which there is at least one.
func (s *shelf) put(sorted []entry) (*run, error) {
	stored := &run{next: entry{order: sorted[0].order, sequence: sorted[0].sequence}}
	plain, previous := s.plain, &stored.next
	for i := range sorted {
		plain, previous = appendEntry(plain, &sorted[i], previous), &sorted[i]
		if len(plain) < blockSize && i < len(sorted)-1 {
			continue
		}
		s.packed, plain = s2.Encode(s.packed[:cap(s.packed)], plain), plain[:0]
		stored.blocks = append(stored.blocks, extent{s.Size(), int64(len(s.packed))})
		if _, err := s.Write(s.packed); err != nil {
			return nil, err
		}
	}
	s.plain = plain
	return stored, nil
}

// advance reads a run's next entry, whose text is valid until the next call.
func (s *shelf) advance(r *run, subjects []*subject) (more bool, err error) {
	if len(r.rest) == 0 {
		if len(r.blocks) == 0 {
			s.unused, *r = append(s.unused, r.block), run{}
			return false, nil
		}
		block := r.blocks[0]
		s.packed, r.blocks = slices.Grow(s.packed[:0], int(block.size))[:block.size], r.blocks[1:]
		if _, err := s.ReadAt(s.packed, block.offset); err != nil {
			return false, err
		}
		if last := len(s.unused) - 1; r.block == nil && last >= 0 {
			r.block, s.unused = s.unused[last], s.unused[:last]
		}
		if r.block, err = s2.Decode(r.block[:cap(r.block)], s.packed); err != nil {
			return false, err
		}
		r.rest = r.block
	}
	r.rest = readEntry(r.rest, &r.next, subjects)
	return true, nil
}

// merge passes the entries of runs to take, in order. It uses them up.
func (s *shelf) merge(runs []*run, subjects []*subject, take func(*entry) error) error {
	for i, r := range runs {
		r.rank = i
	}
	queue := append(runQueue(nil), runs...)
	for heap.Init(&queue); len(queue) > 0; {
		first := queue[0]
		if first.next.subject != nil {
			if err := take(&first.next); err != nil {
				return err
			}
		}
		if more, err := s.advance(first, subjects); err != nil {
			return err
		} else if more {
			heap.Fix(&queue, 0)
		} else {
			heap.Pop(&queue)
		}
	}
	return nil
}

// runQueue is a heap of runs by their next entries.
type runQueue []*run

func (q runQueue) Len() int      { return len(q) }
func (q runQueue) Swap(i, j int) { q[i], q[j] = q[j], q[i] }
func (q *runQueue) Push(r any)   { *q = append(*q, r.(*run)) }

func (q runQueue) Less(i, j int) bool {
	order := q[i].next.compare(&q[j].next)
	return order < 0 || order == 0 && q[i].rank < q[j].rank
}

func (q *runQueue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}
