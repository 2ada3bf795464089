package transcript

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/lagmortem/lagmortem/ingest/internal/packed"
)

func TestPromptStyles(t *testing.T) {
	for line, host := range map[string]string{
		"ops@app-1:~$ jstack 42":                      "app-1",
		"root@app-1.example.com:/var/log# jstack 42":  "app-1.example.com",
		"[ops@app-1 logs]$ jstack 42":                 "app-1",
		"[root@app-1 ~]# jstack 42":                   "app-1",
		"(venv) ops@app-1:~/My Files$ jstack 42":      "app-1",
		"ops@app-1 logs % jstack 42":                  "app-1",
		"ops@app-1 ~/logs (main)> jstack 42":          "app-1",
		"app-1:logs ops$ jstack 42":                   "app-1",
		"app-1:~ # jstack 42":                         "app-1",
		"app-1:/opt/app# jstack 42":                   "app-1",
		"I have no name!@kafka-0:/$ jstack 42":        "kafka-0",
		"[08:22:26] ops@app-1:~$ jstack 42":           "app-1",
		"  ops@app-1:~$\u00a0jstack 42":               "app-1",
		"\x1b[01;32mops@app-1\x1b[00m:~$ jstack 42\r": "app-1",
		"\x1b]0;ops@app-1: ~\aops@app-1:~$ jstack 42": "app-1",
		"ops@app-1:~$ jstak\b \bck 42":                "app-1",
		"[root@localhost ~]# jstack 42":               "",
		"bash-5.1$ jstack 42":                         "",
		"/opt/kafka $ jstack 42":                      "",
		"$ jstack 42":                                 "",
		"# jstack 42":                                 "",
		"% jstack 42":                                 "",
		"+ jstack 42":                                 "",
		"❯ jstack 42":                                 "",
		"➜  logs git:(main) ✗ jstack 42":              "",
		`PS C:\Users\ops> jstack 42`:                  "",
		`C:\kafka>jstack 42`:                          "",
	} {
		pieces := splitText(Clean(line+"\noutput\n"), File{}).Pieces
		if len(pieces) != 1 || pieces[0].Command != "jstack 42" || pieces[0].Host != host || pieces[0].FirstLine != 2 {
			t.Errorf("%q: got %+v, want host %q", line, pieces, host)
		}
	}
}

func TestLinesThatAreNoMarks(t *testing.T) {
	for _, line := range []string{
		"# the date of the release", "# top secret", "> quoted text", "%3|1700000000.123|FAIL|rdkafka#consumer-1| x", "%Cpu(s): 1.0 us",
		"[zk: localhost:2181(CONNECTED) 0] ls /", "#PARTITIONS", "+---+---+", "mail ops@example.com: costs 5$ each",
		"2026-03-14 09:30:00 INFO started", "09:30:00 eth0 1.00 2.00", "top - 09:30:00 up 3 days", "2026-03-14 09:30:00,120", "2026-03-14 09:30:00,120,7", "2026-03-14 09:30:00;12",
		"4242:", "  1773480600", "1773480600,", `  "2026-03-14T09:30:00Z"`, "[zk: zk-1(CONNECTED) 0] get /x\n1773480600",
		"2026-13-14 09:30:00", "orders:0:1500", "1773480600 12", "# changed on 2026-03-14 09:30 by ops",
	} {
		if pieces := splitText("above\n"+line+"\nbelow\n", File{}).Pieces; len(pieces) != 1 {
			t.Errorf("%q split the text", line)
		}
	}
}

func TestRemoteCommandsNameTheirHost(t *testing.T) {
	for command, host := range map[string]string{
		"ssh -i key -p 22 ops@app-2 jstack 42":                    "app-2",
		"kubectl -n shop exec -it orders-0 -- jstack 1":           "orders-0",
		"kubectl logs --since 1h pod/orders-0":                    "orders-0",
		"oc -n shop exec orders-0 -- jstack 1":                    "orders-0",
		"kubectl.exe --cluster prod logs orders-0":                "orders-0",
		"kubectl logs --since-time 2026-03-14T09:00:00Z orders-0": "orders-0",
		"sudo docker exec -u app orders jstack 1":                 "orders",
		"kubectl logs deploy/orders":                              "",
		"ssh $host jstack 42":                                     "",
		"kubectl get pods":                                        "bastion",
		"kafka-consumer-groups.sh --describe --group ls":          "bastion",
	} {
		if got := splitText("ops@bastion:~$ "+command+"\noutput\n", File{}).Pieces[0].Host; got != host {
			t.Errorf("%s: host %q, want %q", command, got, host)
		}
	}
	if got := splitText("ops@bastion:~$ ssh app-2 top\noutput\n", File{Host: "given"}).Pieces[0].Host; got != "given" {
		t.Errorf("a given host lost to %q", got)
	}
}

var morning = time.Date(2026, time.March, 14, 9, 30, 5, 0, time.UTC)

func TestDateSpellings(t *testing.T) {
	for _, line := range []string{
		"Sat Mar 14 09:30:05 UTC 2026", "Sat Mar 14 09:30:05 AM UTC 2026", "Sat 14 Mar 2026 09:30:05 AM UTC", "Sat 14 Mar 09:30:05 GMT 2026",
		"Sat Mar 14 10:30:05 CET 2026", "Sat Mar 14 02:30:05 PDT 2026", "Sat Mar 14 06:30:05 -03 2026", "Sat Mar 14 06:30:05 PM JST 2026",
		"Sat, 14 Mar 2026 15:00:05 +0530", "2026-03-14T09:30:05Z", "2026-03-14T17:30:05+08:00", "2026-03-14 09:30:05", "2026-03-14 09:30:05.000000000+00:00",
		"2026/03/14 09:30:05", "14.03.2026 09:30:05", "14/03/2026 09:30:05", "3/14/2026 9:30:05 AM", "03/14/26 09:30:05", "14-Mar-2026 09:30:05",
		"Saturday, March 14, 2026 9:30:05\u202fAM", "March 14th, 2026 at 9:30:05 am", "1773480605", "1773480605000", "20260314-093005", "2026-03-14_09-30-05",
		"Sa 14. Mär 10:30:05 CET 2026", "sam. 14 mars 2026 10:30:05 CET", "sáb 14 mar 2026 10:30:05 CET", "Сб 14 мар 2026 12:30:05 MSK",
		"2026年 03月 14日 星期六 17:30:05 HKT", "2026年  3月 14日 土曜日 18:30:05 JST", "2026. 03. 14. (토) 18:30:05 KST",
		"=== 2026-03-14 09:30:05 ===", "--- sample 3 at 2026-03-14 09:30:05 UTC", "# Sat Mar 14 09:30:05 UTC 2026", "[2026-03-14 09:30:05]", "Date: 2026-03-14 09:30:05",
		"Every 5.0s: ifconfig eth0          app-1: Sat Mar 14 09:30:05 2026", "Every 2,0s: ifconfig    Sat Mar 14 09:30:05 2026",
		"Every 2.0s: ifconfig     2026-03-14 09:30:05", "Every 2.0s: ifconfig     app-1: Sat 14 Mar 2026 09:30:05 AM UTC",
	} {
		pieces := splitText(line+"\noutput\n", File{}).Pieces
		if len(pieces) != 1 || !pieces[0].Stamp.At.Equal(morning) || pieces[0].Stamp.Rough || pieces[0].Text.String() != "output\n" {
			t.Errorf("%q: got %+v", line, pieces)
		}
	}
}

func TestTimesInNames(t *testing.T) {
	modified := morning.Add(time.Hour)
	for name, want := range map[string]string{
		"describe-20260314-093005.txt":           "09:30:05 the file's name",
		"lag_2026-03-14T09-30-05Z.txt":           "09:30:05 the file's name",
		"lag 2026-03-14 at 09.30.05.txt":         "09:30:05 the file's name",
		"lag-2026-03-14T11:30:05+02:00":          "09:30:05 the file's name",
		"lag-202603140930.txt":                   "09:30:00 the file's name",
		"jstack.4242.1773480605":                 "09:30:05 the file's name",
		"lag-09:30:05.txt":                       "09:30:05 the file's name",
		"javacore.20260314.093005.4242.0001.txt": "09:30:05 the file's name",
		"20260314-093005/lag.txt":                "09:30:05~ the file's name",
		"lag-2026-03-14.txt":                     "10:30:05~ the file's modification time",
		"lag-2026-03-10.txt":                     "11:59:59~ the file's name",
		"jstack-123456.txt":                      "10:30:05~ the file's modification time",
	} {
		if got := timings(splitText("output\n", File{Name: name, Modified: modified}))[0]; got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

// timings words each piece's time, with ~ for a rough one.
func timings(split Transcript) (words []string) {
	for _, piece := range split.Pieces {
		at := piece.Stamp.At.Format(time.TimeOnly)
		if piece.Stamp.Rough {
			at += "~"
		}
		if piece.Stamp.At.IsZero() {
			at = "none"
		}
		words = append(words, strings.TrimSpace(at+" "+piece.Timing.From))
	}
	return words
}

func TestWhichOutputADateBelongsTo(t *testing.T) {
	const first, second = "Sat Mar 14 09:30:05 UTC 2026\n", "Sat Mar 14 09:31:05 UTC 2026\n"
	for name, test := range map[string]struct {
		text string
		want []string
	}{
		"a loop":                     {first + "a\n" + second + "b\n", []string{"09:30:05 date lines", "09:31:05 date lines"}},
		"a loop that was cut short":  {"Title\n" + first + "a\n" + second, []string{"none", "09:30:05 date lines"}},
		"dates below the output":     {"a\na\n" + first + "b\nb\n" + second, []string{"09:30:05 date lines", "09:31:05 date lines"}},
		"two commands under one":     {"$ date\n" + first + "$ top\na\n$ ifconfig\nb\n", []string{"09:30:05 date lines", "09:30:05 date lines"}},
		"one command twice":          {"$ date\n" + first + "$ top\na\n$ top\nb\n", []string{"09:30:05 date lines", "09:30:05~ date lines"}},
		"after a pause":              {"$ date\n" + first + "$ sleep 60\n$ top\na\n", []string{"09:30:05~ date lines"}},
		"a dump's own time":          {"2026-03-14 09:30:05\nFull thread dump OpenJDK\n", []string{"none"}},
		"times of day past midnight": {"2026-03-13 23:59:50\na\n00:00:10\nb\n", []string{"23:59:50 date lines", "00:00:10 date lines"}},
		"the order from a later day": {"12/03/2026 23:59:50\na\n13/03/2026 00:00:10\nb\n", []string{"23:59:50 date lines", "00:00:10 date lines"}},
	} {
		split := splitText(test.text, File{})
		if diff := cmp.Diff(test.want, timings(split)); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
		if p := split.Pieces; strings.HasPrefix(test.want[0], "23:") && p[1].Stamp.At.Sub(p[0].Stamp.At) != 20*time.Second {
			t.Errorf("%s: %v to %v", name, p[0].Stamp.At, p[1].Stamp.At)
		}
	}
}

func TestAmbiguityIsSaid(t *testing.T) {
	split := splitText("03/04/2026 09:30:05\noutput\n", File{Modified: morning})
	if !split.Pieces[0].Stamp.At.IsZero() || !strings.Contains(fmt.Sprint(split.Warnings), "line 1: the date 03/04/2026 can be read day first or month first") {
		t.Errorf("got %+v", split)
	}
	const china = "Sat Mar 14 17:30:05 CST 2026\noutput\n"
	split = splitText(china, File{})
	if !split.Pieces[0].Timing.AssumedZone || !strings.Contains(fmt.Sprint(split.Warnings), "CST") || !strings.Contains(fmt.Sprint(split.Warnings), "--timezone") {
		t.Errorf("got %+v", split)
	}
	split = splitText(china, File{Zone: time.FixedZone("", 8*3600)})
	if !split.Pieces[0].Stamp.At.Equal(morning) || split.Warnings != nil {
		t.Errorf("with a zone: %+v", split)
	}
}

func TestDateGivesTheZoneOfItsTranscript(t *testing.T) {
	piece := splitText("$ date\nSat Mar 14 18:30:05 JST 2026\n$ jstack 1\noutput\n", File{}).Pieces[0]
	if _, offset := morning.In(piece.Zone).Zone(); offset != 9*3600 {
		t.Errorf("offset %d", offset)
	}
	if splitText("$ date -u\nSat Mar 14 09:30:05 UTC 2026\n$ jstack 1\noutput\n", File{}).Zone != nil {
		t.Error("date -u says nothing about the host's zone")
	}
}

func TestCommandOverSeveralLines(t *testing.T) {
	piece := splitText("$ kafka-consumer-groups.sh \\\n> --group orders \\\n   --describe\noutput\n", File{}).Pieces[0]
	if piece.Command != "kafka-consumer-groups.sh --group orders --describe" || piece.FirstLine != 4 {
		t.Errorf("got %+v", piece)
	}
}

func splitText(text string, file File) Transcript { return Split(packed.Of(text), file) }

func FuzzSplit(f *testing.F) {
	f.Add("ops@app-1:~$ date\nSat Mar 14 09:30:05 CET 2026\n[a@b c]# ssh -p 1 x top \\\n> -b\nout\n09:30:06\n", "a/lag-20260314-0930.txt")
	f.Add("Every 2.0s: top  h: Sat Mar 14 09:30:05 2026\r\n\x1b[0mx\b\n3/4/26 1:02 pm +05\n```\n1773480605\n", "09:30:05")
	f.Fuzz(func(t *testing.T, raw, name string) {
		text := Clean(raw)
		if strings.Contains(raw, "\n") && strings.Count(raw, "\n") != strings.Count(text, "\n") {
			t.Fatal("cleaning changed the number of lines")
		}
		end := 0
		for _, piece := range splitText(text, File{Name: name, Modified: morning}).Pieces {
			if piece.Offset < end || !strings.HasPrefix(text[piece.Offset:], piece.Text.String()) || piece.FirstLine != strings.Count(text[:piece.Offset], "\n")+1 {
				t.Fatalf("piece is out of place: %+v", piece)
			}
			end = piece.Offset + piece.Text.Len()
		}
	})
}
