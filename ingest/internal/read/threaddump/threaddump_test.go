package threaddump

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/lagmortem/lagmortem/ingest/internal/packed"
	"github.com/lagmortem/lagmortem/ingest/internal/read/format"
	ft "github.com/lagmortem/lagmortem/ingest/internal/read/format/formattest"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

func dumps(t *testing.T, reader format.Format, text string) []evidence.ThreadDump {
	t.Helper()
	set, _ := ft.Read(t, reader, ft.Part("", text))
	return set.Dumps
}

// waits lists who waits for whom, and then the cycles.
func waits(dump evidence.ThreadDump) []string {
	var edges []string
	for _, thread := range dump.Threads {
		if thread.WaitsFor.Known {
			edges = append(edges, thread.Name+">"+dump.Threads[thread.WaitsFor.Value].Name)
		}
	}
	slices.Sort(edges)
	for _, cycle := range dump.Deadlocks {
		edges = append(edges, fmt.Sprint("cycle of ", len(cycle)))
	}
	return edges
}

func TestWaitGraphOfRecordedDumps(t *testing.T) {
	all := []string{"bystander>monitor-a", "lock-a>lock-b", "lock-b>lock-a", "monitor-a>monitor-b", "monitor-b>monitor-a", "cycle of 2", "cycle of 2"}
	monitors := []string{"bystander>monitor-a", "monitor-a>monitor-b", "monitor-b>monitor-a", "cycle of 2"}
	for name, test := range map[string]struct {
		reader  format.Format
		threads int
		want    []string
	}{
		"jstack-17.txt": {Text, 21, all}, "jcmd-25.txt": {Text, 20, all}, "threadinfo-17.txt": {Text, 13, all},
		"to-file-25.txt": {Text, 14, monitors}, "to-file-25.json": {JSON, 14, monitors},
	} {
		t.Run(name, func(t *testing.T) {
			dump := dumps(t, test.reader, ft.File(t, name))[0]
			ft.Equal(t, len(dump.Threads), test.threads)
			ft.Equal(t, waits(dump), test.want)
			ft.Equal(t, dump.NoLocks, strings.HasPrefix(name, "to-file"))
		})
	}
}

func TestElapsedTimesSharpenTheInterval(t *testing.T) {
	got := dumps(t, Text, ft.File(t, "jcmd-25.txt"))
	ft.Equal(t, got[1].At.Sub(got[0].At), 1210*time.Millisecond)
	ft.Equal(t, []int{got[0].PID, got[1].PID}, []int{23881, 23881})
}

func TestOneDumpSavedInManyWays(t *testing.T) {
	clean := ft.File(t, "jstack-17.txt")
	eachLine := func(change func(string) string) string {
		return regexp.MustCompile(`(?m)^.*$`).ReplaceAllStringFunc(clean, change)
	}
	const logged = "12:00:01 ERROR failed\njava.io.IOException: closed\n\tat shop.Mailer.send(Mailer.java:9)\n"
	for name, text := range map[string]string{
		"collapsed":      regexp.MustCompile(`[ \t]+`).ReplaceAllString(clean, " "),
		"no-break":       strings.ReplaceAll(clean, "\t", "\u00a0\u00a0"),
		"double spaced":  strings.ReplaceAll(clean, "\n", "\n\n"),
		"no blank lines": strings.ReplaceAll(clean, "\n\n", "\n"),
		"decimal commas": regexp.MustCompile(`=(\d+)\.(\d+)`).ReplaceAllString(clean, "=$1,$2"),
		"wrapped":        strings.NewReplacer(" tid=", "\ntid=", "at Knots", "at\nKnots", "Thread.run", "Thr\nead.run").Replace(clean),
		"in a log":       logged + strings.Replace(clean, "\n\"holder\"", "\n"+logged+"\"holder\"", 1) + logged,
		"CRI":            eachLine(func(line string) string { return "2026-03-14T12:00:00.5Z stdout F " + line }),
		"journald":       eachLine(func(line string) string { return "Mar 14 12:00:00 web-1 java[77]: " + line }),
		"quoted":         eachLine(func(line string) string { return "> " + line }),
		"Docker":         eachLine(func(line string) string { return `{"log":` + strconv.Quote(line+"\n") + `,"stream":"stdout"}` }),
	} {
		t.Run(name, func(t *testing.T) { ft.Equal(t, dumps(t, Text, text), dumps(t, Text, clean)) })
	}
}

func TestABlockMayEndAtAnyLine(t *testing.T) {
	const wrapped = "> 2026-03-14 11:00:00\n> Full thread dump VM:\n>\n> \"a\" #1 tid=0x7f\n> nid=0x1 runnable\n> at\n> a.B.c(B.java:1)\n"
	const toFile = "77\n2026-03-14T11:00:00Z\n21.0.4\n\n#1 \"main\"\n  a.B.c(B.java:1)\n"
	const bare = "\"main\"\n\n\tat\na.B.c(B.java:1)\n"
	for _, text := range []string{wrapped, toFile, bare, debugger} {
		want, _ := ft.Read(t, Text, ft.Part("", text))
		lines := slices.Collect(strings.Lines(text))
		for cut := range lines {
			var got evidence.Set
			blocks := []packed.Text{packed.Of(strings.Join(lines[:cut+1], ""))}
			for _, line := range lines[cut+1:] {
				blocks = append(blocks, packed.Of(line))
			}
			if _, err := parseBlocks(ft.Part("", ""), blocks, &got); err != nil || !reflect.DeepEqual(got.Dumps, want.Dumps) {
				t.Errorf("cut after %q: %v\ngot  %+v\nwant %+v", lines[cut], err, got.Dumps, want.Dumps)
			}
		}
	}
}

func TestHeadersAndFrames(t *testing.T) {
	const stack = "\n\tat shop.Mailer.send(Mailer.java:9)"
	for text, want := range map[string]evidence.Thread{
		`"a "b" #1" #20 daemon prio=5 cpu=12.50ms elapsed=3.00s tid=0x7f nid=0x10a runnable` + "\njava.lang.Thread.State: TIMED_WAITING (parking)" + stack: {
			Name: `a "b" #1`, ID: 20, NativeID: 266, State: evidence.TimedWaiting,
			CPU: evidence.Known(12500 * time.Microsecond), Elapsed: evidence.Known(3 * time.Second),
		},
		`"jdk5" prio=5 tid=0x1 nid=0x1ffffffff waiting for monitor entry` + stack:                        {Name: "jdk5", NativeID: 0x1ffffffff, State: evidence.Blocked},
		`"idea@4083" prio=5 tid=0x13 nid=NA runnable` + stack:                                            {Name: "idea", ID: 19, State: evidence.Runnable},
		`"bean" id=31 in RUNNABLE (running in native)` + stack:                                           {Name: "bean", ID: 31, State: evidence.Runnable},
		`"actuator" - Thread t@18` + "\n at app//shop.Mailer.send(Mailer.java:9)":                        {Name: "actuator", ID: 18},
		`#25 "task" virtual` + "\n  shop@1.0/shop.Mailer.send(Mailer.java:9)":                            {Name: "task", ID: 25, Virtual: true},
		`"arthas" Id=7 cpuUsage=50.0% deltaTime=100ms time=2000ms RUNNABLE` + stack:                      {Name: "arthas", ID: 7, State: evidence.Runnable, CPU: evidence.Known(2 * time.Second), CPUShare: evidence.Known(0.5)},
		`"jdk21" #9 [304] prio=5 tid=0x7f nid=304 runnable` + "\nat shop.Mailer.send(m@1/Mailer.java:9)": {Name: "jdk21", ID: 9, NativeID: 304, State: evidence.Runnable},
	} {
		want.Frames = []evidence.Frame{{Method: "shop.Mailer.send", Location: "Mailer.java:9"}}
		dump := dumps(t, Text, text)[0]
		ft.Equal(t, dump.Threads, []evidence.Thread{want})
		ft.Equal(t, dump.Partial, true)
	}
	for _, lambda := range []string{"a.B$$Lambda$93/0x0000000800c0.run(Unknown Source)", "a.B$$Lambda/0x00007f.run(Unknown Source)", "a.B$$Lambda$3/1831932724.run(Unknown Source)"} {
		ft.Equal(t, parseFrame(lambda).Method, "a.B$$Lambda.run")
	}
}

func TestPastedThreadComesAgain(t *testing.T) {
	const thread = "\"poll\" #9 cpu=1ms elapsed=%ds tid=0x7f nid=0x1 runnable\n\tat a.B.c(B.java:1)\n\n"
	got := dumps(t, Text, fmt.Sprintf(thread+thread, 10, 25))
	ft.Equal(t, []evidence.Stamp{got[0].Stamp, got[1].Stamp}, []evidence.Stamp{{At: ft.Noon}, {At: ft.Noon.Add(15 * time.Second)}})
	if &got[0].Threads[0].Frames[0] != &got[1].Threads[0].Frames[0] {
		t.Error("equal stacks are stored twice")
	}
}

const bannered = "2026-03-14 21:00:01\nFull thread dump VM:\n\n\"main\" #1 tid=0x7f nid=0x1 runnable\n\tat a.B.c(B.java:1)\n"

func TestDateLineGivesTheZone(t *testing.T) {
	set, result := ft.Read(t, Text, ft.Part("jstack -l 4242", bannered))
	ft.Equal(t, set.Dumps[0].At, ft.Noon.Add(time.Second))
	ft.Equal(t, set.Dumps[0].PID, 4242)
	ft.Equal(t, result.AssumedZone, false)

	undated := ft.Part("", bannered)
	undated.Stamp.Rough = true
	set, result = ft.Read(t, Text, undated)
	ft.Equal(t, set.Dumps[0].At, ft.Noon.Add(9*time.Hour+time.Second))
	ft.Equal(t, result.AssumedZone, true)
}

const (
	debugger = `Attaching to process ID 88, please wait...
Thread 91: (state = BLOCKED)
 - java.lang.Thread.sleep(long) @bci=0 (Interpreted frame)
Thread 92: (state = BLOCKED)
 - shop.Mailer.send(int) @bci=3, line=9 (Compiled frame)
Thread 93: (state = IN_NATIVE)
`
	carrier = `"worker-1" #23 [910] daemon prio=5 cpu=5.00ms elapsed=1.00s tid=0x7f  [0x7e]
   Carrying virtual thread #25
	at jdk.internal.vm.Continuation.run(java.base@25/Continuation.java:251)
   Mounted virtual thread #25
	at shop.Mailer.send(Mailer.java:9)
`
	arthasTable = `[arthas@77]$ thread
Threads Total: 2, NEW: 0, RUNNABLE: 1, BLOCKED: 0, WAITING: 0, TIMED_WAITING: 1, TERMINATED: 0
ID  NAME            GROUP  PRIORITY  STATE     %CPU   DELTA_TIME TIME     INTERRUPTED DAEMON
31  mail sender 1   main   5         RUNNABLE  97.5   0.195      2:03.500 false       false
32  idle            main   5         TIMED_WAI 0.0    0.000      0:0.010  false       true
`
	actuator = `HTTP/1.1 200
Date: Sat, 14 Mar 2026 11:00:00 GMT

{"threads":[{"threadName":"a","threadId":1,"threadState":"BLOCKED","lockOwnerId":2,"stackTrace":[{"className":"shop.Mailer","methodName":"send","fileName":"Mailer.java","lineNumber":9}]},
{"threadName":"b","threadId":2,"threadState":"WAITING","lockOwnerId":1,"stackTrace":[]},{"threadName":"c","threadId":3,"threadState":"RUNNABLE","lockOwnerId":-1}]}`
	javacore = `0SECTION       TITLE subcomponent dump routine
1TIDATETIMEUTC Date: 2026/03/14 at 11:00:00:000 (UTC)
1TIDATETIME    Date: 2026/03/14 at 20:00:00:000
1CIPROCESSID   Process ID: 77 (0x4D)
3XMTHREADINFO      "a" J9VMThread:0x0A00, omrthread_t:0x1, java/lang/Thread:0x2, state:B, prio=5
3XMJAVALTHREAD            (java/lang/Thread getId:0x1, isDaemon:false)
3XMTHREADBLOCK     Blocked on: java/lang/Object@0x10 Owned by: "b" (J9VMThread:0x0B00, java/lang/Thread:0x3)
4XESTACKTRACE                at shop/Mailer.send(Mailer.java:9(Compiled Code))
3XMTHREADINFO      Anonymous native thread
3XMTHREADINFO1            (native thread ID:0x5B, native priority: 0x0)
3XMTHREADINFO      "b" J9VMThread:0x0B00, omrthread_t:0x1, java/lang/Thread:0x3, state:P, prio=5
3XMTHREADBLOCK     Parked on: java/util/concurrent/locks/ReentrantLock$NonfairSync@0x20 Owned by: "a" (J9VMThread:0x0A00, java/lang/Thread:0x2)
`
)

func TestDebuggerBlockedIsNotBlocked(t *testing.T) {
	dump := dumps(t, Text, debugger)[0]
	ft.Equal(t, []evidence.ThreadState{dump.Threads[0].State, dump.Threads[1].State, dump.Threads[2].State}, []evidence.ThreadState{evidence.TimedWaiting, "", evidence.Runnable})
	ft.Equal(t, dump.PID, 88)
	ft.Equal(t, dump.NoLocks, true)
}

func TestMountedVirtualThread(t *testing.T) {
	set, result := ft.Read(t, Text, ft.Part("", carrier))
	threads := set.Dumps[0].Threads
	ft.Equal(t, threads[0].NativeID, 910)
	ft.Equal(t, threads[1], evidence.Thread{
		Name: "virtual thread #25", ID: 25, Virtual: true, State: evidence.Runnable, Frames: []evidence.Frame{{Method: "shop.Mailer.send", Location: "Mailer.java:9"}},
	})
	ft.Equal(t, result.Summary, "1 thread carrying 1 virtual thread")
}

func TestArthasTable(t *testing.T) {
	dump := dumps(t, Text, arthasTable)[0]
	ft.Equal(t, dump.PID, 77)
	ft.Equal(t, dump.Threads, []evidence.Thread{
		{Name: "mail sender 1", ID: 31, State: evidence.Runnable, CPUShare: evidence.Known(0.975), CPU: evidence.Known(123500 * time.Millisecond)},
		{Name: "idle", ID: 32, State: evidence.TimedWaiting, CPUShare: evidence.Known(0.0), CPU: evidence.Known(10 * time.Millisecond)},
	})
}

func TestActuatorAndJavacore(t *testing.T) {
	for text, reader := range map[string]format.Format{actuator: JSON, javacore: Javacore} {
		dump := dumps(t, reader, text)[0]
		ft.Equal(t, waits(dump), []string{"a>b", "b>a", "cycle of 2"})
		ft.Equal(t, dump.At, ft.Noon.Add(-time.Hour))
		ft.Equal(t, dump.Threads[0], evidence.Thread{
			Name: "a", ID: 1, State: evidence.Blocked, WaitsFor: evidence.Known(1), Frames: []evidence.Frame{{Method: "shop.Mailer.send", Location: "Mailer.java:9"}},
		})
	}
	ft.Refused(t, JSON, ft.Part("", actuator[:200]), "cut off")
}

func TestStackTraceIsNoDump(t *testing.T) {
	if Text.Detect("Exception in thread \"main\" java.lang.Error\n\tat a.B.c(B.java:1)\n\"quoted\"\nnext line") {
		t.Error("an exception was taken for a dump")
	}
}

func FuzzThreadDumps(f *testing.F) {
	var seeds []format.Part
	for _, text := range []string{bannered, debugger, carrier, arthasTable, actuator, javacore} {
		seeds = append(seeds, ft.Part("jstack 1", text))
	}
	for _, name := range []string{"jstack-17.txt", "threadinfo-17.txt", "to-file-25.txt"} {
		text := ft.File(f, name)
		seeds = append(seeds, ft.Part("", text[strings.Index(text, `"monitor-a`)-5:][:900]))
	}
	seeds = append(seeds, ft.Part("", `{"threadDump":{"processId":"1","threadContainers":[{"threads":[{"tid":"1","blockedOn":"x","stack":["a.B.c(D)"],"monitorsOwned":[{"locks":["y"]}]}]}]}}`))
	ft.Fuzz(f, []format.Format{Text, JSON, Javacore}, seeds...)
}

func BenchmarkHundredDumps(b *testing.B) {
	var dump strings.Builder
	dump.WriteString("Full thread dump VM:\n")
	for id := 1; id <= 1000; id++ {
		fmt.Fprintf(&dump, "\n\"pool-%d\" #%d prio=5 cpu=1.00ms elapsed=9.00s tid=0x7f nid=%d runnable\n   java.lang.Thread.State: RUNNABLE\n", id, id, id)
		for depth := range 20 {
			fmt.Fprintf(&dump, "\tat com.example.shop.Layer%d.call(Layer%d.java:%d)\n", depth, depth, id%10)
		}
	}
	text := strings.Repeat(dump.String(), 100)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		ft.Read(b, Text, ft.Part("", text))
	}
}
