package analyze_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// Constructed evidence of records that fail and consumers that crash, in the ways that no recording has.

func repeatedly(from, to, step int, lines func(second int) string) string {
	var log strings.Builder
	for second := from; second <= to; second += step {
		log.WriteString(lines(second))
	}
	return log.String()
}

func traceback(exception string) string {
	return "Traceback (most recent call last):\n  File \"/app/main.py\", line 30, in <module>\n    main()\n" +
		"  File \"/app/main.py\", line 9, in total\n    return order['sum']\n" + exception + "\n"
}

func supervisor(second int, message string) string {
	return stamp(second, "2006-01-02 15:04:05,000") + " " + message + "\n"
}

// stopsAt has partition 0 stop at a second, and partition 1 at another.
func stopsAt(first, other int) func(int) []row {
	return func(second int) []row {
		end := 1002 + 5*second
		return []row{{1000 + 5*min(second, first), end, 0}, {1000 + 5*min(second, other), end, 0}}
	}
}

func TestARecordIsBlamedOnlyWhereOthersPass(t *testing.T) {
	const never = 1000
	oneStops, bothStop := watch(200, stopsAt(50, never)), watch(200, stopsAt(50, 50))
	failures := func(from, to int, exception string) string {
		return repeatedly(from, to, 3, func(second int) string {
			return appLine(float64(second), pollThread, "ERROR", "Failed on partition orders-0 at offset 1250") +
				exception + "\n\tat com.shop.Orders.save(Orders.java:1)\n"
		})
	}
	fails := func(to int, exception string) string { return joins(0, 1) + failures(51, to, exception) }
	crashes := func(to int, exception string) string {
		return loggerLine(0, "INFO", "shop", "Starting") + repeatedly(51, to, 10, func(second int) string {
			return loggerLine(float64(second), "INFO", "shop", "Working") + traceback(exception)
		})
	}
	logsAndExits := loggerLine(0, "INFO", "shop", "Starting") + repeatedly(51, 200, 10, func(second int) string {
		return loggerLine(float64(second), "ERROR", "shop", "Giving up") + traceback("KeyError: 'sum'")
	})
	exits := func(how string) string {
		return repeatedly(51, 200, 10, func(second int) string {
			return supervisor(second+1, "WARN exited: worker ("+how+"; not expected)") +
				supervisor(second+2, fmt.Sprintf("INFO spawned: 'worker' with pid %d", 100+second))
		})
	}
	subscribes := func(second int) string {
		return clientLine(float64(second), pollThread, "INFO", "Subscribed to topic(s): orders")
	}
	restartedPod := subscribes(0) + joins(1, 1) + repeatedly(51, 190, 20, func(second int) string {
		return appLine(float64(second), pollThread, "ERROR", "Giving up") +
			"java.lang.NullPointerException: sum\n\tat com.shop.Orders.save(Orders.java:1)\n" +
			subscribes(second+15) + joins(float64(second+18), second)
	})
	const bad = "java.lang.NumberFormatException: For input string: \"ten\""

	for name, c := range map[string]struct {
		files      files
		want       diagnosis.Cause
		sure, skip bool
		says       string
	}{
		"one offset fails, and another partition moves": {
			files{"lag.txt": oneStops, "app.log": fails(200, bad)}, diagnosis.PoisonRecord, true, true, "offset 1250 of orders-0"},
		"one offset fails, and nothing shows that any record would pass": {
			files{"lag.txt": bothStop, "app.log": fails(200, bad)}, diagnosis.PoisonRecord, false, false, "Orders.save"},
		"one offset fails on a refused connection": {
			files{"lag.txt": oneStops, "app.log": fails(200, "java.net.ConnectException: Connection refused")},
			diagnosis.DownstreamFailure, true, false, "refused"},
		"one record fails, and then an outage stops the other partition": {
			files{"lag.txt": watch(200, stopsAt(50, 100)), "app.log": fails(200, bad), "other.log": strings.NewReplacer(
				"orders-0 at offset 1250", "orders-1 at offset 1500", "consumer-orders-1", "consumer-orders-2",
			).Replace(joins(0, 1) + failures(101, 200, "java.net.ConnectException: Connection refused"))},
			diagnosis.PoisonRecord, true, true, "behind it. Tuning will not fix this.\n"},
		"the database turns one row down": {
			files{"lag.txt": oneStops, "app.log": fails(200,
				"org.postgresql.util.PSQLException: ERROR: value too long for type character varying(8)")},
			diagnosis.PoisonRecord, true, true, "value too long"},
		"the group gets past the offset by itself": {
			files{"app.log": fails(120, bad), "lag.txt": watch(200, func(second int) []row {
				if second > 120 {
					return stopsAt(never, never)(second)
				}
				return stopsAt(50, never)(second)
			})}, diagnosis.Stalled, true, false, "orders-0"},
		"the application logs the partition's number only": {
			files{"lag.txt": oneStops, "app.log": repeatedly(51, 200, 3, func(second int) string {
				return loggerLine(float64(second), "ERROR", "shop", "Could not handle partition=0 offset=1250") + traceback("KeyError: 'sum'")
			})}, diagnosis.PoisonRecord, true, true, "offset 1250 of orders-0"},
		"a crash loop with no supervisor's log": {
			files{"lag.txt": oneStops, "app.log": crashes(200, "KeyError: 'sum'")},
			diagnosis.PoisonRecord, true, false, "offset 1250 of orders-0 crashes the consumer in total (KeyError"},
		"a crash loop in which the other partition freezes later": {
			files{"lag.txt": watch(200, stopsAt(50, 80)), "app.log": crashes(200, "KeyError: 'sum'")},
			diagnosis.PoisonRecord, true, false, "offset 1250 of orders-0 crashes"},
		"a crash loop that begins with another error": {
			files{"lag.txt": oneStops, "app.log": strings.Replace(crashes(200, "KeyError: 'sum'"), "KeyError", "OSError", 1)},
			diagnosis.PoisonRecord, true, false, "KeyError"},
		"the error is logged, and the process exits": {
			files{"lag.txt": oneStops, "worker.log": logsAndExits, "supervisord.log": exits("exit status 1")},
			diagnosis.PoisonRecord, true, false, "crashes the consumer in total"},
		"the error is logged, and a new start follows each time": {
			files{"lag.txt": oneStops, "app.log": restartedPod}, diagnosis.PoisonRecord, true, false, "crashes the consumer in Orders.save"},
		"a crash loop at start-up": {
			files{"lag.txt": bothStop, "app.log": repeatedly(60, 200, 10, func(second int) string {
				return loggerLine(float64(second), "INFO", "shop", "Starting") + traceback("KeyError: 'DATABASE_URL'")
			})}, diagnosis.ConsumerDied, true, false, "DATABASE_URL"},
		"one uncaught error": {
			files{"lag.txt": bothStop, "app.log": crashes(51, "KeyError: 'sum'")}, diagnosis.ConsumerDied, true, false, "ended its process"},
		"a process is killed again and again, with no error": {
			files{"lag.txt": bothStop, "worker.log": joins(0, 1), "supervisord.log": exits("terminated by SIGKILL")},
			diagnosis.MemberChurn, true, false, "keeps restarting"},
		"a record is too large for the topic that it is sent to": {
			files{"lag.txt": oneStops, "app.log": fails(200, "org.apache.kafka.common.errors.RecordTooLargeException: "+
				"The request included a message larger than the max message size the server will accept.")},
			diagnosis.PoisonRecord, true, false, "max.message.bytes"},
	} {
		t.Run(name, func(t *testing.T) {
			got := diagnosed(c.files.load(t))
			if got.Verdict.Cause != c.want || (got.Verdict.Confidence != diagnosis.Possible) != c.sure {
				t.Errorf("got %s, want %s, sure: %t: %s", outline(got), c.want, c.sure, got.Verdict.Summary)
			}
			skips := slices.ContainsFunc(got.Actions, func(a diagnosis.Action) bool { return strings.Contains(a.Command, "--to-offset") })
			if skips != c.skip {
				t.Errorf("offers to skip: %t", skips)
			}
			mustSay(t, got, c.says)
		})
	}
}

func TestAnErrorBeforeACloseIsADeathOnlyIfTheProcessLivesOn(t *testing.T) {
	closes := joins(0, 1) + appLine(50, "boundedElastic-1", "ERROR", "Pipeline failed") +
		"java.lang.IllegalStateException: no quote\n\tat com.shop.Orders.save(Orders.java:1)\n" +
		clientLine(50.1, pollThread, "INFO", "Member member-0 sending LeaveGroup request to coordinator kafka-1:9092 "+
			"(id: 2147483646 rack: null) due to the consumer is being closed")
	for end, died := range map[float64]bool{52: false, 200: true} {
		got := diagnosed(files{"app.log": closes + appLine(end, "main", "INFO", "Housekeeping")}.load(t))
		if (got.Verdict.Cause == diagnosis.ConsumerDied) != died {
			t.Errorf("with a log up to second %.0f: got %s", end, outline(got))
		}
	}
}

func TestAnOffsetOutOfRangeIsJudgedByWhatWasSkipped(t *testing.T) {
	const gone = "Fetch position FetchPosition{offset=1100, offsetEpoch=Optional.empty} is out of range for partition orders-0"
	resetTo := func(offset int) files {
		return files{"lag.txt": watch(100, keepsUp), "app.log": joins(0, 1) +
			clientLine(20, pollThread, "INFO", gone+", resetting offset") +
			clientLine(20, pollThread, "INFO", fmt.Sprintf(
				"Resetting offset for partition orders-0 to position FetchPosition{offset=%d, offsetEpoch=Optional.empty}.", offset))}
	}
	if got := diagnosed(resetTo(1101).load(t)); got.Verdict.Cause != diagnosis.Healthy || len(got.Findings) > 1 {
		t.Errorf("past a transaction marker: got %s", outline(got))
	}
	if got := diagnosed(resetTo(1110).load(t)); got.Verdict.Cause != diagnosis.RetentionLoss {
		t.Errorf("past ten records: got %s", outline(got))
	}
	got := diagnosed(files{"app.log": joins(0, 1) + clientLine(20, pollThread, "INFO", gone+
		", raising error to the application since no reset policy is configured")}.load(t))
	if got.Verdict.Cause != diagnosis.OffsetReset {
		t.Errorf("with no reset policy: got %s", outline(got))
	}
	mustSay(t, got, "Nothing was skipped", "--topic orders:0 --to-earliest --dry-run")
}

func TestAPositionThatStaysAtItsCommitRulesOutNotCommitting(t *testing.T) {
	set := changed("commits-off-confluent-kafka", func(set *evidence.Set) {
		for i, e := range set.Events {
			if e.Kind == evidence.Position {
				set.Events[i].Offset = e.Commit
			}
		}
	})(t)
	got := diagnosed(set)
	ruledOut := slices.ContainsFunc(got.RuledOut, func(r diagnosis.RuledOut) bool { return r.Cause == diagnosis.NotCommitting })
	if got.Verdict.Cause != diagnosis.Stalled || !ruledOut {
		t.Errorf("got %s, and ruled out %v", outline(got), got.RuledOut)
	}
}

func TestAFailedTasksRecordLiesOnThePartitionsThatFrozeFirst(t *testing.T) {
	got := diagnosed(recorded(t, "connect-bad-record").set).Findings[0].Partitions
	if want := []string{"shipment-commands-2", "shipment-commands-3"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want the first task's, %v", got, want)
	}
}
