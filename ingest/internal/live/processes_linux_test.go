package live

import (
	"math"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

// A Go program catches SIGQUIT and exits, so this test would not outlive a signal.
func TestProcessThatIsNoJVMGivesHostCounters(t *testing.T) {
	t.Parallel()
	got := capture(t, Options{PIDs: []int{os.Getpid(), os.Getppid()}, Duration: 200 * time.Millisecond})
	got.wantProblem("is not a JVM, and was sent no signal", "give --pprof")
	name, err := os.Hostname()
	check(t, err)
	if len(got.Result.Dumps) > 0 || len(got.CPU) == 0 || len(got.CPU[0].Tasks) < 2 || got.Hosts[0].Name != name || got.Zone == "" {
		t.Errorf("got %+v", got.Set)
	}
	for _, entry := range got.Entries[2:] {
		if entry.Kind == evidence.KindNetwork {
			t.Error("two processes on one network count its traffic twice")
		}
	}
}

func TestWrongPID(t *testing.T) {
	t.Parallel()
	capture(t, Options{PIDs: []int{math.MaxInt32}, Duration: time.Hour}).wantProblem("no such process")
	threads, err := filepath.Glob("/proc/self/task/*")
	check(t, err)
	for _, thread := range threads {
		if id, _ := strconv.Atoi(filepath.Base(thread)); id != os.Getpid() {
			capture(t, Options{PIDs: []int{id}}).wantProblem("give --pid " + strconv.Itoa(os.Getpid()))
			break
		}
	}
}

func TestZoneOfTheJVMWins(t *testing.T) {
	elsewhere := &dumpSource{offset: evidence.Known(-(7*time.Hour + 45*time.Minute))}
	same(t, zoneOf([]source{elsewhere}), "-07:45")
}
