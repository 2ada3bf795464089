package live

import (
	"strings"
	"testing"
	"time"

	"github.com/lagmortem/lagmortem/ingest/internal/live/wire"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

func TestARecorderForgetsOldSamplesAndKeepsTheMachine(t *testing.T) {
	from := time.Date(2026, time.March, 14, 9, 0, 0, 0, time.UTC)
	cpu := &track{meter: newMeter(Options{})}
	h, machine := hold(&hostSource{cpu: cpu}, t.Logf), &wire.Machine{Name: "app-1"}
	for minute := range 30 {
		now := from.Add(time.Duration(minute) * time.Minute)
		cpu.add(t.Context(), wire.Sample{At: now, CPU: &wire.CPU{}, Machine: machine})
		machine = nil
		h.forget(now.Add(-5 * time.Minute))
	}
	var set evidence.Set
	check(t, Read(cpu.entry, &set))
	if source := set.Sources[0]; source.Records != 6 || !source.From.Equal(from.Add(24*time.Minute)) || len(set.Hosts) != 1 {
		t.Errorf("%+v, on %v", source, set.Hosts)
	}
	if h.forget(from.Add(time.Hour)); cpu.entry.Data != nil {
		t.Errorf("a source that has been silent for long still has %s", cpu.entry.Data)
	}
}

func TestARecorderStaysWithinItsMemory(t *testing.T) {
	dumps := &dumpSource{track: &track{meter: newMeter(Options{}), entry: Entry{Name: "threads"}}}
	h, large := hold(dumps, t.Logf), strings.Repeat("x", mostHeld/2)
	for pid := range 5 {
		dumps.dumps = append(dumps.dumps, Dump{PID: pid, At: time.Now(), Text: large})
		h.forget(time.Time{})
	}
	var result Result
	if h.collect(&result); len(result.Dumps) != 2 || result.Dumps[1].PID != 4 || result.Dumps[1].Name != "threads-2.txt" {
		t.Errorf("%d dumps are held", len(result.Dumps))
	}
}
