package analyze_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// together moves a second recording into the first one's group, on hosts and files of its own, so that both end at once.
func together(first, second recording) *evidence.Set {
	end := func(r recording) time.Time { return *r.verdictOn(r.set).Verdict.Window.To }
	shift, group := end(first).Sub(end(second)).Round(time.Second), first.expected.Groups[0].Group
	renames := []string{second.expected.Groups[0].Group, group, "app-", "far-", "kafka-1/", "kafka-9/", "192.0.2.", "198.51.100.", "capture.zip", "other.zip"}
	moved := rewritten(second.set, func(at time.Time) time.Time { return at.Add(shift) }, strings.NewReplacer(renames...).Replace)
	both := rewritten(first.set, same, same)
	for _, kind := range evidence.Kinds {
		for i := range kind.In(moved).Len() {
			kind.In(both).Append(kind.In(moved), i)
		}
	}
	both.Sources = append(both.Sources, moved.Sources...)
	both.Snapshots = nil
	theirs := offsetSamples(moved)
	for _, sample := range offsetSamples(first.set) {
		if before := lists.Filter(theirs, func(s evidence.Snapshot) bool { return !s.At.After(sample.At) }); len(before) > 0 {
			latest := before[len(before)-1]
			both.Snapshots = append(both.Snapshots, evidence.Snapshot{
				Origin: sample.Origin, Stamp: sample.Stamp, Group: group, Rows: slices.Concat(sample.Rows, latest.Rows),
			})
		}
	}
	return both
}

// offsetSamples are those of a live capture, which say more, or else the tables.
func offsetSamples(set *evidence.Set) []evidence.Snapshot {
	all := lists.Filter(set.Snapshots, func(s evidence.Snapshot) bool { return len(s.Rows) > 0 })
	if live := lists.Filter(all, func(s evidence.Snapshot) bool { return s.Rows[0].Detail() != nil }); len(live) > 0 {
		return live
	}
	return all
}

// eachPair runs a check on every two of some recordings, as one group.
func eachPair(t *testing.T, names []string, check func(t *testing.T, got diagnosis.Group, injected []diagnosis.Cause)) {
	t.Helper()
	for i, a := range names {
		for _, b := range names[i+1:] {
			t.Run(a+"+"+b, func(t *testing.T) {
				t.Parallel()
				first, second := recorded(t, a), recorded(t, b)
				check(t, first.verdictOn(together(first, second)), []diagnosis.Cause{first.expected.Groups[0].Cause, second.expected.Groups[0].Cause})
			})
		}
	}
}

// withStartUpLines are recordings whose logs say which process owns which partitions.
var withStartUpLines = []string{"poison-record", "database-down", "endless-loop-tuned", "commits-off", "hot-partition", "acl-denied", "slow-link"}

func TestOfTwoFaultsBothAreNamed(t *testing.T) {
	eachPair(t, withStartUpLines, func(t *testing.T, got diagnosis.Group, injected []diagnosis.Cause) {
		for _, cause := range injected {
			if !slices.ContainsFunc(got.Findings, func(f diagnosis.Finding) bool { return f.Role == diagnosis.Root && f.Cause == cause }) {
				t.Errorf("%s is no root of %s", cause, outline(got))
			}
		}
	})
}

// Where nothing ties a process to its partitions, one fault may be taken to explain the other's lag.
func TestTwoFaultsNeverAddUpToAThird(t *testing.T) {
	names := slices.Concat(withStartUpLines, []string{"pool-drained", "under-min-isr", "never-resumed", "workers-hang"})
	eachPair(t, names, func(t *testing.T, got diagnosis.Group, injected []diagnosis.Cause) {
		if !slices.Contains(injected, got.Verdict.Cause) {
			t.Errorf("got %s", outline(got))
		}
	})
}
