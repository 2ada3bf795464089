package analyze_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/rules"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// A near miss has much of a cause's look, and is not it. All are constructed,
// some from a recording with one thing changed.
type nearMiss struct {
	why     string
	set     func(*testing.T) *evidence.Set
	verdict diagnosis.Cause
}

func changed(name string, change func(*evidence.Set)) func(*testing.T) *evidence.Set {
	return func(t *testing.T) *evidence.Set {
		set := rewritten(recorded(t, name).set, same, same)
		change(set)
		return set
	}
}

func asRecorded(name string) func(*testing.T) *evidence.Set {
	return changed(name, func(*evidence.Set) {})
}

func withDetail(detail evidence.OffsetsDetail) func(*testing.T) *evidence.Set {
	return func(t *testing.T) *evidence.Set {
		set := files{"lag.txt": watch(200, frozen)}.load(t)
		for _, snapshot := range set.Snapshots {
			row := snapshot.Rows[0].Offsets()
			row.Detail = &detail
			snapshot.Rows[0] = row.Row()
		}
		return set
	}
}

func keepsUp(second int) []row { return []row{{1000 + 5*second, 1002 + 5*second, 0}} }

func outrun(second int) []row { return []row{{1000 + 5*second, 1000 + 10*second, 0}} }

var nearMisses = map[diagnosis.Cause]nearMiss{
	diagnosis.SlowProcessing: {"an eviction with no sign of a return", files{"app.log": joins(0, 1) + evicted(300)}.load, diagnosis.PollTimeout},
	diagnosis.StuckHandler: {"equal stacks, but the socket keeps answering", files{
		"lag.txt": watch(200, frozen), "app.log": joins(0, 1), "threads.txt": dumps([]float64{50, 53, 56, 59}, inSocketRead...),
	}.load, diagnosis.Stalled},
	diagnosis.Deadlock: {"a thread waits for a lock, and there is no cycle", changed("deadlock", func(set *evidence.Set) {
		for i := range set.Dumps {
			set.Dumps[i].Deadlocks = nil
		}
	}), diagnosis.StuckHandler},
	diagnosis.PoisonRecord: {"a record fails three times and the group goes on", files{
		"lag.txt": watch(100, keepsUp),
		"app.log": joins(0, 1) + strings.Repeat(appLine(30, pollThread, "ERROR", "Failed on orders-0 offset=1150")+"java.lang.IllegalStateException: bad\n\tat com.shop.Orders.save(Orders.java:1)\n", 3),
	}.load, diagnosis.Healthy},
	diagnosis.DownstreamFailure: {"a web thread meets one refused connection during slow batches", files{
		"app.log": joins(0, 1) + appLine(100, "http-1", "ERROR", "Lookup failed") + "java.net.ConnectException: Connection refused\n" + evicted(300) + commitFails(350),
	}.load, diagnosis.SlowProcessing},
	diagnosis.PoolExhausted:   {"the listeners themselves hold the connections, behind a row lock", asRecorded("row-lock"), diagnosis.StuckHandler},
	diagnosis.HandlerSlowdown: {"a handler that was always this slow", asRecorded("under-provisioned"), diagnosis.UnderProvisioned},
	diagnosis.Paused:          {"a consumer that pauses and resumes", asRecorded("back-pressure"), diagnosis.Healthy},
	diagnosis.ProducerBlocked: {"some sends time out while the handler hangs on the database", changed("row-lock", func(set *evidence.Set) {
		failure := set.Events[len(set.Events)-1]
		failure.Kind, failure.Reason, failure.Count = evidence.ProducerFailed, evidence.RecordsExpired, 5
		set.Events = append(set.Events, failure)
	}), diagnosis.StuckHandler},
	diagnosis.OpenTransaction: {"a stall well before the last stable offset", withDetail(evidence.OffsetsDetail{LastStable: evidence.Known[int64](1090)}), diagnosis.Stalled},
	diagnosis.RetentionLoss:   {"a stall at the very start of the log", withDetail(evidence.OffsetsDetail{LogStart: evidence.Known[int64](1000)}), diagnosis.Stalled},
	diagnosis.NotCommitting: {"one long batch that fits its limit", files{
		"lag.txt": watch(140, func(second int) []row { return []row{{1000, 9000 + second, 0}} }),
		"app.log": configDump("max.poll.records = 200", "max.poll.interval.ms = 300000", "enable.auto.commit = false") + joins(0, 1) + handles(0, 0.7, 1000, 199),
	}.load, diagnosis.Inconclusive},
	diagnosis.GCPause: {"the pauses are a hundred times shorter", changed("gc-pause", func(set *evidence.Set) {
		set.GCCounters = nil
		for i := range set.GCPauses {
			set.GCPauses[i].Duration /= 100
		}
	}), diagnosis.SessionTimeout},
	diagnosis.CPUSaturated: {"the host is full, and the handler waits on a socket", changed("under-provisioned", func(set *evidence.Set) {
		set.CPU = []evidence.CPUSample{{Busy: evidence.Known(1.0)}}
	}), diagnosis.UnderProvisioned},
	diagnosis.OutOfMemory:  {"an Error of another kind", asRecorded("listener-error"), diagnosis.ConsumerDied},
	diagnosis.ConsumerDied: {"consumers that were closed in good order", asRecorded("consumers-stopped"), diagnosis.NoConsumers},
	diagnosis.NetworkSaturated: {"traffic is flat on every host, as the producer is steady", changed("saturated-link", func(set *evidence.Set) {
		for i, sample := range set.Network {
			rate := map[bool]float64{true: 4e5, false: 9e5}[sample.Host == "app-2"]
			set.Network[i].Received = evidence.Known(int64(rate * sample.At.Sub(dawn).Seconds()))
		}
	}), diagnosis.FetchStarved},
	diagnosis.Throttled: {"starved members, and no word of a quota", asRecorded("slow-link"), diagnosis.FetchStarved},
	diagnosis.BrokerUnavailable: {"a stale bootstrap address while commits move", files{
		"lag.txt": watch(100, outrun),
		"app.log": joins(0, 1) + brokerRefuses(5) + brokerRefuses(35) + brokerRefuses(65) + brokerRefuses(95),
	}.load, diagnosis.UnderProvisioned},
	diagnosis.BrokerSlow: {"the partitions that lag have different leaders", changed("leader-slow", func(set *evidence.Set) {
		for i := range set.Topics {
			set.Topics[i].Leaders = map[int32]int32{0: 1, 1: 1, 2: 2, 3: 2, 4: 3, 5: 3}
		}
	}), diagnosis.UnderProvisioned},
	diagnosis.UnassignedPartitions: {"added partitions that the members take at once", asRecorded("partitions-seen"), diagnosis.Healthy},
	diagnosis.SharedGroupID:        {"a second instance with a client id of its own", asRecorded("second-instance"), diagnosis.Healthy},
	diagnosis.StateRestore: {"a restore that is done in two seconds, long before the stall", files{
		"lag.txt": watch(200, frozen),
		"app.log": joins(0, 1) + appLine(2, pollThread, "INFO", "stream-thread [worker-1] Restoration took 2000 ms for all active tasks [0_0]"),
	}.load, diagnosis.Stalled},
	diagnosis.AccessDenied: {"a connection that drops during authentication", files{
		"lag.txt": watch(200, frozen), "app.log": clientLine(5, pollThread, "WARN", "Connection to node 1 (kafka-1/192.0.2.5:9092) terminated during authentication."),
	}.load, diagnosis.Stalled},
	diagnosis.TooFewPartitions: {"as many partitions as members", files{"lag.txt": watch(100, outrun)}.load, diagnosis.UnderProvisioned},
	diagnosis.UnevenAssignment: {"three partitions can't be split evenly in two", files{"lag.txt": watch(100, func(second int) []row {
		return []row{{1000 + 4*second, 1000 + 6*second, 0}, {1000 + 4*second, 1000 + 6*second, 0}, {1000 + 6*second, 1000 + 6*second, 1}}
	})}.load, diagnosis.UnderProvisioned},
	diagnosis.HotPartition: {"one partition lags at the same traffic as the rest", files{"lag.txt": watch(100, func(second int) []row {
		return []row{{1000 + 2*second, 1000 + 6*second, 0}, {1000 + 6*second, 1000 + 6*second, 1}, {1000 + 6*second, 1000 + 6*second, 2}}
	})}.load, diagnosis.UnderProvisioned},
	diagnosis.PollTimeout:    {"only CommitFailedException's own text", files{"app.log": commitFails(10)}.load, diagnosis.Inconclusive},
	diagnosis.SessionTimeout: {"the broker forgot a member that had left by itself", files{"app.log": joins(0, 1) + evicted(300) + clientLine(350, pollThread, "ERROR", "Offset commit failed on partition orders-0 at offset 5: The coordinator is not aware of this member.")}.load, diagnosis.SlowProcessing},
	diagnosis.FetchStarved: {"threads wait in poll while nothing at all is committed", files{
		"lag.txt": watch(200, frozen), "threads.txt": dumps([]float64{50, 53, 56}, inPoll...),
	}.load, diagnosis.Stalled},
	diagnosis.MemberChurn:      {"each member is replaced once", asRecorded("rolling-deploy"), diagnosis.Healthy},
	diagnosis.OffsetReset:      {"a backlog that is consumed fast", asRecorded("draining-backlog"), diagnosis.Healthy},
	diagnosis.UnderProvisioned: {"the sawtooth of periodic commits", asRecorded("periodic-commits"), diagnosis.Healthy},
	diagnosis.Stalled:          {"a client that commits once a minute", asRecorded("commits-every-minute"), diagnosis.Healthy},
	diagnosis.NoConsumers:      {"consumers that use assign()", asRecorded("manual-assignment"), diagnosis.Healthy},
	diagnosis.ProducerSurge:    {"a steady producer outruns the group", files{"lag.txt": watch(200, outrun)}.load, diagnosis.UnderProvisioned},
	diagnosis.ProbeKilled: {"only the readiness probe fails", files{
		"lag.txt": watch(200, frozen),
		"events.json": kubeEvent("Pod/"+ordersPod, "Unhealthy", "Readiness probe failed: timeout", 20, 190, 17) +
			kubeEvent("Pod/"+ordersPod, "Killing", "Stopping container app", 195, 195, 1),
	}.load, diagnosis.Stalled},
	diagnosis.Deploy: {"the group keeps up for long after the rollout", files{
		"lag.txt": watch(900, stallsAt600), "events.json": rolloutAt("orders", 100),
	}.load, diagnosis.Stalled},
	diagnosis.Scaling: {"the autoscaler answers the backlog", files{
		"lag.txt": watch(900, stallsAt600), "events.json": rescaleAt(595, "New size: 4; reason: external metric above target"),
	}.load, diagnosis.Stalled},
	diagnosis.SettingIgnored: {"the file and the config dump agree", files{
		"consumer.properties": "group.id=orders\nmax.poll.records=50\n", "app.log": configDump("max.poll.records = 50") + joins(0, 1) + evicted(300),
	}.load, diagnosis.PollTimeout},
}

func brokerRefuses(second float64) string {
	return clientLine(second, pollThread, "WARN", "Connection to node -2 (kafka-9/192.0.2.9:9092) could not be established. Broker may not be available.")
}

func TestEveryRuleSparesItsNearMiss(t *testing.T) {
	for _, rule := range rules.All() {
		t.Run(string(rule.Cause), func(t *testing.T) {
			miss, exists := nearMisses[rule.Cause]
			if !exists {
				t.Fatal("the rule has no near miss")
			}
			got := diagnosed(miss.set(t))
			fired := slices.ContainsFunc(got.Findings, func(f diagnosis.Finding) bool { return f.Cause == rule.Cause && f.Role != diagnosis.Risk })
			if fired || got.Verdict.Cause != miss.verdict {
				t.Errorf("%s: got %s, want %s without %s: %s", miss.why, outline(got), miss.verdict, rule.Cause, got.Verdict.Summary)
			}
		})
	}
}
