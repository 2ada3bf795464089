package logs

import (
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lagmortem/lagmortem/ingest/internal/read/format"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

func reduce(t testing.TB, text string) *Reduced {
	t.Helper()
	reduced, err := Reduce(strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return reduced
}

func encode(t testing.TB, reduced *Reduced) string {
	t.Helper()
	encoded, err := reduced.Encode()
	if err != nil {
		t.Fatal(err)
	}
	return encoded
}

// readStored reads a log as a bundle gives it back.
func readStored(t testing.TB, reduced *Reduced, options ReadOptions) (*evidence.Set, format.Result) {
	t.Helper()
	decoded, err := Decode(encode(t, reduced))
	if err != nil {
		t.Fatal(err)
	}
	if !reflect.DeepEqual(decoded, reduced) {
		t.Fatalf("decoded %+v\nencoded %+v", decoded, reduced)
	}
	set := &evidence.Set{}
	return set, Read(decoded, options, set)
}

func read(t testing.TB, text string) *evidence.Set {
	t.Helper()
	set, _ := readStored(t, reduce(t, text), ReadOptions{})
	return set
}

// sample is a paragraph of a file in testdata.
type sample struct {
	log  string
	want []string
}

func samples(t testing.TB) []sample {
	t.Helper()
	var all []sample
	for _, name := range []string{"testdata/java.txt", "testdata/others.txt", "testdata/errors.txt", "testdata/surroundings.txt", "testdata/libraries.txt"} {
		data, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		for _, paragraph := range strings.Split(strings.ReplaceAll(strings.TrimSpace(string(data)), "\r", ""), "\n\n")[1:] {
			parts := strings.Split(paragraph, "\n=> ")
			all = append(all, sample{log: parts[0] + "\n", want: parts[1:]})
		}
	}
	return append(all, recorded(t)...)
}

func fieldsOf(e evidence.Event) map[string]string {
	known := func(value any, known bool) string {
		if !known {
			return ""
		}
		return fmt.Sprint(value)
	}
	return map[string]string{
		"line": fmt.Sprint(e.Line), "at": e.At.Format(time.TimeOnly), "rough": fmt.Sprint(e.Rough),
		"thread": e.Thread, "client": string(e.Client), "framework": string(e.Framework),
		"group": e.Group, "id": e.ClientID, "instance": e.InstanceID, "member": e.Member, "topics": strings.Join(e.Topics, ","),
		"partitions": strings.ReplaceAll(strings.Trim(fmt.Sprint(e.Partitions), "[]"), " ", ","),
		"offset":     known(e.Offset.Value, e.Offset.Known), "generation": known(e.Generation.Value, e.Generation.Known),
		"members": known(e.Members.Value, e.Members.Known), "limit": e.Limit.String(), "duration": e.Duration.String(),
		"detail": e.Detail, "frame": e.Frame, "location": e.Location, "runtime": string(e.Runtime), "ended": fmt.Sprint(e.EndedProcess),
		"reason": string(e.Reason), "on": string(e.WaitsOn.Kind), "name": e.WaitsOn.Name, "address": e.WaitsOn.Address,
		"active": known(e.WaitsOn.Active.Value, e.WaitsOn.Active.Known), "waiting": known(e.WaitsOn.Waiting.Value, e.WaitsOn.Waiting.Known),
		"broker": known(e.Broker.Value, e.Broker.Known), "via": e.BrokerAddress,
		"code": known(e.ExitCode.Value, e.ExitCode.Known), "end": known(e.EndOffset.Value, e.EndOffset.Known),
	}
}

func kindsOf(events []evidence.Event) []evidence.EventKind {
	var kinds []evidence.EventKind
	for _, e := range events {
		kinds = append(kinds, e.Kind)
	}
	return kinds
}

// check compares the events with the sample's, apart from the ignored fields.
func (s sample) check(t *testing.T, events []evidence.Event, ignored string) {
	t.Helper()
	if len(events) != len(s.want) {
		t.Errorf("%sgave %v, want %q", s.log, kindsOf(events), s.want)
		return
	}
	for i, want := range s.want {
		words, got := strings.Fields(want), fieldsOf(events[i])
		if string(events[i].Kind) != words[0] {
			t.Errorf("%sevent %d is %s, want %s", s.log, i+1, events[i].Kind, words[0])
		}
		for _, word := range words[1:] {
			key, value, _ := strings.Cut(word, "=")
			if have, ok := got[key]; !ok || strings.ReplaceAll(have, " ", "_") != value && !slices.Contains(strings.Fields(ignored), key) {
				t.Errorf("%s%s has %s=%q, want %q", s.log, words[0], key, have, value)
			}
		}
	}
}

func TestMessages(t *testing.T) {
	for _, s := range samples(t) {
		s.check(t, read(t, s.log).Events, "")
		if len(s.want) > 0 && !Detect(s.log) {
			t.Errorf("not detected:\n%s", s.log)
		}
	}
}

func TestMessagesAsPeopleSaveThem(t *testing.T) {
	prefixed := func(prefix string) func(string) string {
		return func(log string) string {
			return prefix + strings.ReplaceAll(strings.TrimSuffix(log, "\n"), "\n", "\n"+prefix)
		}
	}
	for name, change := range map[string]func(string) string{
		"CRLF":            func(log string) string { return strings.ReplaceAll(log, "\n", "\r\n") },
		"CR":              func(log string) string { return strings.ReplaceAll(log, "\n", "\r") },
		"byte-order mark": func(log string) string { return "\ufeff" + log },
		"spaces for tabs": func(log string) string { return strings.ReplaceAll(log, "\t", "    ") },
		"no-break spaces": func(log string) string { return strings.ReplaceAll(log, " ", "\u00a0") },
		"no indentation":  func(log string) string { return strings.ReplaceAll(log, "\t", "") },
		"blank lines":     func(log string) string { return strings.ReplaceAll(log, "\n", "\n\n") },
		"colours":         func(log string) string { return strings.ReplaceAll(log, "INFO ", "\x1b[32mINFO\x1b[0m ") },
		"indented":        prefixed("    "),
		"quoted":          prefixed("> "),
		"grep":            prefixed("app.log:17:"),
		"compose":         prefixed("pay-1  | "),
		"kubectl":         prefixed("[pod/pay-7d9/app] "),
		"CRI":             prefixed("2024-05-01T10:00:00.000000001Z stdout F "),
		"journald":        prefixed("May 01 10:00:00 web-1 java[42]: "),
		"Docker": func(log string) (wrapped string) {
			for line := range strings.Lines(log) {
				wrapped += fmt.Sprintf(`{"log":%q,"stream":"stdout","time":"2024-05-01T10:00:00.000000001Z"}`+"\n", line)
			}
			return wrapped
		},
	} {
		t.Run(name, func(t *testing.T) {
			for _, s := range samples(t) {
				s.check(t, read(t, change(s.log)).Events, "line at rough")
			}
		})
	}
}

func TestDroppingApplicationTextKeepsEvents(t *testing.T) {
	for _, s := range samples(t) {
		reduced := reduce(t, s.log)
		reduced.DropApplicationText()
		set, _ := readStored(t, reduced, ReadOptions{})
		s.check(t, set.Events, "detail name address")
	}
}

func TestDroppingApplicationTextLeavesNoData(t *testing.T) {
	reduced := reduce(t, `10:00:00 [w-0-C-1] [alice] INFO com.shop.Pay - Paid for alice, took 7 ms
10:00:01 [w-0-C-1] ERROR com.shop.Pay - No card for alice at offset=4
com.shop.CardException: alice has none
	at com.shop.Pay.on(Pay.java:9)
Caused by: java.net.ConnectException: Connection refused for alice
10:00:02 [w-0-C-1] ERROR o.s.k.l.Handler - Backoff none exhausted for ConsumerRecord(topic = pay, partition = 0, offset = 4, value = alice)
10:00:02 [w-0-C-1] DEBUG o.s.k.l.Adapter - Processing [GenericMessage [payload=alice]]
10:00:02 [w-0-C-1] INFO com.shop.Pay - Committed offset 5 for alice
10:00:03 [beat] WARN o.a.k.c.Coordinator - consumer poll timeout has expired.
{"level":"WARN","message":"odd order","user":"alice"}
10:00:04 [main] INFO o.a.k.c.ConsumerConfig - ConsumerConfig values:
	max.poll.records = 7
	ssl.keystore.location = /home/alice/keys
`)
	reduced.DropApplicationText()
	if encoded := encode(t, reduced); strings.Contains(encoded, "alice") {
		t.Error(encoded)
	}
	set, _ := readStored(t, reduced, ReadOptions{})
	if got := set.Activities[0].Stated.Max; got != 7*time.Millisecond || set.Settings[0].Values["max.poll.records"].Line != 12 {
		t.Errorf("record time %v, settings %v", got, set.Settings)
	}
}

func TestRedactReachesEveryString(t *testing.T) {
	reduced := reduce(t, `[pod/SECRET/app] 10:00:00 [SECRET-C-1] INFO a.B - SECRET topic=SECRET partition=1 offset=2 took 7 ms
[pod/SECRET/app] 10:00:01 [SECRET] WARN a.B - SECRET poll timeout has expired
[pod/SECRET/app] "SECRET" #1 prio=5 tid=0x1 nid=0x2 runnable
`)
	if len(reduced.Records)*len(reduced.Activities)*len(reduced.Context)*len(reduced.Dumps) != 1 {
		t.Fatalf("want one of each: %+v", reduced)
	}
	reduced.Redact(func(text string) string { return strings.ReplaceAll(text, "SECRET", "x") })
	if all := fmt.Sprintf("%+v", reduced); strings.Contains(all, "SECRET") {
		t.Error(all)
	}
}

func TestConfigDump(t *testing.T) {
	for name, log := range map[string]string{
		"lines":    "[2024-05-01 10:00:00,000] INFO ConsumerConfig values: \n\tgroup.id = pay\n\tgroup.instance.id = null\n\tmax.poll.records = 7\n (org.apache.kafka.clients.consumer.ConsumerConfig)\n",
		"pasted":   "ConsumerConfig values:\ngroup.id = pay\n\ngroup.instance.id = null\nmax.poll.records = 7\n",
		"JSON":     `{"level":"INFO","message":"ConsumerConfig values: \n\tgroup.id = pay\n\tgroup.instance.id = null\n\tmax.poll.records = 7\n"}`,
		"one line": "INFO ConsumerConfig values: #012#011group.id = pay#012#011group.instance.id = null#012#011max.poll.records = 7#012",
	} {
		set := read(t, log)
		if len(set.Settings) != 1 || len(set.Events) != 0 {
			t.Fatalf("%s: %+v", name, set)
		}
		if got := set.Settings[0]; got.Form != evidence.ConfigDump || len(got.Values) != 2 ||
			got.Values["group.id"].Value != "pay" || got.Values["max.poll.records"].Value != "7" {
			t.Errorf("%s: %+v", name, got)
		}
	}
}

func TestALevelAsAValueDoesNotEndAConfigDump(t *testing.T) {
	set := read(t, "INFO ConsumerConfig values:\n\tmetrics.recording.level = INFO\n\tsession.timeout.ms = 3000\n")
	if values := set.Settings[0].Values; values["metrics.recording.level"].Value != "INFO" || values["session.timeout.ms"].Value != "3000" {
		t.Errorf("%+v", values)
	}
}

func TestTimes(t *testing.T) {
	tokyo := time.FixedZone("", 9*3600)
	reference := time.Date(2025, 1, 2, 8, 0, 0, 0, time.UTC)
	for _, test := range []struct {
		name, log   string
		first, last string
		assumed     bool
	}{
		{"given zone", "2024-05-01 10:00:00 WARN a\n2024-05-01 11:00:00 INFO b\n", "2024-05-01T01:00:00Z", "2024-05-01T02:00:00Z", true},
		{"own zone", "2024-05-01T10:00:00+02:00 INFO a\n", "2024-05-01T08:00:00Z", "2024-05-01T08:00:00Z", false},
		{"collector's zone", "2024-05-01T10:00:02.000000001Z 2024-05-01 15:30:00 WARN a\n", "2024-05-01T10:00:00Z", "2024-05-01T10:00:00Z", false},
		{"start time", "2024-05-01 05:00:00 INFO a\n2024-05-01 06:00:00 INFO Kafka startTimeMs: 1714557599700\n", "2024-05-01T09:00:00Z", "2024-05-01T10:00:00Z", false},
		{"start time dates the day", "12:00:00 INFO Kafka startTimeMs: 1714557599700\n01:00:00 WARN a\n", "2024-05-01T10:00:00Z", "2024-05-01T23:00:00Z", false},
		{"midnight", "23:59:00 WARN a\n00:01:00 WARN b\n", "2025-01-01T14:59:00Z", "2025-01-01T15:01:00Z", true},
		{"new year", "Dec 31 23:00:00 WARN a\nJan  1 10:00:00 WARN b\n", "2024-12-31T14:00:00Z", "2025-01-01T01:00:00Z", true},
		{"day first, shown later", "02/05/2024 10:00:00 WARN a\n13/05/2024 10:00:00 WARN b\n", "2024-05-02T01:00:00Z", "2024-05-13T01:00:00Z", true},
	} {
		_, result := readStored(t, reduce(t, test.log), ReadOptions{Zone: tokyo, Reference: reference})
		first, last := result.From.Format(time.RFC3339), result.To.Format(time.RFC3339)
		if first != test.first || last != test.last || result.AssumedZone != test.assumed {
			t.Errorf("%s: from %s to %s, zone assumed: %v", test.name, first, last, result.AssumedZone)
		}
	}
}

func TestNeedsReference(t *testing.T) {
	for log, want := range map[string]bool{
		"10:00:00 WARN a": true, "May  1 10:00:00 WARN a": true, "2024-05-01 10:00:00 WARN a": false, "WARN a": false,
		"10:00:00 INFO Kafka startTimeMs: 1714557599700": false,
	} {
		if NeedsReference(reduce(t, log)) != want {
			t.Errorf("%q: want %v", log, want)
		}
	}
}

func TestOwnZone(t *testing.T) {
	zone := OwnZone(reduce(t, "2024-05-01 06:00:00 INFO Kafka startTimeMs: 1714557599700\n"))
	if _, offset := time.Unix(0, 0).In(zone).Zone(); offset != -4*3600 {
		t.Errorf("offset %d", offset)
	}
	if zone := OwnZone(reduce(t, "2024-05-01 06:00:00 INFO a\n")); zone != nil {
		t.Errorf("zone %v from nothing", zone)
	}
}

func TestResult(t *testing.T) {
	log := "01/02/2024 10:00:00 INFO a\n\n01/02/2024 10:00:01 ERROR b\njava.io.IOException: c\n\tat a.B.c(B.java:1)\n" + `{"level":"WARN","message":"cut o` + "\n"
	set, result := readStored(t, reduce(t, log), ReadOptions{File: "app.log", FirstLine: 11, Stream: "app"})
	if result.Records != 3 || result.BadLines != 1 || len(result.Warnings) != 2 ||
		!strings.Contains(result.Warnings[0], "line 16") || !strings.Contains(result.Warnings[1], "day first or month first") {
		t.Errorf("%+v", result)
	}
	if e := set.Events[0]; e.File != "app.log" || e.Line != 13 || e.Stream != "app" || e.Text != "01/02/2024 10:00:01 ERROR b … java.io.IOException: c" {
		t.Errorf("%+v", e)
	}
}

func TestDetectSaysNo(t *testing.T) {
	for _, text := range []string{
		"",
		"We saw a CommitFailedException last night.\nThen the connection was refused, an error of some kind.\n",
		"try {\n  consumer.commitSync();\n} catch (CommitFailedException e) {\n  log.warn(\"consumer poll timeout has expired\");\n}\n",
		"# Runbook\n\nLook for `consumer poll timeout has expired` in the log.\n",
		"time,lag\n2024-05-01 10:00:00,15\n2024-05-01 10:01:00,19\n",
		"\x7fELF\x02\x01\x00\x00 poll timeout has expired\x00\n\x01\x00\x02",
		`{"name":"shop","version":"1.0"}`,
		"# Pay\n\nError handling is up to the caller.\nCannot be used on Windows.\n",
		"error,count\nKeyError,12\nTimeoutError,3\n",
		"name: pay\ncost: 12\n",
	} {
		if Detect(text) {
			t.Errorf("detected: %q", text)
		}
	}
}

func TestDecodeRefusesDamage(t *testing.T) {
	for _, text := range []string{"", `{"record":{"line":1}}`, `{"log":{}}` + "\n" + `{"record":{"ti`, `{"log":{"first":"soon"}}`} {
		if _, err := Decode(text); err == nil {
			t.Errorf("decoded %q", text)
		}
	}
}
