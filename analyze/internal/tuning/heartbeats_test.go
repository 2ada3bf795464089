package tuning

import (
	"strings"
	"testing"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

func overran(library evidence.Client, batch time.Duration, record RecordTime, lag int64) Input {
	return Input{
		Remedy: Remedy{Change: SizeBatch, HoldsHeartbeats: true}, Client: profile{Family: library, BlocksLoop: true},
		LongestBatch: batch, RecordTime: record, Load: Load{LargestLag: lag},
	}
}

func TestASessionIsTriedInTheClientsOwnSpelling(t *testing.T) {
	// The backlog makes a batch of 150 s.
	kafkaJS, ruby := overran(evidence.KafkaJS, 40*time.Second, each(500*ms), 300), overran(evidence.RubyKafka, 40*time.Second, each(500*ms), 300)
	for _, test := range []struct {
		in      Input
		setting string
		want    diagnosis.Outcome
	}{
		{kafkaJS, "sessionTimeout=100000", diagnosis.EvictedAgain},
		{kafkaJS, "sessionTimeout=300000", diagnosis.Survives},
		{ruby, "session_timeout=100", diagnosis.EvictedAgain},
		{ruby, "session_timeout=300", diagnosis.Survives},
	} {
		if got, err := Rehearse(test.in, set(test.setting)); err != nil || got.Outcome != test.want {
			t.Errorf("%s: got %s, %v", test.setting, got.Summary, err)
		}
	}
}

func TestASessionIsSizedFromTheBatch(t *testing.T) {
	for name, test := range map[string]struct {
		in            Input
		snippet, cure string
	}{
		"twice the batch": {overran(evidence.KafkaJS, 22*time.Second, RecordTime{}, 5000), "sessionTimeout: 45000,\n", "heartbeat()"},
		"the backlog is the next batch": {
			overran(evidence.KafkaJS, 40*time.Second, each(500*ms), 300), "sessionTimeout: 300000,\nrebalanceTimeout: 300000,\n", "heartbeat()",
		},
		"no more than brokers allow": {
			overran(evidence.KafkaJS, 40*time.Second, each(500*ms), 1e6), "sessionTimeout: 1800000,\nrebalanceTimeout: 1800000,\n", "heartbeat()",
		},
		"a batch that no session holds": {overran(evidence.KafkaJS, 20*time.Minute, RecordTime{}, 0), "", "heartbeat()"},
		"in seconds":                    {overran(evidence.RubyKafka, 22*time.Second, RecordTime{}, 0), "session_timeout: 45,\n", "trigger_heartbeat"},
		"a blocked loop, whose batch can be capped": {
			overran(evidence.AIOKafka, 22*time.Second, each(250*ms), 5000), "max_poll_records=80,\nsession_timeout_ms=45000,\n", "to_thread",
		},
		"the poll interval follows": {
			overran(evidence.AIOKafka, 200*time.Second, RecordTime{}, 0),
			"max_poll_records=10,\nmax_poll_interval_ms=420000,\nsession_timeout_ms=420000,\n", "to_thread",
		},
	} {
		got, snippet := Advise(test.in), ""
		if got.Snippet != nil {
			snippet = got.Snippet.Text
		}
		if snippet != test.snippet || got.Helps != (snippet != "") || !strings.Contains(got.Summary, test.cure) {
			t.Errorf("%s: got\n%s%s", name, snippet, got.Summary)
		}
	}
}
