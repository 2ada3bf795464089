package analyze_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lagmortem/lagmortem/analyze"
	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/ingest"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// Constructed evidence for the paths that no recording takes.
func TestVerdictsOnConstructedEvidence(t *testing.T) {
	resumes := func(second float64) string {
		return clientLine(second, pollThread, "INFO", "Setting offset for partition orders-0 to the committed offset FetchPosition{offset=1000, offsetEpoch=Optional.empty}")
	}
	sessionLost := func(second float64) string {
		return clientLine(second, heartbeatThread, "INFO", "Group coordinator kafka-1:9092 (id: 2147483646 rack: null) is unavailable or invalid due to cause: session timed out without receiving a heartbeat response. isDisconnected: false. Rediscovery will be attempted.")
	}
	neverCommitted := watch(200, func(second int) []row { return []row{{-1, 5 * second, 0}} })
	for name, c := range map[string]struct {
		files files
		want  diagnosis.Cause
	}{
		"an old client leaves without a word, and the record time can't fit": {
			files{"app.log": joins(0, 1) + handles(0, 0.7, 1000, 500) + commitFails(351)}, diagnosis.SlowProcessing},
		"a commit comes late, and the same offset is read again": {
			files{"app.log": joins(0, 1) + resumes(0) + commitFails(400) + joins(403, 2) + resumes(403)}, diagnosis.SlowProcessing},
		"record lines go on through the eviction": {
			files{"app.log": joins(0, 1) + handles(0, 0.7, 1000, 428) + evicted(300) + handles(300, 0.7, 1428, 20)}, diagnosis.SlowProcessing},
		"record lines stop, and the member stays away": {
			files{"app.log": joins(0, 1) + handles(0, 0.05, 1000, 100) + evicted(305) + appLine(1500, "http-1", "INFO", "GET /health")}, diagnosis.StuckHandler},
		"a retry loop that logs is not progress": {
			files{"app.log": joins(0, 1) + retrying(1, 299) + evicted(300) + retrying(301, 400)}, diagnosis.PollTimeout},
		"one call takes no CPU across dumps": {
			files{"lag.txt": watch(200, frozen), "app.log": joins(0, 1), "threads.txt": dumps([]float64{50, 50, 50}, inSocketRead...)}, diagnosis.StuckHandler},
		"a frozen process misses its poll and its heartbeats together": {
			files{"app.log": joins(0, 1) + sessionLost(400) + evicted(400.001) + commitFails(400.02)}, diagnosis.SessionTimeout},
		"a group that has never committed, with no log":   {files{"lag.txt": neverCommitted}, diagnosis.Stalled},
		"a group that has never committed, and does work": {files{"lag.txt": neverCommitted, "app.log": joins(0, 1) + handles(0, 0.2, 0, 1000)}, diagnosis.NotCommitting},
		"a commit far past the end of the log":            {files{"lag.txt": table(row{90000, 120, 0})}, diagnosis.OffsetReset},
		"a commit read just after the high watermark":     {files{"lag.txt": table(row{90003, 90000, 0})}, diagnosis.Healthy},
		"one table with a backlog":                        {files{"lag.txt": table(row{1000, 9000, 0})}, diagnosis.Inconclusive},
		"two tables without times":                        {files{"lag.txt": table(row{1000, 9000, 0}) + table(row{1000, 9900, 0})}, diagnosis.Inconclusive},
		"one table of an empty group":                     {files{"lag.txt": "Consumer group 'orders' has no active members.\n" + table(row{1000, 9000, -1})}, diagnosis.NoConsumers},
		"lifetime offsets in one table prove no hot key":  {files{"lag.txt": table(row{1000, 1000, 0}, row{4000, 90000, 1}, row{1100, 1100, 2})}, diagnosis.Inconclusive},
		"the capture begins before the consumers do": {files{"lag.txt": strings.Replace(watch(200, func(second int) []row {
			if second < 40 {
				return []row{{1000, 1100 + 5*second, -1}}
			}
			return keepsUp(second + 20)
		}), "GROUP", "Consumer group 'orders' has no active members.\nGROUP", 1)}, diagnosis.Healthy},
		"a table cut off before its owners":                    {files{"lag.txt": "TOPIC PARTITION CURRENT-OFFSET LOG-END-OFFSET LAG\norders 0 1000 9000 8000\n"}, diagnosis.Inconclusive},
		"an excerpt of one rebalance after another":            {files{"app.log": joins(0, 41) + joins(60, 42) + joins(120, 43)}, diagnosis.MemberChurn},
		"a group's first three rebalances":                     {files{"app.log": joins(0, 1) + joins(5, 2) + joins(10, 3)}, diagnosis.Inconclusive},
		"notices of one rebalance, and no rejoin":              {files{"app.log": every3s(heartbeatThread, "Attempt to heartbeat failed since group is rebalancing")}, diagnosis.PollTimeout},
		"seeks back to one offset":                             {files{"app.log": every3s(pollThread, "Seeking to offset 12 for partition orders-0")}, diagnosis.PoisonRecord},
		"one table with a long partition that nobody owns":     {files{"lag.txt": table(row{500, 500, 0}, row{20, 9000, -1})}, diagnosis.Inconclusive},
		"a silent client's commit fails late, time after time": {files{"app.log": joins(0, 1) + commitFails(450) + joins(451, 2) + commitFails(902)}, diagnosis.SlowProcessing},
		"the late commit names no consumer, and there are two": {files{
			"app.log": strings.NewReplacer("orders-1", "orders-2", pollThread, "worker-2").Replace(joins(0, 1)) + evicted(300) + commitFails(350)}, diagnosis.SlowProcessing},
		"one consumer is evicted again and again, and only that is logged": {files{
			"app.log": evicted(300) + evicted(900) + evicted(1500) + evicted(2100) + evicted(2700)}, diagnosis.PollTimeout},
		"a log with nothing but a join": {files{"app.log": joins(0, 1)}, diagnosis.Inconclusive},
	} {
		t.Run(name, func(t *testing.T) {
			if got := diagnosed(c.files.load(t)); got.Verdict.Cause != c.want {
				t.Errorf("got %s, want %s: %s", outline(got), c.want, got.Verdict.Summary)
			}
		})
	}
}

func every3s(thread, message string) string {
	var log strings.Builder
	for i := range 8 {
		log.WriteString(clientLine(3*float64(i), thread, "INFO", message))
	}
	return log.String()
}

func retrying(from, to int) string {
	var log strings.Builder
	for second := from; second <= to; second++ {
		log.WriteString(appLine(float64(second), pollThread, "INFO", fmt.Sprintf("Payment not settled, attempt %d", second)))
	}
	return log.String()
}

func TestTheConfigDumpWinsOverAFileAndTheDisagreementIsAFinding(t *testing.T) {
	got := diagnosed(files{
		"application.yml": "spring:\n  kafka:\n    consumer:\n      max-poll-records: 50\n",
		"app.log":         configDump("max.poll.records = 500") + joins(0, 1) + handles(0, 0.7, 1000, 428) + evicted(300) + commitFails(351),
	}.load(t))
	if current := got.Tuning.Settings["max.poll.records"].Current; current == nil || *current != 500 {
		t.Errorf("max.poll.records is %v, want the dump's 500", current)
	}
	mustSay(t, got, "application.yml sets max.poll.records to 50, but the consumer runs with 500")
}

func TestAHistoryOfLagAloneIsJudgedByItsFloor(t *testing.T) {
	for name, c := range map[string]struct {
		lag    func(second int) int64
		cause  diagnosis.Cause
		status diagnosis.Status
	}{
		"sawtooth": {func(s int) int64 { return int64(200 + 300*(s%60)) }, diagnosis.Healthy, diagnosis.NoEpisode},
		"rising":   {func(s int) int64 { return int64(50 + 40*max(s-1200, 0)) }, diagnosis.Inconclusive, diagnosis.Ongoing},
		"a hump":   {func(s int) int64 { return int64(50 + 40*max(600-max(s-1500, 1500-s), 0)) }, diagnosis.Inconclusive, diagnosis.Resolved},
		"draining": {func(s int) int64 { return int64(900000 - 100*s) }, diagnosis.Healthy, diagnosis.NoEpisode},
	} {
		set := &evidence.Set{}
		for second := 0; second < 3600; second += 15 {
			set.Totals = append(set.Totals, evidence.LagTotal{At: dawn.Add(time.Duration(second) * time.Second), Group: "orders", Lag: c.lag(second)})
		}
		if got := diagnosed(set).Verdict; got.Cause != c.cause || got.Status != c.status {
			t.Errorf("%s: got %s (%s), want %s (%s): %s", name, got.Cause, got.Status, c.cause, c.status, got.Summary)
		}
	}
}

func TestOfTwoOffsetStoresTheOneThatMovesIsUsed(t *testing.T) {
	for _, moving := range []evidence.Protocol{evidence.ProtocolZooKeeper, evidence.ProtocolClassic} {
		set, stale := files{"a.txt": watch(200, keepsUp)}.load(t), files{"b.txt": watch(200, frozen)}.load(t)
		for i := range set.Snapshots {
			set.Snapshots[i].Protocol = moving
			if moving != evidence.ProtocolZooKeeper {
				stale.Snapshots[i].Protocol = evidence.ProtocolZooKeeper
			}
		}
		set.Snapshots = append(set.Snapshots, stale.Snapshots...)
		got := diagnosed(set)
		if got.Verdict.Cause != diagnosis.Healthy {
			t.Errorf("%s moves: got %s: %s", moving, got.Verdict.Cause, got.Verdict.Summary)
		}
		mustSay(t, got, map[evidence.Protocol]string{evidence.ProtocolZooKeeper: "Those in ZooKeeper are used", evidence.ProtocolClassic: "Those in Kafka are used"}[moving])
	}
}

func TestGroupsComeWorstFirstAndKeepTheirOwnEvidence(t *testing.T) {
	set := files{
		"orders.txt": watch(200, keepsUp),
		"audit.txt":  strings.ReplaceAll(watch(200, frozen), "orders orders", "audit events"),
	}.load(t)
	var got []string
	for _, group := range analyze.Run(evidence.Seal(set)).Groups {
		got = append(got, group.Group+" "+string(group.Verdict.Cause))
	}
	if want := []string{"audit stalled", "orders healthy"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestUntilPicksAnEarlierEpisode(t *testing.T) {
	const day = 86400
	set := files{"app.log": joins(0, 1) + evicted(300) + commitFails(350) + joins(353, 2) + appLine(day, pollThread, "ERROR", "Stopped") + "java.lang.OutOfMemoryError: Java heap space\n"}.load(t)
	if got := diagnosed(set).Verdict.Cause; got != diagnosis.OutOfMemory {
		t.Errorf("the latest incident is %s", got)
	}
	set.Hints.Until = dawn.Add(time.Hour)
	if got := diagnosed(set).Verdict; got.Cause != diagnosis.SlowProcessing || got.Status != diagnosis.Resolved {
		t.Errorf("the earlier incident is %s (%s)", got.Cause, got.Status)
	}
}

func TestNoEvidenceIsInconclusive(t *testing.T) {
	if got := analyze.Run(ingest.Evidence{}).Groups[0]; got.Verdict.Cause != diagnosis.Inconclusive || len(got.Missing) == 0 {
		t.Errorf("got %s with %d next steps", got.Verdict.Cause, len(got.Missing))
	}
}

func TestAGroupThatStaysEmptyIsStuckOnlyAfterThreeIntervals(t *testing.T) {
	loop := dumps([]float64{50, 9000, 18000}, "com.shop.Orders.price", "org.springframework.kafka.listener.KafkaMessageListenerContainer$ListenerConsumer.invokeListener")
	for seconds, want := range map[int]diagnosis.Cause{200: diagnosis.NoConsumers, 1000: diagnosis.StuckHandler} {
		tables := watch(seconds, func(second int) []row { return []row{{1000, 1100 + 5*second, -1}} })
		tables = strings.ReplaceAll(tables, "GROUP", "Consumer group 'orders' has no active members.\nGROUP")
		if got := diagnosed(files{"lag.txt": tables, "threads.txt": loop}.load(t)); got.Verdict.Cause != want {
			t.Errorf("after %d s: got %s, want %s: %s", seconds, outline(got), want, got.Verdict.Summary)
		}
	}
}

func TestReplicasWithEqualThreadsAreToldApartByTheirFilesNames(t *testing.T) {
	second := strings.NewReplacer("member-0", "member-1", "orders-0", "orders-1")
	got := diagnosed(files{
		"lag.txt":          watch(200, func(s int) []row { return append(frozen(s), row{1000 + 5*s, 1002 + 5*s, 1}) }),
		"pod-0.log":        joins(0, 1),
		"pod-1.log":        second.Replace(joins(0, 1)),
		"pod-0-jstack.txt": dumps([]float64{50, 50, 50}, inSocketRead...),
		"pod-1-jstack.txt": dumps([]float64{70, 90, 110}, inPoll...),
	}.load(t))
	if got.Verdict.Cause != diagnosis.StuckHandler || got.Findings[0].Frame != "com.shop.Orders.save" {
		t.Errorf("got %s: %s", outline(got), got.Verdict.Summary)
	}
}

func TestPartitionsThatDwarfTheRestInALagHistoryAreTheOnesNamed(t *testing.T) {
	set, random := &evidence.Set{}, rand.New(rand.NewPCG(3, 4))
	for minute := range 60 {
		snapshot := evidence.Snapshot{Origin: evidence.Origin{File: "lag.json"}, Stamp: evidence.Stamp{At: dawn.Add(time.Duration(minute) * time.Minute)}, Group: "orders", Sampled: true}
		for p, level := range []int64{0, 0, 100_000_000, 0} {
			snapshot.Rows = append(snapshot.Rows, evidence.Offsets{Partition: evidence.Partition{Topic: "orders", Number: int32(p)}, Lag: evidence.Known(level + random.Int64N(90_000))}.Row())
		}
		set.Snapshots = append(set.Snapshots, snapshot)
	}
	mustSay(t, diagnosed(set), "1 of 4 partitions are behind; the worst is orders-2")
}

func TestLogStartsReadApartFromTheGroupShowALoss(t *testing.T) {
	set := files{"lag.txt": table(row{1000, 9000, 0})}.load(t)
	set.Topics = []evidence.Topic{{Name: "orders", LogStarts: map[int32]int64{0: 1400}}}
	mustSay(t, diagnosed(set), "400 records of orders-0 will never be read")
}

func TestDumpsShowThatAMemberStaysAwayAfterItsLogFellSilent(t *testing.T) {
	log := configDump("max.poll.interval.ms = 10000") + joins(0, 1) + evicted(15) + appLine(42, "http-1", "INFO", "GET /health")
	loop := []string{"java.lang.Thread.sleep", "com.shop.Payments.await"}
	for want, cpu := range map[diagnosis.Cause][]float64{diagnosis.PollTimeout: {50, 53, 56}, diagnosis.StuckHandler: {50, 53, 56, 59}} {
		if got := diagnosed(files{"app.log": log, "threads.txt": dumps(cpu, loop...)}.load(t)); got.Verdict.Cause != want {
			t.Errorf("with %d dumps: got %s, want %s", len(cpu), outline(got), want)
		}
	}
}
