package analyze_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/lagmortem/lagmortem/analyze"
	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// Constructed variants of the faults that lie with brokers and with the assignment, as other applications show them.

func timesOut(second float64) string {
	return clientLine(second, pollThread, "INFO", "Disconnecting from node 3 due to request timeout.")
}

// ledBy describes the topic, with a leader for each partition.
func ledBy(leaders ...int) string {
	text := fmt.Sprintf("Topic: orders\tPartitionCount: %d\tReplicationFactor: 1\n", len(leaders))
	for partition, leader := range leaders {
		text += fmt.Sprintf("\tTopic: orders\tPartition: %d\tLeader: %d\tReplicas: %[2]d\tIsr: %[2]d\n", partition, leader)
	}
	return text
}

// paced gives each partition five records a second, and commits at its pace. One member owns them all.
func paced(paces ...int) func(int) []row {
	return func(second int) []row {
		var rows []row
		for _, pace := range paces {
			rows = append(rows, row{1000 + pace*second, 1002 + 5*second, 0})
		}
		return rows
	}
}

func ofGroup(name, tables string) string {
	return strings.ReplaceAll(tables, "orders orders", name+" orders")
}

func ofTopic(name, tables string) string {
	return strings.ReplaceAll(tables, "orders orders", "orders "+name)
}

// secondMember joins at second 50 under a client id, and takes partition 1, which it reads at a pace.
func secondMember(clientID string, pace int) string {
	return strings.ReplaceAll(watch(200, func(s int) []row {
		return []row{{1000 + 5*s, 1002 + 5*s, 0}, {1000 + 5*min(s, 50) + pace*max(s-50, 0), 1002 + 5*s, min(s/50, 1)}}
	}), "client-1", clientID)
}

func TestFaultsOfBrokersAndAssignments(t *testing.T) {
	coordinator := func(second float64, words string, id int) string {
		return clientLine(second, heartbeatThread, "INFO", fmt.Sprintf(words, fmt.Sprintf("kafka-%d:9092 (id: %d rack: null)", id, 2147483647-id)))
	}
	refusals := ""
	for second := 50.0; second < 80; second++ {
		refusals += clientLine(second, pollThread, "WARN", "Connection to node 3 (kafka-3/192.0.2.7:9092) could not be established. Node may not be available.")
	}
	heldBack := func(seconds int) string {
		return watch(200, func(s int) []row { return []row{{5 * max(s-seconds, 0), 5 * s, 0}} })
	}
	for name, c := range map[string]struct {
		files files
		want  diagnosis.Cause
		says  string
	}{
		"one partition lags behind its leader in two groups": {files{
			"a.txt": watch(200, paced(5, 5, 1)), "b.txt": ofGroup("zeta", watch(200, paced(5, 5, 2))), "topics.txt": ledBy(1, 2, 3),
		}, diagnosis.BrokerSlow, "The group zeta lags too"},
		"one partition lags, and nothing else points to its leader": {files{
			"a.txt": watch(200, paced(5, 5, 1)), "topics.txt": ledBy(1, 2, 3),
		}, diagnosis.UnderProvisioned, ""},
		"another group keeps up behind the same leader": {files{
			"a.txt": watch(200, paced(5, 1, 1)), "b.txt": ofGroup("zeta", watch(200, paced(5, 5, 5))), "topics.txt": ledBy(1, 3, 3),
		}, diagnosis.UnderProvisioned, "zeta keeps up with the same partitions"},
		"a leader answers the tool, and not the consumers": {files{
			"a.txt": watch(200, paced(5, 5, 0)), "topics.txt": ledBy(1, 2, 3), "app.log": joins(0, 1) + timesOut(30) + timesOut(60),
		}, diagnosis.BrokerUnavailable, "get nothing from broker 3"},
		"requests to a broker that the group does not need time out": {files{
			"a.txt": watch(200, paced(0, 0)), "topics.txt": ledBy(1, 2), "app.log": joins(0, 1) + timesOut(30) + timesOut(60) + timesOut(90),
		}, diagnosis.Stalled, "Other brokers lead"},
		"a restarting broker refuses connections while the group keeps up": {files{
			"a.txt": watch(200, paced(5, 5, 5)), "topics.txt": ledBy(1, 2, 3), "app.log": joins(0, 1) + refusals,
		}, diagnosis.Healthy, ""},
		"the session runs out on a frozen coordinator, and another takes over": {files{
			"a.txt": at(keepsUp, 0, 10, 20, 30, 40, 80, 90, 100, 110, 120),
			"app.log": joins(0, 1) + coordinator(1, "Discovered group coordinator %s", 3) +
				coordinator(70, "Group coordinator %s is unavailable or invalid due to cause: session timed out without receiving a heartbeat response.", 3) +
				coordinator(71, "Discovered group coordinator %s", 1),
		}, diagnosis.BrokerUnavailable, "Broker 3 (kafka-3:9092), the group's coordinator"},
		"a slow member is a pod of the same deployment": {files{"a.txt": secondMember("client-7d9f8c6b5d-x2kqz", 1)}, diagnosis.UnderProvisioned, ""},
		"a slow member is a console consumer":           {files{"a.txt": secondMember("console-consumer", 1)}, diagnosis.SharedGroupID, "console-consumer"},
		"another application keeps up with the share that it took": {files{
			"a.txt": strings.ReplaceAll(secondMember("rdkafka", 5), "client-0", "consumer-orders-1"), "app.log": joins(0, 1),
		}, diagnosis.SharedGroupID, "never reach yours"},
		"a retry topic waits for the delay in its name":        {files{"a.txt": ofTopic("orders-retry-60000", heldBack(60))}, diagnosis.Healthy, "its delay of 60 s"},
		"a retry topic's name gives no delay":                  {files{"a.txt": ofTopic("orders-retry-0", heldBack(60))}, diagnosis.Healthy, "assumed to be at most"},
		"a retry topic stands still for longer than its delay": {files{"a.txt": ofTopic("orders-retry-60000", heldBack(200))}, diagnosis.Stalled, ""},
	} {
		t.Run(name, func(t *testing.T) {
			groups := analyze.Run(evidence.Seal(c.files.load(t))).Groups
			got := groups[slices.IndexFunc(groups, func(g diagnosis.Group) bool { return g.Group == "orders" })]
			said, err := json.Marshal(got)
			if err != nil || got.Verdict.Cause != c.want || !strings.Contains(string(said), c.says) {
				t.Errorf("got %s, want %s that says %q: %s (%v)", outline(got), c.want, c.says, got.Verdict.Summary, err)
			}
		})
	}
}

func TestEachWayOfLosingAnOwnerIsNamed(t *testing.T) {
	for name, words := range map[string]string{
		"listener-stopped": "was stopped at", "pattern-changed": "The subscription changed", "partitions-added": "Partitions were added",
	} {
		mustSay(t, diagnosed(recorded(t, name).set), words)
	}
}

func TestARestoreIsGivenWithItsProgressAndTimeLeft(t *testing.T) {
	log := joins(0, 1)
	for second := 10; second <= 200; second += 10 {
		log += appLine(float64(second), pollThread, "INFO", fmt.Sprintf("stream-thread [worker-1] Restoration in progress for 1 partitions. "+
			"{orders-totals-changelog-0: position=%d, end=25000, totalRestored=%[1]d}", 100*second))
	}
	mustSay(t, diagnosed(files{"lag.txt": watch(200, frozen), "app.log": log}.load(t)), "80% of", "5,000 records to go", "about 50 s more")
}

func TestATopicThatWasNeverSeenReadMayHaveBeenDroppedOnPurpose(t *testing.T) {
	ownedUntil := func(last int) diagnosis.Verdict {
		lag := watch(200, func(second int) []row {
			other := row{1000 + 5*max(min(second, last), 0), 1000 + 5*second, -1}
			if second <= last {
				other.owner = 1
			}
			return []row{{5 * second, 5 * second, 0}, other}
		})
		return diagnosed(files{"lag.txt": strings.ReplaceAll(lag, "orders orders 1", "orders refunds 0")}.load(t)).Verdict
	}
	if got := ownedUntil(50); got.Cause != diagnosis.UnassignedPartitions || got.Confidence == diagnosis.Possible {
		t.Errorf("its owner is seen to go: %s, %s", got.Cause, got.Confidence)
	}
	if got := ownedUntil(-1); got.Confidence != diagnosis.Possible || !strings.Contains(got.Summary, "no longer meant to read refunds") {
		t.Errorf("it never has one: %s: %s", got.Confidence, got.Summary)
	}
}
