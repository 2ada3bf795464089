package logs

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/lagmortem/lagmortem/ingest/internal/read/logs/layout"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// reduceLineByLine is Reduce without blocks, goroutines or the literal search.
func reduceLineByLine(head, text string) *Reduced {
	r := newReducer(head)
	var marks []string
	for _, mark := range fixedMarks {
		marks = append(marks, lowerASCII(mark))
	}
	for line := range strings.Lines(plainSpaces(text)) {
		raw := strings.TrimSuffix(line, "\n")
		lower := lowerASCII(raw)
		holds := func(mark string) bool { return strings.Contains(lower, mark) }
		r.totals.Lines++
		r.takeUnparsed(raw, standsOut(raw) || slices.ContainsFunc(marks, holds) ||
			slices.ContainsFunc(r.threadMarks, func(thread string) bool { return holds(lowerASCII(thread)) }))
		r.behind.endBlock(line)
	}
	return r.finish()
}

func lowerASCII(text string) string {
	lower := []byte(text)
	for i, b := range lower {
		if b >= 'A' && b <= 'Z' {
			lower[i] += 'a' - 'A'
		}
	}
	return string(lower)
}

const sampleDump = `2024-05-01 19:00:05
Full thread dump OpenJDK 64-Bit Server VM (17 mixed mode):

"worker-1" #20 prio=5 os_prio=0 tid=0x1 nid=0x2 runnable
   java.lang.Thread.State: RUNNABLE
	at com.shop.Pay.on(Pay.java:9)
	- locked <0x01> (a java.lang.Object)

JNI global refs: 7, weak refs: 0
`

// randomLog mixes the samples with ordinary lines, on threads that turn out to be consumers'.
func randomLog(random *rand.Rand, pieces []sample) string {
	var log strings.Builder
	for i := range 150 {
		header := fmt.Sprintf("2024-05-01 10:%02d:%02d.000 [lane-%d]", i/10, i%10*5, random.IntN(6))
		text := []string{
			pieces[random.IntN(len(pieces))].log,
			header + " INFO a.B - Saved " + strings.Repeat("x", random.IntN(40)) + "\n",
			header + " INFO a.B - Saved one more\n",
			header + fmt.Sprintf(" INFO a.B - Order %d TOOK %d ms\r\n", i, random.IntN(900)),
			header + " INFO a.B - (Re-)joining group\n",
			"2024-05-01T10:00:00.000000001Z stdout P " + header + " WARN a.B - poll time\n2024-05-01T10:00:00.000000001Z stdout F out has expired\n",
			"\n", "printed\n", sampleDump,
		}[random.IntN(9)]
		if random.IntN(5) == 0 {
			pod := fmt.Sprintf("[pod/p%d/app] ", random.IntN(2))
			text = pod + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n"+pod) + "\n"
		}
		log.WriteString(text)
	}
	return log.String()[:log.Len()-random.IntN(3)]
}

func TestBlocksFindWhatAPlainReaderFinds(t *testing.T) {
	pieces := samples(t)
	for seed := range uint64(12) {
		random := rand.New(rand.NewPCG(seed, 0))
		text := randomLog(random, pieces)
		// With no head to look through, threads are learnt while blocks are in flight.
		for _, head := range []string{"", text} {
			want := reduceLineByLine(head, text)
			if len(want.Records) == 0 || len(want.Activities) == 0 || len(want.Dumps) == 0 {
				t.Fatalf("seed %d makes too poor a log", seed)
			}
			for _, size := range []int{1 + random.IntN(40), 1 + random.IntN(4000), defaultBlockSize} {
				r := newReducer(head)
				if err := r.run(&blockReader{source: strings.NewReader(text), size: size}, 1+random.IntN(4)); err != nil {
					t.Fatal(err)
				}
				if got := r.finish(); !reflect.DeepEqual(got, want) {
					t.Fatalf("seed %d, blocks of %d:\n%+v\nwant\n%+v", seed, size, got.Totals, want.Totals)
				}
			}
		}
	}
}

func TestOrdinaryLinesAllocateNothing(t *testing.T) {
	b := block{text: strings.Repeat(`2024-05-01 10:00:00.000  INFO 1 --- [exec-1] a.B : Saved order 7
2024-05-01 10:00:00.000  INFO 1 --- [w-0-C-1] a.B : Order 7 partition=1 offset=9 took 12 ms
{"@timestamp":"2024-05-01T10:00:00Z","level":"WARN","message":"a \"b\""}
`, 50)}
	if allocations := testing.AllocsPerRun(3, func() { b.search(fixedMarkSet(), layout.OrderUnknown) }); allocations != 0 || len(b.entries) != 100 {
		t.Errorf("%v allocations, %d lines parsed", allocations, len(b.entries))
	}
}

var start = time.Date(2024, 5, 1, 0, 0, 0, 0, time.UTC)

// cycles writes a consumer that is evicted once a minute, after 5 records of 12 s.
func cycles(count int) string {
	var log strings.Builder
	line := func(at time.Duration, thread, level, text string, values ...any) {
		fmt.Fprintf(&log, "%s [%s] %s a.B - %s\n", start.Add(at).Format(time.DateTime), thread, level, fmt.Sprintf(text, values...))
	}
	const prefix = "[Consumer clientId=c, groupId=pay] "
	for cycle := range count {
		at := time.Duration(cycle) * time.Minute
		line(at, "lane", "INFO", prefix+"Successfully joined group with generation %d", cycle)
		line(at, "lane", "INFO", prefix+"Adding newly assigned partitions: pay-%d", cycle%3)
		line(at, "lane", "INFO", prefix+"Seeking to offset %d for partition pay-0", cycle)
		for record := range 5 {
			line(at+time.Duration(record)*12*time.Second, "lane", "INFO", "Order %d took 12000 ms", cycle*5+record)
		}
		line(at+50*time.Second, "beat", "WARN", prefix+"consumer poll timeout has expired.")
		line(at+59*time.Second, "lane", "INFO", prefix+"Failing OffsetCommit request")
	}
	return log.String()
}

func tally(set *evidence.Set, kind evidence.EventKind) (events []evidence.Event, count int) {
	for _, e := range set.Events {
		if e.Kind == kind {
			events, count = append(events, e), count+e.Count
		}
	}
	return events, count
}

func checkTotals(t *testing.T, set *evidence.Set, cycleCount int) {
	t.Helper()
	timeouts, count := tally(set, evidence.PollTimeout)
	if last := timeouts[len(timeouts)-1]; count != cycleCount || timeouts[0].At != start.Add(50*time.Second) ||
		last.Count != 1 || last.Line != cycleCount*10-1 || last.At != start.Add(time.Duration(cycleCount)*time.Minute-10*time.Second) {
		t.Errorf("%d timeouts, the first at %v, the last %+v", count, timeouts[0].At, last)
	}
	var stated evidence.Histogram
	for _, a := range set.Activities {
		stated.Merge(a.Stated)
	}
	if stated.Count != int64(5*cycleCount) || stated.Mean() != 12*time.Second {
		t.Errorf("%d record times of %v", stated.Count, stated.Mean())
	}
	seeks, _ := tally(set, evidence.Sought)
	for _, seek := range seeks {
		if seek.Count > 1 && (seek.Offset.Known || !seek.Varied) {
			t.Fatalf("different offsets read as one: %+v", seek)
		}
	}
}

func TestOldRepeatsFoldAndCountsSurvive(t *testing.T) {
	const count = 12000
	reduced := reduce(t, cycles(count))
	set, _ := readStored(t, reduced, ReadOptions{})
	checkTotals(t, set, count)
	if seeks, _ := tally(set, evidence.Sought); len(seeks) >= count || len(set.Activities) >= count || len(reduced.Context) != maxContexts {
		t.Errorf("%d seeks, %d buckets and %d contexts are kept", len(seeks), len(set.Activities), len(reduced.Context))
	}
}

func TestThin(t *testing.T) {
	const count = 40
	reduced := reduce(t, cycles(count))
	steps := 0
	for ; reduced.Thin(); steps++ {
		set, result := readStored(t, reduced, ReadOptions{})
		checkTotals(t, set, count)
		if owners, _ := tally(set, evidence.Assigned); len(owners) != count || !strings.Contains(fmt.Sprint(result.Warnings), "thinned") {
			t.Fatalf("%d changes of owner, warnings %q", len(owners), result.Warnings)
		}
	}
	set, _ := readStored(t, reduced, ReadOptions{})
	if timeouts, _ := tally(set, evidence.PollTimeout); steps < 3 || len(timeouts) < 1+wholeCycles || len(timeouts) > 12 {
		t.Errorf("%d timeouts are left after %d steps", len(timeouts), steps)
	}
}

func TestThinWithoutCycles(t *testing.T) {
	reduced := reduce(t, strings.Repeat("10:00:00 INFO Seeking to offset 7 for partition pay-0\n", 100))
	for reduced.Thin() {
	}
	set, _ := readStored(t, reduced, ReadOptions{})
	if seeks, count := tally(set, evidence.Sought); count != 100 || len(seeks) > exactItems+2 || seeks[1].Offset != evidence.Known[int64](7) {
		t.Errorf("%d seeks in %+v", count, seeks)
	}
}

func TestAFloodOfErrorsLeavesTheEviction(t *testing.T) {
	var log strings.Builder
	log.WriteString("10:00:00 WARN consumer poll timeout has expired.\n")
	const flood = 4000
	for i := range flood {
		word := strings.Map(func(r rune) rune { return r - '0' + 'g' }, fmt.Sprint(i))
		fmt.Fprintf(&log, "10:00:01 ERROR %s is %s\n", word, strings.Repeat("long ", 400))
	}
	reduced := reduce(t, log.String())
	set, result := readStored(t, reduced, ReadOptions{})
	_, errors := tally(set, evidence.OtherError)
	if dropped := reduced.Totals.DroppedRecords; set.Events[0].Kind != evidence.PollTimeout || dropped == 0 || errors+dropped != flood ||
		!strings.Contains(fmt.Sprint(result.Warnings), "only counted") {
		t.Errorf("%d errors kept, %d dropped, warnings %q", errors, dropped, result.Warnings)
	}
}

func TestActivity(t *testing.T) {
	set := read(t, `10:00:00.000 [lane] INFO a.B - Got key=ann partition=1 offset=7
10:00:00.700 [lane] INFO a.B - Got key=bob partition=1 offset=8
10:00:00.800 [web-1] INFO a.B - Served a page
10:00:01.400 [lane] INFO a.B - Got key=bob partition=1 offset=8
10:00:01.500 [lane] INFO a.B - Failing OffsetCommit request
10:00:02.100 [lane] INFO a.B - Got key=ann partition=2 offset=7
10:00:03.000 [pool-1] INFO a.B - 500 records took 9 s
`)
	var got []string
	for _, a := range set.Activities {
		got = append(got, fmt.Sprint(a.Line, " ", a.Thread, " ", a.Shape, " ", a.Lines, a.Identical, a.Gaps.Mean(), a.Stated.Sum, a.Records,
			a.FirstOffset.Value, a.LastOffset.Value, a.LastPartition.Value.Number))
	}
	if want := []string{
		"1 lane Got key=# partition=# offset=# 3 1 700ms 0s 0 7 8 1",
		"6 lane Got key=# partition=# offset=# 1 0 700ms 0s 0 7 7 2",
		"7 pool-1 # records took # s 1 0 0s 9s 500 0 0 0",
	}; !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestInterleavedPodsKeepTheirTraces(t *testing.T) {
	events := read(t, `[pod/a/app] 10:00:00 ERROR a.B - Failed
[pod/b/app] 10:00:00 ERROR a.B - Failed
[pod/a/app] java.lang.OutOfMemoryError: heap
[pod/b/app] java.net.ConnectException: Connection refused
`).Events
	if len(events) != 2 || events[0].Kind != evidence.OutOfMemory || events[0].Stream != "a/app" || events[1].Kind != evidence.DownstreamError {
		t.Errorf("%+v", events)
	}
}

func TestSplitLinesAreJoined(t *testing.T) {
	padding := strings.Repeat("x", 16<<10-len("WARN  poll time"))
	for _, log := range []string{
		"2024-05-01T10:00:00.1Z stdout P WARN poll time\n2024-05-01T10:00:00.1Z stdout F out has expired\n",
		`{"log":"WARN ` + padding + ` poll time","time":"2024-05-01T10:00:00.1Z"}` + "\n" + `{"log":"out has expired\n","time":"2024-05-01T10:00:00.1Z"}`,
	} {
		if events := read(t, log).Events; len(events) != 1 || events[0].Kind != evidence.PollTimeout || events[0].At.Minute() != 0 || events[0].At.Hour() != 10 {
			t.Errorf("%.60s: %v", log, kindsOf(events))
		}
	}
}

func TestDumpsAreLiftedOut(t *testing.T) {
	prefix := func(prefix, text string) string {
		return prefix + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n"+prefix) + "\n"
	}
	const before, after = "2024-05-01T10:00:04Z INFO a.B - before\n", "2024-05-01T10:00:06Z ERROR a.B - after\n"
	for _, log := range []string{before + sampleDump + after, prefix("[pod/a/app] ", before+sampleDump+after)} {
		reduced := reduce(t, log)
		parts := DumpParts(reduced, ReadOptions{File: "app.log"})
		if len(parts) != 1 || parts[0].Text != sampleDump || parts[0].FirstLine != 2 || len(reduced.Records) != 1 || !HasRecords(log) {
			t.Fatalf("%+v beside %+v", parts, reduced.Records)
		}
		if _, offset := start.In(parts[0].Zone).Zone(); offset != 9*3600 {
			t.Errorf("the dump's zone is %d s from UTC", offset)
		}
	}
	_, threads, _ := strings.Cut(sampleDump, "\n")
	parts := DumpParts(reduce(t, prefix("10:00:05,000 INFO  [stdout] (watchdog) ", threads)+after), ReadOptions{})
	if len(parts) != 1 || !slices.Equal(strings.Fields(parts[0].Text), strings.Fields(threads)) {
		t.Errorf("%+v", parts)
	}
	if HasRecords(sampleDump) {
		t.Error("a dump alone has log records")
	}
}

func TestGCLinesAreLiftedOut(t *testing.T) {
	const young = "[2024-05-01T10:00:01.000+0000][info][gc] GC(3) Pause Young (Normal) 20M->4M(64M) 3.000ms\n"
	const full = "2024-05-01T10:00:02.000+0000: 9.1: [Full GC (Ergonomics)  900K->800K(999K), 5.0000000 secs]\n"
	reduced := reduce(t, "10:00:00 WARN a\n"+young+"[2024-05-01T10:00:01.000+0000][info][gc] GC(4) Concurrent Mark Cycle 9.000ms\n"+full)
	readStored(t, reduced, ReadOptions{})
	if parts := GCParts(reduced, ReadOptions{}); len(parts) != 1 || parts[0].FirstLine != 2 || parts[0].Text != young+"\n"+full {
		t.Errorf("%+v", parts)
	}
}

func TestLimitsAndFailures(t *testing.T) {
	_, err := Reduce(strings.NewReader("a\nb\n" + strings.Repeat("x", longestLine+1) + "\n"))
	if err == nil || !strings.Contains(err.Error(), "line 3 is longer than 8 MiB") {
		t.Errorf("a long line gave %v", err)
	}
	cutOff := io.MultiReader(strings.NewReader(strings.Repeat("a line\n", HeadSize/6)), iotest.ErrReader(io.ErrUnexpectedEOF))
	if _, err := Reduce(cutOff); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("a cut-off source gave %v", err)
	}
	if events := read(t, strings.Repeat("\x00", 2*longestLine)+"WARN poll timeout has expired\n").Events; len(events) != 1 {
		t.Errorf("after a hole: %+v", events)
	}
}

func FuzzLog(f *testing.F) {
	for _, s := range samples(f) {
		f.Add(s.log, uint8(7))
	}
	f.Add("Dec 31 23:00:00 WARN a\n"+sampleDump+"10:00:00 [a-C-1] INFO 5 records took 1,5 s\n", uint8(0))
	f.Fuzz(func(t *testing.T, text string, size uint8) {
		Detect(text)
		reduced, inBlocks := ReduceWhole(text), newReducer(text)
		if err := inBlocks.run(&blockReader{source: strings.NewReader(text), size: 1 + int(size)}, 1); err != nil {
			t.Fatal(err)
		}
		want := reduceLineByLine(text, text)
		if !strings.ContainsAny(text, "\x00\r") && (!reflect.DeepEqual(reduced, want) || !reflect.DeepEqual(inBlocks.finish(), want)) {
			t.Fatal("the whole, blocks and lines disagree")
		}
		readStored(t, reduced, ReadOptions{})
		DumpParts(reduced, ReadOptions{})
		reduced.Thin()
		reduced.DropApplicationText()
		Read(reduced, ReadOptions{}, &evidence.Set{})
	})
}

func FuzzDecode(f *testing.F) {
	f.Add(encode(f, reduce(f, cycles(1)+sampleDump)))
	f.Fuzz(func(_ *testing.T, text string) {
		if reduced, err := Decode(text); err == nil {
			Read(reduced, ReadOptions{}, &evidence.Set{})
			DumpParts(reduced, ReadOptions{})
			GCParts(reduced, ReadOptions{})
			reduced.Thin()
		}
	})
}

func BenchmarkReduce(b *testing.B) {
	for name, log := range map[string]string{
		"ordinary": strings.Repeat("2024-05-01 10:00:00.000  INFO 1 --- [exec-1] com.shop.Orders : Saved order 126614242 to shard 7311d8a3c2ce6f44\n", 400_000),
		"storm":    cycles(40_000),
	} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(log)))
			for b.Loop() {
				reduce(b, log)
			}
		})
	}
}
