package grouptable

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/lagmortem/lagmortem/ingest/internal/read/format"
	ft "github.com/lagmortem/lagmortem/ingest/internal/read/format/formattest"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

const (
	memberID = "mail-sender-1-0b7e55c4-91d2-4c3f-a0e6-7d1f28b9c355"
	zkID     = "mail_web-2-1700000000123-00c0ffee"
	current  = `GROUP           TOPIC           PARTITION  CURRENT-OFFSET  LOG-END-OFFSET  LAG             CONSUMER-ID                                        HOST            CLIENT-ID
mail            outbox          0          71000           72500           1500            ` + memberID + ` /10.1.0.7       mail-sender-1
mail            outbox          1          -               640             -               -                                                  -               -
`
)

func known(value int64) evidence.Maybe[int64] { return evidence.Known(value) }

func outbox(number int32) evidence.Partition {
	return evidence.Partition{Topic: "outbox", Number: number}
}

func ownedRow(member, client, address string) evidence.Offsets {
	return evidence.Offsets{
		Partition: outbox(0), Committed: known(71000), HighWatermark: known(72500), Lag: known(1500),
		Member: member, ClientID: client, Address: address,
	}
}

func snapshots(t *testing.T, command, text string) []evidence.Snapshot {
	t.Helper()
	set, _ := ft.Read(t, Describe, ft.Part(command, text))
	return set.Snapshots
}

func separated(separator string) string {
	return regexp.MustCompile(` +`).ReplaceAllString(current, separator)
}

func cutAt(width int) string {
	var text strings.Builder
	for line := range strings.Lines(current) {
		for ; len(line) > width+1; line = line[width:] {
			text.WriteString(line[:width] + "\n")
		}
		text.WriteString(line)
	}
	return text.String()
}

func TestOneTableSavedInManyWays(t *testing.T) {
	header, rows, _ := strings.Cut(current, "\n")
	ways := map[string]string{
		"as printed": current, "collapsed": separated(" "), "tabs": separated("\t"), "padded with tabs": separated("\t\t"),
		"no-break spaces": separated("\u00a0\u00a0"), "CSV": separated(","), "semicolons": separated(";"),
		"Markdown":            strings.Replace(separated(" | "), "\n", "\n---|---|---\n", 1),
		"Jira":                "||" + strings.Join(strings.Fields(header), "||") + "||\n" + regexp.MustCompile(`(?m)^(.+)$`).ReplaceAllString(separated("|")[strings.Index(separated("|"), "\n")+1:], "|$1|"),
		"grouped":             strings.NewReplacer("71000", `"71,000"`, "72500", `"72,500"`, "1500", `"1,500"`).Replace(separated(",")),
		"units row":           strings.Replace(separated(","), "\n", "\n,,-,,-,,,,\n", 1),
		"quoted":              "Hi,\n> " + strings.ReplaceAll(current, "\n", "\n> "),
		"lower case":          strings.ToLower(header) + "\n" + rows,
		"title":               "Lag on 14 March\n\n```\n" + current + "```\n",
		"blank rows":          strings.ReplaceAll(current, "\n", "\n\n"),
		"no header":           rows,
		"in one cell":         regexp.MustCompile(`(?m)^.+$`).ReplaceAllString(current, `"$0"`),
		"noted":               header + " après la panne\n" + rows,
		"noted in words":      header + " just before we did a restart\n" + rows,
		"noted with a time":   header + " (03:10, LAG grows)\n" + rows,
		"noted after a comma": header + ", at 03:10\n" + rows,
		"pointed at":          strings.Replace(current, "mail-sender-1\n", "mail-sender-1  <-- stuck\n", 1),
		"new column":          strings.NewReplacer("CLIENT-ID\n", "CLIENT-ID RACK\n", "-1\n", "-1 eu-1a\n").Replace(current),
		"lag first":           regexp.MustCompile(`(?m)^((?:[^,]*,){5})([^,]*,)`).ReplaceAllString(separated(","), "$2$1"),
		"word wrapped":        strings.NewReplacer("LAG   ", "LAG\n", "1500   ", "1500\n", " /10", "\n/10").Replace(current),
		"log line":            header + "\n[2026-03-14 12:00:01,002] WARN Connection to node 2 could not be established.\n" + rows,
	}
	for width := 72; width <= 170; width++ {
		ways[fmt.Sprint("cut at ", width)] = cutAt(width)
	}
	want := []evidence.Snapshot{{Stamp: evidence.Stamp{At: ft.Noon}, Group: "mail", Rows: evidence.RowsOf(
		ownedRow(memberID, "mail-sender-1", "10.1.0.7"), evidence.Offsets{Partition: outbox(1), HighWatermark: known(640)},
	)}}
	for name, text := range ways {
		t.Run(name, func(t *testing.T) { ft.Equal(t, snapshots(t, "", text), want) })
	}
}

func TestOffsetsOfEveryRelease(t *testing.T) {
	const numbers, columns = " 0 71000 72500 1500 ", "TOPIC PARTITION CURRENT-OFFSET LOG-END-OFFSET LAG "
	const modern = "GROUP " + columns + "CONSUMER-ID HOST CLIENT-ID\n"
	java, old := ownedRow(memberID, "mail-sender-1", "10.1.0.7"), ownedRow("app_/10.1.0.7", "app", "10.1.0.7")
	spacedID := "my app" + memberID[13:]
	for name, test := range map[string]struct {
		text string
		want evidence.Offsets
	}{
		"0.8 checker": {"Group Topic Pid Offset logSize Lag Owner\nmail outbox" + numbers + zkID + "-3\nBROKER INFO\n1 -> kafka-1:9092", ownedRow(zkID+"-3", "", "web-2")},
		"0.9":         {"GROUP, TOPIC, PARTITION, CURRENT OFFSET, LOG END OFFSET, LAG, OWNER\nmail, outbox, 0, 71000, 72500, 1500, app_/10.1.0.7", old},
		"0.10.0":      {"GROUP " + columns + "OWNER\nmail outbox" + numbers + "app_/10.1.0.7", old},
		"0.11 glued":  {columns + "CONSUMER-ID HOST CLIENT-ID\noutbox" + numbers + memberID + "/10.1.0.7 mail-sender-1", java},
		"1.1 in ZK":   {columns + "CONSUMER-ID\noutbox" + numbers + zkID, ownedRow(zkID, "", "web-2")},
		"4.0 verbose": {strings.Replace(modern, "CURRENT", "LEADER-EPOCH CURRENT", 1) + "mail outbox 0 9 71000 72500 1500 " + memberID + " /10.1.0.7 mail-sender-1", java},
		"spaces":      {modern + "mail outbox" + numbers + spacedID + " /10.1.0.7 my app", ownedRow(spacedID, "my app", "10.1.0.7")},
		"no client":   {modern + "mail outbox" + numbers + memberID[13:] + " web/2001:db8:0:0:0:0:0:7", ownedRow(memberID[13:], "", "2001:db8:0:0:0:0:0:7")},
		"no commit":   {"Group Topic Pid Offset logSize Lag Owner\nmail outbox 0 -1 640 641 none", evidence.Offsets{Partition: outbox(0), HighWatermark: known(640)}},
	} {
		t.Run(name, func(t *testing.T) {
			got := snapshots(t, "kafka-consumer-groups.sh --describe --group 'mail'", test.text)[0]
			ft.Equal(t, got.Offsets(), []evidence.Offsets{test.want})
			ft.Equal(t, got.Group, "mail")
			ft.Equal(t, got.Protocol == evidence.ProtocolZooKeeper, strings.Contains(test.text, zkID))
		})
	}
}

func TestTableWithoutOwnerColumns(t *testing.T) {
	ft.Equal(t, snapshots(t, "", "TOPIC PARTITION CURRENT-OFFSET LOG-END-OFFSET LAG\noutbox 0 1 2 1\n")[0].OwnersHidden, true)
	ft.Equal(t, snapshots(t, "", kafkactlText)[0].OwnersHidden, false)
}

func TestIdleRowsCountTheMembers(t *testing.T) {
	got := snapshots(t, "", "TOPIC PARTITION CURRENT-OFFSET LOG-END-OFFSET LAG CONSUMER-ID HOST CLIENT-ID\n"+
		"outbox 0 1 2 1 a-1 /10.1.0.7 a\n- - - - - b-1 /10.1.0.8 b\n")[0]
	ft.Equal(t, got.MemberCount, evidence.Known(2))
	ft.Equal(t, got.Members, []evidence.Member{
		{ID: "b-1", ClientID: "b", Address: "10.1.0.8", PartitionCount: evidence.Known(0)},
		{ID: "a-1", ClientID: "a", Address: "10.1.0.7", PartitionCount: evidence.Known(1), Partitions: []evidence.Partition{outbox(0)}},
	})
}

func TestMembers(t *testing.T) {
	const header, start = "GROUP CONSUMER-ID HOST CLIENT-ID #PARTITIONS", "\nmail " + memberID + " /10.1.0.7 app 3"
	assigned := []evidence.Partition{outbox(0), outbox(2), {Topic: "retry", Number: 1}}
	static := strings.Replace(header, "HOST", "GROUP-INSTANCE-ID HOST", 1)
	for name, test := range map[string]struct {
		text, instance string
		partitions     []evidence.Partition
	}{
		"plain":   {text: header + start},
		"verbose": {text: header + " ASSIGNMENT" + start + " outbox(0,2), retry(1)", partitions: assigned},
		"3.8":     {text: header + " ASSIGNMENT" + start + " (0,2), (1)", partitions: []evidence.Partition{{Number: 0}, {Number: 2}, {Number: 1}}},
		"4.0":     {text: header + " CURRENT-EPOCH CURRENT-ASSIGNMENT TARGET-EPOCH TARGET-ASSIGNMENT" + start + " 7 outbox:0,2;retry:1 8 outbox:0", partitions: assigned},
		"static":  {text: static + strings.Replace(start, " /", " pod-0 /", 1), instance: "pod-0"},
		"dynamic": {text: static + " ASSIGNMENT" + start + " outbox(0,2), retry(1)", partitions: assigned},
	} {
		t.Run(name, func(t *testing.T) {
			got := snapshots(t, "", test.text)[0]
			ft.Equal(t, got.MemberCount, evidence.Known(1))
			ft.Equal(t, got.Members, []evidence.Member{{
				ID: memberID, ClientID: "app", InstanceID: test.instance, Address: "10.1.0.7",
				PartitionCount: evidence.Known(3), Partitions: test.partitions,
			}})
		})
	}
	ft.Equal(t, snapshots(t, "kafka-consumer-groups.sh --members | head -2", header+start)[0].MemberCount.Known, false)
	set, _ := ft.ReadDamaged(t, Describe, ft.Part("", header+start+"\nSat Mar 14 12:00:05 UTC 2026"))
	ft.Equal(t, len(set.Snapshots), 1)
}

func TestStatesAndNotices(t *testing.T) {
	const header = "GROUP COORDINATOR (ID) ASSIGNMENT-STRATEGY STATE #MEMBERS\n"
	none := evidence.Known(0)
	for text, want := range map[string]evidence.Snapshot{
		header + "mail kafka-1:9092  (1) range Stable 2":            {State: evidence.StateStable, Assignor: "range", MemberCount: evidence.Known(2)},
		header + "mail kafka-1:9092 (1)  PreparingRebalance 3":      {State: evidence.StateRebalancing, MemberCount: evidence.Known(3)},
		header + "mail kafka-1:9092 (1) - Empty 0":                  {State: evidence.StateEmpty, MemberCount: none},
		"GROUP STATE\nmail Reconciling":                             {State: evidence.StateRebalancing},
		"Consumer group 'mail' has no active members.":              {State: evidence.StateEmpty, MemberCount: none},
		"Warning: Consumer group 'mail' is rebalancing.":            {State: evidence.StateRebalancing},
		"Error: The consumer group 'mail' does not exist.":          {State: evidence.StateDead},
		"Consumer group `mail` does not exist or is rebalancing.":   {},
		"Error: x.GroupIdNotFoundException: Group mail not found. ": {State: evidence.StateDead},
	} {
		want.Group, want.At = "mail", ft.Noon
		ft.Equal(t, snapshots(t, "", text), []evidence.Snapshot{want})
	}
}

func TestNoticeJoinsItsTable(t *testing.T) {
	const notice, unowned = "Consumer group 'mail' has no active members.\n", "TOPIC PARTITION CURRENT-OFFSET LOG-END-OFFSET LAG CONSUMER-ID HOST CLIENT-ID\noutbox 0 1 2 1 - - -\n"
	for _, text := range []string{notice + unowned, unowned + notice} {
		got := snapshots(t, "", text)
		if len(got) != 1 || got[0].Group != "mail" || got[0].State != evidence.StateEmpty || len(got[0].Rows) != 1 {
			t.Errorf("got %+v", got)
		}
	}
	if got := snapshots(t, "", notice+current); len(got) != 2 || got[1].State != "" {
		t.Errorf("a table with owners was marked empty: %+v", got)
	}
}

func TestRepeatedTablesGiveNoRate(t *testing.T) {
	set, result := ft.Read(t, Describe, ft.Part("", current+strings.ReplaceAll(current, "mail  ", "news  ")+current))
	var exact []bool
	for _, snapshot := range set.Snapshots {
		exact = append(exact, snapshot.Exact())
	}
	ft.Equal(t, exact, []bool{true, true, false})
	ft.Warned(t, result, "run date before each")
}

func TestTimeColumn(t *testing.T) {
	got := snapshots(t, "", "Time,Topic,Partition,Lag\n2026-03-14 09:00,outbox,0,5\n2026-03-14 09:00,outbox,1,6\n2026-03-14 09:01,outbox,0,7\n")
	ft.Equal(t, []int{len(got[0].Rows), len(got[1].Rows)}, []int{2, 1})
	ft.Equal(t, got[1].Stamp, evidence.Stamp{At: ft.Noon.Add(-179 * time.Minute)})
}

func TestRowsWithTimesComeInAnyOrder(t *testing.T) {
	const header, early, late = "Time,Topic,Partition,Lag\n", "2026-03-14 09:00,outbox,", "2026-03-14 09:01,outbox,"
	byTime := header + early + "0,5\n" + early + "1,6\n" + late + "0,7\n" + late + "1,8\n"
	byPartition := header + early + "0,5\n" + late + "0,7\n" + early + "1,6\n" + late + "1,8\n"
	ft.Equal(t, snapshots(t, "", byPartition), snapshots(t, "", byTime))
}

func TestTimeBeforeEveryLine(t *testing.T) {
	timed := func(clock string) string {
		return regexp.MustCompile(`(?m)^\S`).ReplaceAllString(current, "2026-03-14 "+clock+" $0")
	}
	got := snapshots(t, "", timed("12:00:30")+timed("12:01:00"))
	ft.Equal(t, []evidence.Stamp{got[0].Stamp, got[1].Stamp}, []evidence.Stamp{{At: ft.Noon.Add(30 * time.Second)}, {At: ft.Noon.Add(time.Minute)}})
	ft.Equal(t, len(got[1].Rows), 2)
}

func TestBadRowsAreCounted(t *testing.T) {
	set, result := ft.ReadDamaged(t, Describe, ft.Part("", separated(",")+"mail,outbox,2,1.23E+08,1.23E+08,4,-,-,-\nmail,outbox,3,12"))
	ft.Equal(t, []int{len(set.Snapshots[0].Rows), result.BadLines}, []int{2, 2})
	ft.Warned(t, result, "line 4 was not read, as a spreadsheet has rounded")
	ft.Refused(t, Describe, ft.Part("", "Error: Executing consumer group command failed due to GroupAuthorizationException"), "GroupAuthorizationException")
	for _, row := range []string{"Total,,1,71000,73140,1500,,,", "mail,outbox,about 2,1,2,1,-,-,-", "mail,outbox,n/a,1,2,1,a-1,/10.1.0.7,a"} {
		set, result = ft.ReadDamaged(t, Describe, ft.Part("", separated(",")+row))
		ft.Equal(t, []int{len(set.Snapshots), len(set.Snapshots[0].Members), result.BadLines}, []int{1, 0, 1})
	}
}

func TestToolThatTimesOutIsAnEvent(t *testing.T) {
	const failure = "Error: Executing consumer group command failed due to org.apache.kafka.common.errors.TimeoutException: Timed out waiting for a node assignment."
	set, result := ft.Read(t, Describe, ft.Part("kafka-consumer-groups.sh --describe --group mail", failure))
	ft.Equal(t, set.Events, []evidence.Event{{Kind: evidence.BrokerUnreachable, Client: evidence.Broker, Count: 1, At: ft.Noon, Last: ft.Noon, Group: "mail"}})
	ft.Warned(t, result, "due to TimeoutException")
}

const (
	rpkText = `GROUP        mail
COORDINATOR  1
STATE        Stable
BALANCER     range
MEMBERS      1
TOTAL-LAG    2140

TOPIC   PARTITION  CURRENT-OFFSET  LOG-START-OFFSET  LOG-END-OFFSET  LAG   MEMBER-ID       CLIENT-ID  HOST
outbox  0          71000           30                72500           1500  app_/10.1.0.7  app        10.1.0.7
outbox  1          -               0                 640             640
`
	rpkRows = `[{"topic":"outbox","partition":0,"current_offset":71000,"log_start_offset":30,"log_end_offset":72500,"lag":1500,"member_id":"app_/10.1.0.7","client_id":"app","host":"/10.1.0.7"},
{"topic":"outbox","partition":1,"current_offset":-1,"log_start_offset":0,"log_end_offset":640,"lag":640}]`
	rpkJSON      = `[{"group_name":"mail","state":"Stable","balancer":"range","members":1,"partitions":` + rpkRows + `}]`
	kclJSON      = `{"groups":[{"group":"mail","state":"Stable","balancer":"range","members":[{}],"lag":` + rpkRows + `}]}`
	kafkactlText = `TOPIC  PARTITION NEWEST_OFFSET OLDEST_OFFSET CONSUMER_OFFSET LEAD  LAG
outbox 0         72500         30            71000           70970 1500
outbox 1         640           0             -1              -1    641

CLIENT_HOST CLIENT_ID TOPIC  ASSIGNED_PARTITIONS
/10.1.0.7   app       outbox 0
`
	kafkactlJSON = `{"Group":{"Name":"mail"},"Protocol":"range","State":"Stable","Topics":[{"Name":"outbox","Partitions":[
{"Partition":0,"newestOffset":72500,"oldestOffset":30,"consumerOffset":71000,"Lag":1500},{"Partition":1,"newestOffset":640,"oldestOffset":0,"consumerOffset":-1}]}],
"Members":[{"clientHost":"/10.1.0.7","clientId":"app","assignedPartitions":[{"Name":"outbox","Partitions":[0]}]}]}`
)

func TestOtherTools(t *testing.T) {
	want := []evidence.Offsets{ownedRow("app_/10.1.0.7", "app", "10.1.0.7"), {Partition: outbox(1), HighWatermark: known(640)}}
	want[0].Detail, want[1].Detail = &evidence.OffsetsDetail{LogStart: known(30)}, &evidence.OffsetsDetail{LogStart: known(0)}
	for text, reader := range map[string]format.Format{rpkText: Describe, rpkJSON: JSON, kclJSON: JSON, kafkactlText: Describe, kafkactlJSON: JSON} {
		set, result := ft.Read(t, reader, ft.Part("kafkactl describe consumer-group mail", text))
		ft.Equal(t, set.Snapshots[0].Offsets(), want)
		if text != kafkactlText {
			ft.Equal(t, result.Summary, "mail (stable, 1 member, 2 partitions, lag 1,500)")
		}
	}
}

func TestLogsAreNoTables(t *testing.T) {
	for _, text := range []string{
		"2026-03-14 12:00:00 INFO Consumer group 'mail' is rebalancing.",
		"INFO outbox 0 10 20 7 done",
		"group state changed",
		"group state 5 changed",
		"topic partition lag is 5",
	} {
		if Describe.Detect(text) {
			t.Errorf("detected %q", text)
		}
	}
}

const topicsText = "Topic: outbox\tTopicId: x1\tPartitionCount: 2\tReplicationFactor: 1\tConfigs: cleanup.policy=compact,delete,retention.ms=60000,retention.bytes=-1,delete.retention.ms=5\n" +
	"\tTopic: outbox\tPartition: 0\tLeader: 1\tReplicas: 1\tIsr: 1\n  Topic: outbox Partition: 1 Leader: none Replicas: 2 Isr:\n"

func TestTopics(t *testing.T) {
	set, _ := ft.Read(t, Topics, ft.Part("", topicsText))
	ft.Equal(t, set.Topics, []evidence.Topic{{
		Name: "outbox", Partitions: 2, Retention: evidence.Known(time.Minute), RetentionBytes: known(-1),
		Compacted: true, Leaderless: []int32{1}, Stamp: evidence.Stamp{At: ft.Noon},
		Leaders: map[int32]int32{0: 1}, PreferredLeaders: map[int32]int32{0: 1, 1: 2}, OutOfSync: []int32{2},
	}})
}

func TestTopicOffsetsNeedTheirCommand(t *testing.T) {
	const text = "outbox:0:72500\noutbox:1:640,300,0\n"
	want := map[int32]int64{0: 72500, 1: 640}
	set, _ := ft.Read(t, TopicOffsets, ft.Part("kafka-get-offsets.sh --topic outbox", text))
	ft.Equal(t, set.Topics[0].HighWatermarks, want)
	set, _ = ft.Read(t, TopicOffsets, ft.Part("kafka-run-class.sh kafka.tools.GetOffsetShell --time -2", text))
	ft.Equal(t, set.Topics[0].LogStarts, want)
	ft.Equal(t, TopicOffsets.Detect("2026-03-14T12:30:15,0,1200\n"), false)
	ft.Refused(t, TopicOffsets, ft.Part("", text), "--time")
	ft.Refused(t, TopicOffsets, ft.Part("kafka-get-offsets.sh --time 1773493500000", text), "--time")
}

func FuzzGroupTables(f *testing.F) {
	seeds := []format.Part{ft.Part("kafka-get-offsets.sh --time -2", "outbox:0:5\n")}
	for _, text := range []string{
		current, cutAt(80), separated(","), separated("|"), rpkText, rpkJSON, kclJSON, kafkactlText, kafkactlJSON, topicsText,
		"Consumer group 'mail' has no active members.\nGROUP COORDINATOR (ID) STATE #MEMBERS\nmail k:1 (1) Empty 0\n",
		"CONSUMER-ID HOST CLIENT-ID #PARTITIONS ASSIGNMENT\na /b c 2 t(0,1)\nTime,Topic,Partition,Lag\n3/4/26 9:00,t,0,1\n",
	} {
		seeds = append(seeds, ft.Part("--group mail", text))
	}
	ft.Fuzz(f, []format.Format{Describe, JSON, Topics, TopicOffsets}, seeds...)
}

func BenchmarkDescribe(b *testing.B) {
	header, _, _ := strings.Cut(current, "\n")
	var text strings.Builder
	text.WriteString(header)
	for number := range 10_000 {
		fmt.Fprintf(&text, "\nmail outbox %d 71000 72500 1500 %s /10.1.0.7 mail-sender-1", number, memberID)
	}
	b.SetBytes(int64(text.Len()))
	for b.Loop() {
		ft.Read(b, Describe, ft.Part("", text.String()))
	}
}
