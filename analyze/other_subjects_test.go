package analyze_test

import (
	"flag"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lagmortem/lagmortem/analyze"
	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/ingest"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// bystander writes constructed evidence of somebody else's trouble, from just before a span to its end.
type bystander struct{ from, to time.Time }

func (b bystander) each(write func(n int, at time.Time) string) string {
	const samples = 6
	var text strings.Builder
	for n := range samples {
		text.WriteString(write(n, b.from.Add(b.to.Sub(b.from)*time.Duration(n)/(samples-1)).UTC()))
	}
	return text.String()
}

func (b bystander) errors(thread, logger, subject string) string {
	return b.each(func(_ int, at time.Time) string {
		header := fmt.Sprintf("%s [%s] ERROR %s - %s", at.Format("2006-01-02 15:04:05.000"), thread, logger, subject)
		frame := "\n\tat com.example.export.Job.run(Job.java:12)\n"
		return header + "The export failed\njava.lang.OutOfMemoryError: Java heap space" + frame +
			header + "The export failed\njava.net.ConnectException: Connection refused" + frame +
			header + "The export failed\norg.apache.kafka.common.errors.TopicAuthorizationException: " +
			"Not authorized to access topics: [exports]" + frame
	})
}

func (b bystander) pauses() string {
	return b.each(func(n int, at time.Time) string {
		return fmt.Sprintf("[%s][%d.000s][info][gc] GC(%d) Pause Full (G1 Compaction Pause) 1020M->1019M(1024M) 50000.000ms\n",
			at.Format("2006-01-02T15:04:05.000-0700"), 900+60*n, n)
	})
}

func (b bystander) deadlock(thirdThread string) string {
	thread := func(name string, id, holds, wants int) string {
		return fmt.Sprintf("\"%s\" #%d prio=5 os_prio=0 tid=0x00007f0%d nid=0x770%d waiting for monitor entry\n"+
			"   java.lang.Thread.State: BLOCKED (on object monitor)\n\tat com.example.export.Job.lock(Job.java:40)\n"+
			"\t- waiting to lock <0x0000000%d> (a java.lang.Object)\n\t- locked <0x0000000%d> (a java.lang.Object)\n"+
			"\tat com.example.export.Job.run(Job.java:12)\n\n", name, id, id, id, wants, holds)
	}
	return b.each(func(_ int, at time.Time) string {
		return at.Format(time.DateTime) + "\nFull thread dump OpenJDK 64-Bit Server VM (17.0.15+6 mixed mode):\n\n" +
			thread("Reference Handler", 1, 3, 4) + thread("export-1", 2, 1, 2) + thread("export-2", 3, 2, 1) +
			thread(thirdThread, 4, 5, 6) + "JNI global refs: 6, weak refs: 0\n\n"
	})
}

// machine is a host with a full CPU, and an address that no member has.
func (b bystander) machine(host, address string) string {
	prompt := "ops@" + host + ":~$ "
	return prompt + "ifconfig\neth0: flags=4163<UP,BROADCAST,RUNNING,MULTICAST>  mtu 1500\n        inet " + address +
		"  netmask 255.255.255.0\n        RX packets 100  bytes 5000 (5.0 KB)\n        TX packets 50  bytes 2500 (2.5 KB)\n" +
		b.each(func(_ int, at time.Time) string {
			return prompt + "date\n" + at.Format(time.UnixDate) + "\n" + prompt + "top -b -n 1\n" +
				"top - " + at.Format(time.TimeOnly) + " up 9 days,  2:00,  1 user,  load average: 41.00, 40.00, 39.00\n" +
				"Tasks:   1 total,   1 running,   0 sleeping,   0 stopped,   0 zombie\n" +
				"%Cpu(s): 99.0 us,  1.0 sy,  0.0 ni,  0.0 id,  0.0 wa,  0.0 hi,  0.0 si,  0.0 st\n\n" +
				"    PID USER      PR  NI    VIRT    RES    SHR S  %CPU  %MEM     TIME+ COMMAND\n" +
				"   7701 ops       20   0 4000000 900000  20000 R 399.0  10.0  99:00.00 java\n"
		})
}

func withPrefix(prefix, log string) string {
	return prefix + strings.ReplaceAll(strings.TrimSuffix(log, "\n"), "\n", "\n"+prefix) + "\n"
}

// places are where a bystander can be, each with its files.
var places = []struct {
	name     string
	needsLog bool // without one, a log that says nothing of itself is supposed to be the consumer's
	files    func(bystander) map[string]string
}{
	{"a process beside the consumer", true, func(b bystander) map[string]string {
		return map[string]string{
			"export.log": b.errors("main", "com.example.export.Job", ""), "export-gc.log": b.pauses(),
			"export-jstack.txt": b.deadlock("timer"),
		}
	}},
	{"a process on another host", true, func(b bystander) map[string]string {
		return map[string]string{
			"batch-9/app.log": b.errors("main", "com.example.export.Job", ""), "batch-9/gc.log": b.pauses(),
			"batch-9/threads.txt": b.deadlock("timer"), "batch-9/top.txt": b.machine("batch-9", "198.51.100.9"),
		}
	}},
	{"another pod", true, func(b bystander) map[string]string {
		return map[string]string{
			"pods.log": withPrefix("[pod/export-0/job] ", b.errors("main", "com.example.export.Job", "")+b.pauses()+b.deadlock("timer")),
		}
	}},
	{"what was killed", false, func(b bystander) map[string]string {
		return map[string]string{
			"pods.txt": "NAME READY STATUS RESTARTS AGE\nbackup-29012345-7hq2z 0/1 OOMKilled 0 3d\n",
			"kern.log": b.each(func(_ int, at time.Time) string {
				return at.Format(time.RFC3339) + " db-9 kernel: Out of memory: Killed process 7702 (postgres) total-vm:900kB\n"
			}),
		}
	}},
	{"another group", false, func(b bystander) map[string]string {
		const logger, subject = "o.a.k.c.c.internals.ConsumerCoordinator", "[Consumer clientId=consumer-audit-1, groupId=audit] "
		return map[string]string{
			"audit-9/app.log": b.errors("export-1", logger, subject), "audit-9/gc.log": b.pauses(),
			"audit-9/threads.txt": b.deadlock("kafka-coordinator-heartbeat-thread | audit"),
			"audit-9/top.txt":     b.machine("audit-9", "198.51.100.10"),
		}
	}},
	{"a broker", false, func(b bystander) map[string]string {
		expired := b.each(func(n int, at time.Time) string {
			return fmt.Sprintf("[%s] INFO [GroupCoordinator 9]: Member consumer-stock-1-%d in group stock has failed, "+
				"removing it from the group (kafka.coordinator.group.GroupCoordinator)\n", at.Format("2006-01-02 15:04:05,000"), n)
		})
		return map[string]string{
			"kafka-8/server.log": b.errors("kafka-scheduler-1", "kafka.server.ReplicaManager", ""), "kafka-8/gc.log": b.pauses(),
			"kafka-8/top.txt": b.machine("kafka-8", "198.51.100.8"), "kafka-9/server.log": expired,
			"kafkaServer-gc.log": b.pauses(), "jstack.txt": b.deadlock("data-plane-kafka-request-handler-0"),
		}
	}},
}

func evidenceIn(t *testing.T, paths ...string) *evidence.Set {
	t.Helper()
	observed, err := ingest.Load(paths...)
	if err != nil {
		t.Fatal(err)
	}
	return evidence.Open(observed)
}

func conclusionOf(g diagnosis.Group) string {
	words := fmt.Sprintln(g.Group, g.Verdict.Cause, g.Verdict.Confidence, g.Verdict.Status, g.Verdict.Window.From, g.Verdict.Window.To)
	for _, finding := range g.Findings {
		words += fmt.Sprintln(finding.Role, finding.Cause, finding.Confidence)
	}
	return words
}

func TestTroubleOfOtherSubjectsLeavesTheVerdictAlone(t *testing.T) {
	eachRecording(t, func(t *testing.T, r recording) {
		alone := r.verdictOn(r.set)
		b := bystander{*alone.Verdict.Window.From, *alone.Verdict.Window.To}
		hasLog := slices.ContainsFunc(r.set.Events, func(e evidence.Event) bool { return e.Role == evidence.RoleConsumer })
		archives, _ := filepath.Glob("../fixtures/*/" + r.name + ".zip")

		together, trials := map[string]string{}, map[string]map[string]string{}
		for _, place := range places {
			if hasLog || !place.needsLog {
				b.from = b.from.Add(-time.Second) // equal files would be counted once
				maps.Copy(together, place.files(b))
				if *everyPlace { // which takes minutes
					trials[place.name] = place.files(b)
				}
			}
		}
		trials["all of them"] = together
		for name, written := range trials {
			groups := analyze.Run(evidence.Seal(evidenceIn(t, archives[0], files(written).folder(t)))).Groups
			groups = slices.DeleteFunc(groups, func(g diagnosis.Group) bool { return g.Group == "audit" })
			if len(groups) != len(r.expected.Groups) {
				t.Errorf("%s: there are %d groups, led by %q", name, len(groups), groups[0].Group)
			}
			at := max(slices.IndexFunc(groups, func(g diagnosis.Group) bool { return g.Group == alone.Group }), 0)
			if got, want := conclusionOf(groups[at]), conclusionOf(alone); got != want {
				t.Errorf("%s changed\n%sto\n%s%s", name, want, got, strings.Join(groups[at].Notes, "\n"))
			}
		}
	})
}

var everyPlace = flag.Bool("every-place", false, "try each place of a bystander on its own, on every recording")

// The test above would also pass if the readers made nothing of its files.
func TestBystandersAreRead(t *testing.T) {
	b := bystander{noon, noon.Add(5 * time.Minute)}
	for _, place := range places {
		set := files(place.files(b)).load(t)
		for _, source := range set.Sources {
			if source.Failed || source.Records == 0 {
				t.Errorf("%s: %s was not read: %v", place.name, source.File, source.Warnings)
			}
		}
		if !slices.ContainsFunc(set.Events, func(e evidence.Event) bool { return e.Kind == evidence.OutOfMemory }) {
			t.Errorf("%s: nothing ran out of memory", place.name)
		}
		if place.name != "what was killed" && (len(set.GCPauses) == 0 || len(set.Dumps) == 0 || len(set.Dumps[0].Deadlocks) == 0) {
			t.Errorf("%s: %d pauses and %d dumps", place.name, len(set.GCPauses), len(set.Dumps))
		}
	}
}

var noon = time.Date(2026, 3, 14, 12, 0, 0, 0, time.UTC)

// stalledTables shows a group that commits nothing for five minutes.
func stalledTables(group, topic, address string) string {
	return bystander{noon, noon.Add(5 * time.Minute)}.each(func(n int, at time.Time) string {
		return fmt.Sprintf("%s\nGROUP TOPIC PARTITION CURRENT-OFFSET LOG-END-OFFSET LAG CONSUMER-ID HOST CLIENT-ID\n"+
			"%s %s 0 100 %d %d %s-1-5f0c2a1e-7b3d-4c9a-8e21-0d6f4b7a9c13 /%s %[6]s-1\n",
			at.Format(time.UnixDate), group, topic, 600+500*n, 500+500*n, group, address)
	})
}

func TestWhoseEvidenceItIs(t *testing.T) {
	b := bystander{noon, noon.Add(5 * time.Minute)}
	oom := "2026-03-14 12:00:00.000 [main] ERROR com.example.Job - Failed\njava.lang.OutOfMemoryError: Java heap space\n"
	billing, audit := stalledTables("billing", "orders", "192.0.2.1"), stalledTables("audit", "events", "192.0.2.2")
	evicted := func(topic string) string {
		return "2026-03-14 11:59:00,000 INFO kafka.coordinator.consumer Setting newly assigned partitions {TopicPartition(topic='" +
			topic + "', partition=0)} for group\n" +
			"2026-03-14 12:01:00,000 WARNING kafka.coordinator Heartbeat poll expired, leaving group\n"
	}
	starts := b.each(func(n int, at time.Time) string {
		return fmt.Sprintf("shop-7d9f-%d app %s [main] INFO o.a.k.c.c.KafkaConsumer - [Consumer clientId=consumer-billing-1, "+
			"groupId=billing] Subscribed to topic(s): orders\n", n, at.Format(time.DateTime))
	})
	for name, test := range map[string]struct {
		files      map[string]string
		group      string // that --group names
		groups     []string
		is, isNot  diagnosis.Cause // a finding of the first group
		noteOnLead string
	}{
		"the only application is supposed to be the group's": {
			files:  map[string]string{"lag.txt": billing, "app.log": oom},
			groups: []string{"billing"}, is: diagnosis.OutOfMemory, noteOnLead: "app.log belongs to this group, as no other application",
		},
		"one of two applications is not": {
			files:  map[string]string{"lag.txt": billing, "web.log": oom, "cron.log": strings.ReplaceAll(oom, "Job", "Cron")},
			groups: []string{"billing"}, isNot: diagnosis.OutOfMemory, noteOnLead: "cron.log to this group",
		},
		"nor is it any of several groups', and it makes no group of its own": {
			files:  map[string]string{"a.txt": audit, "b.txt": billing, "app.log": oom},
			groups: []string{"audit", "billing"}, isNot: diagnosis.OutOfMemory, noteOnLead: "Nothing ties",
		},
		"unless one is asked for": {
			files: map[string]string{"a.txt": audit, "b.txt": billing, "app.log": oom}, group: "billing",
			groups: []string{"billing"}, is: diagnosis.OutOfMemory, noteOnLead: "It is assumed",
		},
		"a pod with the group's name is": {
			files:  map[string]string{"lag.txt": billing, "pods.txt": "NAME READY STATUS RESTARTS AGE\nbilling-0 0/1 OOMKilled 7 3d\n"},
			groups: []string{"billing"}, is: diagnosis.OutOfMemory, noteOnLead: "the pods of billing run this group, going by the name",
		},
		"a log without a group goes by its topics": {
			files:  map[string]string{"a.txt": audit, "b.txt": billing, "app.log": evicted("events")},
			groups: []string{"audit", "billing"}, is: diagnosis.PollTimeout, noteOnLead: "going by the topics",
		},
		"a consumer of other topics comes last": {
			files:  map[string]string{"lag.txt": billing, "app.log": evicted("events")},
			groups: []string{"billing", ""}, isNot: diagnosis.PollTimeout,
		},
		"a broker's error alone is no consumer's": {
			files:  map[string]string{"server.log": b.errors("kafka-scheduler-1", "kafka.server.ReplicaManager", "")},
			groups: []string{""}, isNot: diagnosis.OutOfMemory, noteOnLead: "a broker's errors",
		},
		"replicas that start once each are no restart loop": {
			files:  map[string]string{"all.log": starts},
			groups: []string{"billing"}, isNot: diagnosis.MemberChurn,
		},
	} {
		t.Run(name, func(t *testing.T) {
			set := files(test.files).load(t)
			set.Hints.Group = test.group
			groups := analyze.Run(evidence.Seal(set)).Groups
			var names []string
			for _, g := range groups {
				names = append(names, g.Group)
			}
			has := func(cause diagnosis.Cause) bool {
				return slices.ContainsFunc(groups[0].Findings, func(f diagnosis.Finding) bool { return f.Cause == cause })
			}
			notes := strings.Join(groups[0].Notes, "\n")
			if !slices.Equal(names, test.groups) || test.is != "" && !has(test.is) || has(test.isNot) || !strings.Contains(notes, test.noteOnLead) {
				t.Errorf("groups %q, led by %s%s", names, conclusionOf(groups[0]), notes)
			}
		})
	}
}
