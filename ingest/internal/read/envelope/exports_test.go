package envelope_test

import (
	"archive/zip"
	"bufio"
	"fmt"
	"io"
	"math/rand/v2"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/lagmortem/lagmortem/ingest"
	"github.com/lagmortem/lagmortem/ingest/internal/read/envelope"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

var nine = time.Date(2026, 3, 14, 9, 0, 0, 0, time.UTC)

const (
	client = "[Consumer clientId=consumer-billing-1, groupId=billing] "
	joins  = client + "Successfully joined group with generation 4"
	thrown = `java.lang.IllegalStateException: no rate for "XTS" at postgres://shop:SECRET1@db/rates`
)

// twoReplicas log alike, and one fails while the other joins.
func twoReplicas() (lines []line) {
	add := func(pod string, second int, texts ...string) {
		at := nine.Add(time.Duration(second) * time.Second)
		texts[0] = at.Format("2006-01-02 15:04:05.000") + " [worker-1] " + texts[0]
		for i, text := range texts {
			lines = append(lines, line{pod, "app", text, at.Add(time.Duration(i+1) * time.Microsecond), i == 0})
		}
	}
	const info = "INFO o.a.k.c.c.internals.ConsumerCoordinator - "
	add("billing-0", 0, info+client+"Subscribed to topic(s): invoices")
	add("billing-0", 0, info+joins)
	add("billing-0", 5, "ERROR com.example.Billing - Failed to process record topic=invoices partition=1 offset=7", thrown,
		"\tat com.example.Rates.find(Rates.java:12)", "\tat com.example.Billing.run(Billing.java:30)")
	add("billing-1", 5, info+joins)
	add("billing-1", 9, info+client+"Adding newly assigned partitions: invoices-0")
	return inTimeOrder(lines)
}

const ofTwoReplicas = `billing-0 09:00:00 subscribed
billing-0 09:00:00 joined
billing-0 09:00:05 handler-failed com.example.Rates.find
billing-1 09:00:05 joined
billing-1 09:00:09 assigned`

// told words each event, by pod and then in order.
func told(set *evidence.Set) string {
	events := slices.Clone(set.Events)
	slices.SortStableFunc(events, func(a, b evidence.Event) int {
		if a.Pod != b.Pod {
			return strings.Compare(a.Pod, b.Pod)
		}
		return a.Position() - b.Position()
	})
	return strings.TrimSpace(text(events, func(e evidence.Event) string {
		return strings.TrimSpace(fmt.Sprint(e.Pod, " ", e.At.Format(time.TimeOnly), " ", e.Kind, " ", e.Frame))
	}))
}

func read(t *testing.T, options ingest.Options, content string) *evidence.Set {
	t.Helper()
	return evidence.Open(open(t, options, content).Evidence())
}

func warnings(set *evidence.Set) string { return strings.Join(set.Sources[0].Warnings, "\n") }

func expect(t *testing.T, what, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("%s:\n%s\nwant:\n%s", what, got, want)
	}
}

func contains(t *testing.T, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) {
		t.Errorf("%q is not in %q", want, got)
	}
}

func TestEveryShapeGivesTheSameEvents(t *testing.T) {
	for _, shape := range shapes {
		t.Run(shape.name, func(t *testing.T) {
			clean := shape.write(twoReplicas())
			for how, export := range map[string]string{
				"clean":  clean,
				"CRLF":   strings.ReplaceAll(clean, "\n", "\r\n"),
				"titled": "Logs of billing\n\n" + strings.TrimPrefix(clean, "\ufeff"),
				"fenced": "```\n" + strings.TrimPrefix(clean, "\ufeff") + "\n```\n",
				"among commands": "ops@jump:~$ cd /tmp\nops@jump:~$ cat export\n" + strings.TrimPrefix(clean, "\ufeff") +
					"\nops@jump:~$ exit\n",
			} {
				set := read(t, ingest.Options{}, export)
				expect(t, how, told(set), ofTwoReplicas)
				expect(t, how+", warnings", warnings(set), "")
				inFile := strings.Split(export, "\n")
				for _, e := range set.Events {
					if start := e.Text[:len("2026-03-14 09:00:00.000 [worker-1] INFO")]; !strings.Contains(inFile[e.Line-1], start) {
						t.Errorf("%s: %q is said to be on line %d: %s", how, e.Text, e.Line, inFile[e.Line-1])
					}
				}
			}
		})
	}
}

func TestLabelsAndPodsOutlastTheMemoryOfTheirRows(t *testing.T) {
	lines := twoReplicas()
	for i := range 2000 {
		at := nine.Add(time.Duration(10+i) * time.Second)
		served := at.Format(time.DateTime) + " INFO served " + strings.Repeat("x", 2000)
		lines = append(lines, line{fmt.Sprint("billing-", i%2), "app", served, at, true})
	}
	for _, name := range []string{"loki", "kibana-csv"} {
		expect(t, name, told(read(t, ingest.Options{}, shapeNamed(name).write(lines))), ofTwoReplicas)
	}
}

func TestABundleKeepsAnExportWithoutItsSecrets(t *testing.T) {
	for _, name := range []string{"loki", "google-cloud", "splunk-csv"} {
		original := open(t, ingest.Options{}, shapeNamed(name).write(twoReplicas()))
		places := func(b *ingest.Bundle) string {
			return text(evidence.Open(b.Evidence()).Events, func(e evidence.Event) string { return fmt.Sprint(e.Kind, e.Line, e.Sequence) })
		}
		for _, options := range []ingest.WriteOptions{{}, {MaxSize: 1}, {KeyFile: filepath.Join(t.TempDir(), "key")}} {
			var zipped strings.Builder
			_, err := original.Write(&zipped, options)
			must(t, err)
			reopened := open(t, ingest.Options{}, zipped.String())
			expect(t, name, places(reopened), places(original))
			content := unzipped(t, zipped.String())
			if strings.Contains(content, "SECRET1") || options.KeyFile != "" && strings.Contains(content, "billing-0") {
				t.Errorf("%s, %+v: a secret or a name is left in:\n%s", name, options, content)
			}
			if options.KeyFile == "" {
				expect(t, name, told(evidence.Open(reopened.Evidence())), ofTwoReplicas)
				expect(t, name, verdicts(reopened.Evidence()), verdicts(original.Evidence()))
			}
		}
	}
}

func unzipped(t *testing.T, zipped string) string {
	archive, err := zip.NewReader(strings.NewReader(zipped), int64(len(zipped)))
	must(t, err)
	return text(archive.File, func(file *zip.File) string {
		content, err := file.Open()
		must(t, err)
		all, err := io.ReadAll(content)
		must(t, err)
		return string(all)
	})
}

func TestLinesMayEndInCRAlone(t *testing.T) {
	for _, name := range []string{"splunk-csv", "logcli", "stern-json"} {
		export := strings.ReplaceAll(shapeNamed(name).write(twoReplicas()), "\n", "\r")
		expect(t, name, told(read(t, ingest.Options{}, export)), ofTwoReplicas)
	}
}

func TestAnExportOfASearchThatFoundNothingSaysSo(t *testing.T) {
	for _, name := range []string{"splunk-csv", "kibana-csv", "grafana-csv", "datadog-csv"} {
		_, err := ingest.Collect(t.Context(), ingest.Options{Stdin: strings.NewReader(shapeNamed(name).write(nil))}, "-")
		contains(t, fmt.Sprint(err), "an export with no log entries in it")
	}
}

func TestATraceStaysUprightInASearchForTheNewest(t *testing.T) {
	lines := twoReplicas()
	slices.SortStableFunc(lines, func(a, b line) int { return strings.Compare(b.iso(), a.iso()) })
	export := table("@timestamp,pod,message", lines, func(l line) []string { return []string{l.iso(), l.pod, l.text} })
	expect(t, "events", told(read(t, ingest.Options{}, export)), ofTwoReplicas)
}

func TestFieldsThatWereParsedOutOfALineAreRead(t *testing.T) {
	const trace = `java.lang.IllegalStateException: no rate\n\tat com.example.Rates.find(Rates.java:12)`
	for name, export := range map[string]string{
		"a shipper's": `{"@timestamp":"2026-03-14T09:00:05Z","log":{"level":"ERROR","offset":99},"kubernetes":{"pod_name":"billing-0"},` +
			`"thread_name":"worker-1","message":"Failed to process record","topic":"invoices","partition":1,"offset":7,` +
			`"stack_trace":"` + trace + `"}`,
		"Google's": `[{"insertId":"a","timestamp":"2026-03-14T09:00:05Z","severity":"ERROR","resource":{"labels":{"pod_name":"billing-0"}},` +
			`"jsonPayload":{"thread":"worker-1","message":"Failed to process record","topic":"invoices","partition":1,"offset":7,` +
			`"exception":"` + trace + `"}}]`,
		"OTLP's": `{"resourceLogs":[{"resource":{"attributes":[{"key":"k8s.pod.name","value":{"stringValue":"billing-0"}}]},` +
			`"scopeLogs":[{"scope":{"name":"com.example.Billing"},"logRecords":[{"timeUnixNano":"1773478805000000000",` +
			`"severityText":"ERROR","body":{"stringValue":"Failed to process record topic=invoices partition=1 offset=7"},"attributes":[` +
			`{"key":"thread.name","value":{"stringValue":"worker-1"}},` +
			`{"key":"exception.stacktrace","value":{"stringValue":"` + trace + `"}}]}]}]}]}`,
	} {
		set := read(t, ingest.Options{}, export)
		expect(t, name, told(set), "billing-0 09:00:05 handler-failed com.example.Rates.find")
		for _, e := range set.Events {
			expect(t, name, fmt.Sprint(e.Thread, " ", e.Offset.Value), "worker-1 7")
		}
	}
}

func TestWhatAnExportLacksIsSaid(t *testing.T) {
	const (
		record = "2026-03-14 09:00:00.000 [worker-1] INFO o.a.k.c.c.internals.ConsumerCoordinator - " + joins
		hit    = `{"_source":{"@timestamp":"2026-03-14T09:00:00Z","pod":"billing-0","message":"` + record + `"}}`
		event  = `{"logStreamName":"app/billing/7f3a","timestamp":1773478800000,"message":"` + record + `"}`
		row    = `2026-03-14T09:00:00Z,billing-0,"` + record + "\"\n"
	)
	hundred := make([]line, 100)
	for i := range hundred {
		hundred[i] = line{pod: "billing-0", text: record, at: nine.Add(time.Duration(i) * time.Millisecond)}
	}
	for _, test := range []struct{ export, want string }{
		{`{"hits":{"total":{"value":2500,"relation":"eq"},"hits":[` + hit + `]}}`, "1 of the 2,500 entries that were found, so the onset"},
		{`{"hits":{"hits":[` + hit + `],"total":7}}`, "1 of the 7 entries"},
		{`{"timed_out":true,"hits":{"hits":[` + hit + `]}}`, "its search did not finish"},
		{`{"events":[` + event + `],"NextToken":"abc"}`, "a further page"},
		{`{"events":[` + event + `],"nextToken":"abc"}{"events":[]}`, ""},
		{compact(loki(hundred)), "exactly 100 entries, a limit at which Loki stops, so the onset may be missing"},
		{compact(loki(hundred[1:])), ""},
		{
			"Common labels: {\"pod\":\"billing-0\"}\nLine limit: \"1000 reached, received logs cover 40%\"\n\n\n" +
				"2026-03-14 10:00:00.000\t" + record, "Grafana's limit of 1000 lines, so the onset may be missing",
		},
		{"1773478800000\t2026-03-14T09:00:00.000Z\t" + record, "it names no pod, so the replicas can't be told apart"},
		{"Date,Host,Content\n" + row, "replicas on one host can't be told apart"},
		{`{"hits":{"hits":[` + hit + `,{"_source":{"mess`, "cut off or damaged after line 1"},
		{`{"hits":{"hits":[` + hit + `,{"_source":{"pod":"billing-0"}}]}}`, "left out 1 row with no message"},
		{"Date,Pod,Message\n" + row + "2026-03-14T09:00:01Z,billing-0\n", "1 row that did not fit the rest; the first is on line 3"},
		{"Date,Pod,Message\n" + row + "soon,billing-0,ready\n", "the time of 1 row could not be read"},
		{"Date;Pod;Message\n14.03.2026 09:00:00;billing-0;" + joins, "its times name no zone, and were read as UTC"},
	} {
		set := read(t, ingest.Options{}, test.export)
		if contains(t, warnings(set), test.want); test.want == "" {
			expect(t, "warnings", warnings(set), "")
		}
		contains(t, told(set), "09:00:00 joined")
	}
}

func TestAFlagPicksAmongColumns(t *testing.T) {
	export := table("Time,Pod,before,after", twoReplicas(), func(l line) []string {
		return []string{l.iso(), l.pod, l.wall() + " [main] INFO com.example.Proxy - passed a line on", l.text}
	})
	_, err := ingest.Collect(t.Context(), ingest.Options{Stdin: strings.NewReader(export)}, "-")
	contains(t, fmt.Sprint(err), "give --message-column with one of: Time, Pod, before, after")
	expect(t, "events", told(read(t, ingest.Options{MessageColumn: "After"}, export)), ofTwoReplicas)

	other := read(t, ingest.Options{MessageColumn: "After"}, shapeNamed("splunk-csv").write(twoReplicas()))
	contains(t, warnings(other), `it has no column "After"`)
}

func TestNanosecondsThatASpreadsheetRoundedAreNotUsed(t *testing.T) {
	export := table("pod,Time,Line,tsNs", newestFirst(twoReplicas()), func(l line) []string {
		return []string{l.pod, l.wall(), l.text, "1.77348E+18"}
	})
	expect(t, "events", told(read(t, ingest.Options{}, export)), ofTwoReplicas)
}

func TestAnExportThatIsDamagedAtItsStartIsRefused(t *testing.T) {
	export := strings.Replace(shapeNamed("elasticsearch").write(twoReplicas()), `"_id":`, `"_score":NaN,"_id":`, 1)
	_, err := ingest.Collect(t.Context(), ingest.Options{Stdin: strings.NewReader(export)}, "-")
	contains(t, fmt.Sprint(err), "not valid JSON: its line 1 has an invalid character 'N'")
}

func TestNamesakesInTwoNamespacesStayApart(t *testing.T) {
	set := read(t, ingest.Options{}, "Date,namespace,pod,message\n"+
		"2026-03-14T09:00:00Z,shop,billing-0,\""+joins+"\"\n2026-03-14T09:00:01Z,staging,billing-0,\""+joins+"\"\n")
	expect(t, "events", told(set), "billing-0 09:00:00 joined\nstaging.billing-0 09:00:01 joined")
}

func TestOtherEvidenceIsNoExport(t *testing.T) {
	for _, head := range []string{
		"2026-03-14 09:00:00,123 INFO [main] started, with message, time\n" + shapeNamed("loki").write(twoReplicas()),
		`{"@timestamp":"2026-03-14T09:00:00Z","level":"INFO","line":42,"message":"started","hostname":"app-1"}` + "\n",
		`{"log":"started\n","stream":"stdout","time":"2026-03-14T09:00:00.1Z"}` + "\n",
		`{"status":"success","data":{"resultType":"matrix","result":[{"metric":{"pod":"billing-0"},"values":[[1773478800,"7"]]}]}}`,
		"Time,pod,lag\n2026-03-14 09:00:00,billing-0,7\n",
		"2026-03-14T09:00:00.123Z\tINFO\tconsumer/main.go:12\tstarted\n",
		"2026-03-14T09:00:00.123456+00:00 app-1 billing[42]: 2026-03-14 09:00:00 INFO started\n",
		"worker-1 info 2026-03-14 09:00:00 started to poll\n",
		"billing-1 invoices 0 100 120 20 consumer-1 /192.0.2.1 client-1\n",
	} {
		if envelope.Detect(head, envelope.Options{}) != nil {
			t.Errorf("taken for an export: %s", head)
		}
	}
}

func TestAnEntryWithoutEndIsRefused(t *testing.T) {
	for _, name := range []string{"loki", "splunk-csv", "stern", "stern-json"} {
		head := shapeNamed(name).write(twoReplicas())
		endless := io.MultiReader(strings.NewReader(head+`"`), letters{})
		_, _, err := envelope.Detect(head, envelope.Options{}).Reduce(endless)
		contains(t, fmt.Sprint(err), "over the limit of 8.0 MB for one entry")
	}
}

func TestALargeReplyOnOneLineIsNotHeld(t *testing.T) {
	const hits, start = 100_000, `{"hits":{"hits":[`
	reply, sink := io.Pipe()
	var grown uint64
	hit := func(i int) string {
		return `{"_source":{"@timestamp":` + strconv.Itoa(1773478800000-i) + `,"pod":{"name":"a-0"},"message":"INFO served"}},`
	}
	go func() {
		out, before := bufio.NewWriter(sink), liveHeap()
		_, _ = out.WriteString(start) // Flush tells of any error
		for i := range hits {
			_, _ = out.WriteString(hit(i))
		}
		grown = max(liveHeap(), before) - before
		_, _ = out.WriteString(strings.TrimSuffix(hit(hits), ",") + "]}}")
		sink.CloseWithError(out.Flush())
	}()
	reduced, warned, err := envelope.Detect(start+hit(0), envelope.Options{}).Reduce(reply)
	must(t, err)
	expect(t, "lines and warnings", fmt.Sprint(reduced.Totals.Lines, warned), "100001 []")
	if grown > 25e6 { // two runs; the hits' values alone would take 40 MB
		t.Errorf("%d bytes are held", grown)
	}
}

func liveHeap() uint64 {
	var memory runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&memory)
	return memory.HeapAlloc
}

func TestDamageNeverLeadsOutsideTheFile(t *testing.T) {
	const marks = "\"{}[],:\n\t 0"
	random := rand.New(rand.NewPCG(1, 2))
	for _, shape := range shapes {
		for range 20 {
			damaged := []byte(shape.write(twoReplicas()))
			damaged[random.IntN(len(damaged))] = marks[random.IntN(len(marks))]
			file := string(damaged[:len(damaged)-random.IntN(len(damaged)/2)])
			export := envelope.Detect(file, envelope.Options{})
			if export == nil {
				continue
			}
			reduced, _, err := export.Reduce(strings.NewReader(file))
			if err != nil {
				continue
			}
			for _, record := range reduced.Records {
				if at := reduced.Places.InFile(record.Line); at < 1 || at > strings.Count(file, "\n")+1 {
					t.Errorf("%s: a record is said to be on line %d of:\n%s", shape.name, at, file)
				}
			}
		}
	}
}

type letters struct{}

func (letters) Read(p []byte) (int, error) { return copy(p, strings.Repeat("a", len(p))), nil }
