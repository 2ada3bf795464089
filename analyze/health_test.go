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

// All inputs here are constructed.

const perSecond = 40

func steadyRows(second int) []row {
	return []row{{5000 + perSecond*second - 4, 5000 + perSecond*second, 0}}
}

// stopsBetween commits nothing from one second to another, and then catches up at once.
func stopsBetween(from, to int) func(int) []row {
	return func(second int) []row {
		rows := steadyRows(second)
		if second > from && second < to {
			rows[0].committed = steadyRows(from)[0].committed
		}
		return rows
	}
}

// scraped is a metrics export of 20 steps.
func scraped(step int, rows func(int) []row) *evidence.Set {
	set := &evidence.Set{}
	for second := 0; second <= 20*step; second += step {
		snapshot := evidence.Snapshot{Group: "orders", Sampled: true}
		snapshot.At = dawn.Add(time.Duration(second) * time.Second)
		for number, r := range rows(second) {
			snapshot.Rows = append(snapshot.Rows, evidence.Offsets{
				Partition: evidence.Partition{Topic: "orders", Number: int32(number)},
				Committed: evidence.Known(int64(r.committed)), HighWatermark: evidence.Maybe[int64]{Value: int64(r.end), Known: r.end >= 0},
			}.Row())
		}
		set.Snapshots = append(set.Snapshots, snapshot)
	}
	return set
}

func wantVerdict(t *testing.T, set *evidence.Set, cause diagnosis.Cause, status diagnosis.Status, words string) diagnosis.Group {
	t.Helper()
	got := diagnosed(set)
	if v := got.Verdict; v.Cause != cause || v.Status != status || !strings.Contains(v.Summary, words) {
		t.Errorf("got %s, %s: %s\nwant %s, %s: ...%s...", v.Cause, v.Status, v.Summary, cause, status, words)
	}
	return got
}

func TestAFreezeInAMetricsExport(t *testing.T) {
	const never = 1 << 30
	repeatsItself := func(second int) []row { return stopsBetween(0, 0)(min(second, 200)) }
	burst := func(second int) []row {
		rows := steadyRows(second)
		if second >= 600 {
			rows[0].end += 9000
		}
		if second > 600 {
			rows[0].committed += 9000
		}
		return rows
	}
	for name, c := range map[string]struct {
		step   int
		rows   func(int) []row
		cause  diagnosis.Cause
		status diagnosis.Status
	}{
		"none":                       {60, steadyRows, diagnosis.Healthy, diagnosis.NoEpisode},
		"for the last two samples":   {60, stopsBetween(1080, never), diagnosis.Stalled, diagnosis.Ongoing},
		"for 45 s, at a fine step":   {5, stopsBetween(55, never), diagnosis.Stalled, diagnosis.Ongoing},
		"since before the last one":  {60, stopsBetween(1160, never), diagnosis.Inconclusive, diagnosis.NoEpisode},
		"that ended":                 {15, stopsBetween(90, 170), diagnosis.Stalled, diagnosis.Resolved},
		"that one sample caught":     {60, stopsBetween(555, 620), diagnosis.Inconclusive, diagnosis.Resolved},
		"that filled one long step":  {300, stopsBetween(900, 1210), diagnosis.Stalled, diagnosis.Resolved},
		"of the exporter itself":     {15, repeatsItself, diagnosis.Healthy, diagnosis.NoEpisode},
		"that is a burst of traffic": {60, burst, diagnosis.Healthy, diagnosis.NoEpisode},
	} {
		t.Run(name, func(t *testing.T) { wantVerdict(t, scraped(c.step, c.rows), c.cause, c.status, "") })
	}
}

func TestAHistoryOfLagAloneThatEndsHighIsNotHealthy(t *testing.T) {
	set := &evidence.Set{}
	for minute, waiting := range []int64{4, 9, 3, 7, 5, 8, 6, 2400} {
		set.Totals = append(set.Totals, evidence.LagTotal{Group: "orders", At: dawn.Add(time.Duration(minute) * time.Minute), Lag: waiting})
	}
	wantVerdict(t, set, diagnosis.Inconclusive, diagnosis.NoEpisode, "2,400")
}

func TestAPartitionWhoseLagIsUnknownIsNotHealthy(t *testing.T) {
	loses := func(from int) func(int) []row {
		return func(second int) []row {
			if second >= from {
				return append(steadyRows(second), row{steadyRows(from)[0].committed, -1, 0})
			}
			return append(steadyRows(second), steadyRows(second)...)
		}
	}
	dropsOut := func(second int) []row { return loses(301)(second)[:2-min(second/300, 1)] }
	for name, rows := range map[string]func(int) []row{"throughout": loses(0), "in the end": loses(570), "its series ends": dropsOut} {
		t.Run(name, func(t *testing.T) {
			wantVerdict(t, scraped(30, rows), diagnosis.Inconclusive, diagnosis.NoEpisode, "lag of orders-1 is not known")
		})
	}
	uncommitted := func(end int) *evidence.Set {
		return files{"tables.txt": watch(90, func(second int) []row { return append(steadyRows(second), row{-1, end, 0}) })}.load(t)
	}
	wantVerdict(t, uncommitted(700), diagnosis.Inconclusive, diagnosis.NoEpisode, "nothing was committed")
	wantVerdict(t, uncommitted(0), diagnosis.Healthy, diagnosis.NoEpisode, "")
}

func TestATopicWithoutAnOwner(t *testing.T) {
	tables := func(backlog, growth int) string {
		text := watch(200, func(second int) []row { return append(steadyRows(second), row{10, 10 + backlog + growth*second, -1}) })
		return strings.ReplaceAll(text, "orders orders 1 ", "orders refunds 0 ")
	}
	log := clientLine(0, pollThread, "INFO", "Subscribed to topic(s): orders") + joins(1, 1)
	for name, c := range map[string]struct {
		files            files
		healthy, deletes bool
	}{
		"fills up":                        {files{"tables.txt": tables(50, 5)}, false, false},
		"fills up since a deploy":         {files{"tables.txt": tables(50, 5), "app.log": log}, false, false},
		"has grown for a day":             {files{"tables.txt": tables(400_000, 5)}, false, false},
		"and an excerpt does not name it": {files{"tables.txt": tables(400_000, 5), "app.log": joins(1, 1)}, false, false},
		"and no subscription has it":      {files{"tables.txt": tables(400_000, 5), "app.log": log}, true, true},
		"was unread before the start":     {files{"tables.txt": tables(2000, 5), "app.log": log}, true, true},
		"gets no records":                 {files{"tables.txt": tables(400_000, 0)}, true, false},
	} {
		t.Run(name, func(t *testing.T) {
			got := diagnosed(c.files.load(t))
			deletes := slices.IndexFunc(got.Actions, func(a diagnosis.Action) bool { return strings.Contains(a.Command, "--delete-offsets") })
			if (got.Verdict.Cause == diagnosis.Healthy) != c.healthy || (deletes >= 0) != c.deletes || !strings.Contains(got.Verdict.Summary, "refunds") {
				t.Errorf("got %s: %s\n%+v", got.Verdict.Cause, got.Verdict.Summary, got.Actions)
			}
			if deletes >= 0 && !strings.Contains(got.Actions[deletes].Text, "can't be undone") {
				t.Errorf("no warning in %q", got.Actions[deletes].Text)
			}
		})
	}
}

func TestAnExpiredMarkerIsNoLoss(t *testing.T) {
	expired := func(offsets int) *evidence.Set {
		set := scraped(10, func(second int) []row { return append(steadyRows(second), row{70, 70 + offsets, 0}) })
		for _, snapshot := range set.Snapshots {
			row := snapshot.Rows[1].Offsets()
			row.Detail = &evidence.OffsetsDetail{LogStart: evidence.Known(int64(70 + offsets))}
			snapshot.Rows[1] = row.Row()
		}
		return set
	}
	wantVerdict(t, expired(1), diagnosis.Healthy, diagnosis.NoEpisode, "")
	if got := diagnosed(expired(60)).Impact.Lost; got == nil || *got != 60 {
		t.Errorf("lost %v, want 60", got)
	}
}

func TestBurrowsLastCommitsAreNotThePresent(t *testing.T) {
	answer := func(status string, waiting int) *evidence.Set {
		return files{"burrow.json": fmt.Sprintf(`{"error":false,"message":"consumer status returned","status":{"group":"orders",
"partition_count":1,"partitions":[{"topic":"orders","partition":0,"status":%q,"current_lag":%d,
"start":{"offset":100,"timestamp":%d,"lag":0},"end":{"offset":550,"timestamp":%d,"lag":0}}]}}`,
			status, waiting, dawn.UnixMilli(), dawn.Add(45*time.Second).UnixMilli())}.load(t)
	}
	if got := wantVerdict(t, answer("STOP", 7000), diagnosis.Stalled, diagnosis.Ongoing, "45 s"); *got.Impact.Lag != 7000 {
		t.Errorf("the lag is %d, want 7000", *got.Impact.Lag)
	}
	for status, waiting := range map[string]int{"OK": 7000, "WARN": 30} {
		if got := diagnosed(answer(status, waiting)).Verdict; got.Cause != diagnosis.Inconclusive {
			t.Errorf("%s with a lag of %d: got %s: %s", status, waiting, got.Cause, got.Summary)
		}
	}
	wantVerdict(t, answer("OK", 30), diagnosis.Healthy, diagnosis.NoEpisode, "")
	wantVerdict(t, answer("STOP", 1), diagnosis.Healthy, diagnosis.NoEpisode, "") // a transaction marker
}

func TestOffsetsThatEndBeforeTheLog(t *testing.T) {
	until := func(second float64) *evidence.Set {
		return files{"tables.txt": watch(60, steadyRows), "app.log": joins(0, 1) + appLine(second, "main", "INFO", "Refreshed the cache")}.load(t)
	}
	asOf := func(g diagnosis.Group) bool { return strings.Contains(g.Impact.Figures[0].Note, "as of 03:01:00") }
	if asOf(wantVerdict(t, until(70), diagnosis.Healthy, diagnosis.NoEpisode, "")) {
		t.Error("lag that is 10 s old is called stale")
	}
	if !asOf(wantVerdict(t, until(200), diagnosis.Healthy, diagnosis.NoEpisode, "")) {
		t.Error("lag that is 140 s old is given as current")
	}
	wantVerdict(t, until(3600), diagnosis.Inconclusive, diagnosis.NoEpisode, "up to 03:01:00")
}

func TestTroubleIsNotResolvedByTheEndOfItsLog(t *testing.T) {
	troubled := configDump("max.poll.interval.ms = 10000") + joins(1, 1) + evicted(12) + commitFails(15) + joins(16, 2)
	later := appLine(900, "main", "INFO", "Refreshed the cache")
	other := strings.ReplaceAll(joins(2, 1), "orders-1", "orders-2") + later
	if got := diagnosed(files{"first.log": troubled, "second.log": other}.load(t)).Verdict; got.Status != diagnosis.Ongoing {
		t.Errorf("another member's log goes on: got %s", got.Status)
	}
	if got := diagnosed(files{"first.log": troubled + later}.load(t)).Verdict; got.Status != diagnosis.Resolved {
		t.Errorf("its own log goes on: got %s", got.Status)
	}
}
