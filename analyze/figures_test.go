package analyze_test

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

// The numbers and the advice beside a verdict.

func TestTheTimeToRetentionAllowsForTheWorkThatIsDone(t *testing.T) {
	for name, c := range map[string]struct {
		committedPerSecond int
		wantSeconds        float64
	}{
		// At the end the oldest record is 3,200 s old, or 3,100 s and ageing at half speed.
		"stopped": {0, 400}, "at half speed": {5, 1000},
	} {
		set := files{"lag.txt": watch(200, func(s int) []row { return []row{{1000 + c.committedPerSecond*s, 31000 + 10*s, 0}} })}.load(t)
		set.Topics = []evidence.Topic{{Name: "orders", Retention: evidence.Known(time.Hour)}}
		got := diagnosed(set)
		if left := got.Capacity.RetentionSeconds; left == nil || math.Abs(*left-c.wantSeconds) > 1 {
			t.Errorf("%s: want %v s: %s", name, c.wantSeconds, got.Capacity.Summary)
		}
		mustSay(t, got, "will start to delete unread records of orders-0 in about "+human.Duration(human.Seconds(c.wantSeconds)))
	}
}

func TestAReportHasOneTimeToDrain(t *testing.T) {
	for _, name := range []string{"saturated-link-fixed", "slow-database-fixed", "draining-backlog"} {
		got := diagnosed(recorded(t, name).set)
		mustSay(t, got, "it is gone in about "+human.Duration(human.Seconds(*got.Capacity.DrainSeconds)))
	}
}

func TestAGroupsNameIsQuotedInEveryCommand(t *testing.T) {
	set := files{"lag.txt": table(row{1000, 9000, 0})}.load(t)
	set.Snapshots[0].Group = "a'; touch x #"
	mustSay(t, diagnosed(set), `--group 'a'"'"'; touch x #'`)
}

func TestAStuckRecordsRangeAllowsForPeriodicCommits(t *testing.T) {
	// 5 records a second; the last commit is at second 50, and the handler hangs before the next.
	tables := watch(300, func(s int) []row { return []row{{1000 + 5*min(s, 50), 1002 + 5*s, 0}} })
	for automatic, want := range map[string]string{"false": "offsets 1250 to 1259", "true": "offsets 1250 to 1451"} {
		mustSay(t, diagnosed(files{
			"lag.txt": tables, "threads.txt": dumpsFrom(200, []float64{50, 50, 50}, inSocketRead...),
			"app.log": configDump("max.poll.records = 10", "auto.commit.interval.ms = 30000", "enable.auto.commit = "+automatic) + joins(0, 1),
		}.load(t)), want)
	}
}

func TestOneSlowMemberDoesNotSizeTheGroup(t *testing.T) {
	got := diagnosed(files{
		"lag.txt": watch(600, func(s int) []row { return []row{{1000, 2000 + 20*s, 0}, {1000 + 20*s, 1002 + 20*s, 1}} }),
		"app.log": joins(0, 1) + handles(0, 0.7, 1000, 500) + evicted(300) + commitFails(351),
	}.load(t))
	if got.Verdict.Cause != diagnosis.SlowProcessing || got.Capacity.ConsumersNeeded != nil || got.Capacity.KeepsUp != nil {
		t.Errorf("%s: %s", got.Verdict.Cause, got.Capacity.Summary)
	}
}

func TestAGroupThatRecoveredIsNotSaidToFallShort(t *testing.T) {
	if got := diagnosed(recorded(t, "resolved-slowdown").set).Capacity; got.KeepsUp != nil && !*got.KeepsUp {
		t.Error(got.Summary)
	}
}

func TestTheFirstActionIsAboutTheVerdict(t *testing.T) {
	got := diagnosed(recorded(t, "two-faults").set)
	if first := got.Actions[0]; !strings.Contains(first.Text, got.Findings[0].Partitions[0]) || strings.Contains(first.Command, "--reset-offsets") {
		t.Errorf("the verdict is about %v, and the first action is %+v", got.Findings[0].Partitions, first)
	}
}

func TestARecordIsLookedAtBeforeItIsSkipped(t *testing.T) {
	actions := diagnosed(recorded(t, "undecodable-record").set).Actions
	if !strings.Contains(actions[0].Command, "console-consumer") || !strings.Contains(actions[1].Command, "--dry-run") {
		t.Errorf("got %+v", actions)
	}
}

func TestAWindowThatLeavesOutEverythingIsNamed(t *testing.T) {
	set := files{"lag.txt": watch(200, frozen)}.load(t)
	set.Hints.Since = dawn.AddDate(1, 0, 0)
	mustSay(t, diagnosed(set), "leave out all of the evidence, which runs from 2026-03-02 03:00:00 to 2026-03-02 03:03:20 UTC")
}

func TestSkippedRecordsAreToldEvenWithoutLag(t *testing.T) {
	skip := appLine(50, pollThread, "ERROR", "Backoff FixedBackOff{interval=0, currentAttempts=10, maxAttempts=9} exhausted for orders-0@1250")
	mustSay(t, diagnosed(files{"lag.txt": watch(200, keepsUp), "app.log": joins(0, 1) + skip}.load(t)), "gave up on 1 record", "Skipped: 1 record")
}

func TestAnOrderlyShutdownIsNamed(t *testing.T) {
	got := diagnosed(recorded(t, "consumers-stopped").set)
	mustSay(t, got, "shut down cleanly", "Start the consumers")
	if len(got.Verdict.Candidates) > 0 {
		t.Errorf("it could also be %v", got.Verdict.Candidates)
	}
}

func TestAnEpisodeBeginsWithTheErrorsBeforeTheFirstTable(t *testing.T) {
	got := diagnosed(files{"lag.txt": at(frozen, 900, 1000, 1100), "app.log": joins(0, 1) + resets(100, 1100, 5)}.load(t))
	if from := got.Verdict.Window.From; !from.Equal(dawn.Add(100 * time.Second)) {
		t.Errorf("%s begins at %v", outline(got), from)
	}
}

func TestNoBatchOverTheLimitIsSaidToBeWithinIt(t *testing.T) {
	crawls := func(s int) []row { return []row{{1000 + s/5, 2000 + 5*s, 0}} }
	for _, out := range diagnosed(files{"lag.txt": watch(300, crawls)}.load(t)).RuledOut {
		if out.Cause == diagnosis.SlowProcessing {
			t.Errorf("at 5 s a record: %s", out.Because)
		}
	}
}

func TestPartitionsThatAreServedInTurnAddUpToTheirOwnersPace(t *testing.T) {
	// One member commits 20 records a second, on each of three partitions for 100 s, and 30 arrive.
	got := diagnosed(files{"lag.txt": watch(300, func(second int) (rows []row) {
		for partition := range 3 {
			rows = append(rows, row{20 * min(max(second-100*partition, 0), 100), 5000 + 10*second, 0})
		}
		return rows
	})}.load(t))
	mustSay(t, got, "producers write 30 records/s and the group handles 20 records/s")
}

func TestAPartitionThatOwnerAfterOwnerLeavesIsNotWaitingItsTurn(t *testing.T) {
	lag := func(ownerAt func(second int) int) files {
		return files{"lag.txt": watch(150, func(second int) []row {
			return []row{{5 * min(second, 50), 5*second + 2000, ownerAt(second)}, {5 * second, 5*second + 2000, ownerAt(second)}}
		})}
	}
	stalls := func(f files) bool {
		return slices.ContainsFunc(diagnosed(f.load(t)).Findings, func(f diagnosis.Finding) bool { return f.Cause == diagnosis.Stalled })
	}
	if one, many := stalls(lag(func(int) int { return 0 })), stalls(lag(func(second int) int { return second / 30 })); one || !many {
		t.Errorf("a stall under one owner: %t; under one after another: %t", one, many)
	}
}
