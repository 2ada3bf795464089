package live

import (
	"bytes"
	"encoding/json"
	"fmt"

	"github.com/lagmortem/lagmortem/ingest/internal/live/wire"
)

// eachSample decodes an entry line by line. Lines count from 1.
func eachSample(entry Entry, visit func(number int, line []byte, sample *wire.Sample) error) error {
	number := 0
	for line := range bytes.Lines(entry.Data) {
		number++
		var sample wire.Sample
		err := json.Unmarshal(line, &sample)
		if err == nil {
			err = visit(number, line, &sample)
		}
		if err != nil {
			return fmt.Errorf("%s, line %d: %w", entry.Name, number, err)
		}
	}
	return nil
}
