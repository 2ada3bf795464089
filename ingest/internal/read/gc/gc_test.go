package gc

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
	ms        = time.Millisecond
	megabytes = 1 << 20
)

func pauses(t *testing.T, text string) []evidence.GCPause {
	t.Helper()
	set, _ := ft.Read(t, Log, ft.Part("", text))
	return set.GCPauses
}

// g1-17.log was recorded on OpenJDK 17 with -Xlog:gc,gc+cpu,gc+start.
func TestRecordedUnifiedLog(t *testing.T) {
	set, result := ft.Read(t, Log, ft.Part("", ft.File(t, "g1-17.log")))
	ft.Equal(t, result.Records, 11)
	ft.Equal(t, result.Summary, "0.056 s in all, the longest 0.007 s, 1 full")
	const length = 6603 * time.Microsecond
	ft.Equal(t, set.GCPauses[10], evidence.GCPause{
		Start: time.Date(2026, time.December, 25, 8, 51, 27, 888e6, time.UTC).Add(-length), Uptime: evidence.Known(109*ms - length),
		Duration: length, Full: true, CPUTime: evidence.Known(10 * ms), HeapAfter: 29 * megabytes, HeapSize: 110 * megabytes,
	})
	ft.Equal(t, set.GCPauses[10].PID, 23379)
}

func TestUnifiedDecorations(t *testing.T) {
	for _, decorations := range []string{"[2026-03-14T14:00:02.000+0200]", "[1773489602000ms][info][gc]", "[2026-03-14 12:00:02,000][gc ]"} {
		got := pauses(t, decorations+" GC(3) Y: Pause Mark End 2000,000ms")
		ft.Equal(t, got, []evidence.GCPause{{Start: ft.Noon, Duration: 2 * time.Second}})
	}
	_, result := ft.Read(t, Log, ft.Part("", "[3.0s][info][gc] GC(1) Pause Remark 1.0ms"))
	ft.Warned(t, result, "no time of day")
}

const stalls = `[10.000s][info][gc] Allocation Stall (poll-1) 500.000ms
[10.100s][info][gc] Allocation Stall (poll-2) 900.000ms
[10.200s][info][gc,alloc] GC(4) Y: Allocation Stalls: 2 0 0 0
[12.000s][info][gc] Allocation Stall (poll-1) 100.000ms
`

func TestOverlappingStallsCountOnce(t *testing.T) {
	ft.Equal(t, pauses(t, stalls), []evidence.GCPause{
		{Uptime: evidence.Known(9200 * ms), Duration: 900 * ms, Stall: true},
		{Uptime: evidence.Known(11900 * ms), Duration: 100 * ms, Stall: true},
	})
}

const legacy = `2026-03-14T13:00:00.000+0100: 5.000: [Full GC (Ergonomics) [PSYoungGen: 10K->0K(20K)] 4096K->2048K(8192K), [Metaspace: 3K->3K(9K)], 1.5000000 secs] [Times: user=2.00 sys=0.25, real=1.50 secs]
7.000: [CMS-concurrent-mark: 0.5/4.0 secs] [Times: user=9.00 sys=0.00, real=4.00 secs]
8.000: [GC (CMS Final Remark) [YG occupancy: 1 K (2 K)]8.000: [GC (CMS Final Remark) 8.000: [ParNew: 9K->1K(9K), 0.0100000 secs] 9K->1024K(8192K), 0.0100000 secs] [Times: user=0.01 sys=0.00, real=0.01 secs]
8.010: [Rescan (parallel) , 0.0100000 secs][1 CMS-remark: 5K(9K)] 1024K(8192K), 0.0300000 secs] [Times: user=0.04 sys=0.00, real=0.03 secs]
9,000: [GC pause (G1 Evacuation Pause) (young), 0,2000000 secs]
   [Parallel Time: 190,0 ms, GC Workers: 2]
   [Eden: 4,0M(4,0M)->0,0B(3,0M) Survivors: 0,0B->1,0M Heap: 9,0M(16,0M)->1,5M(16,0M)]
 [Times: user=0,30 sys=0,00, real=0,20 secs]
9.500: [GC concurrent-mark-end, 3.0000000 secs]
`

func TestLogsBeforeJDK9(t *testing.T) {
	ft.Equal(t, pauses(t, legacy), []evidence.GCPause{
		{Start: ft.Noon, Uptime: evidence.Known(5000 * ms), Duration: 1500 * ms, Full: true, CPUTime: evidence.Known(2250 * ms), HeapAfter: 2 * megabytes, HeapSize: 8 * megabytes},
		{Uptime: evidence.Known(8000 * ms), Duration: 30 * ms, CPUTime: evidence.Known(40 * ms), HeapAfter: megabytes, HeapSize: 8 * megabytes},
		{Uptime: evidence.Known(9000 * ms), Duration: 200 * ms, CPUTime: evidence.Known(300 * ms), HeapAfter: 1.5 * megabytes, HeapSize: 16 * megabytes},
	})
	_, result := ft.ReadDamaged(t, Log, ft.Part("", "1.000: [GC (Allocation Failure) [ParNew\n"+legacy))
	ft.Equal(t, []int{result.Records, result.BadLines}, []int{3, 1})
}

func TestApplicationLogIsNoGCLog(t *testing.T) {
	if Log.Detect("12:00:00 WARN consumer poll timeout has expired\n" + stalls) {
		t.Error("an application's log was taken for a GC log")
	}
}

const gcutil = `Timestamp  S0    E      O     YGC  YGCT   FGC  FGCT   CGC  GCT
     60.0  0.00  10.00  50.00   4  0.100    0  0.000    -  0.100
     62.5  0.00  20.00  95.00   5  0.150    1  2.000    -  2.150
`

func TestJstatSavedInManyWays(t *testing.T) {
	separated := func(separator string) string {
		return regexp.MustCompile(` +`).ReplaceAllString(strings.ReplaceAll(gcutil, "\n     ", "\n"), separator)
	}
	header, rows, _ := strings.Cut(gcutil, "\n")
	want := []evidence.GCCounter{
		{Stamp: evidence.Stamp{At: ft.Noon}, Uptime: evidence.Known(60000 * ms), Young: evidence.Known[int64](4), Full: evidence.Known[int64](0), Time: 100 * ms, OldUsed: evidence.Known(0.5)},
		{Stamp: evidence.Stamp{At: ft.Noon.Add(2500 * ms)}, Uptime: evidence.Known(62500 * ms), Young: evidence.Known[int64](5), Full: evidence.Known[int64](1), Time: 2150 * ms, OldUsed: evidence.Known(0.95)},
	}
	for _, text := range []string{
		"GCT;FGC;YGC;O;Note;Timestamp\n0,1;0;4;50;idle;60\n2,15;1;5;95;;62,5\n",
		"2026-03-14T12:00:00Z " + strings.NewReplacer("\n     60", "\n2026-03-14T12:00:00Z 60", "\n     62", "\n2026-03-14T12:00:02.5Z 62").Replace(gcutil),
		gcutil, separated("\t"), separated(","), strings.ReplaceAll(separated(";"), ".", ","), strings.ReplaceAll(gcutil, ".", ","),
		header + " (web-1, 3 a.m.)\n" + rows, header + " après la panne\n" + rows, strings.Replace(gcutil, "2.150", "2.150 <-- here", 1),
		header + " LGCC GCC\n" + strings.ReplaceAll(rows, "\n", " G1 Evacuation Pause No GC\n"+header+" LGCC GCC\n"),
	} {
		set, result := ft.Read(t, Jstat, ft.Part("", text))
		ft.Equal(t, set.GCCounters, want)
		ft.Equal(t, result.Summary, "1 young collection and 1 full in 2.5 s, taking 2.050 s")
	}
}

func TestJstatWithoutTheTotalTime(t *testing.T) {
	const text = "Timestamp,EC,EU,YGC,YGCT\n60.0,10.0,5.0,4,0.100\n"
	ft.Equal(t, Jstat.Detect(text), true)
	ft.Refused(t, Jstat, ft.Part("", text), "no GCT column")
}

func TestJstatIntervalComesFromTheCommand(t *testing.T) {
	const text = "OC OU YGC GCT\n200.0 50.0 1 0.010\n200.0 50.0 2 0.020\n"
	for _, command := range []string{"jstat -gc 4242 5s 2", "jstat -gc -h 10 4242 5000", "jstat -gc $(pgrep -f shop) 5000ms | tee out"} {
		set, _ := ft.Read(t, Jstat, ft.Part(command, text))
		ft.Equal(t, set.GCCounters[1].Stamp, evidence.Stamp{At: ft.Noon.Add(5 * time.Second)})
		ft.Equal(t, set.GCCounters[1].Interval, 5*time.Second)
		ft.Equal(t, set.GCCounters[1].OldUsed, evidence.Known(0.25))
	}
	set, result := ft.Read(t, Jstat, ft.Part("", text))
	ft.Equal(t, set.GCCounters[1].Exact(), false)
	ft.Warned(t, result, "jstat -t")
}

func FuzzGC(f *testing.F) {
	ft.Fuzz(f, []format.Format{Jstat, Log},
		ft.Part("jstat -gc 1 5s", gcutil), ft.Part("", legacy), ft.Part("", stalls), ft.Part("", ft.File(f, "g1-17.log")[:500]))
}

// The files were recorded with jstat on OpenJDK 17.
func TestShenandoahsCollectionTimeIsNoPause(t *testing.T) {
	for _, option := range []string{"gc", "gcutil", "gcold"} {
		set, result := ft.Read(t, Jstat, ft.Part("", ft.File(t, "shenandoah-17-"+option+".txt")))
		ft.Equal(t, len(set.GCCounters), 0)
		ft.Warned(t, result, "a GC log")
	}
	set, _ := ft.Read(t, Jstat, ft.Part("", ft.File(t, "zgc-17-gc.txt")))
	ft.Equal(t, len(set.GCCounters), 3)
}
