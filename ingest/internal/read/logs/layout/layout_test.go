package layout

import (
	"fmt"
	"testing"
)

// Each line is followed by its stream, time, level, thread, logger and message.
var layouts = [][2]string{
	{"[2024-05-01 10:00:00,123] INFO [GroupCoordinator 1]: Hi (kafka.coordinator.Group)", "|2024-05-01T10:00:00.123|INFO||kafka.coordinator.Group|[GroupCoordinator 1]: Hi"},
	{"[2024-05-01 10:00:00,123] WARN [db|task-0] Hi (a.B:12)", "|2024-05-01T10:00:00.123|WARN|db|task-0|a.B|Hi"},
	{"2024-05-01 10:00:00.123  INFO 1 --- [           main] o.a.k.Client   : 500 records", "|2024-05-01T10:00:00.123|INFO|main|o.a.k.Client|500 records"},
	{"2024-05-01T10:00:00.123+02:00  WARN 1 --- [shop] [thread | orders] [0af7651916cd43dd-b7ad6b71] a.B : Hi", "|2024-05-01T10:00:00.123+02:00|WARN|thread | orders|a.B|Hi"},
	{"2024-05-01 10:00:00.123  INFO [shop,1a,2b] 1 --- [ntainer#0-0-C-1] essageContainer$Consumer : g.x: Hi", "|2024-05-01T10:00:00.123|INFO|ntainer#0-0-C-1|essageContainer$Consumer|g.x: Hi"},
	{"10:00:00.123 [main] INFO a.B -- (Re-)joining", "|day 0 10:00:00.123|INFO|main|a.B|(Re-)joining"},
	{"2024-05-01 10:00:00,123 - a.B - 879 [beat-thread | g] INFO  [] - Hi", "|2024-05-01T10:00:00.123|INFO|beat-thread | g|a.B|Hi"},
	{"2024-05-01 10:00:00,123 INFO  [a.B] (executor-1) Hi", "|2024-05-01T10:00:00.123|INFO|executor-1|a.B|Hi"},
	{"2024-05-01 10:00:00,123 INFO  a.B    [] - Hi", "|2024-05-01T10:00:00.123|INFO||a.B|Hi"},
	{"[WARN ] 2024-05-01 10:00:00.123 [shop] [lane-4-C-1] [Saver] - Hi", "|2024-05-01T10:00:00.123|WARN|lane-4-C-1||Hi"},
	{"2024-05-01 10:00:00|web-1|ERROR|pool-1-thread-2|a.B|Hi", "|2024-05-01T10:00:00|ERROR|pool-1-thread-2|a.B|Hi"},
	{"[main] INFO a.B - Hi", "||INFO|main|a.B|Hi"},
	{"24/05/01 10:00:00 INFO Fetcher: Hi", "|2024-05-01T10:00:00|INFO||Fetcher|Hi"},
	{"WARNING:kafka.coordinator:Hi there", "||WARN||kafka.coordinator|Hi there"},
	{"2024 May 01 10:00:09  | 2024-05-01 10:00:00,491 - kafka.conn - INFO - Hi", "|2024-05-01T10:00:00.491|INFO||kafka.conn|Hi"},
	{"[Sarama] 2024/05/01 10:00:00 consumer/broker/1 added", "|2024-05-01T10:00:00||||consumer/broker/1 added"},
	{"2024-05-01T10:00:00.123Z\tinfo\tpay/main.go:12\tHi", "|2024-05-01T10:00:00.123Z|INFO||pay/main.go|Hi"},
	{"W0501 10:00:00.123456 1 main.go:12] Hi", "|0000-05-01T10:00:00.123456|WARN|||Hi"},
	{"[10:00:00 WRN] Hi", "|day 0 10:00:00|WARN|||Hi"},
	{"01-May-2024 10:00:00.123 SEVERE [main] a.B Hi", "|2024-05-01T10:00:00.123|ERROR|main|a.B|Hi"},
	{"May 01, 2024 1:00:00 PM a.B run", "|2024-05-01T13:00:00|||a.B|run"},
	{"May 1, 2024 @ 10:00:00.123 Hi there", "|2024-05-01T10:00:00.123||||Hi there"},
	{"Wed May  1 10:00:00 UTC 2024 Hi there", "|2024-05-01T10:00:00Z||||Hi there"},
	{"[01/May/2024:10:00:00 +0530] Hi there", "|2024-05-01T10:00:00+05:30||||Hi there"},
	{"01.05.2024 10:00:00 ERROR Hi", "|2024-05-01T10:00:00|ERROR|||Hi"},
	{"2024年05月01日 10:00:00 INFO 耗时7ms", "|2024-05-01T10:00:00|INFO|||耗时7ms"},
	{"20240501 10:00:00:123 INFO Hi", "|2024-05-01T10:00:00.123|INFO|||Hi"},
	{"[ERROR]05-01 10:00:00 Hi", "|0000-05-01T10:00:00|ERROR|||Hi"},
	{"1714557600123 INFO Hi", "|2024-05-01T10:00:00.123Z|INFO|||Hi"},
	{"2024-05-01 10:00:00 Error sending 3 things", "|2024-05-01T10:00:00||||Error sending 3 things"},
	{"Error while it ran", "|||||Error while it ran"},
	{"%4|1714557600.123|MAXPOLL|c#consumer-1| Hi", "|2024-05-01T10:00:00.123Z|WARN||librdkafka|MAXPOLL|c#consumer-1| Hi"},
	{`time="2024-05-01T10:00:00Z" level=warning msg="Hi \"you\"" n=1`, `|2024-05-01T10:00:00Z|WARN|||Hi "you" n=1`},
	{`{"@timestamp":"2024-05-01T10:00:00Z","level":"ERROR","logger_name":"a.B","thread_name":"t","message":"\u8017\ud83d\ude00","stack_trace":"E\n\tat x"}`, "|2024-05-01T10:00:00Z|ERROR|t|a.B|耗😀\nE\n\tat x"},
	{`{"@timestamp":"2024-05-01T10:00:00Z","log":{"level":"WARN","logger":"a.B"},"process":{"pid":1,"thread":{"name":"t"}},"message":"Hi","error":{"type":"E","message":"m"}}`, "|2024-05-01T10:00:00Z|WARN|t|a.B|Hi\nE: m"},
	{`{"instant":{"epochSecond":1714557600,"nanoOfSecond":123000000},"thread":"t","level":"INFO","loggerName":"a.B","message":"Hi"}`, "|2024-05-01T10:00:00.123Z|INFO|t|a.B|Hi"},
	{`{"level":50,"time":1714557600123,"msg":"Hi"}`, "|2024-05-01T10:00:00.123Z|ERROR|||Hi"},
	{`{"log":"2024-05-01 12:00:00 \u001b[33mWARN\u001b[0m Hi\n","stream":"stdout","time":"2024-05-01T10:00:01.5Z"}`, "|2024-05-01T12:00:00+02:00|WARN|||Hi"},
	{`{"__REALTIME_TIMESTAMP":"1714557600000000","_HOSTNAME":"web","_PID":"7","MESSAGE":[72,105]}`, "web/7|2024-05-01T10:00:00Z||||Hi"},
	{"[pod/a/app] 2024-05-01T10:00:00.123456789Z 12:00:00 INFO Hi", "a/app|2024-05-01T10:00:00.123456Z|INFO|||Hi"},
	{"2024-05-01T10:00:00.1Z stderr F \tat a.B.c(B.java:1)", "|2024-05-01T10:00:00.1Z||||at a.B.c(B.java:1)"},
	{"2024-05-01 10:00 WARN Hi", "|2024-05-01T10:00:00|WARN|||Hi"},
	{"`INFO Hi`", "||INFO|||Hi"},
	{"web/app.log.2024-04-30:17:2024-05-01 10:00:00 INFO Hi", "web/app|2024-05-01T10:00:00|INFO|||Hi"},
	{"app.log.1-18-10:00:00 INFO Hi", "app|day 0 10:00:00|INFO|||Hi"},
	{"app.log-2024-05-01 10:00:00 INFO Hi", "app|2024-05-01T10:00:00|INFO|||Hi"},
	{"1234-2024-05-01 10:00:00 INFO Hi", "|2024-05-01T10:00:00|INFO|||Hi"},
	{"com.shop.log.FullException: Hi", "|||||com.shop.log.FullException: Hi"},
	{`[Nest] 7 - 01/05/2024, 1:00:00 PM ERROR [Kafka] Hi {"timestamp":"2024-05-01T10:00:00.5Z","logger":"kafkajs"}`, `|2024-05-01T10:00:00.5Z|ERROR|||Hi {"timestamp":"2024-05-01T10:00:00.5Z","logger":"kafkajs"}`},
	{"pay_1   | INFO Hi", "pay_1||INFO|||Hi"},
	{"2024-05-01T10:00:00+0200 web java[7]: Hi", "web java[7]|2024-05-01T10:00:00+02:00||||Hi"},
	{"May  1 10:00:00 web java[7]: 2024-05-01 10:00:00 INFO Hi", "web java[7]|2024-05-01T10:00:00|INFO|||Hi"},
}

func TestLayouts(t *testing.T) {
	for _, test := range layouts {
		var parser Parser
		var line Line
		parser.Parse(test[0], &line)
		stamp, _ := line.Stamp.MarshalText()
		if got := fmt.Sprintf("%s|%s|%s|%s|%s|%s", line.Stream, stamp, line.Level, line.Thread, line.Logger, line.Message); got != test[1] {
			t.Errorf("%s\n got %q\nwant %q", test[0], got, test[1])
		}
	}
}

func TestAStampIsReadAlikeAfterOneOfTheSameDay(t *testing.T) {
	var warm Parser
	for _, clock := range []string{" 10:00:00", "T23:59:60", " 24:00:00", " 10:60:00", " 1:00:00", " 10:00:001", "_10:00:00", " 10:00"} {
		for _, fraction := range []string{"", ".", ".5", ",123", ":123", ".123456789"} {
			for _, rest := range []string{"", "Z x", "+02:00", " -0330 x", " UTC", " PM", "am x", " amber", " [main]", " - x"} {
				text := "2024-05-01" + clock + fraction + rest
				want, wantLength := new(Parser).scanStamp(text)
				if got, length := warm.scanStamp(text); got != want || length != wantLength {
					t.Errorf("%q: %v in %d bytes, want %v in %d", text, got, length, want, wantLength)
				}
			}
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, test := range layouts {
		f.Add(test[0])
	}
	f.Fuzz(func(t *testing.T, raw string) {
		var parser Parser
		var line Line
		if parser.Parse(raw, &line); line.Stamp.IsZero() {
			return
		}
		var again Stamp
		text, _ := line.Stamp.MarshalText()
		if err := again.UnmarshalText(text); err != nil || again != line.Stamp {
			t.Errorf("%+v is stored as %s, and read as %+v: %v", line.Stamp, text, again, err)
		}
	})
}
