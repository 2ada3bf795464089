package redact

import (
	"strings"
	"testing"

	"github.com/lagmortem/lagmortem/ingest/internal/packed"
)

func TestASecretIsRemovedWhereverBatchesEnd(t *testing.T) {
	const secret = "ssl.key.password=first\\\n  second\nsasl.password=third\n"
	want := New(nil).Text(secret)
	if strings.Contains(want, "second") || strings.Contains(want, "third") {
		t.Fatalf("kept %q", want)
	}
	for _, lines := range []int{linesInBatch - 1, linesAhead - 2, linesAhead - 1, linesAhead} {
		above := strings.Repeat("row\n", lines)
		if got := strings.TrimPrefix(New(nil).Text(above+secret), above); got != want {
			t.Errorf("below %d lines: %.200q, want %q", lines, got, want)
		}
	}
}

func TestASecretIsRemovedWhereverBlocksEnd(t *testing.T) {
	const secret = "ssl.key.password=first\\\n  second\nsasl.password=third\n"
	row := strings.Repeat("row ", 8) + "\n"
	rows := strings.Repeat(row, 5000)
	firstBlock := packed.Of(rows).Blocks()[0].Len()
	for _, above := range []int{0, firstBlock - 2*len(row), firstBlock - len(row), firstBlock, len(rows)} {
		text := rows[:above] + secret + rows[above:]
		whole, long := New(nil), New(nil)
		if long.Long(packed.Of(text).Packed()).String() != whole.Text(text) || long.total() != whole.total() {
			t.Errorf("below %d bytes, it is redacted in another way", above)
		}
	}
}
