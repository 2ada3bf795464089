package analyze_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// What must hold of every report, whatever its verdict.

// eachDiagnosis visits each recording whole, and with each kind of evidence alone.
func eachDiagnosis(t *testing.T, check func(*testing.T, *evidence.Set, diagnosis.Group)) {
	t.Helper()
	eachRecording(t, func(t *testing.T, r recording) {
		check(t, r.set, r.verdictOn(r.set))
		for _, kind := range r.kinds() {
			set := only(r.set, func(k evidence.SourceKind) bool { return k == kind })
			check(t, set, r.verdictOn(set))
		}
	})
}

var looksIntoAProcess = regexp.MustCompile(`jstack|jstat|py-spy|pprof|node inspect|ps -L`)

var advisesASetting = regexp.MustCompile(`(Lower|Set|set|Raise) max[._]poll`)

func TestAReportNeverContradictsItselfNorDoesHarm(t *testing.T) {
	eachDiagnosis(t, func(t *testing.T, set *evidence.Set, got diagnosis.Group) {
		for _, action := range got.Actions {
			if advisesASetting.MatchString(action.Text) && strings.Contains(strings.ToLower(got.Tuning.Summary), "no setting") && !got.Tuning.Helps {
				t.Errorf("%q stands above %q", action.Text, got.Tuning.Summary)
			}
			irreversible := strings.Contains(action.Command, "--reset-offsets") || strings.Contains(action.Command, "--delete")
			if irreversible && (!strings.Contains(action.Text, "can't be undone") || got.Verdict.Confidence == diagnosis.Possible) {
				t.Errorf("at %s: %s %s", got.Verdict.Confidence, action.Text, action.Command)
			}
		}
		if cause := got.Verdict.Cause; got.Verdict.Status == diagnosis.Ongoing && cause != diagnosis.Inconclusive {
			if len(got.Actions) == 0 || got.Actions[0].Kind != diagnosis.Mitigate {
				t.Errorf("%s goes on, and its steps start with no mitigation: %v", cause, got.Actions)
			}
		}
		for _, missing := range got.Missing {
			takenLive := looksIntoAProcess.MatchString(missing.Command) || strings.Contains(missing.Command, "--duration")
			if takenLive && got.Verdict.Status == diagnosis.Resolved {
				t.Errorf("the incident is over, and the report asks for %s", missing.Evidence)
			}
		}
		if len(got.Unexplained) > 0 && strings.Contains(got.Verdict.Summary, "Nothing here shows a fault") {
			t.Errorf("%q stands above %q", got.Verdict.Summary, got.Unexplained[0].Text)
		}
		if len(set.Dumps) > 1 && got.Verdict.Status == diagnosis.NoEpisode && strings.Contains(everythingSaid(got), "jstack -l") {
			t.Errorf("it has %d dumps, and asks for dumps", len(set.Dumps))
		}
	})
}

func TestNoSettingIsSaidToBeFineBesideARiskThatAsksForOne(t *testing.T) {
	slow := configDump("max.poll.records = 500", "max.poll.interval.ms = 300000") + joins(0, 1) + handles(0, 0.9, 1000, 200)
	got := diagnosed(files{"lag.txt": watch(180, func(s int) []row { return []row{{1000 + s, 1001 + s, 0}} }), "app.log": slow}.load(t))
	mustSay(t, got, "Take fewer records a poll")
	if got.Verdict.Cause != diagnosis.Healthy || strings.Contains(got.Tuning.Summary, "No setting") {
		t.Errorf("%s: %s", outline(got), got.Tuning.Summary)
	}
}

func TestErrorsThatNoRuleKnowsAreFoldedAndShown(t *testing.T) {
	log := joins(0, 1) + appLine(5, "http-1", "ERROR", "Avatar upload rejected")
	for i := range 25 {
		log += appLine(float64(10+i), pollThread, "ERROR", fmt.Sprintf("Ledger %d is out of balance", 700+i))
	}
	got := diagnosed(files{"app.log": log}.load(t))
	if len(got.Unexplained) != 2 || strings.Contains(got.Verdict.Summary, "Nothing here") {
		t.Fatalf("%s: %+v", got.Verdict.Summary, got.Unexplained)
	}
	first := got.Unexplained[0]
	if first.Count != 25 || !strings.Contains(first.Text, "is out of balance") || first.Last.Sub(*first.First) != 24*time.Second || *first.Evidence.Line != 4 {
		t.Errorf("got %+v", first)
	}
	if explained := diagnosed(recorded(t, "database-down").set).Unexplained; len(explained) > 0 {
		t.Errorf("the verdict's own errors are unexplained: %+v", explained)
	}
}

func TestAJVMThatOnlyCollectsIsTheVerdictWithoutOffsets(t *testing.T) {
	set := &evidence.Set{}
	for second := 0; second < 120; second += 10 {
		set.GCPauses = append(set.GCPauses, evidence.GCPause{
			Origin: evidence.Origin{File: "gc.log", Line: 1 + second}, Start: dawn.Add(time.Duration(second) * time.Second), Duration: 9 * time.Second,
		})
	}
	if got := diagnosed(set).Verdict; got.Cause != diagnosis.GCPause || got.Confidence != diagnosis.Possible {
		t.Errorf("got %s, %s", got.Cause, got.Confidence)
	}
}

func TestAGeneralVerdictNamesTheFrameThatTheDumpsPointAt(t *testing.T) {
	empty := watch(200, func(second int) []row { return []row{{1000, 1100 + 5*second, -1}} })
	empty = strings.ReplaceAll(empty, "GROUP", "Consumer group 'orders' has no active members.\nGROUP")
	got := diagnosed(files{"lag.txt": empty, "app.log": joins(0, 1), "threads.txt": dumps([]float64{50, 53, 56}, inSocketRead...)}.load(t))
	if got.Verdict.Cause != diagnosis.NoConsumers || got.Findings[0].Frame != "com.shop.Orders.save" {
		t.Errorf("got %s in %q", outline(got), got.Findings[0].Frame)
	}
}

func TestAnOffsetRestoreCoversEveryPartitionThatJumped(t *testing.T) {
	got := diagnosed(files{"lag.txt": watch(200, func(s int) []row {
		back := 900 * min(s/100, 1)
		return []row{{1000 + 5*s - back, 1002 + 5*s, 0}, {2000 + 5*s, 2002 + 5*s, 0}, {3000 + 5*s - back, 3002 + 5*s, 0}}
	})}.load(t))
	mustSay(t, got, "printf '%s\\n' orders,0,1450 orders,2,3450 > ", "--from-file", "can't be undone")
}

// With any subset of a recording's sources that gives the right verdict, one more source must not take it away.
func TestATrueSourceNeverMakesARightVerdictWrong(t *testing.T) {
	eachRecording(t, func(t *testing.T, r recording) {
		kinds := r.kinds()
		right := make([]bool, 1<<len(kinds))
		for subset := range right {
			set := only(r.set, func(kind evidence.SourceKind) bool {
				return slices.Contains(kinds, kind) && subset>>slices.Index(kinds, kind)&1 == 1
			})
			got := r.verdictOn(set).Verdict
			right[subset] = got.Cause == r.expected.Groups[0].Cause
			for i, kind := range kinds {
				if subset>>i&1 == 1 && right[subset&^(1<<i)] && !right[subset] && !slices.Contains(r.expected.Groups[0].Also, got.Cause) {
					t.Errorf("adding %s to subset %b of %v gives %s: %s", kind, subset&^(1<<i), kinds, got.Cause, got.Summary)
				}
			}
		}
	})
}

func TestABrokersErrorIsShownAndNotTakenForTheGroups(t *testing.T) {
	log := "[2026-03-01 03:00:00,000] INFO [GroupCoordinator 1]: Elected as the group coordinator for partition 7 in epoch 4 " +
		"(kafka.coordinator.group.GroupCoordinator)\n" +
		"[2026-03-01 03:00:09,000] ERROR [ReplicaManager broker=1] Error processing fetch (kafka.server.ReplicaManager)\n" +
		"java.lang.OutOfMemoryError: Java heap space\n"
	got := diagnosed(files{"server.log": log}.load(t))
	if got.Verdict.Cause != diagnosis.Inconclusive || len(got.Unexplained) != 1 || strings.Contains(got.Verdict.Summary, "Nothing here") {
		t.Fatalf("%s: %s %+v", outline(got), got.Verdict.Summary, got.Unexplained)
	}
	if text := got.Unexplained[0].Text; !strings.HasPrefix(text, "On a broker: ") || !strings.Contains(text, "heap space") {
		t.Errorf("got %q", text)
	}
}
