package ingest

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"

	ft "github.com/lagmortem/lagmortem/ingest/internal/read/format/formattest"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

var transcriptText = "ops@kafka-1:~$ date\n" + dated("09:30:00", "") +
	"ops@kafka-1:~$ kafka-consumer-groups.sh --describe --group invoicing\n" + table(200) +
	"ops@kafka-1:~$ uptime\n 09:30:02 up 3 days\n" +
	"[ops@app-1 ~]$ tail app.log\n" + joins(1, 2) +
	"[ops@app-1 ~]$ jstack 4242\n" + dump +
	"[ops@app-1 ~]$ hostname -I\n192.0.2.11\n"

func TestTranscriptIsSplit(t *testing.T) {
	collected := collect(t, Options{}, folder(t, "notes.txt", transcriptText))
	set := collected.set
	if len(set.Snapshots) != 1 || len(set.Events) != 2 || len(set.Dumps) != 1 || len(set.Hosts) != 1 {
		t.Fatal(sources(set))
	}
	lines := strings.Split(transcriptText, "\n")
	contains(t, lines[set.Snapshots[0].Offsets()[0].Line-1], member)
	contains(t, lines[set.Events[1].Line-1], "generation 2")
	contains(t, lines[set.Dumps[0].Threads[0].Line-1], `"worker-1"`)
	equal(t, "hosts", set.Snapshots[0].Host+" "+set.Events[0].Host+" "+set.Dumps[0].Host, "kafka-1 app-1 app-1")
	equal(t, "time", set.Snapshots[0].Stamp, evidence.Stamp{At: time.Date(2026, 3, 14, 9, 30, 0, 0, time.UTC)})
	equal(t, "time from", set.Sources[0].TimeFrom, "date lines")
	equal(t, "warnings", warnings(set), "not recognised, and left out: line 7 (uptime)")
	if strings.Contains(strings.Join(unzip(t, collected.zipped(t, WriteOptions{})), ""), "up 3 days") {
		t.Error("output that no reader knows was stored")
	}
}

func TestOutputsPastedWithoutPrompts(t *testing.T) {
	for name, between := range map[string]string{"back to back": "", "blank lines": "\n", "code fences": "```\n\nand this:\n\n```\n"} {
		for _, order := range [][]string{{table(200), dump, counters, joins(1, 2)}, {joins(1, 2), counters, table(200), dump}, {dump, table(200)}} {
			set := read(t, "paste.txt", strings.Join(order, between))
			got := fmt.Sprint(len(set.Snapshots), len(set.Dumps), len(set.Network), len(set.Events))
			equal(t, name, got, map[int]string{4: "1 1 1 2", 2: "1 1 0 0"}[len(order)])
			for _, dump := range set.Dumps {
				equal(t, name+": the dump", fmt.Sprint(len(dump.Threads), " ", dump.At.Format(time.TimeOnly)), "2 09:30:10")
			}
		}
	}
}

func TestWaysOfSavingGiveTheSameEvidence(t *testing.T) {
	text := strings.ReplaceAll(transcriptText, "invoicing", "订单")
	want := read(t, "notes.txt", text)
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(text, "\n", "\r\n"))
	gbk, _ := simplifiedchinese.GBK.NewEncoder().String(text)
	for name, saved := range map[string][2]string{
		"CRLF": {strings.ReplaceAll(text, "\n", "\r\n")}, "CR": {strings.ReplaceAll(text, "\n", "\r")}, "a mark": {"\ufeff" + text},
		"UTF-16": {utf16}, "GBK": {gbk, "gbk"}, "gzip": {gzipped(text)}, "colours": {strings.ReplaceAll(text, "ops@", "\x1b[32mops@")},
	} {
		got := collect(t, Options{Encoding: saved[1]}, folder(t, "notes.txt", saved[0])).set
		if diff := cmp.Diff(want, got, ft.Unpacked); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
	contains(t, warnings(read(t, "notes.txt", gbk)), "--encoding")
}

func gzipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write([]byte(text))
	w.Close()
	return out.String()
}

func TestLargeFiles(t *testing.T) {
	filler := strings.Repeat("2026-03-14 09:10:00.000 INFO [http-1] com.example.Web - served a page\n", 6000)
	log := joins(1, 1) + filler + joins(11, 11)
	set := read(t, "app.log", log, "lag.txt", strings.Repeat(dated("09:30:00", table(200)), 1500), "prose.txt", strings.Repeat("Nothing to see.\n", 20000),
		"shell.txt", "ops@app-9:~$ cat app.log\n"+filler+joins(40, 40)+"ops@app-9:~$ jstack 1\n"+dump)
	equal(t, "sources", sources(set), "app.log log 6002, lag.txt group-table 1500, shell.txt thread-dump 1, shell.txt log 6001, prose.txt unknown 0")
	equal(t, "line", set.Events[1].Line, 6002)

	banner := strings.Repeat("/opt/app/lib/library.jar\n", 4000)
	equal(t, "events under a banner", len(read(t, "small.log", banner+joins(20, 20), "large.log", banner+log).Events), 3)

	packed := gzipped(log)
	set = read(t, "app.log.gz", packed[:len(packed)-60])
	equal(t, "events before the cut", len(set.Events), 1)
	contains(t, warnings(set), "cut off")
}

func TestALogThatStartsWithAHole(t *testing.T) {
	for _, size := range []int{5000, 1 << 20, 1<<20 + 2} {
		hole := strings.Repeat("\x00", size)
		set := read(t, "app.log", hole+joins(1, 2), "zeros", hole)
		equal(t, "sources", sources(set), "app.log log 2, zeros unknown 0")
		contains(t, warnings(set), "not text")
	}
}

func TestGCLinesInALog(t *testing.T) {
	const pause = "[2026-03-14T09:01:30.000+0000][info][gc] GC(1) Pause Full (System.gc()) 24M->4M(256M) 310.100ms\n"
	for _, pages := range []int{1, 6000} {
		set := read(t, "app.log", joins(1, 1)+pause+strings.Repeat("2026-03-14 09:01:40.000 INFO [http-1] com.example.Web - served a page\n", pages)+joins(2, 2))
		equal(t, "sources", sources(set), fmt.Sprintf("app.log log %d, app.log gc 1", set.Sources[0].Records))
		equal(t, "events and pauses", fmt.Sprint(len(set.Events), len(set.GCPauses)), "2 1")
	}
}

func TestHosts(t *testing.T) {
	root := folder(t, "app-1/top.txt", "ops@app-1:~$ ifconfig\n"+counters, "app-1/logs/app.log", joins(1, 1), "logs/app.log", joins(2, 2),
		"app-1/lag.txt", "ops@bastion:~$ describe\n"+table(200), "other/threads.txt", "ops@wrong:~$ jstack 1\n"+dump)
	t.Chdir(root)
	set := collect(t, Options{}, "app-1", "logs", "app-2=other").set
	equal(t, "hosts", strings.Join([]string{set.Events[0].Host, set.Events[1].Host, set.Snapshots[0].Host, set.Dumps[0].Host}, ","), "app-1,,bastion,app-2")
}

func TestRotatedFilesShareAStream(t *testing.T) {
	set := read(t, "app.log", joins(1, 1), "app.log.1", joins(2, 2), "app.log.2.gz", gzipped(joins(3, 3)), "app-2026-03-14.0.log", joins(4, 4),
		"app.log.2026-03-14-09", joins(5, 5), "app.log-20260314", joins(6, 6), "app.3.log", joins(7, 7), "app-2.log", joins(8, 8), "b/app.log", joins(9, 9))
	streams := map[string]int{}
	for _, event := range set.Events {
		streams[event.Stream]++
	}
	equal(t, "streams", fmt.Sprint(streams), "map[app-2.log:1 app.log:7 b/app.log:1]")
}

func TestRepeatsAreCountedOnce(t *testing.T) {
	first, second := dated("09:30:00", table(200)), dated("09:31:00", table(300))
	set := read(t, "app.log", joins(1, 9), "copy.log", joins(1, 9), "earlier.log", joins(1, 5), "excerpt.txt", joins(4, 4), "later.log", joins(6, 11),
		"lag.txt", first, "lag-longer.txt", first+second, "a.txt", dump, "b.txt", "Here it is:\n"+dump)
	equal(t, "counts", fmt.Sprint(len(set.Events), len(set.Snapshots), len(set.Dumps)), "11 2 1")
	contains(t, warnings(set), "copy.log is a copy of app.log", "overlaps app.log", "repeats 1 sample")

	// Equal tables at different times show a stall, and equal logs on two hosts are two logs.
	t.Chdir(folder(t, "lag-20260314-0930.txt", table(200), "lag-20260314-0931.txt", table(200), "a.log", joins(1, 4), "b.log", joins(1, 4)))
	set = collect(t, Options{}, "lag-20260314-0930.txt", "lag-20260314-0931.txt", "app-1=a.log", "app-2=b.log").set
	equal(t, "counts", fmt.Sprint(len(set.Events), len(set.Snapshots)), "8 2")
}

func TestZones(t *testing.T) {
	root := folder(t, "app.log", strings.ReplaceAll(joins(20, 29), " 09:", " 17:"), "lag.txt", dated("09:30:00", table(200)))
	contains(t, warnings(collect(t, Options{}, root).set), "app.log looks 8 h ahead of lag.txt", "--timezone +08:00")
	for _, set := range []*evidence.Set{
		collect(t, Options{Timezone: "Asia/Shanghai"}, root).set,
		reopen(t, collect(t, Options{Timezone: "Asia/Shanghai"}, root).zipped(t, WriteOptions{})).set,
		collect(t, Options{Timezone: "+08:00", Stdin: strings.NewReader(collect(t, Options{}, root).zipped(t, WriteOptions{}))}, "-").set,
	} {
		equal(t, "times", set.Events[0].At.Format(time.TimeOnly)+" "+set.Snapshots[0].At.Format(time.TimeOnly), "09:20:00 09:30:00")
		equal(t, "warnings", warnings(set), "")
	}
	contains(t, warnings(collect(t, Options{Timezone: "Asia/Tokyo"}, root).set), "app.log looks 1 h behind lag.txt", "read as Asia/Tokyo")
	set := read(t, "app.log", joins(20, 29), "lag.txt", dated("09:30:00", table(200)))
	equal(t, "warnings", warnings(set), "Times in app.log name no zone and were read as UTC; --timezone changes that.")
}

func TestModificationTimeIsRough(t *testing.T) {
	root := folder(t, "lag.txt", table(200))
	written := time.Date(2026, 3, 14, 9, 30, 0, 0, time.UTC)
	must(t, os.Chtimes(filepath.Join(root, "lag.txt"), written, written))
	set := reopen(t, collect(t, Options{}, root).zipped(t, WriteOptions{})).set
	equal(t, "stamp", set.Snapshots[0].Stamp, evidence.Stamp{At: written, Rough: true})
	equal(t, "time from", set.Sources[0].TimeFrom, "the file's modification time")
}

func TestBadFilesCostOnlyThemselves(t *testing.T) {
	set := read(t, "app.log", joins(1, 2), "empty", "", "heap.hprof", "JAVA PROFILE\x00\x00\x00", "notes.txt", "Call the vendor.\n", "x.zip", "PK\x03\x04...",
		"long.txt", table(200)+strings.Repeat("x", 5e6)+"\n", "report.md", "# Lag\n\n"+joins(3, 3)+"\n_Written by lagmortem._\n")
	equal(t, "events", len(set.Events), 2)
	contains(t, warnings(set), "it is empty", "not text", "not a kind of evidence", "cut off or damaged", "line 3 is over the limit of 4.0 MB", "a lagmortem report")
}

func TestNothingUsableIsOneLine(t *testing.T) {
	t.Chdir(folder(t, "junk/a.txt", "Call the vendor.\n", "good.log", joins(1, 1)))
	must(t, os.Mkdir("empty", 0o700))
	for paths, want := range map[string]string{
		"good.log missing": "missing: ",
		"empty":            "empty: no usable evidence: there is no file in it",
		"junk":             "junk: no usable evidence (a.txt: not a kind of evidence that lagmortem knows)",
		"junk/a.txt":       "a.txt: not a kind of evidence that lagmortem knows",
	} {
		if _, err := Load(strings.Fields(paths)...); err == nil || !strings.HasPrefix(err.Error(), want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%s: got %v, want %s", paths, err, want)
		}
	}
}

// FuzzLoad holds that whatever can be read comes out of its bundle the same, and can be anonymized and thinned.
func FuzzLoad(f *testing.F) {
	f.Add(transcriptText)
	f.Add(joins(1, 2) + counters + dated("09:30:00", table(200)) + dump)
	keyFile := filepath.Join(f.TempDir(), "key")
	f.Fuzz(func(t *testing.T, text string) {
		collected, err := Collect(t.Context(), Options{Stdin: strings.NewReader(text)}, "-")
		if err != nil {
			return
		}
		equal(t, "sources", sources(reopen(t, collected.zipped(t, WriteOptions{})).set), sources(collected.set))
		defer os.Remove(keyFile)
		reopen(t, collected.zipped(t, WriteOptions{MaxSize: 1, KeyFile: keyFile}))
	})
}

func TestNoPartOfALogKeepsASecret(t *testing.T) {
	const header = "2026-03-14 09:01:00.000 INFO [lane-0-C-1] com.example.Shop - "
	eviction := logLine("09:02:00", "WARN", "consumer poll timeout has expired.")
	// cutAt puts the limit just before the @ that marks a password.
	cutAt := func(limit int, start string) string {
		const url = " postgres://shop:hush"
		return start + strings.Repeat("x", limit-len(start)-len(url)) + url + "@db-1/shop\n"
	}
	for name, log := range map[string]string{
		"a shape":            header + "call postgres://shop:hush@db-1/shop took 7 ms\n",
		"a cut sample":       header + cutAt(600, "took 7 ms: "),
		"a cut record":       cutAt(8<<10, strings.Replace(header, "INFO", "ERROR", 1)),
		"a cut line near it": cutAt(500, "2026-03-14 09:01:00.000 INFO [web] a.B - "),
		"colours near it":    "2026-03-14 09:01:00.000 INFO [web] a.B - \x1b[36mpassword\x1b[0m=hush\n",
		"Docker near it":     `{"log":"sent \u003cpassword\u003ehush\u003c/password\u003e\n","time":"2026-03-14T09:01:00Z"}` + "\n",
	} {
		// A small file is cleaned of colours before it is reduced, and a large one is not.
		zipped := collect(t, Options{}, folder(t, "app.log", strings.Repeat(joins(1, 1), 2000)+log+eviction)).zipped(t, WriteOptions{})
		if stored := strings.Join(unzip(t, zipped), ""); strings.Contains(stored, "hush") {
			t.Errorf("%s keeps it", name)
		}
	}
}
