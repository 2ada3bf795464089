package analyze_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// Constructed evidence that points away from the fault, or is too thin to show it plainly.

func TestAWebThreadsSteadyTimeoutsExplainNothing(t *testing.T) {
	log := joins(0, 1)
	for second := 0.0; second < 2000; second += 100 {
		log += appLine(second, "http-nio-8080-exec-3", "ERROR", "Avatar lookup failed") + "java.net.SocketTimeoutException: Read timed out\n"
	}
	for want, rows := range map[diagnosis.Cause]func(int) []row{diagnosis.Stalled: frozen, diagnosis.Healthy: keepsUp} {
		if got := diagnosed(files{"lag.txt": watch(2000, rows), "app.log": log}.load(t)); got.Verdict.Cause != want || len(got.Findings) != 1 {
			t.Errorf("got %s, want only %s", outline(got), want)
		}
	}
}

func TestAToolThatNeverConnectsDoesNotProveAnOutage(t *testing.T) {
	var timeouts string
	for minute := range 4 {
		timeouts += dawn.Add(time.Duration(4+minute)*time.Minute).Format(time.UnixDate) + "\n$ kafka-consumer-groups.sh --describe --group orders\n" +
			"Error: Executing consumer group command failed due to org.apache.kafka.common.errors.TimeoutException: Timed out waiting for a node assignment.\n"
	}
	for before, sure := range map[string]bool{"": false, watch(200, keepsUp): true} {
		got := diagnosed(files{"lag.txt": before + timeouts}.load(t)).Verdict
		if got.Cause != diagnosis.BrokerUnavailable || (got.Confidence != diagnosis.Possible) != sure {
			t.Errorf("with tables before (%v): got %s, %s: %s", sure, got.Cause, got.Confidence, got.Summary)
		}
	}
}

// resets logs a failed call of the handler's at a steady pace.
func resets(from, to, every float64) string {
	var log strings.Builder
	for second := from; second < to; second += every {
		log.WriteString(appLine(second, pollThread, "WARN", "Call failed, retry 1 of 3") +
			"java.net.SocketException: Connection reset\n\tat com.shop.Partner.post(Partner.java:3)\n")
	}
	return log.String()
}

func TestMisleadingEvidence(t *testing.T) {
	busy := func(s int) []row { return []row{{1000 + 50*s, 1000 + 80*s, 0}} }
	oneStops := func(s int) []row { return []row{{1000, 9000 + 20*s, 0}, {1000 + 20*s, 1002 + 20*s, 1}} }
	seeks := clientLine(50, pollThread, "INFO", "Seeking to offset 1000 for partition orders-0")
	for name, c := range map[string]struct {
		files  files
		want   diagnosis.Cause
		status diagnosis.Status
	}{
		"a rare error, while thousands of records are committed": {
			files{"lag.txt": watch(600, busy), "app.log": joins(0, 1) + resets(5, 600, 80)}, diagnosis.UnderProvisioned, diagnosis.Ongoing},
		"an error for each record, while nothing is": {
			files{"lag.txt": watch(600, frozen), "app.log": joins(0, 1) + resets(5, 600, 30)}, diagnosis.DownstreamFailure, diagnosis.Ongoing},
		"an error that came as often long before the evictions": {
			files{"app.log": joins(0, 1) + resets(5, 2000, 80) + evicted(2000) + commitFails(2050)}, diagnosis.SlowProcessing, diagnosis.Ongoing},
		"errors that begin with the batch that overran": {
			files{"app.log": joins(0, 1) + resets(1700, 2000, 20) + evicted(2000) + commitFails(2050)}, diagnosis.DownstreamFailure, diagnosis.Ongoing},
		"a broker restarts between two tables of a group that is behind anyway": {
			files{"lag.txt": at(busy, 0, 200, 400), "app.log": joins(0, 1) + brokerRefuses(70) + brokerRefuses(80) + brokerRefuses(90)},
			diagnosis.UnderProvisioned, diagnosis.Ongoing},
		"one partition is the same in three tables, minutes apart": {files{"lag.txt": at(oneStops, 0, 180, 390)}, diagnosis.Stalled, diagnosis.Ongoing},
		"a record fails while its owner works on another backlog": {files{
			"lag.txt": watch(300, func(s int) []row { return append([]row{{1000, 9000 + 20*s, 0}}, busy(s)...) }),
			"app.log": joins(0, 1) + strings.Repeat(seeks, 5),
		}, diagnosis.PoisonRecord, diagnosis.Ongoing},
		"the others took over, and the evicted thread still hangs": {files{
			"lag.txt":     at(keepsUp, 1200, 1260, 1320),
			"app.log":     joins(0, 1) + evicted(300) + appLine(1330, "http-1", "INFO", "GET /health"),
			"threads.txt": dumpsFrom(1300, []float64{50, 50, 50}, inSocketRead...),
		}, diagnosis.StuckHandler, diagnosis.Ongoing},
		"dumps show idle threads once the backlog is gone": {files{
			"lag.txt": at(func(s int) []row {
				return []row{{100_000 + 100*s - map[int]int{300: 8000, 600: 11_000, 900: 14_000}[s], 100_000 + 100*s, 0}}
			}, 0, 300, 600, 900, 7200, 7300),
			"app.log": joins(0, 1), "threads.txt": dumpsFrom(7000, []float64{50, 53, 56}, inPoll...),
		}, diagnosis.UnderProvisioned, diagnosis.Resolved},
	} {
		t.Run(name, func(t *testing.T) {
			if got := diagnosed(c.files.load(t)); got.Verdict.Cause != c.want || got.Verdict.Status != c.status {
				t.Errorf("got %s, want %s %s: %s", outline(got), c.want, c.status, got.Verdict.Summary)
			}
		})
	}
}

func TestAHistoryShowsAnIncidentThatWasOverBeforeTheTables(t *testing.T) {
	for _, byPartition := range []bool{false, true} {
		set := files{"lag.txt": at(keepsUp, 3400, 3500, 3600), "app.log": joins(0, 1) + resets(900, 1500, 5)}.load(t)
		for second := 0; second < 3600; second += 30 {
			when, lag := dawn.Add(time.Duration(second)*time.Second), int64(5+5*max(600-max(second-1500, 1500-second), 0))
			if !byPartition {
				set.Totals = append(set.Totals, evidence.LagTotal{At: when, Group: "orders", Lag: lag})
				continue
			}
			set.Snapshots = append(set.Snapshots, evidence.Snapshot{
				Stamp: evidence.Stamp{At: when}, Group: "orders", Sampled: true,
				Rows: evidence.RowsOf(evidence.Offsets{Partition: evidence.Partition{Topic: "orders"}, Lag: evidence.Known(lag)}),
			})
		}
		if got := diagnosed(set); got.Verdict.Cause != diagnosis.DownstreamFailure || got.Verdict.Status != diagnosis.Resolved || *got.Impact.PeakLag != 3005 {
			t.Errorf("by partition %v: got %s, peak %d: %s", byPartition, outline(got), *got.Impact.PeakLag, got.Verdict.Summary)
		}
	}
}

func TestTroubleThatRecursIsNotOverBeforeItIsDueAgain(t *testing.T) {
	log := joins(0, 1)
	for second := 100.0; second <= 700; second += 200 {
		log += clientLine(second, heartbeatThread, "INFO", "Group coordinator k:9092 is unavailable: session timed out without receiving a heartbeat response")
	}
	for end, want := range map[int]diagnosis.Status{800: diagnosis.Ongoing, 1200: diagnosis.Resolved} {
		if got := diagnosed(files{"app.log": log, "lag.txt": watch(end, keepsUp)}.load(t)); got.Verdict.Status != want {
			t.Errorf("ending at %d s: got %s", end, outline(got))
		}
	}
}

func TestAFaultOnSeveralMembersIsExplainedOnAll(t *testing.T) {
	fails := func(partition int) string {
		return strings.Repeat(appLine(30, pollThread, "ERROR", fmt.Sprintf("Failed on partition orders-%d at offset 1000", partition))+
			"java.lang.IllegalStateException: bad\n\tat com.shop.Orders.save(Orders.java:1)\n", 5)
	}
	poisoned := files{
		"lag.txt": watch(200, func(s int) []row { return append(frozen(s), row{1000, 2000 + 5*s, 1}) }), "app.log": joins(0, 1) + fails(0) + fails(1),
	}.load(t)
	starved := files{"lag.txt": watch(200, func(s int) []row { return append(outrun(s), row{1000 + 5*s, 1000 + 10*s, 1}) })}.load(t)
	for _, host := range []string{"192.0.2.10", "192.0.2.11"} {
		for _, periods := range []int64{100, 200} {
			starved.Throttles = append(starved.Throttles, evidence.ThrottleSample{Origin: evidence.Origin{Subject: evidence.Subject{Host: host}}, Periods: periods, ThrottledPeriods: periods})
		}
	}
	for want, set := range map[diagnosis.Cause]*evidence.Set{diagnosis.PoisonRecord: poisoned, diagnosis.CPUSaturated: starved} {
		if got := diagnosed(set); got.Verdict.Cause != want || len(got.Findings[0].Partitions) != 2 {
			t.Errorf("got %s, want %s on both partitions", outline(got), want)
		}
	}
}

func TestWithoutThreadNamesOnlyTheApplicationsOwnErrorsAreTheHandlers(t *testing.T) {
	threadless := strings.NewReplacer("["+pollThread+"] ", "", "["+heartbeatThread+"] ", "")
	retried := threadless.Replace(joins(0, 1) + resets(1010, 1300, 10) + evicted(1300))
	if got := diagnosed(files{"app.log": retried}.load(t)); got.Verdict.Cause != diagnosis.DownstreamFailure {
		t.Errorf("retries all through the batch: got %s", outline(got))
	}
	byAgent := strings.ReplaceAll(resets(100, 700, 200), "com.shop.Partner", "okhttp3.RealCall")
	log := threadless.Replace(joins(0, 1) + byAgent + appLine(700, pollThread, "ERROR", "Stopping container due to an Error"))
	if got := diagnosed(files{"lag.txt": watch(800, frozen), "app.log": log}.load(t)); strings.Contains(outline(got), string(diagnosis.DownstreamFailure)) {
		t.Errorf("a library's own errors: got %s", outline(got))
	}
}

func TestAShortLookAtOneLongBatchIsNoSureStall(t *testing.T) {
	deep := func(s int) []row { return []row{{1000, 9000 + 5*s, 0}} }
	for seconds, want := range map[int]diagnosis.Confidence{60: diagnosis.Possible, 200: diagnosis.Likely} {
		if got := diagnosed(files{"lag.txt": watch(seconds, deep)}.load(t)); got.Verdict.Confidence != want {
			t.Errorf("after %d s: got %s", seconds, outline(got))
		}
	}
}

func TestThreadsThatWaitForARebalanceDoNotRuleOutAShortageOfCPU(t *testing.T) {
	set := files{"app.log": joins(0, 1) + evicted(300) + commitFails(350), "threads.txt": dumpsFrom(351, []float64{50, 53, 56}, inPoll...)}.load(t)
	set.Throttles = []evidence.ThrottleSample{{Periods: 100, ThrottledPeriods: 90}, {Periods: 200, ThrottledPeriods: 185}}
	if got := diagnosed(set); got.Verdict.Cause != diagnosis.CPUSaturated {
		t.Errorf("got %s", outline(got))
	}
}
