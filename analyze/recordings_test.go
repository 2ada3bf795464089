package analyze_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/lagmortem/lagmortem/analyze"
	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/rules"
	"github.com/lagmortem/lagmortem/fixtures"
	"github.com/lagmortem/lagmortem/ingest"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/replay"
)

// recording is an incident from the lab with the fault that was injected.
type recording struct {
	name     string
	set      *evidence.Set
	expected replay.Expectation
}

var loadRecordings = sync.OnceValues(func() ([]recording, error) {
	files, err := filepath.Glob("../fixtures/*/*.expected.json")
	if err != nil {
		return nil, err
	}
	all, failures := make([]recording, len(files)), make([]error, len(files))
	var loading sync.WaitGroup
	for i, file := range files {
		loading.Go(func() { all[i], failures[i] = loadRecording(file) })
	}
	loading.Wait()
	return all, errors.Join(failures...)
})

func loadRecording(expectation string) (recording, error) {
	base := strings.TrimSuffix(expectation, ".expected.json")
	text, err := os.ReadFile(expectation)
	if err != nil {
		return recording{}, err
	}
	expected, err := replay.ParseExpectation(text)
	if err != nil {
		return recording{}, err
	}
	observed, err := ingest.Load(base + ".zip")
	if err != nil {
		return recording{}, err
	}
	return recording{filepath.Base(base), evidence.Open(observed), expected}, nil
}

func recordings(t *testing.T) []recording {
	t.Helper()
	all, err := loadRecordings()
	if err != nil || len(all) == 0 {
		t.Fatalf("loaded %d recordings: %v", len(all), err)
	}
	return all
}

func eachRecording(t *testing.T, check func(*testing.T, recording)) {
	t.Helper()
	for _, r := range recordings(t) {
		t.Run(r.name, func(t *testing.T) {
			t.Parallel()
			check(t, r)
		})
	}
}

func recorded(t *testing.T, name string) recording {
	t.Helper()
	all := recordings(t)
	at := slices.IndexFunc(all, func(r recording) bool { return r.name == name })
	if at < 0 {
		t.Fatalf("there is no recording %q", name)
	}
	return all[at]
}

// verdictOn analyzes a set and returns the recording's group, or the only one if the set does not name it.
func (r recording) verdictOn(set *evidence.Set) diagnosis.Group {
	groups := analyze.Run(evidence.Seal(set)).Groups
	return groups[max(slices.IndexFunc(groups, func(g diagnosis.Group) bool { return g.Group == r.expected.Groups[0].Group }), 0)]
}

func (r recording) kinds() []evidence.SourceKind {
	var kinds []evidence.SourceKind
	for _, source := range r.set.Sources {
		if !slices.Contains(kinds, source.Kind) {
			kinds = append(kinds, source.Kind)
		}
	}
	return kinds
}

// only keeps the evidence of the kinds that pass.
func only(set *evidence.Set, keep func(evidence.SourceKind) bool) *evidence.Set {
	offsetKinds := []evidence.SourceKind{evidence.KindGroupTable, evidence.KindKafkaSnapshot, evidence.KindZooKeeper, evidence.KindLagHistory}
	keptFiles, keptOffsets := map[string]bool{}, map[string]bool{}
	less := &evidence.Set{Hints: set.Hints, Aliases: set.Aliases}
	for _, source := range set.Sources {
		if keep(source.Kind) {
			less.Sources = append(less.Sources, source)
			keptFiles[source.File] = keptFiles[source.File] || source.Kind != evidence.KindThreadDump // a log may hold dumps
			keptOffsets[source.File] = keptOffsets[source.File] || slices.Contains(offsetKinds, source.Kind)
		}
	}
	less.Snapshots = lists.Filter(set.Snapshots, func(s evidence.Snapshot) bool { return keptOffsets[s.File] })
	less.Totals = lists.Filter(set.Totals, func(t evidence.LagTotal) bool { return keptOffsets[t.File] })
	less.Topics = lists.Filter(set.Topics, func(t evidence.Topic) bool { return keptOffsets[t.File] })
	less.Hosts = lists.Filter(set.Hosts, func(h evidence.Host) bool { return keptFiles[h.File] })
	less.Settings = lists.Filter(set.Settings, func(s evidence.Settings) bool { return keptFiles[s.File] })
	less.Events = lists.Filter(set.Events, func(e evidence.Event) bool { return keptFiles[e.File] })
	if keep(evidence.KindLog) {
		less.Activities = set.Activities
	}
	if keep(evidence.KindThreadDump) {
		less.Dumps = set.Dumps
	}
	if keep(evidence.KindGC) {
		less.GCPauses, less.GCCounters = set.GCPauses, set.GCCounters
	}
	if keep(evidence.KindCPU) {
		less.CPU, less.Throttles = set.CPU, set.Throttles
	}
	less.Metrics = lists.Filter(set.Metrics, func(m evidence.Metric) bool { return keptFiles[m.File] })
	if keep(evidence.KindNetwork) {
		less.Network = set.Network
	}
	if keep(evidence.KindKubernetes) {
		less.Containers, less.Autoscalers, less.WorkloadEvents = set.Containers, set.Autoscalers, set.WorkloadEvents
	}
	return less
}

func without(set *evidence.Set, kind evidence.SourceKind) *evidence.Set {
	return only(set, func(k evidence.SourceKind) bool { return k != kind })
}

func TestEveryRecordingGetsTheFaultThatWasInjected(t *testing.T) {
	fixtures.Replay(t, "../fixtures/incidents")
	fixtures.Replay(t, "../fixtures/testdata")
}

func TestEveryRuleHasARecordingThatFiresIt(t *testing.T) {
	fired := map[diagnosis.Cause]bool{diagnosis.SettingIgnored: true} // it is about files, and has a constructed test
	for _, r := range recordings(t) {
		for _, finding := range r.verdictOn(r.set).Findings {
			fired[finding.Cause] = true
		}
	}
	for _, rule := range rules.All() {
		if !fired[rule.Cause] {
			t.Errorf("no recording fires %s", rule.Cause)
		}
	}
}

func TestARecordingOfOneFaultHasOneRoot(t *testing.T) {
	eachRecording(t, func(t *testing.T, r recording) {
		expected := r.expected.Groups[0]
		for _, finding := range r.verdictOn(r.set).Findings {
			if finding.Role == diagnosis.Root && finding.Cause != expected.Cause && !slices.Contains(expected.Also, finding.Cause) {
				t.Errorf("%s is a root, but only %s was injected: %s", finding.Cause, expected.Cause, finding.Summary)
			}
		}
	})
}
