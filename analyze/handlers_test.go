package analyze_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// Slow, stuck and slowed handlers whose logs say little. All are constructed.

func pySpy(frames []string, seconds ...int) string {
	var text string
	for _, second := range seconds {
		text += stamp(second, time.UnixDate) + "\nProcess 7: python3 shop.py\n" +
			"Python v3.12.1 (/usr/bin/python3.12)\n\nThread 7 (idle): \"MainThread\"\n    " + strings.Join(frames, "\n    ") + "\n"
	}
	return text
}

var inPythonCall = []string{"SocketIO.readinto (socket.py:706)", "charge (shop.py:10)", "main (shop.py:30)"}

func TestAPauseInBareLinesShowsOneCallThatHung(t *testing.T) {
	lines := func(from, to, step int) (log string) {
		for second := from; second < to; second += step {
			log += loggerLine(float64(second), "INFO", "shop", fmt.Sprintf("charged card %d", second))
		}
		return log
	}
	incident := func(perSecond int, beforeEviction, afterEviction string) files {
		const client = "kafka.coordinator"
		return files{
			"app.log": lines(0, 61, 1) + beforeEviction +
				loggerLine(100, "WARNING", client+".heartbeat", "Consumer poll timeout has expired.") + afterEviction +
				loggerLine(125, "INFO", client, "(Re-)joining group orders") +
				loggerLine(126, "INFO", client, "Successfully joined group orders <Generation 3 (member_id: member-0, protocol: range)>") +
				lines(127, 200, 1),
			"lag.txt": watch(200, func(second int) []row {
				if second > 60 && second < 130 {
					return []row{{60 * perSecond, second*perSecond + 2, 0}}
				}
				return []row{{second * perSecond, second*perSecond + 2, 0}}
			}),
			"stacks.txt": pySpy(inPythonCall, 80, 90, 110),
		}
	}
	hung := wantCause(t, "no line for the whole batch", incident(3, "", ""), diagnosis.StuckHandler)
	if summary := hung.Verdict.Summary; !strings.Contains(summary, "charge") || !strings.Contains(summary, "hung for at least 67 s") {
		t.Errorf("the summary is %q", summary)
	}
	wantCause(t, "lines go on, slowly", incident(3, lines(65, 100, 6), lines(101, 125, 6)), diagnosis.SlowProcessing)
	wantCause(t, "a line stands for a whole batch", incident(100, "", ""), diagnosis.SlowProcessing)
}

func TestALoopThatPassesFromMemberToMemberIsStuck(t *testing.T) {
	member := func(number int, evictedAt float64) string {
		log := clientLine(evictedAt, "consumer_background_thread", "WARN", "Consumer poll timeout has expired.")
		assigned := func(second float64, partitions string) string {
			return clientLine(second, "consumer_background_thread", "INFO", "Adding newly assigned partitions: "+partitions)
		}
		if number == 1 {
			log = assigned(101, "orders-0") + log
		}
		return strings.ReplaceAll(assigned(0, fmt.Sprint("orders-", number))+log, "consumer-orders-1", fmt.Sprint("client-", number))
	}
	frames := []string{"com.shop.Dates.next", "com.shop.OrderConsumer.run"}
	loop := func(nid string) string {
		const background = "\"consumer_background_thread\" #21 daemon prio=5 os_prio=0 tid=0x03 nid=0x99 runnable  [0x04]\n" +
			"   java.lang.Thread.State: RUNNABLE\n\tat sun.nio.ch.EPoll.wait(Native Method)\n\n"
		text := dumpsFrom(110, []float64{1000, 11000, 21000}, frames...)
		return strings.NewReplacer("mode):\n\n", "mode):\n\n"+background, "0x51", nid, pollThread, "orders-"+nid).Replace(text)
	}
	incident := func(otherStops int) files {
		return files{
			"a.log": member(0, 100), "b.log": member(1, 141), "a.txt": loop("0x51"), "b.txt": loop("0x52"),
			"lag.txt": watch(150, func(second int) []row {
				owners := [2]int{0, 1}
				if second > 141 {
					owners = [2]int{-1, -1}
				} else if second > 100 {
					owners[0] = 1
				}
				return []row{{5 * min(second, 60), 5*second + 8, owners[0]}, {5 * min(second, otherStops), 5*second + 8, owners[1]}}
			}),
		}
	}
	stuck := wantCause(t, "the other member kept up until then", incident(100), diagnosis.StuckHandler)
	if summary := stuck.Verdict.Summary; !strings.Contains(summary, "Dates.next") || !strings.Contains(summary, "orders-0") {
		t.Errorf("the summary is %q", summary)
	}
	fullHost := incident(100)
	delete(fullHost, "lag.txt")
	fullHost["top.txt"] = dawn.Add(120*time.Second).Format(time.UnixDate) + "\n" + strings.Repeat(
		"top - 03:02:00 up 1 day,  0 users,  load average: 9.00, 9.00, 9.00\n"+
			"%Cpu(s): 99.0 us,  1.0 sy,  0.0 ni,  0.0 id,  0.0 wa,  0.0 hi,  0.0 si,  0.0 st\n\n", 2)
	wantCause(t, "a full host, and no offsets", fullHost, diagnosis.PollTimeout)
	wantCause(t, "both were in trouble from the start", incident(60), diagnosis.PollTimeout)
	frames = append([]string{"java.lang.Thread.sleep"}, frames...)
	wantCause(t, "a loop that sleeps", incident(100), diagnosis.StuckHandler)
	frames = inSocketRead
	wantCause(t, "calls that get answers", incident(100), diagnosis.PollTimeout)
}

func TestOneLostSessionIsTheHandlersIfItBlocksTheEventLoopAgain(t *testing.T) {
	const client = "aiokafka.consumer.group_coordinator"
	joined := func(second float64) string {
		return loggerLine(second, "INFO", client, "Joined group 'orders' (generation 1) with member_id member-0")
	}
	log := joined(0) + loggerLine(95, "ERROR", client,
		"OffsetCommit failed for group orders due to group error ([Error 25] UnknownMemberIdError: orders), will rejoin") +
		loggerLine(95, "ERROR", client, "Heartbeat session expired - marking coordinator dead") +
		loggerLine(95, "ERROR", "shop", "not saved") + "aiokafka.errors.CommitFailedError: Commit cannot be completed since the group has already\n" +
		joined(98)
	incident := func(dropsAgain bool, frames ...string) files {
		var tables string
		for second := 0; second <= 130; second += 10 {
			r, notice := row{5 * min(second, 60), 5*second + 2, 0}, ""
			if second > 70 && second < 100 || dropsAgain && second > 110 {
				r.owner, notice = -1, "Consumer group 'orders' has no active members.\n"
			}
			tables += stamp(second, time.UnixDate) + "\n" + notice + table(r)
		}
		return files{"app.log": log, "stacks.txt": pySpy(frames, 105, 115, 125), "lag.txt": tables}
	}
	loop := []string{"BaseEventLoop._run_once (asyncio/base_events.py:1922)", "<module> (shop.py:40)"}
	blocking := slices.Concat(inPythonCall, loop)
	idle := append([]string{"EpollSelector.select (selectors.py:468)"}, loop...)
	wantCause(t, "out again, with the loop blocked", incident(true, blocking...), diagnosis.SlowProcessing)
	wantCause(t, "out again, with the loop idle", incident(true, idle...), diagnosis.SessionTimeout)
	daysOld := incident(true, blocking...)
	daysOld["app.log"] = strings.Replace(strings.TrimPrefix(log, joined(0)), "member-0", "member-7", 1)
	wantCause(t, "no line of its first join", daysOld, diagnosis.SlowProcessing)
	if got := diagnosed(incident(false, blocking...).load(t)).Verdict.Cause; got == diagnosis.SlowProcessing {
		t.Errorf("busy, and in the group since: got %s", got)
	}
}

func TestAStallThatEndsInOneSmallCommitIsASlowdown(t *testing.T) {
	incident := func(committedAt func(second int) int, dumped ...int) files {
		return files{"stacks.txt": pySpy(inPythonCall, dumped...), "lag.txt": watch(150, func(second int) []row {
			if second < 140 {
				return []row{{20 * min(second, 60), 20*second + 5, 0}}
			}
			return []row{{committedAt(second), 20*second + 5, 0}}
		})}
	}
	oneBatch := func(int) int { return 1250 }
	wantCause(t, "the next batch is as slow", incident(oneBatch, 110, 125, 145), diagnosis.HandlerSlowdown)
	for name, evidence := range map[string]files{
		"the group catches up":     incident(func(second int) int { return 1250 + 60*(second-140) }, 110, 125, 145),
		"no dump after the commit": incident(oneBatch, 100, 110, 125),
	} {
		if got := diagnosed(evidence.load(t)).Verdict.Cause; got == diagnosis.HandlerSlowdown {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestOneCallThatHungIsNamedWhereTheLimitIsOnlyAssumed(t *testing.T) {
	set := *recorded(t, "call-returns").set
	set.Settings = nil
	set.Events = slices.DeleteFunc(slices.Clone(set.Events), func(e evidence.Event) bool { return e.At.Before(set.Dumps[0].At) })
	if got := diagnosed(&set); got.Verdict.Cause != diagnosis.StuckHandler {
		t.Errorf("%s: %s", outline(got), got.Verdict.Summary)
	}
}

func TestAHungCallNeedsNoLineOfAJoin(t *testing.T) {
	got := diagnosed(files{
		"app.log":   configDump("max.poll.interval.ms = 30000") + evicted(45) + commitFails(60) + appLine(200, pollThread, "INFO", "Still up"),
		"dumps.txt": dumps([]float64{500, 500, 500, 500}, inSocketRead...),
	}.load(t))
	if got.Verdict.Cause != diagnosis.StuckHandler {
		t.Errorf("got %s: %s", got.Verdict.Cause, got.Verdict.Summary)
	}
}
