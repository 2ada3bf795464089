package analyze_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// Constructed evidence from old and other clients.

func TestAnOldClientsSilentEvictionsAreInferred(t *testing.T) {
	takesOver := func(second float64, member int) string {
		lines := clientLine(second, pollThread, "INFO", "Revoking previously assigned partitions []") +
			clientLine(second, pollThread, "INFO", "Setting newly assigned partitions [orders-0]")
		return strings.NewReplacer("orders-1", fmt.Sprint("orders-", member), pollThread, fmt.Sprint("worker-", member)).Replace(lines)
	}
	falls := takesOver(0, 1) + takesOver(305, 2) + takesOver(610, 3)
	stuck := diagnosed(files{"app.log": falls + appLine(3000, "http-1", "INFO", "GET /health")}.load(t))
	if stuck.Verdict.Cause != diagnosis.StuckHandler || !slices.Equal(stuck.Findings[0].Partitions, []string{"orders-0"}) {
		t.Errorf("members that never come back: %s: %s", outline(stuck), stuck.Verdict.Summary)
	}
	mustSay(t, stuck, "2 evictions had to be inferred")
	if slow := diagnosed(files{"app.log": takesOver(0, 1) + takesOver(305, 2) + commitFails(350)}.load(t)); slow.Verdict.Cause != diagnosis.SlowProcessing {
		t.Errorf("a member that comes back: %s: %s", outline(slow), slow.Verdict.Summary)
	}
	orderly := takesOver(0, 1) + clientLine(300, pollThread, "INFO", "Revoking previously assigned partitions [orders-0]") + takesOver(305, 2)
	if got := diagnosed(files{"app.log": orderly}.load(t)); got.Verdict.Cause != diagnosis.Inconclusive {
		t.Errorf("an orderly handover: %s: %s", outline(got), got.Verdict.Summary)
	}
}

func TestOnlyDefaultsThatTheClientHasAreCalledAssumed(t *testing.T) {
	set := as(evidence.Librdkafka, files{"app.log": joins(0, 1) + evicted(300)}.load(t))
	mustSay(t, diagnosed(set), "defaults were assumed: max.poll.interval.ms=300000.")
}

func TestConsumersThatLogNoIdAreToldApartByTheirThreads(t *testing.T) {
	takesOver := func(second float64, thread string) string {
		var lines string
		for _, message := range []string{"Revoking previously assigned partitions [] for group orders", "(Re-)joining group orders", "Setting newly assigned partitions [orders-0] for group orders"} {
			lines += strings.Replace(clientLine(second, thread, "INFO", message), clientPrefix, "", 1)
		}
		return lines
	}
	log := takesOver(0, "loop-1") + takesOver(305, "loop-2") + takesOver(610, "loop-3") + appLine(3000, "http-1", "INFO", "GET /health")
	if got := diagnosed(files{"app.log": log}.load(t)); got.Verdict.Cause != diagnosis.StuckHandler || !slices.Equal(got.Findings[0].Members, []string{"loop-1", "loop-2"}) {
		t.Errorf("got %s: %s", outline(got), got.Verdict.Summary)
	}
}

func TestAnEvictionSoonAfterTheAssignmentDisprovesTheDefaultInterval(t *testing.T) {
	got := diagnosed(files{"app.log": joins(0, 1) + evicted(60) + commitFails(70) + joins(71, 2) + evicted(86.1) + commitFails(99)}.load(t))
	if current := got.Tuning.Settings["max.poll.interval.ms"].Current; *current != 15_000 || got.Verdict.Window.From.Before(dawn) {
		t.Errorf("the interval is %d, and the incident begins at %v", *current, got.Verdict.Window.From)
	}
}

func as(family evidence.Client, set *evidence.Set) *evidence.Set {
	for i := range set.Events {
		set.Events[i].Client = family
	}
	return set
}

func TestAdviceIsInTheClientsOwnWords(t *testing.T) {
	got := diagnosed(as(evidence.KafkaPython, files{"app.log": joins(0, 1) + evicted(300) + commitFails(350)}.load(t)))
	mustSay(t, got, "Set max_poll_records=10")
	if said := everythingSaid(got); strings.Contains(said, "time-between-poll-max") || strings.Contains(said, "jstack") {
		t.Errorf("a Python consumer is told of Java's tools:\n%s", said)
	}
}

func TestCausesThatAClientCannotHaveAreNoCandidates(t *testing.T) {
	got := diagnosed(as(evidence.Sarama, files{"lag.txt": watch(200, frozen), "app.log": joins(0, 1)}.load(t))).Verdict
	for cause, want := range map[diagnosis.Cause]bool{diagnosis.StuckHandler: true, diagnosis.PollTimeout: false, diagnosis.GCPause: false} {
		if slices.Contains(got.Candidates, cause) != want {
			t.Errorf("%s: the candidates are %v", cause, got.Candidates)
		}
	}
}

func TestCommitsThatComeEverFurtherApartAreNoStall(t *testing.T) {
	commits := []int{0, 10, 20, 30, 40, 50, 70, 100, 150}
	got := diagnosed(files{"lag.txt": watch(160, func(s int) []row {
		after, _ := slices.BinarySearch(commits, s+1)
		return []row{{1000 + 3*commits[after-1], 1000 + 8*s, 0}}
	})}.load(t))
	if got.Verdict.Cause != diagnosis.UnderProvisioned {
		t.Errorf("got %s: %s", outline(got), got.Verdict.Summary)
	}
}
