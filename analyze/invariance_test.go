package analyze_test

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// outline is what must not depend on the clock, the order of the inputs or the names.
func outline(g diagnosis.Group) string {
	text := fmt.Sprintf("%s %s %s:", g.Verdict.Cause, g.Verdict.Confidence, g.Verdict.Status)
	for _, f := range g.Findings {
		text += fmt.Sprintf(" %s/%s/%d", f.Cause, f.Role, len(f.Partitions))
	}
	return text
}

// rewritten is a deep copy of a set, with each time and each string passed through a function.
func rewritten(set *evidence.Set, shift func(time.Time) time.Time, rename func(string) string) *evidence.Set {
	var rewrite func(reflect.Value) reflect.Value
	rewrite = func(v reflect.Value) reflect.Value {
		out := reflect.New(v.Type()).Elem()
		out.Set(v)
		switch {
		case v.IsZero():
		case v.Type() == reflect.TypeFor[time.Time]():
			out.Set(reflect.ValueOf(shift(v.Interface().(time.Time))))
		case v.Type() == reflect.TypeFor[string]():
			out.SetString(rename(v.String()))
		case v.Type() == reflect.TypeFor[evidence.Row]():
			row := v.Interface().(evidence.Row)
			out.Set(reflect.ValueOf(rewrite(reflect.ValueOf(row.Offsets())).Interface().(evidence.Offsets).Row()))
		case v.Kind() == reflect.Pointer:
			out.Set(rewrite(v.Elem()).Addr())
		case v.Kind() == reflect.Struct:
			for i := range v.NumField() {
				out.Field(i).Set(rewrite(v.Field(i)))
			}
		case v.Kind() == reflect.Slice:
			out.Set(reflect.MakeSlice(v.Type(), v.Len(), v.Len()))
			for i := range v.Len() {
				out.Index(i).Set(rewrite(v.Index(i)))
			}
		case v.Kind() == reflect.Map:
			out.Set(reflect.MakeMap(v.Type()))
			for _, key := range v.MapKeys() {
				out.SetMapIndex(rewrite(key), rewrite(v.MapIndex(key)))
			}
		}
		return out
	}
	return rewrite(reflect.ValueOf(set)).Interface().(*evidence.Set)
}

func same[T time.Time | string](value T) T { return value }

func TestShiftingInTimeChangesNoVerdict(t *testing.T) {
	eachRecording(t, func(t *testing.T, r recording) {
		shifted := rewritten(r.set, func(at time.Time) time.Time { return at.Add(-(4000*time.Hour + 37*time.Minute + 11*time.Second)) }, same)
		if got, want := outline(r.verdictOn(shifted)), outline(r.verdictOn(r.set)); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	})
}

func TestRenamingChangesNoVerdict(t *testing.T) {
	eachRecording(t, func(t *testing.T, r recording) {
		// A common prefix keeps every sort order.
		pairs := []string{"app-", "zone9-app-", "com.example.shop", "net.acme.mill", r.expected.Groups[0].Group, "x" + r.expected.Groups[0].Group}
		for _, p := range r.verdictOn(r.set).Partitions {
			pairs = append(pairs, p.Topic, "x"+p.Topic)
		}
		renamed := rewritten(r.set, same, strings.NewReplacer(pairs...).Replace)
		asRenamed := r
		asRenamed.expected.Groups = slices.Clone(r.expected.Groups)
		asRenamed.expected.Groups[0].Group = "x" + r.expected.Groups[0].Group
		if got, want := outline(asRenamed.verdictOn(renamed)), outline(r.verdictOn(r.set)); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	})
}

func TestReorderingTheInputsChangesNothing(t *testing.T) {
	eachRecording(t, func(t *testing.T, r recording) {
		set := rewritten(r.set, same, same)
		byFileReversed(set.Snapshots, func(s evidence.Snapshot) string { return s.File })
		byFileReversed(set.Events, func(e evidence.Event) string { return e.File })
		byFileReversed(set.Activities, func(a evidence.Activity) string { return a.File })
		byFileReversed(set.Settings, func(s evidence.Settings) string { return s.File })
		byFileReversed(set.Dumps, func(d evidence.ThreadDump) string { return d.File })
		byFileReversed(set.Hosts, func(h evidence.Host) string { return h.File })
		byFileReversed(set.Network, func(n evidence.NetworkSample) string { return n.File })
		if got, want := r.verdictOn(set), r.verdictOn(r.set); !reflect.DeepEqual(got, want) {
			t.Errorf("got  %s\n%s\nwant %s\n%s", outline(got), got.Verdict.Summary, outline(want), want.Verdict.Summary)
		}
	})
}

func byFileReversed[T evidence.Snapshot | evidence.Event | evidence.Activity | evidence.Settings | evidence.ThreadDump | evidence.Host | evidence.NetworkSample](
	items []T, file func(T) string,
) {
	slices.SortStableFunc(items, func(a, b T) int { return cmp.Compare(file(b), file(a)) })
}

func TestAnOldUnrelatedEvictionChangesNoVerdict(t *testing.T) {
	eachRecording(t, func(t *testing.T, r recording) {
		at := slices.IndexFunc(r.set.Events, func(e evidence.Event) bool { return e.ClientID != "" && e.Client != evidence.Broker })
		if at < 0 || r.expected.Groups[0].Cause == diagnosis.Healthy {
			return
		}
		set, first := *r.set, r.set.Events[at]
		old := func(kind evidence.EventKind, thread string, after time.Duration) evidence.Event {
			return evidence.Event{
				Origin: evidence.Origin{File: first.File + ".1", Line: 1 + int(after.Seconds()), Subject: first.Subject}, Kind: kind, At: first.At.Add(after - 72*time.Hour),
				Count: 1, Stream: first.Stream, Thread: thread, Client: first.Client, Group: first.Group, ClientID: first.ClientID,
			}
		}
		set.Events = append(slices.Clone(set.Events),
			old(evidence.PollTimeout, "kafka-coordinator-heartbeat-thread | "+first.Group, 0),
			old(evidence.CommitFailed, "old-thread", 40*time.Second), old(evidence.Joined, "old-thread", 43*time.Second))
		if got, want := r.verdictOn(&set).Verdict, r.verdictOn(r.set).Verdict; got.Cause != want.Cause || got.Status != want.Status {
			t.Errorf("got %s (%s), want %s (%s): %s", got.Cause, got.Status, want.Cause, want.Status, got.Summary)
		}
	})
}
