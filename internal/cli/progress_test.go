package cli

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lagmortem/lagmortem/ingest"
)

func TestProgressIsDrawnAndCleared(t *testing.T) {
	var screen strings.Builder
	status := &progress{out: &screen, width: 40, began: time.Now().Add(-time.Hour), timer: time.AfterFunc(time.Hour, func() {})}
	status.reading("app\x1b.log", 2e9)
	status.draw()
	status.stop()
	status.draw()
	lines := strings.FieldsFunc(screen.String(), func(r rune) bool { return r == '\r' })
	if len(lines) != 2 || !strings.HasPrefix(lines[0], "[60 min] Read 2.0 GB, now in app") || strings.Contains(lines[0], "\x1b") || lines[1] != strings.Repeat(" ", 39) {
		t.Errorf("drew %q", lines)
	}
}

func TestProgressOfACapture(t *testing.T) {
	for width, want := range map[int][]string{
		0:  {"Capturing for 60 s. Ctrl-C ends early and keeps what was gathered.", "warning: pid 7: gone"},
		80: {"Capturing: 2 s of 60 s, 1 sample (Ctrl-C ends early)", "", "warning: pid 7: gone"},
	} {
		var screen strings.Builder
		status := &progress{out: &screen, width: width}
		if width > 0 {
			status.timer = time.AfterFunc(time.Hour, func() {})
		}
		status.capturing(ingest.LiveProgress{Elapsed: 2500 * time.Millisecond, Duration: time.Minute, Samples: 1})
		status.draw()
		status.capturing(ingest.LiveProgress{Duration: time.Minute, Problem: "pid 7: gone"})
		status.stop()
		var lines []string
		for line := range strings.FieldsFuncSeq(screen.String(), func(r rune) bool { return r == '\r' || r == '\n' }) {
			lines = append(lines, strings.TrimSpace(line))
		}
		if !slices.Equal(lines[:min(len(lines), len(want))], want) {
			t.Errorf("width %d: got %q, want %q", width, lines, want)
		}
	}
}
