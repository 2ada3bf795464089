package transcript

import (
	"strings"
	"testing"

	"github.com/lagmortem/lagmortem/ingest/internal/packed"
)

func TestMarksAreFoundWhereverBlocksEnd(t *testing.T) {
	const command, date = "$ jstack \\\n  4242\n", "2026-03-14 09:30:00\n"
	border := packed.Of(strings.Repeat("\n", 1<<20)).Blocks()[0].Len()
	// The border between two blocks falls after each line in turn.
	for _, before := range []int{0, 1, 12, len(command) + 1} {
		text := strings.Repeat("x", border-before-2) + "\n\n" + command + date + "output"
		marks := scan(packed.Of(text).Packed())
		if len(marks) != 2 || marks[0].line != 3 || marks[0].lines != 2 || marks[1].line != 5 ||
			text[marks[0].start:marks[0].end] != command || text[marks[1].start:marks[1].end] != date {
			t.Errorf("%d bytes before the border: %+v", before, marks)
		}
	}
}
