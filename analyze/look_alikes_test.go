package analyze_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
)

// Constructed faults that look like a more general or an earlier one, each beside its near misses.

type lookAlikes map[string]struct {
	files files
	want  diagnosis.Cause
}

func (cases lookAlikes) check(t *testing.T) {
	t.Helper()
	for name, c := range cases {
		wantCause(t, name, c.files, c.want)
	}
}

func stopsAt60(second int) []row { return []row{{1000 + 5*min(second, 60), 1002 + 5*second, 0}} }

func TestNewClientsAreRestartsOnlyIfMembersAreLostWithThem(t *testing.T) {
	var built string
	for second := 60; second <= 180; second += 30 {
		built += "[sarama] " + stamp(second, "2006/01/02 15:04:05") + " Successfully initialized new client\n" +
			"[sarama] " + stamp(second+1, "2006/01/02 15:04:05") + " consumer/broker/1 added subscription to orders/0\n"
	}
	expire := func(seconds ...int) (log string) {
		for i, second := range seconds {
			log += fmt.Sprintf("[%s] INFO [GroupCoordinator 1]: Member member-%d in group orders has failed, removing it from the group "+
				"(kafka.coordinator.group.GroupCoordinator)\n", stamp(second, "2006-01-02 15:04:05,000"), i)
		}
		return log
	}
	lag := watch(200, stopsAt60)
	lookAlikes{
		"each start leaves a dead member": {files{"lag.txt": lag, "app.log": built, "server.log": expire(70, 100, 130, 160)}, diagnosis.MemberChurn},
		"one session is lost":             {files{"lag.txt": lag, "app.log": built, "server.log": expire(70)}, diagnosis.SessionTimeout},
		"no member is lost":               {files{"lag.txt": lag, "app.log": built}, diagnosis.Stalled},
	}.check(t)
}

func TestErrorsThatEndedDoNotExplainAConsumerThatStaysIdle(t *testing.T) {
	limited := func(seconds ...float64) string {
		log := joins(0, 1)
		for _, second := range seconds {
			log += appLine(second, pollThread, "WARN", "Call failed: 429 Too Many Requests")
		}
		return log
	}
	resumeFails := appLine(66, "timer-1", "ERROR", "Task failed") + "java.lang.NullPointerException: Cannot invoke " +
		"\"org.springframework.kafka.listener.MessageListenerContainer.resume()\" because \"c\" is null\n\tat com.shop.Gate.open(Gate.java:4)\n"
	livesOn := appLine(200, "http-1", "INFO", "GET /health")
	with := func(log string) files {
		return files{"lag.txt": watch(200, stopsAt60), "app.log": log + livesOn, "threads.txt": dumpsFrom(160, []float64{50, 51, 52}, inPoll...)}
	}
	lookAlikes{
		"the resume fails":     {with(limited(60, 61) + resumeFails), diagnosis.Paused},
		"nothing more is said": {with(limited(60, 61)), diagnosis.Stalled},
		"the errors go on":     {with(limited(60, 80, 100, 120, 140, 160, 180, 199)), diagnosis.DownstreamFailure},
		"a later resume works": {with(joins(0, 1) + resumeFails + appLine(70, "timer-1", "INFO", "Resumed the consumer")), diagnosis.Stalled},
	}.check(t)
}

func TestMembersThatLeaveTheOffsetsViewAreIdleOnlyIfTheirLogsSaySo(t *testing.T) {
	lag := watch(200, func(second int) []row {
		if second <= 60 {
			return []row{{5 * second, 5*second + 2, 0}, {5 * second, 5*second + 2, 1}, {5 * second, 5*second + 2, 2}}
		}
		behind := row{300 + 2*(second-60), 5*second + 2, 3}
		return []row{behind, behind, behind}
	})
	idleUntil := func(second float64) files {
		log := func(thread string) string {
			return appLine(64, thread, "INFO", "assigned []") + appLine(second, thread, "INFO", "cache refreshed")
		}
		return files{"lag.txt": lag, "second.log": log("main"), "third.log": log("loop")}
	}
	lookAlikes{
		"they got nothing, and live on": {idleUntil(200), diagnosis.UnevenAssignment},
		"their logs end":                {idleUntil(65), diagnosis.UnderProvisioned},
		"there are no logs":             {files{"lag.txt": lag}, diagnosis.UnderProvisioned},
	}.check(t)
}

func TestWaitingForCommitsBlamesTheBrokerOnlyIfEachTakesLong(t *testing.T) {
	inCommit := dumpsFrom(100, []float64{50, 51, 52},
		"sun.nio.ch.EPoll.wait", "org.apache.kafka.clients.consumer.KafkaConsumer.commitSync", "com.shop.Worker.run")
	handling := func(perSecond int, threads string) files {
		return files{"threads.txt": threads, "lag.txt": watch(200, func(second int) []row {
			return []row{{1000 + perSecond*second, 1000 + (2*perSecond+10)*second, 0}}
		})}
	}
	lookAlikes{
		"a record a second":            {handling(1, inCommit), diagnosis.BrokerSlow},
		"quick commits of each record": {handling(200, inCommit), diagnosis.UnderProvisioned},
		"the time goes to the handler": {handling(1, dumpsFrom(100, []float64{50, 60, 70}, inSocketRead...)), diagnosis.UnderProvisioned},
	}.check(t)
	if got := diagnosed(handling(1, inCommit).load(t)).Verdict; got.Confidence != diagnosis.Possible || !strings.Contains(got.Summary, "network") {
		t.Errorf("with no word from a broker, the network may be at fault: got %s, %s", got.Confidence, got.Summary)
	}
}
