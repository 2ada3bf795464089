package envelope

// handover is some rows on their way from the decoder, with the memory of their values. Both are used again, so
// whatever outlasts its row must be cloned.
type handover struct {
	rows []row
	storage
}

const (
	handoverSize = 256 << 10 // of the file
	handovers    = 6         // keep one side busy while a run is stored
)

// takeAll decodes rows on one core, and takes them on another.
func (r *reading) takeAll(source *window) (refusal, damage error) {
	decoded, free, refused := make(chan handover, handovers), make(chan handover, handovers), make(chan struct{})
	for range handovers - 1 {
		free <- handover{}
	}
	go func() {
		defer close(decoded)
		var rows []row
		var values builder
		handedOver := source.offset
		damage = r.decode(source, &values, &r.notes, func(next row) error {
			if rows = append(rows, next); source.offset-handedOver < handoverSize {
				return nil
			}
			decoded <- handover{rows, values.storage}
			select {
			case <-refused:
				rows = nil
				return errEnough
			case used := <-free:
				used.empty()
				rows, values.storage, handedOver = used.rows[:0], used.storage, source.offset
				return nil
			}
		})
		decoded <- handover{rows: rows}
	}()
	for next := range decoded {
		for i := 0; i < len(next.rows) && refusal == nil; i++ {
			if refusal = r.take(&next.rows[i]); refusal != nil {
				close(refused)
			}
		}
		if refusal == nil {
			free <- next
		}
	}
	return refusal, damage
}
