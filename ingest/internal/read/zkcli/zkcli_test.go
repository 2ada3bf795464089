package zkcli

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/lagmortem/lagmortem/ingest/internal/read/format"
	ft "github.com/lagmortem/lagmortem/ingest/internal/read/format/formattest"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

const (
	first   = "mail_web-1-1700000000000-00c0ffee"
	second  = "mail_web-2-1700000000000-0badf00d"
	session = `Connecting to zk-1:2181
[zk: zk-1:2181(CONNECTED) 0] ls /kafka/consumers/mail/ids
[` + second + `, ` + first + `]
[zk: zk-1:2181(CONNECTED) 1] get /kafka/consumers/mail/ids/` + first + `
2026-03-14 12:00:00,001 - INFO  [main-SendThread] - Session establishment complete
{"version":1,"subscription":{"out.*":4},"pattern":"white_list","timestamp":"1700000000050"}
[zk: zk-1:2181(CONNECTED) 2] ls /kafka/consumers/mail/owners/outbox
[2, 0, 1]
[zk: zk-1:2181(CONNECTED) 3] get /kafka/consumers/mail/owners/outbox/2
` + second + `-3
[zk: zk-1:2181(CONNECTED) 4] get /kafka/consumers/mail/owners/outbox/9
Node does not exist: /kafka/consumers/mail/owners/outbox/9
[zk: zk-1:2181(CONNECTED) 5] get -s /kafka/consumers/mail/offsets/outbox/0
71000
cZxid = 0x1f
mtime = Sat Mar 14 11:00:00 UTC 2026
[zk: zk-1:2181(CONNECTED) 6] get /kafka/brokers/topics/outbox/partitions/1/state
{"leader":-1,"isr":[]}
`
)

func TestSession(t *testing.T) {
	started, stamp := time.UnixMilli(1700000000000).UTC(), evidence.Stamp{At: ft.Noon}
	want := evidence.Snapshot{
		Stamp: stamp, Group: "mail", Protocol: evidence.ProtocolZooKeeper, MemberCount: evidence.Known(2),
		Members: []evidence.Member{
			{ID: first, Address: "web-1", Started: started, Threads: map[string]int{"outbox": 4}},
			{ID: second, Address: "web-2", Started: started},
		},
		Rows: evidence.RowsOf([]evidence.Offsets{
			{Partition: evidence.Partition{Topic: "outbox"}, Committed: evidence.Known[int64](71000), Detail: &evidence.OffsetsDetail{CommittedAt: ft.Noon.Add(-time.Hour)}},
			{Partition: evidence.Partition{Topic: "outbox", Number: 2}, Member: second + "-3", Address: "web-2"},
		}...),
	}
	withoutPrompts := regexp.MustCompile(`\[zk: .*?\] `).ReplaceAllString(session, "")
	wrapped := strings.NewReplacer("0badf00d, ", "0bad\nf00d, ", `"pattern"`, "\"pat\ntern\"").Replace(session)
	inBerlin := strings.Replace(session, "11:00:00 UTC", "12:00:00 CET", 1)
	stateTwice := session + session[strings.LastIndex(session, "[zk:"):]
	for _, text := range []string{session, withoutPrompts, wrapped, inBerlin, stateTwice} {
		set, _ := ft.Read(t, Transcript, ft.Part("", text))
		ft.Equal(t, set.Snapshots, []evidence.Snapshot{want})
		ft.Equal(t, set.Topics, []evidence.Topic{{Name: "outbox", Partitions: 3, Leaderless: []int32{1}, Stamp: stamp}})
	}
}

func TestOutputOfOneCommand(t *testing.T) {
	set, _ := ft.Read(t, Transcript, ft.Part("zkCli.sh -server zk-1 get /consumers/mail/offsets/outbox/0 | tail -1", "71000\n"))
	ft.Equal(t, set.Snapshots[0].Offsets()[0].Committed, evidence.Known[int64](71000))

	_, result := ft.Read(t, Transcript, ft.Part("", "["+first+", "+second+"]\n"))
	ft.Equal(t, result.Summary, "mail (2 members)")

	_, result = ft.Read(t, Transcript, ft.Part("", "ls /consumers/mail/ids\n[]\n"))
	ft.Equal(t, result.Summary, "mail (empty, 0 members)")
	ft.Refused(t, Transcript, ft.Part("", "ls /consumers/mail/ids\nInsufficient permission : /consumers\n"), "Insufficient permission")
}

func TestOffsetReadAgainIsALaterView(t *testing.T) {
	const get = "get /consumers/mail/offsets/outbox/0\n"
	set, _ := ft.Read(t, Transcript, ft.Part("", get+"5\n"+get+"9\n"))
	ft.Equal(t, []bool{set.Snapshots[0].Exact(), set.Snapshots[1].Exact()}, []bool{true, false})
	ft.Equal(t, set.Snapshots[1].Offsets()[0].Committed.Value, 9)
}

func FuzzTranscript(f *testing.F) {
	ft.Fuzz(f, []format.Format{Transcript}, ft.Part("", session), ft.Part("zkCli.sh ls -R /consumers", "/consumers/mail/ids/"+first), ft.Part("", "["+first+"]"))
}
