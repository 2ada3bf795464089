package logs

import (
	"os"
	"strings"
	"testing"

	"github.com/lagmortem/lagmortem/ingest/internal/read/format/formattest"
	"github.com/lagmortem/lagmortem/ingest/internal/read/threaddump"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

func TestDumpsOfOtherRuntimesAreLiftedOut(t *testing.T) {
	for _, file := range []string{"goroutines-debug1.txt", "goroutines-debug2.txt", "py-spy.txt", "py-faulthandler.log", "node-report.json"} {
		dump, err := os.ReadFile("../threaddump/testdata/" + file)
		if err != nil {
			t.Fatal(err)
		}
		text := string(dump)
		if _, second, found := strings.Cut(text, "<module>\n"); found {
			text = second
		}
		crash := formattest.File(t, "recorded/go-crash.log") + "2026-12-29 05:00:02 INFO up again\n" + formattest.File(t, "recorded/py-crash.log")
		reduced := reduce(t, "2026-12-29 05:00:00 INFO slow\n"+text+"2026-12-29 05:00:01 INFO still slow\n"+text+crash)
		set, _ := readStored(t, reduced, ReadOptions{})
		if len(reduced.Dumps) != 2 || len(set.Events) != 2 || set.Events[0].Frame == "" || set.Events[1].Frame == "" {
			t.Fatalf("%s: %d dumps, and %+v", file, len(reduced.Dumps), set.Events)
		}
		for _, part := range DumpParts(reduced, ReadOptions{}) {
			opening := strings.TrimPrefix(lineAt(part.Text, 0), `{"header": {`)
			var lifted, alone evidence.Set
			reader := threaddump.LifterOf(opening).Format
			if _, err := reader.Parse(part, &lifted); err != nil || strings.Contains(part.Text, "sesame") {
				t.Fatalf("%s: %v\n%s", file, err, part.Text)
			}
			if _, err := reader.Parse(formattest.Part("", text), &alone); err != nil {
				t.Fatal(err)
			}
			formattest.Equal(t, lifted.Dumps[0].Threads, alone.Dumps[0].Threads)
		}
	}
}
