package threaddump

import (
	"fmt"
	"html"
	"slices"
	"strings"
	"testing"

	"github.com/lagmortem/lagmortem/ingest/internal/read/format"
	ft "github.com/lagmortem/lagmortem/ingest/internal/read/format/formattest"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/runtimes"
)

// recordedStacks lists, for each file, some of its threads as outline gives them.
var recordedStacks = []struct {
	format         format.Format
	file           string
	dumps, threads int
	want           []string
}{
	{Goroutines, "goroutines-debug2.txt", 1, 5, []string{
		"BLOCKED sync.Mutex.Lock 1m0s main.(*ledger).book example.com/pay/main.go:24 waiting for a lock, by main.main",
		"WAITING chan send 1m0s main.main.func2 example.com/pay/main.go:50 waiting on a channel, by main.main",
	}},
	{Goroutines, "go-sigquit.log", 1, 13, []string{"WAITING chan send 1m0s main.main.func2"}},
	{GoProfile, "goroutines-debug1.txt", 1, 3, []string{
		"goroutine of main.(*ledger).book+2 WAITING  0s main.(*ledger).book example.com/pay/main.go:24 waiting for a lock",
		"WAITING chan or select 0s main.main.func2 example.com/pay/main.go:50 waiting on a channel",
	}},
	{PySpy, "py-spy.txt", 1, 2, []string{"MainThread+0 WAITING idle 0s charge hang.py:7", "drain-1+0 WAITING idle 0s drain hang.py:5"}},
	{PySpyJSON, "py-spy.json", 1, 2, []string{"MainThread+0 WAITING idle 0s charge /app/hang.py:7"}},
	{Faulthandler, "py-faulthandler.log", 2, 2, []string{"MainThread+0   0s charge /app/hang.py:7"}},
	{NodeReport, "node-report.json", 1, 1, []string{"main+0 RUNNABLE  0s spin /app/spin.js:1 computing"}},
}

func outline(dump evidence.ThreadDump) (text string) {
	runtime := runtimes.Of(dump.Runtime)
	for _, t := range dump.Threads {
		own, _ := runtime.TopApplicationFrame(t.Frames)
		text += fmt.Sprintf("%s+%d %s %s %v %s %s %s, by %s\n",
			t.Name, t.Others, t.State, t.Status, t.Waited.Value, own.Method, own.Location, runtime.WaitOf(&t), t.CreatedBy.Method)
	}
	return text
}

func TestStacksOfGoPythonAndNode(t *testing.T) {
	for _, test := range recordedStacks {
		text := ft.File(t, test.file)
		forms := []string{text, strings.ReplaceAll(text, "\t", "    "), strings.ReplaceAll(text, "\n", "\n\n")}
		if !strings.HasSuffix(test.file, ".json") {
			forms = append(forms, html.EscapeString(text), "[pod/pay/app] "+strings.ReplaceAll(text, "\n", "\n[pod/pay/app] "))
		}
		for i, form := range forms {
			set, _ := ft.Read(t, test.format, ft.Part("", form))
			last := set.Dumps[len(set.Dumps)-1]
			got := outline(last)
			lacks := slices.ContainsFunc(test.want, func(want string) bool { return !strings.Contains(got, want) })
			if lacks || len(set.Dumps) != test.dumps || len(last.Threads) != test.threads || last.Partial {
				t.Errorf("%s, form %d: %d dumps, the last with\n%s", test.file, i, len(set.Dumps), got)
			}
		}
	}
}

func TestACutOffDumpKeepsItsStartAndSaysSo(t *testing.T) {
	for _, test := range recordedStacks {
		text := ft.File(t, test.file)
		end := max(strings.LastIndex(text, "(0x"), strings.LastIndex(text, ".go:")-200, strings.LastIndex(text, ".py"), strings.LastIndex(text, "rss"))
		if test.format.Name == Goroutines.Name {
			end = strings.LastIndex(text, "(0x")
		}
		set, result := ft.ReadDamaged(t, test.format, ft.Part("", text[:end+len("(0x")]))
		if last := set.Dumps[len(set.Dumps)-1]; !last.Partial || len(result.Warnings) == 0 || len(last.Threads[0].Frames) == 0 {
			t.Errorf("%s: %+v\n%s", test.file, result, outline(last))
		}
	}
}

func TestALogLineInAGoroutineCostsNothing(t *testing.T) {
	text := ft.File(t, "goroutines-debug2.txt")
	clean, _ := ft.Read(t, Goroutines, ft.Part("", text))
	mixed, _ := ft.Read(t, Goroutines, ft.Part("", strings.ReplaceAll(text, ")\n\t", ")\n2026/03/14 12:00:00 still here\n\t")))
	ft.Equal(t, mixed.Dumps, clean.Dumps)
}

func TestAPanicIsNoDump(t *testing.T) {
	if Goroutines.Detect("panic: no\n\ngoroutine 1 [running]:\nmain.main()\n\t/src/main.go:3 +0x1\n") {
		t.Error("detected")
	}
}

func TestPrivatePartsAreLeftOut(t *testing.T) {
	const locals = "Thread 7 (idle)\n    charge (pay.py:7)\n        Locals:\n            card: \"sesame\"\n"
	for text, f := range map[string]format.Format{ft.File(t, "node-report.json"): NodeReport, locals: PySpy} {
		kept := f.WithoutPrivate(text)
		if strings.Contains(kept, "sesame") || strings.Count(kept, "\n") != strings.Count(text, "\n") {
			t.Errorf("%s keeps\n%s", f.Name, kept)
		}
		before, _ := ft.Read(t, f, ft.Part("", text))
		after, _ := ft.Read(t, f, ft.Part("", kept))
		ft.Equal(t, after.Dumps, before.Dumps)
	}
}

func TestVirtualThreadsInADeadlock(t *testing.T) {
	set, _ := ft.Read(t, Text, ft.Part("", ft.File(t, "virtual-25.txt")))
	dump := set.Dumps[0]
	if len(dump.Deadlocks) != 1 {
		t.Fatalf("deadlocks: %v", dump.Deadlocks)
	}
	for _, index := range dump.Deadlocks[0] {
		if thread := dump.Threads[index]; !thread.Virtual || !strings.HasPrefix(thread.Name, "pay-") {
			t.Errorf("%+v", thread)
		}
	}
}

func fuzzStacks(f *testing.F, formats ...format.Format) {
	var seeds []format.Part
	for _, test := range recordedStacks {
		if slices.ContainsFunc(formats, func(one format.Format) bool { return one.Name == test.format.Name }) {
			text := ft.File(f, test.file)
			seeds = append(seeds, ft.Part("", text[:min(len(text), 2000)]))
		}
	}
	ft.Fuzz(f, formats, seeds...)
}

func FuzzGoStacks(f *testing.F)     { fuzzStacks(f, Goroutines, GoProfile) }
func FuzzPythonStacks(f *testing.F) { fuzzStacks(f, PySpy, PySpyJSON, Faulthandler) }
func FuzzNodeReport(f *testing.F)   { fuzzStacks(f, NodeReport) }
