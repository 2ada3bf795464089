package redact

import (
	"strings"
	"testing"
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
