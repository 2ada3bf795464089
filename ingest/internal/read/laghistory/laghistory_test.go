package laghistory

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/lagmortem/lagmortem/ingest/internal/read/format"
	ft "github.com/lagmortem/lagmortem/ingest/internal/read/format/formattest"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

var outbox = evidence.Partition{Topic: "outbox"}

func known(value int64) evidence.Maybe[int64] { return evidence.Known(value) }

// metric is a series with a value each minute from noon.
func metric(labels string, values ...string) string {
	for i, value := range values {
		values[i] = fmt.Sprintf(`[%d,"%s"]`, ft.Noon.Unix()+int64(60*i), value)
	}
	return `{"metric":{` + strings.ReplaceAll(labels, "'", `"`) + `},"values":[` + strings.Join(values, ",") + `]}`
}

func matrix(metrics ...string) string {
	return `{"status":"success","data":{"resultType":"matrix","result":[` + strings.Join(metrics, ",") + `]}}`
}

func lagAt(minute int, lag int64) evidence.Snapshot {
	return evidence.Snapshot{
		Stamp: evidence.Stamp{At: ft.Noon.Add(time.Duration(minute) * time.Minute)}, Group: "mail", Sampled: true,
		Rows: evidence.RowsOf(evidence.Offsets{Partition: outbox, Lag: known(lag)}),
	}
}

func TestEveryExportersLag(t *testing.T) {
	for _, labels := range []string{
		"'__name__':'kafka_consumergroup_lag','consumergroup':'mail','topic':'outbox','partition':'0'",
		"'__name__':'acme_kafka_consumer_group_topic_partition_lag','group_id':'mail','topic_name':'outbox','partition_id':'0'",
		"'__name__':'kafka_consumergroup_group_lag','group':'mail','topic':'outbox','partition':'0','consumer_id':'unknown'",
		"'__name__':'burrow_kafka_consumer_partition_lag','consumer_group':'mail','topic':'outbox','partition':'0'",
		"'__name__':'kafka_consumer_group_ConsumerLagMetrics_Value','name':'OffsetLag','groupId':'mail','topic':'outbox','partition':'0'",
		"'consumergroup':'mail','topic':'outbox','partition':'0'",
	} {
		set, _ := ft.Read(t, Prometheus, ft.Part("", matrix(metric(labels, "0", "NaN", "-1", "+Inf", "1500"))))
		ft.Equal(t, set.Snapshots, []evidence.Snapshot{lagAt(0, 0), lagAt(4, 1500)})
	}
}

var joined = matrix(
	metric("'__name__':'kafka_consumergroup_current_offset','consumergroup':'mail','topic':'outbox','partition':'0'", "70"),
	metric("'__name__':'kafka_topic_partition_current_offset','topic':'outbox','partition':'0'", "75"),
	metric("'__name__':'kafka_topic_partition_oldest_offset','topic':'outbox','partition':'0'", "3"),
	metric("'__name__':'kafka_consumergroup_group_lag','group':'mail','topic':'outbox','partition':'0','consumer_id':'a-1','client_id':'a','member_host':'/10.1.0.7'", "5"),
	metric("'__name__':'kafka_consumergroup_lag_sum','consumergroup':'mail','topic':'outbox'", "5"),
	metric("'__name__':'kafka_consumergroup_members','consumergroup':'mail'", "2"),
	metric("'__name__':'kafka_consumergroup_lag_sum','consumergroup':'news','topic':'outbox','instance':'a'", "9"),
	metric("'__name__':'kafka_consumergroup_lag_sum','consumergroup':'news','topic':'outbox','instance':'b'", "9"),
	metric("'__name__':'kafka_consumergroup_group_max_lag_seconds','group':'news'", "60"),
)

func TestSeriesJoinAndCountOnce(t *testing.T) {
	set, result := ft.Read(t, Prometheus, ft.Part("", joined))
	want := lagAt(0, 5)
	want.MemberCount = evidence.Known(2)
	want.Rows[0] = evidence.Offsets{
		Partition: outbox, Committed: known(70), HighWatermark: known(75), Lag: known(5),
		Member: "a-1", ClientID: "a", Address: "10.1.0.7", Detail: &evidence.OffsetsDetail{LogStart: known(3)},
	}.Row()
	ft.Equal(t, set.Snapshots, []evidence.Snapshot{want})
	ft.Equal(t, set.Totals, []evidence.LagTotal{{At: ft.Noon, Group: "news", Topic: "outbox", Lag: 9}})
	ft.Warned(t, result, "max_lag_seconds were not used")
}

func TestSeriesThatDisagreeAreReported(t *testing.T) {
	for _, subject := range []string{"", ",'topic':'outbox','partition':'0'"} {
		labels := "'__name__':'kafka_consumergroup_lag','consumergroup':'mail'" + subject
		read := func(other string) format.Result {
			_, result := ft.Read(t, Prometheus, ft.Part("", matrix(metric(labels+",'cluster':'eu'", "5"), metric(labels+",'cluster':'us'", other))))
			return result
		}
		ft.Equal(t, read("5").Warnings, nil)
		ft.Warned(t, read("9000"), "several series differ")
	}
}

func TestWhatIsNoLagIsRefused(t *testing.T) {
	ft.Refused(t, Prometheus, ft.Part("", matrix(metric("'topic':'outbox'", "1.25"))), "do not look like lag")
	ft.Refused(t, Prometheus, ft.Part("", `{"status":"error","errorType":"bad_data","error":"too many points"}`), "too many points")
	ft.Refused(t, Prometheus, ft.Part("", joined[:300]), "cut off")
	ft.Refused(t, CSV, ft.Part("", "Time,CPU\n2026-03-14 12:00,5\n"), "do not look like lag")
	ft.Refused(t, CSV, ft.Part("", "Time,Lag\n03/04/2026 12:00,5\n"), "either way round")
	ft.Refused(t, CSV, ft.Part("", "Time;kafka_consumergroup_current_offset{partition=0}\n2026-03-14 12:00;1.2 Mil\n"), "rounded offsets")
}

var sheets = []string{
	`"Time","kafka_consumergroup_lag{consumergroup=""mail"", partition=""0"", topic=""outbox""}"` + "\n1773489600000,0\n1773489660000,\n1773489720000,1500\n",
	"sep=,\nTime,mail/outbox/0\n2026-03-14 12:00:00,0\n2026-03-14 12:01:00,null\n2026-03-14 12:02:00,1.50 K\n",
	"Lag, last hour\n\nTime;mail - outbox - 0\n14.03.2026 12:00;0\n;\n14.03.2026 12:02;1.500\n",
	"Time\tgroup=mail, topic=outbox, partition=0\n3/14/2026 12:00 PM\t0\n3/14/2026 12:02 PM\t1,500\n",
	"Series;Time;Value\nmail:outbox:0;2026-03-14T13:00:00+01:00;0\nmail:outbox:0;2026-03-14T13:02:00+01:00;1500,00\n",
	"Time,consumergroup,topic,partition,Value,Note\n2026-03-14T12:01:00,mail,outbox,0.0,NaN,\n46095.5,mail,outbox,0.0,0,calm\n2026-03-14T12:02:00,mail,outbox,0.0,1500.0,paged\n",
	"Time (CET),mail/outbox/0\n2026-03-14 13:00,0\n2026-03-14 13:02,1500\n",
	"Time,consumergroup,topic,partition,Value\n2026-03-14 12:02,mail,outbox,0,1500\n2026-03-14 12:00,mail,outbox,0,0\n",
}

func TestOneHistorySavedInManyWays(t *testing.T) {
	for _, text := range sheets {
		set, _ := ft.Read(t, CSV, ft.Part("", text))
		ft.Equal(t, set.Snapshots, []evidence.Snapshot{lagAt(0, 0), lagAt(2, 1500)})
	}
}

func TestFreeLegends(t *testing.T) {
	for header, want := range map[string][]evidence.LagTotal{
		"Consumer lag,":                 {{Lag: 5}},
		"mail (topic: outbox),":         {{Group: "mail", Topic: "outbox", Lag: 5}},
		"mail-1 lag,news-2 lag":         {{Group: "mail-1", Lag: 5}, {Group: "news-2", Lag: 7}},
		"mail lag,messages per second":  {{Lag: 5}},
		"sum(kafka_consumergroup_lag),": {{Lag: 5}},
	} {
		set, _ := ft.Read(t, CSV, ft.Part("", "Time,"+header+"\n2026-03-14 12:00,5,7\n"))
		for i := range want {
			want[i].At = ft.Noon
		}
		ft.Equal(t, set.Totals, want)
	}
}

func TestAveragesKeepTheirFractions(t *testing.T) {
	set, _ := ft.Read(t, CSV, ft.Part("", "Time,Lag\n2026-03-14 12:00,1.750\n2026-03-14 12:01,0.5\n"))
	ft.Equal(t, set.Totals[0].Lag, 2)
}

func TestExportedLogIsNoHistory(t *testing.T) {
	if CSV.Detect("Time,Line,pid\n2026-03-14 12:00,poll timeout has expired,7\n") {
		t.Error("a log was taken for a lag history")
	}
}

const (
	early        = `{"offset":60,"timestamp":1773489480000,"lag":2}`
	late         = `{"offset":70,"timestamp":1773489540000,"lag":null}`
	burrowStatus = `{"error":false,"message":"consumer status returned","status":{"cluster":"c","group":"mail","partition_count":1,"partitions":[
{"topic":"outbox","partition":0,"owner":"/10.1.0.7","client_id":"a","start":` + early + `,"end":` + late + `,"current_lag":9}]}}`
	burrowDetail = `{"error":false,"message":"consumer detail returned","topics":{"outbox":[{"offsets":[null,` + early + `,` + late + `],
"owner":"/10.1.0.7","client_id":"a","current-lag":9}]},"request":{"url":"/v3/kafka/c/consumer/mail"}}`
)

func TestBurrow(t *testing.T) {
	want := []evidence.Snapshot{lagAt(-2, 2), lagAt(-1, 0), lagAt(0, 9)}
	want[0].EditRows(func(row *evidence.Offsets) { row.Committed = known(60) })
	want[1].Rows[0] = evidence.Offsets{Partition: outbox, Committed: known(70)}.Row()
	for i := range want[:2] {
		want[i].EditRows(func(row *evidence.Offsets) { row.Detail = &evidence.OffsetsDetail{CommittedAt: want[i].At} })
	}
	want[2].Rows[0] = evidence.Offsets{
		Partition: outbox, Committed: known(70), Lag: known(9), Member: "a_/10.1.0.7", ClientID: "a", Address: "10.1.0.7",
		Detail: &evidence.OffsetsDetail{CommittedAt: ft.Noon.Add(-time.Minute)},
	}.Row()
	for _, text := range []string{burrowStatus, burrowDetail} {
		set, _ := ft.Read(t, Burrow, ft.Part("", text))
		ft.Equal(t, set.Snapshots, want)
	}
	_, result := ft.Read(t, Burrow, ft.Part("", burrowStatus+"\n"+burrowStatus))
	ft.Warned(t, result, "no rate")
}

func FuzzLagHistory(f *testing.F) {
	var seeds []format.Part
	for _, text := range append([]string{joined, burrowStatus, burrowDetail}, sheets...) {
		seeds = append(seeds, ft.Part("", text))
	}
	ft.Fuzz(f, []format.Format{Prometheus, CSV, Burrow}, seeds...)
}

func TestAnUndatedAnswerOfBurrowsIsLaterThanItsCommits(t *testing.T) {
	for status, want := range map[string]time.Time{"OK": ft.Noon.Add(-time.Minute), "STOP": ft.Noon} {
		part := ft.Part("", strings.Replace(burrowStatus, `"owner"`, `"status":"`+status+`","owner"`, 1))
		part.Stamp = evidence.Stamp{}
		set, _ := ft.Read(t, Burrow, part)
		now := set.Snapshots[len(set.Snapshots)-1]
		ft.Equal(t, now.NotBefore, want)
		ft.Equal(t, now.Offsets()[0].Detail.Status == evidence.BurrowStop, status == "STOP")
	}
}
