package ingest_test

import (
	"archive/zip"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/lagmortem/lagmortem/ingest"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/recording"
)

func TestARecorderReadsALogAndItsGCLogAsLoadDoes(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	recorded, err := zip.OpenReader("../fixtures/testdata/gc-pause.zip")
	must(err)
	defer recorded.Close()
	dir := t.TempDir()
	for _, name := range []string{"app.log", "gc.log"} {
		text, err := fs.ReadFile(recorded, "app-1/"+name)
		must(err)
		must(os.WriteFile(filepath.Join(dir, name), text, 0o600))
	}
	loaded, err := ingest.Load(dir)
	must(err)
	recorder, err := ingest.Record(t.Context(), ingest.Options{Timezone: "UTC"}, recording.Plan{Before: time.Hour, Say: t.Logf}, dir)
	must(err)
	defer recorder.Close()
	recorder.Poll()
	followed, _, err := recorder.Gather(t.Context())
	must(err)

	got, want := evidence.Open(followed), evidence.Open(loaded)
	if len(want.GCPauses) == 0 || len(got.GCPauses) != len(want.GCPauses) || len(got.Events) != len(want.Events) {
		t.Fatalf("%d pauses and %d events, want %d and %d", len(got.GCPauses), len(got.Events), len(want.GCPauses), len(want.Events))
	}
	if got.GCPauses[0].Subject != want.GCPauses[0].Subject {
		t.Errorf("the pauses are of %+v, want %+v", got.GCPauses[0].Subject, want.GCPauses[0].Subject)
	}
}
