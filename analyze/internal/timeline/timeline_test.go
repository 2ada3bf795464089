package timeline

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// All evidence here is constructed.

var start = time.Date(2026, 5, 4, 10, 0, 0, 0, time.UTC)

func event(minute int, kind evidence.EventKind, client string) evidence.Event {
	e := evidence.Event{
		Origin: evidence.Origin{File: "app.log", Line: minute + 1}, At: start.Add(time.Duration(minute) * time.Minute),
		Kind: kind, Count: 1, Thread: client, Client: evidence.Java, Group: "g", ClientID: client, Partitions: []evidence.Partition{{Topic: "t"}},
	}
	if kind == evidence.PollTimeout {
		e.Thread = "kafka-coordinator-heartbeat-thread"
	}
	return e
}

func wantStory(t *testing.T, set *evidence.Set, want ...string) {
	t.Helper()
	var got []string
	for _, m := range Of(episode.Of(set)[0], nil) {
		got = append(got, fmt.Sprintf("%.0f-%.0f x%d %s", m.At.Sub(start).Minutes(), endOf(m).Sub(start).Minutes(), m.Count, m.Text))
	}
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestCyclesAreFolded(t *testing.T) {
	set := new(evidence.Set)
	for at := 0; at < 600; at += 6 {
		set.Events = append(set.Events, event(at, evidence.Assigned, "a"), event(at+5, evidence.PollTimeout, "a"), event(at+6, evidence.CommitFailed, "a"))
	}
	wantStory(t, set,
		"5-599 x100 a is evicted after about 300 s without a poll.",
		"6-600 x100 An evicted consumer comes back from its batch.",
		"6-600 x100 a can't commit, as it is no longer in the group.")
}

func TestMembersThatFallAreNamedInTurn(t *testing.T) {
	wantStory(t, &evidence.Set{Events: []evidence.Event{
		event(0, evidence.Subscribed, "a"), event(0, evidence.Subscribed, "b"), event(1, evidence.Assigned, "a"),
		event(6, evidence.PollTimeout, "a"), event(7, evidence.Assigned, "b"), event(12, evidence.PollTimeout, "b"),
	}},
		"0-0 x1 2 consumers start.",
		"6-6 x1 a is evicted after about 300 s without a poll. It owned t-0.",
		"12-12 x1 b is evicted after about 300 s without a poll. It owned t-0.")
}

func TestOffsetsAloneGiveATimeline(t *testing.T) {
	set := new(evidence.Set)
	for at := range 20 {
		snapshot := evidence.Snapshot{Group: "g", Stamp: evidence.Stamp{At: start.Add(time.Duration(at) * time.Minute)}, MemberCount: evidence.Known(1)}
		if at >= 10 {
			snapshot.State, snapshot.MemberCount = evidence.StateEmpty, evidence.Known(0)
		}
		snapshot.Rows = evidence.RowsOf(evidence.Offsets{
			Partition: evidence.Partition{Topic: "t"}, Committed: evidence.Known(int64(100 * min(at, 4))), HighWatermark: evidence.Known(int64(100*at + 5)),
		})
		set.Snapshots = append(set.Snapshots, snapshot)
	}
	wantStory(t, set, "4-4 x1 Commits stop on t-0.", "10-10 x1 The group has no members.", "19-19 x1 At the last sample, lag is 1,505 records.")
}

func TestWhatHasNoTimeIsLeftOut(t *testing.T) {
	set := &evidence.Set{Events: []evidence.Event{event(0, evidence.PollTimeout, "a"), event(1, evidence.CommitFailed, "a")}}
	set.Events[0].At, set.Events[1].At = time.Time{}, time.Time{}
	wantStory(t, set)
}
