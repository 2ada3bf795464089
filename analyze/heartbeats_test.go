package analyze_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
)

// The logs here are constructed, in the words of KafkaJS and pino.

func kafkaJSLine(second float64, level, message, fields string) string {
	at := time.Date(2026, 3, 14, 10, 0, 0, 0, time.UTC).Add(time.Duration(second * float64(time.Second)))
	return fmt.Sprintf(`{"level":%q,"timestamp":%q,"message":%q%s}`+"\n", level, at.Format(time.RFC3339Nano), message, fields)
}

func kafkaJSJoins(second float64) string {
	return kafkaJSLine(second, "INFO", "[ConsumerGroup] Consumer has joined the group",
		`,"logger":"kafkajs","groupId":"shop","isLeader":true,"memberAssignment":{"orders":[0]}`)
}

// kafkaJSRefused is a request that the broker turns down, and the rejoin.
func kafkaJSRefused(second float64, request string) string {
	const unknown = "The coordinator is not aware of this member"
	return kafkaJSLine(second, "ERROR", "[Connection] Response "+request+"(key: 8, version: 5)", `,"logger":"kafkajs","error":"`+unknown+`"`) +
		kafkaJSLine(second, "ERROR", "[Runner] "+unknown+", re-joining the group", `,"logger":"kafkajs","groupId":"shop"`) +
		kafkaJSJoins(second+1)
}

func timedBatch(end, seconds float64) string {
	return kafkaJSLine(end, "INFO", "batch done", fmt.Sprintf(`,"partition":0,"size":%.0f,"durationMs":%.0f`, 2*seconds, 1000*seconds))
}

func TestWhereHeartbeatsWaitForTheHandler(t *testing.T) {
	const commit, heartbeat = "OffsetCommit", "Heartbeat"
	cutOff := func(second float64) string {
		return kafkaJSLine(second, "ERROR", "[Connection] Connection timeout", `,"logger":"kafkajs","broker":"k1:9092"`)
	}
	for name, test := range map[string]struct {
		log  string
		slow bool
	}{
		"timed batches": {
			timedBatch(100, 40) + kafkaJSRefused(100, commit) + timedBatch(151, 50) + kafkaJSRefused(151, commit), true,
		},
		"late commits, rejoin after rejoin": {
			kafkaJSRefused(100, commit) + kafkaJSRefused(141, commit) + kafkaJSRefused(192, commit), true,
		},
		"one long batch, as in a process that was frozen": {timedBatch(100, 40) + kafkaJSRefused(100, commit), false},
		"quick batches before each refusal": {
			timedBatch(100, 1) + kafkaJSRefused(100, commit) + timedBatch(3000, 1) + kafkaJSRefused(3000, commit), false,
		},
		"an idle member whose heartbeats are refused": {
			kafkaJSRefused(100, heartbeat) + kafkaJSRefused(141, heartbeat) + kafkaJSRefused(192, heartbeat), false,
		},
		"a member that was cut off": {
			kafkaJSRefused(100, commit) + cutOff(120) + kafkaJSRefused(141, commit) + cutOff(160) + kafkaJSRefused(192, commit), false,
		},
	} {
		set := files{"app.log": kafkaJSJoins(0) + test.log}.load(t)
		group := diagnosed(set)
		if slow := group.Verdict.Cause == diagnosis.SlowProcessing; slow != test.slow {
			t.Errorf("%s: got %s", name, group.Verdict.Cause)
		}
		if !test.slow {
			continue
		}
		if first := group.Actions[0].Text; !strings.Contains(first, "heartbeat()") {
			t.Errorf("%s: the first step is %q", name, first)
		}
		// Twice the longest batch, of 50 s, in whole minutes.
		if got, want := group.Tuning.Snippet.Text, "sessionTimeout: 120000,\nrebalanceTimeout: 120000,\n"; got != want {
			t.Errorf("%s: got\n%swant\n%s", name, got, want)
		}
	}
}
