package kafkaterm

import (
	"math"
	"testing"
	"time"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

func TestState(t *testing.T) {
	for _, name := range []string{"PreparingRebalance", "COMPLETING_REBALANCE", "AwaitingSync", "reconciling"} {
		if state, ok := State(name); !ok || state != evidence.StateRebalancing {
			t.Errorf("State(%q) = %q, %t", name, state, ok)
		}
	}
	if _, ok := State("changed"); ok {
		t.Error("any word is a state")
	}
}

func TestAddress(t *testing.T) {
	for host, want := range map[string]string{
		"/192.0.2.11": "192.0.2.11", "app-1/192.0.2.11": "192.0.2.11", "192.0.2.11:44548": "192.0.2.11",
		"/2001:db8:0:0:0:0:0:1": "2001:db8:0:0:0:0:0:1", "[2001:db8::1]:44548": "2001:db8::1",
		"/0.0.0.0": "", "0.0.0.0:0": "",
	} {
		if got := Address(host); got != want {
			t.Errorf("Address(%q) = %q", host, got)
		}
	}
}

func TestRetention(t *testing.T) {
	for millis, want := range map[int64]time.Duration{60000: time.Minute, -1: -time.Millisecond, math.MaxInt64: -time.Millisecond} {
		if got := Retention(millis); got != want {
			t.Errorf("Retention(%d) = %v", millis, got)
		}
	}
}
