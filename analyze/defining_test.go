package analyze_test

import (
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lagmortem/lagmortem/analyze"
	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// What the report on each defining incident has to say.

// everythingSaid is a group's sentences and commands.
func everythingSaid(g diagnosis.Group) string {
	said := slices.Concat([]string{g.Verdict.Summary, g.Tuning.Summary}, g.Notes, g.Tuning.Arithmetic, g.Tuning.Caveats)
	for _, f := range g.Findings {
		said = append(said, f.Summary)
		for _, claim := range f.Claims {
			said = append(said, claim.Text)
		}
	}
	for _, action := range g.Actions {
		said = append(said, action.Text, action.Command)
	}
	for _, missing := range g.Missing {
		said = append(said, missing.Command)
	}
	for _, figure := range g.Impact.Figures {
		said = append(said, figure.Label+": "+figure.Value+", "+figure.Note)
	}
	if g.Capacity != nil {
		said = append(said, g.Capacity.Summary)
	}
	return strings.Join(said, "\n")
}

func mustSay(t *testing.T, g diagnosis.Group, phrases ...string) {
	t.Helper()
	said := everythingSaid(g)
	for _, phrase := range phrases {
		if !strings.Contains(said, phrase) {
			t.Errorf("%q is not said in:\n%s", phrase, said)
		}
	}
}

func TestTheSlowDatabase(t *testing.T) {
	got := diagnosed(recorded(t, "slow-database").set)
	mustSay(t, got, "500 × 70", "over the limit of 300 s", "session.timeout.ms or request.timeout.ms", "again and again",
		"2 of 3 consumers are idle", "ReportStore.find", "waiting on a socket", "1.4 records/s", "Lag in time: ")
	advised := got.Tuning.Settings["max.poll.records"].Recommended
	if advised == nil || *advised*700 > 150_000 || *advised < 100 {
		t.Errorf("advised %v records of 700 ms against half of 300 s", advised)
	}
}

func TestTheEndlessLoop(t *testing.T) {
	got := diagnosed(recorded(t, "endless-loop").set)
	mustSay(t, got, "one after another", "Only subscriptions-1 was owned by every member that was evicted", "lies within offsets", "Tuning will not fix this",
		"timeout", "dead-letter topic", "kafka-console-consumer.sh")
	if strings.Contains(everythingSaid(got), "--reset-offsets") {
		t.Error("a command that skips is given, although the record's offset is not known")
	}
}

func TestTheBacklogThatEvicts(t *testing.T) {
	r := recorded(t, "backlog-eviction")
	got := diagnosed(r.set)
	if got.Story[0].Role != diagnosis.Trigger {
		t.Errorf("the story starts with %+v", got.Story[0])
	}
	mustSay(t, got, "The produce rate rose", "lost in rebalances")

	unconfigured := *r.set
	unconfigured.Settings = nil
	mustSay(t, diagnosed(&unconfigured), "defaults were assumed")

	offsetsOnly := diagnosed(only(r.set, func(kind evidence.SourceKind) bool { return kind == evidence.KindGroupTable }))
	if v := offsetsOnly.Verdict; v.Cause != diagnosis.NoConsumers || !slices.Contains(v.Candidates, diagnosis.SlowProcessing) || !slices.Contains(v.Candidates, diagnosis.StuckHandler) {
		t.Errorf("with offsets alone: %s, maybe %v", v.Cause, v.Candidates)
	}
	mustSay(t, offsetsOnly, "jstack -l", "application/logs")
}

func TestTheSaturatedLink(t *testing.T) {
	r := recorded(t, "saturated-link")
	got := diagnosed(r.set)
	mustSay(t, got, "recorded in ZooKeeper", "The poll settings are not the problem")
	if root := got.Findings[0]; len(root.Processes) != 2 || root.Confidence != diagnosis.Likely || got.Capacity.ConsumersNeeded == nil {
		t.Errorf("processes %v, %s, capacity %q", root.Processes, root.Confidence, got.Capacity.Summary)
	}
	for _, cause := range []diagnosis.Cause{diagnosis.GCPause, diagnosis.CPUSaturated, diagnosis.Deadlock, diagnosis.SlowProcessing, diagnosis.ProducerSurge} {
		if !slices.ContainsFunc(got.RuledOut, func(out diagnosis.RuledOut) bool { return out.Cause == cause }) {
			t.Errorf("%s is not ruled out", cause)
		}
	}

	stated := *r.set
	stated.Hints.LinkSpeed = 6.4e6
	if confidence := diagnosed(&stated).Verdict.Confidence; confidence != diagnosis.Confirmed {
		t.Errorf("with the link's speed it is %s", confidence)
	}

	advertised := rewritten(r.set, same, same)
	for i := range advertised.Network {
		advertised.Network[i].AdvertisedSpeed = evidence.Known(10e9)
	}
	if cause := diagnosed(advertised).Verdict.Cause; cause != diagnosis.NetworkSaturated {
		t.Errorf("an advertised speed made it %s", cause)
	}

	blind := diagnosed(without(r.set, evidence.KindNetwork))
	if blind.Verdict.Cause != diagnosis.FetchStarved || !slices.Equal(blind.Findings[0].Hosts, []string{"app-2"}) {
		t.Errorf("without counters: %s on %v", blind.Verdict.Cause, blind.Findings[0].Hosts)
	}
	mustSay(t, blind, "ifconfig")
}

func TestOwnersReconstructedFromIdsEqualZooKeepers(t *testing.T) {
	r := recorded(t, "saturated-link")
	idsOnly := rewritten(r.set, same, same)
	for _, snapshot := range idsOnly.Snapshots {
		for i, row := range snapshot.Offsets() {
			row.Member, row.ClientID, row.Address = "", "", ""
			snapshot.Rows[i] = row.Row()
		}
	}
	got, want := diagnosed(idsOnly), diagnosed(r.set)
	if !reflect.DeepEqual(got.Partitions, want.Partitions) || len(got.Members) != 48 || got.Verdict.Cause != diagnosis.NetworkSaturated {
		t.Errorf("%s, with %d threads; partition 40 is %+v, want %+v", got.Verdict.Cause, len(got.Members), got.Partitions[40], want.Partitions[40])
	}
	mustSay(t, got, "reconstructed from the consumer ids")
}

func TestABaselineShowsWhetherTheFixWorked(t *testing.T) {
	for _, c := range []struct {
		before, after string
		fixed         bool
		changed       string
	}{
		{"slow-database", "slow-database-fixed", true, "max.poll.records"},
		{"saturated-link", "saturated-link-fixed", true, "Commit rate"},
		{"endless-loop", "endless-loop-tuned", false, "max.poll.interval.ms"},
	} {
		got := analyze.Compare(evidence.Seal(recorded(t, c.before).set), evidence.Seal(recorded(t, c.after).set)).Groups[0].Comparison
		if got.Fixed == nil || *got.Fixed != c.fixed || !slices.ContainsFunc(got.Changes, func(change diagnosis.Change) bool { return change.Label == c.changed }) {
			t.Errorf("%s: %s %+v", c.after, got.Summary, got.Changes)
		}
	}
}

func TestOneTableTakenAfterTheDumpsStillNamesTheHost(t *testing.T) {
	set := *recorded(t, "saturated-link").set
	tables := lists.Filter(set.Snapshots, func(s evidence.Snapshot) bool { return len(s.Rows) > 0 && s.Offsets()[0].Lag.Known })
	last := tables[len(tables)-1]
	last.At = last.At.Add(5 * time.Minute)
	set.Snapshots = append(lists.Filter(set.Snapshots, func(s evidence.Snapshot) bool { return s.File != last.File }), last)
	for want, set := range map[diagnosis.Cause]*evidence.Set{diagnosis.NetworkSaturated: &set, diagnosis.FetchStarved: without(&set, evidence.KindNetwork)} {
		if got := diagnosed(set); got.Verdict.Cause != want || !slices.Equal(got.Findings[0].Hosts, []string{"app-2"}) {
			t.Errorf("got %s on %v, want %s on app-2: %s", got.Verdict.Cause, got.Findings[0].Hosts, want, got.Verdict.Summary)
		}
	}
}
