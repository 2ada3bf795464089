package ingest

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

const (
	gcLog = "[2026-03-14T09:05:31.000+0000][9.000s][info][gc] GC(1) Pause Full (G1 Compaction Pause) 900M->800M(1024M) 1500.000ms\n"
	// It runs from 09:04:50 to 09:05:10, and joins writes a line at 09:05:00.
	gcLogOverAJoin = "[2026-03-14T09:05:10.000+0000][99.000s][info][gc] GC(1) Pause Full (G1 Compaction Pause) 900M->800M(1024M) 20000.000ms\n"
	goroutines     = "goroutine 1 [chan receive]:\nmain.main()\n\t/app/main.go:12 +0x1d\n"
	heapError      = "java.lang.OutOfMemoryError: Java heap space\n"
	brokerError    = "[2026-03-14 09:05:00,000] ERROR [ReplicaManager broker=2] Error processing append operation (kafka.server.ReplicaManager)\n" + heapError
	cronError      = "2026-03-14 09:05:00.000 ERROR [main] com.example.kafka.controller.Export - the export failed\n" + heapError
)

func killed(program string) string {
	return "2026-03-14T09:05:50+00:00 app-1 kernel: Out of memory: Killed process 4242 (" + program + ") total-vm:900kB, anon-rss:800kB\n"
}

var restarted = joins(1, 5) + logLine("09:06:00", "INFO", "Subscribed to topic(s): purchases") + joins(7, 9)

// subjectsIn words the subjects of the observations of one file.
func subjectsIn(set *evidence.Set, file string) string {
	var all []string
	set.EachOrigin(func(kind evidence.Kind, o *evidence.Origin) {
		if o.File != file || kind.About != evidence.AboutProcess {
			return
		}
		words := []string{o.Process, string(o.Role)}
		if o.BrokerID.Known {
			words = append(words, fmt.Sprint(o.BrokerID.Value))
		}
		if o.Mixed {
			words = append(words, "mixed")
		}
		if subject := strings.TrimSpace(strings.Join(words, " ")); !slices.Contains(all, subject) {
			all = append(all, subject)
		}
	})
	return strings.Join(all, ", ")
}

func TestEveryObservationGetsItsSubject(t *testing.T) {
	prefixed := func(prefix, log string) string {
		return prefix + strings.ReplaceAll(strings.TrimSuffix(log, "\n"), "\n", "\n"+prefix) + "\n"
	}
	joinedAs := func(member string) string {
		return logLine("09:01:00", "INFO", "Successfully joined group with generation Generation{generationId=4, memberId='"+member+"', protocol='range'}")
	}
	brokerDump := strings.NewReplacer("kafka-coordinator-heartbeat-thread | invoicing", "data-plane-kafka-request-handler-0").Replace(dump)
	otherDump := strings.NewReplacer("kafka-coordinator-heartbeat-thread | invoicing", "timer", "09:30:10", "09:04:30", "worker-1", "exporter").Replace(dump)
	assigned := logLine("09:01:00", "INFO", "Adding newly assigned partitions: purchases-0")
	for name, test := range map[string]struct {
		files []string // the last is the one in question
		want  string
	}{
		"a broker's log with one error":      {[]string{"x.log", brokerError}, "x.log broker 2"},
		"an application's kafka.controller":  {[]string{"x.log", cronError}, "x.log"},
		"a broker's line among a consumer's": {[]string{"x.log", joins(1, 2) + brokerError}, "x.log consumer, x.log broker 2"},
		"pods in a merged log": {
			[]string{"all.log", prefixed("[pod/bill-0/app] ", joins(1, 2)) + prefixed("[pod/cron-0/app] ", cronError+gcLog)},
			"bill-0/app consumer, cron-0/app",
		},
		"replicas with labels that were not read": {
			[]string{"all.log", prefixed("bill-7d9f-0 ", joins(1, 1)) + prefixed("bill-7d9f-1 ", joins(2, 2))}, "all.log consumer mixed",
		},
		"replicas without labels": {[]string{"all.log", joinedAs("m-1") + joinedAs("m-2")}, "all.log consumer mixed"},

		"a kill before a restart":   {[]string{"app.log", restarted, "kern.log", killed("java")}, "app.log consumer"},
		"a kill that it outlived":   {[]string{"app.log", joins(1, 9), "kern.log", killed("java")}, "pid 4242 on app-1"},
		"a kill of another program": {[]string{"app.log", restarted, "kern.log", killed("postgres")}, "pid 4242 on app-1 other"},

		"standard error beside the log": {[]string{"app.log", joins(1, 9), "stderr.log", cronError}, "app.log consumer"},
		"another log beside it":         {[]string{"app.log", joins(1, 9), "cron.log", cronError}, "cron.log"},

		"a GC log beside the log":        {[]string{"app.log", joins(1, 9), "server.log", brokerError, "gc.log", gcLog}, "app.log consumer"},
		"a GC log in a plain folder":     {[]string{"logs/app.log", joins(1, 9), "gc/gc.log", gcLog}, "logs/app.log consumer"},
		"a GC log in another's folder":   {[]string{"app.log", joins(1, 9), "cron/gc.log", gcLog}, "cron/gc.log"},
		"a GC log in a broker's folder":  {[]string{"app.log", joins(1, 9), "k2/server.log", brokerError, "k2/gc.log", gcLog}, "k2/server.log broker"},
		"a GC log with a broker's name":  {[]string{"app.log", joins(1, 9), "kafkaServer-gc.log", gcLog}, "kafkaServer-gc.log broker"},
		"a GC log with another's name":   {[]string{"app.log", joins(1, 9), "cron.log", cronError, "cron-gc.log", gcLog}, "cron.log"},
		"a second GC log":                {[]string{"app.log", joins(1, 9), "gc.log", gcLog, "cron-gc.log", strings.Replace(gcLog, "31.", "41.", 1)}, "cron-gc.log other"},
		"a pause in which the log wrote": {[]string{"app.log", joins(1, 9), "gc.log", gcLogOverAJoin}, "gc.log other"},

		"a dump named for a replica":        {[]string{"bill-1.log", joins(1, 4), "bill-2.log", joins(5, 9), "bill-2-jstack.txt", dump}, "bill-2.log consumer"},
		"a dump of either replica":          {[]string{"bill-1.log", joins(1, 4), "bill-2.log", joins(5, 9), "jstack-2.txt", dump}, "jstack-2.txt consumer"},
		"a dump of a replica without a log": {[]string{"bill-1.log", joins(1, 4), "bill-2-jstack.txt", dump}, "bill-2-jstack.txt consumer"},
		"the same, in folders":              {[]string{"bill-1/app.log", joins(1, 4), "bill-2/threads.txt", dump}, "bill-2/threads.txt consumer"},
		"goroutines of a replica":           {[]string{"bill-1-goroutines-1.txt", goroutines, "bill-2-goroutines-1.txt", strings.Replace(goroutines, " 1 ", " 7 ", 1)}, "bill-2 dumps"},
		"goroutines in numbered files":      {[]string{"first.txt", goroutines, "second.txt", strings.Replace(goroutines, " 1 ", " 7 ", 1)}, "dumps"},
		"a broker's dump":                   {[]string{"app.log", joins(1, 9), "threads.txt", brokerDump}, "threads.txt broker"},
		"a dump without the thread":         {[]string{"app.log", assigned + strings.Replace(assigned, "09:01", "09:09", 1), "threads.txt", otherDump}, "threads.txt other"},
		"a dump after the thread died":      {[]string{"app.log", assigned, "threads.txt", otherDump}, "app.log consumer"},
		"a dump taken in a pod": {
			[]string{"all.log", prefixed("[pod/bill-0/app] ", joins(1, 2)) + prefixed("[pod/bill-1/app] ", joins(3, 4)),
				"threads.txt", "ops@laptop:~$ kubectl -n prod exec bill-1 -c app -- jstack 1\n" + dump},
			"bill-1/app consumer",
		},
	} {
		t.Run(name, func(t *testing.T) {
			collected := collect(t, Options{}, folder(t, test.files...))
			equal(t, "subject", subjectsIn(collected.set, test.files[len(test.files)-2]), test.want)
			anonymized := reopen(t, collected.zipped(t, WriteOptions{KeyFile: filepath.Join(t.TempDir(), "key")}))
			equal(t, "processes when anonymized", processes(anonymized.set), processes(collected.set))
		})
	}
}

// processes words each process as its role and the kinds of its observations, which anonymizing must not change.
func processes(set *evidence.Set) string {
	kinds := map[string]string{}
	set.EachOrigin(func(kind evidence.Kind, o *evidence.Origin) {
		if key := o.Process + string(o.Role); kind.About == evidence.AboutProcess && kind.Name != "Activities" {
			kinds[key] += fmt.Sprint(o.Role, o.Mixed, kind.Name, " ")
		}
	})
	var all []string
	for _, words := range kinds {
		all = append(all, words)
	}
	slices.Sort(all)
	return strings.Join(all, "\n")
}

func TestAliasesSayWhyTwoNamesAreOne(t *testing.T) {
	joined := logLine("09:01:00", "INFO", "Successfully joined group with generation Generation{generationId=4, memberId='"+member+"', protocol='range'}")
	root := folder(t, "app.log", joined, "gc.log", gcLog, "lag.txt", table(200))
	set := collect(t, Options{}, "app-1="+filepath.Join(root, "app.log"), filepath.Join(root, "gc.log"), filepath.Join(root, "lag.txt")).set
	var got []string
	for _, a := range set.Aliases {
		got = append(got, fmt.Sprint(filepath.Base(a.Name), " ", filepath.Base(a.Of), " supposed=", a.Supposed, ": ", a.Because))
	}
	contains(t, strings.Join(got, "\n"),
		"app.log supposed=true: going by the folder", "192.0.2.11 app-1 supposed=false: going by a member id")
}
