package transcript

import (
	"strings"
	"testing"
)

func TestMarksAreFoundWhereverBlocksEnd(t *testing.T) {
	const command, date = "$ jstack \\\n  4242\n", "2026-03-14 09:30:00\n"
	// The border between two blocks falls at the start, inside and at the end of each line in turn.
	for _, before := range []int{0, 1, 10, 11, 12, len(command), len(command) + 5, len(command + date)} {
		text := strings.Repeat("x", scanBlock-before-2) + "\n\n" + command + date + "output"
		marks := scan(text)
		if len(marks) != 2 || marks[0].line != 3 || marks[0].lines != 2 || marks[1].line != 5 ||
			text[marks[0].start:marks[0].end] != command || text[marks[1].start:marks[1].end] != date {
			t.Errorf("%d bytes before the border: %+v", before, marks)
		}
	}
}
