package envelope_test

import (
	"archive/zip"
	"bytes"
	"cmp"
	"flag"
	"io"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/lagmortem/lagmortem/analyze"
	"github.com/lagmortem/lagmortem/ingest"
	"github.com/lagmortem/lagmortem/ingest/internal/read/logs"
	"github.com/lagmortem/lagmortem/ingest/internal/read/logs/layout"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/replay"
)

var everyShape = flag.Bool("every-shape", false, "send each recording through every shape of export, not one in turn")

// TestExportsKeepVerdicts replaces the consumers' logs of each recording with one export of them all.
func TestExportsKeepVerdicts(t *testing.T) {
	incidents, err := replay.Find("../../../../fixtures/incidents", "../../../../fixtures/testdata")
	must(t, err)
	for turn, incident := range incidents {
		t.Run(filepath.Base(incident.Name), func(t *testing.T) {
			t.Parallel()
			recording, err := zip.OpenReader(incident.Evidence)
			must(t, err)
			defer func() { must(t, recording.Close()) }()
			lines, others := takeLogs(t, recording.File)
			if len(lines) == 0 {
				t.Skip("it has no consumer's log")
			}
			injected := injectedFaults(t, incident)
			// Reading the recording itself takes half of the time, and matters only where its expectation is silent.
			original := sync.OnceValue(func() string {
				observed, err := ingest.Load(incident.Evidence)
				must(t, err)
				return verdicts(observed)
			})
			for i, shape := range shapes {
				// In Loki's answer all entries share one line of the file, which must not make them one record.
				// logcli trims a traceback's indentation.
				isHard := (shape.name == "loki" || shape.name == "logcli") && strings.Contains(incident.Name, "crash-loop")
				if !*everyShape && i != turn%len(shapes) && !isHard {
					continue
				}
				exported := open(t, ingest.Options{}, zipWith(t, others, shape.write(lines)))
				if got := verdicts(exported.Evidence()); got != injected && got != original() {
					t.Errorf("%s: got %s, want %s", shape.name, got, original())
				}
				for _, source := range evidence.Open(exported.Evidence()).Sources {
					if source.Failed {
						t.Errorf("%s: %s: %s", shape.name, source.File, source.Warnings)
					}
				}
			}
		})
	}
}

func injectedFaults(t *testing.T, incident replay.Incident) string {
	expected, err := incident.Expectation()
	must(t, err)
	all := each(expected.Groups, func(g replay.Group) string { return g.Group + " " + string(g.Cause) + " " + string(g.Status) })
	slices.Sort(all)
	return strings.Join(all, ", ")
}

func verdicts(observed ingest.Evidence) string {
	var all []string
	for _, group := range analyze.Run(observed).Groups {
		all = append(all, group.Group+" "+string(group.Verdict.Cause)+" "+string(group.Verdict.Status))
	}
	slices.Sort(all)
	return strings.Join(all, ", ")
}

// consumersLog matches what the lab saves of a consumer's output.
var consumersLog = regexp.MustCompile(`^app-\d+/app\.log$`)

// takeLogs makes each host a pod.
func takeLogs(t *testing.T, files []*zip.File) (lines []line, others []*zip.File) {
	for _, file := range files {
		var collected []line
		if consumersLog.MatchString(file.Name) {
			content, err := file.Open()
			must(t, err)
			log, err := io.ReadAll(content)
			must(t, err)
			collected = collect(t, path.Dir(file.Name), "app", string(log))
		}
		if lines = append(lines, collected...); collected == nil {
			others = append(others, file)
		}
	}
	return inTimeOrder(lines), others
}

// collect dates each line as a container runtime would: a little after the application did, and never backwards.
// It returns nil for a log whose lines don't say on which day they were written.
func collect(t *testing.T, pod, container, log string) (lines []line) {
	const enoughForItsZone = 32 << 10
	reduced, err := logs.Reduce(strings.NewReader(log[:min(len(log), enoughForItsZone)]))
	must(t, err)
	if reduced.Totals.First.Clock < layout.NoZone {
		return nil
	}
	_, offset := time.Unix(0, 0).In(cmp.Or(logs.OwnZone(reduced), time.UTC)).Zone()
	instant := func(stamp layout.Stamp) time.Time {
		if stamp.Clock == layout.Zoned {
			return stamp.Time()
		}
		return stamp.Time().Add(-time.Duration(offset) * time.Second)
	}
	at := instant(reduced.Totals.First)
	var parser layout.Parser
	for raw := range strings.Lines(log) {
		var parsed layout.Line
		parser.Parse(strings.TrimSuffix(raw, "\n"), &parsed)
		if parsed.Stamp.Clock >= layout.NoZone && instant(parsed.Stamp).After(at) {
			at = instant(parsed.Stamp)
		}
		at = at.Add(3 * time.Microsecond)
		lines = append(lines, line{pod, container, strings.TrimSuffix(raw, "\n"), at, parsed.Headed})
	}
	return lines
}

func zipWith(t *testing.T, files []*zip.File, export string) string {
	var zipped bytes.Buffer
	archive := zip.NewWriter(&zipped)
	for _, file := range files {
		must(t, archive.Copy(file))
	}
	member, err := archive.CreateHeader(&zip.FileHeader{Name: "export"})
	must(t, err)
	_, err = io.WriteString(member, export)
	must(t, err)
	must(t, archive.Close())
	return zipped.String()
}

func open(t *testing.T, options ingest.Options, content string) *ingest.Bundle {
	t.Helper()
	options.Stdin = strings.NewReader(content)
	bundle, err := ingest.Collect(t.Context(), options, "-")
	must(t, err)
	return bundle
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
