package live

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/lagmortem/lagmortem/ingest/internal/live/wire"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/recording"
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
	if dumps.collect(&result); len(result.Dumps) != 2 || result.Dumps[1].PID != 4 || result.Dumps[1].Name != "threads-2.txt" {
		t.Errorf("%d dumps are held", len(result.Dumps))
	}
}

func TestARecorderThatFailsToStartLeavesNoCopyOfTheKerberosSettings(t *testing.T) {
	temporary := t.TempDir()
	t.Chdir(t.TempDir())
	check(t, os.WriteFile("krb5.conf", []byte("[libdefaults]\nrdns = off\ndefault_realm = EXAMPLE.COM\n"), 0o600))
	check(t, os.WriteFile("client.properties", []byte("security.protocol=SASL_PLAINTEXT"), 0o600))
	t.Setenv("KAFKA_OPTS", "")
	t.Setenv("KRB5_CONFIG", "krb5.conf")
	t.Setenv("KRB5CCNAME", "krb5.conf") // Any file will do, as there is no login.
	t.Setenv("TMPDIR", temporary)
	options := Options{Bootstrap: []string{refusing(t)}, CommandConfig: "client.properties", PIDs: []int{math.MaxInt32}}
	_, err := Record(options, recording.Plan{Say: t.Logf})
	if left, _ := filepath.Glob(filepath.Join(temporary, "*")); err == nil || !strings.HasPrefix(err.Error(), "pid ") || len(left) > 0 {
		t.Errorf("it ended with %v, and left %v", err, left)
	}
}
