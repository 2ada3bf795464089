package analyze_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/lagmortem/lagmortem/analyze"
	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

// Helpers that construct evidence as text, so that it goes through the real readers.

type files map[string]string

func (f files) folder(t *testing.T) string {
	t.Helper()
	root := t.TempDir()
	for name, text := range f {
		path := filepath.Join(root, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func (f files) load(t *testing.T) *evidence.Set {
	t.Helper()
	return evidenceIn(t, f.folder(t))
}

func diagnosed(set *evidence.Set) diagnosis.Group { return analyze.Run(evidence.Seal(set)).Groups[0] }

func wantCause(t *testing.T, name string, evidence files, want diagnosis.Cause) diagnosis.Group {
	t.Helper()
	group := diagnosed(evidence.load(t))
	if group.Verdict.Cause != want {
		t.Errorf("%s: got %s, want %s: %s", name, group.Verdict.Cause, want, group.Verdict.Summary)
	}
	return group
}

func stamp(second int, layout string) string {
	return dawn.Add(time.Duration(second) * time.Second).Format(layout)
}

const (
	pollThread      = "worker-1"
	heartbeatThread = "kafka-coordinator-heartbeat-thread | orders"
	clientPrefix    = "[Consumer clientId=consumer-orders-1, groupId=orders] "
)

func appLine(second float64, thread, level, message string) string {
	return fmt.Sprintf("%s [%s] %s com.shop.App - %s\n", dawn.Add(human.Seconds(second)).Format("2006-01-02 15:04:05.000"), thread, level, message)
}

func loggerLine(second float64, level, logger, message string) string {
	return fmt.Sprintf("%s %s [%s] %s\n", dawn.Add(human.Seconds(second)).Format("2006-01-02 15:04:05,000"), level, logger, message)
}

func clientLine(second float64, thread, level, message string) string {
	return strings.Replace(appLine(second, thread, level, clientPrefix+message), "com.shop.App", "o.a.k.c.c.internals.ConsumerCoordinator", 1)
}

func joins(second float64, generation int) string {
	return clientLine(second, pollThread, "INFO", fmt.Sprintf("Successfully joined group with generation Generation{generationId=%d, memberId='member-0', protocol='range'}", generation)) +
		clientLine(second, pollThread, "INFO", "Adding newly assigned partitions: orders-0")
}

func evicted(second float64) string {
	return clientLine(second, heartbeatThread, "WARN", "consumer poll timeout has expired.")
}

func commitFails(second float64) string {
	return appLine(second, pollThread, "ERROR", "Commit failed") +
		"org.apache.kafka.clients.consumer.CommitFailedException: Commit cannot be completed since the group has already rebalanced and assigned the partitions to another member.\n"
}

// handles logs count records, one after another.
func handles(from, each float64, firstOffset, count int) string {
	var log strings.Builder
	for i := range count {
		log.WriteString(appLine(from+each*float64(i+1), pollThread, "INFO", fmt.Sprintf("Stored order offset=%d took %.0f ms", firstOffset+i, each*1000)))
	}
	return log.String()
}

func configDump(settings ...string) string {
	return strings.Replace(appLine(0, pollThread, "INFO", "ConsumerConfig values: "), "com.shop.App", "o.a.k.c.consumer.ConsumerConfig", 1) +
		"\tgroup.id = orders\n\t" + strings.Join(settings, "\n\t") + "\n\n"
}

// row is a partition's committed offset, high watermark and owner; -1 stands for none.
type row struct{ committed, end, owner int }

func table(rows ...row) string {
	text := "GROUP TOPIC PARTITION CURRENT-OFFSET LOG-END-OFFSET LAG CONSUMER-ID HOST CLIENT-ID\n"
	for partition, r := range rows {
		offsets, owner := fmt.Sprint(r.committed, r.end, r.end-r.committed), fmt.Sprintf("member-%d /192.0.2.%d client-%[1]d", r.owner, 10+r.owner)
		if r.committed < 0 {
			offsets = fmt.Sprintf("- %d -", r.end)
		}
		if r.owner < 0 {
			owner = "- - -"
		}
		text += fmt.Sprintf("orders orders %d %s %s\n", partition, offsets, owner)
	}
	return text
}

// watch takes a table every ten seconds.
func watch(seconds int, rows func(second int) []row) string {
	var text strings.Builder
	for second := 0; second <= seconds; second += 10 {
		text.WriteString(at(rows, second))
	}
	return text.String()
}

// at takes a table at each of some seconds.
func at(rows func(second int) []row, seconds ...int) string {
	var text string
	for _, second := range seconds {
		text += stamp(second, time.UnixDate) + "\n" + table(rows(second)...)
	}
	return text
}

func frozen(second int) []row { return []row{{1000, 1100 + 5*second, 0}} }

// dumps takes a dump of the consumer's thread every ten seconds, from second 20.
func dumps(cpuMS []float64, frames ...string) string { return dumpsFrom(20, cpuMS, frames...) }

func dumpsFrom(first int, cpuMS []float64, frames ...string) string {
	var text strings.Builder
	for i, cpu := range cpuMS {
		second := first + 10*i
		fmt.Fprintf(&text, "%s\nFull thread dump OpenJDK 64-Bit Server VM (17.0.9+9 mixed mode):\n\n", stamp(second, time.DateTime))
		fmt.Fprintf(&text, "\"%s\" #20 prio=5 os_prio=0 cpu=%.2fms elapsed=%d.00s tid=0x01 nid=0x51 runnable  [0x02]\n   java.lang.Thread.State: RUNNABLE\n", pollThread, cpu, 100+second)
		for _, frame := range frames {
			text.WriteString("\tat " + frame + "(Source.java:10)\n")
		}
		text.WriteString("\n")
	}
	return text.String()
}

var (
	inSocketRead = []string{"sun.nio.ch.SocketDispatcher.read0", "org.postgresql.core.PGStream.receive", "com.shop.Orders.save", "com.shop.Worker.run"}
	inPoll       = []string{"sun.nio.ch.EPoll.wait", "org.apache.kafka.clients.consumer.KafkaConsumer.poll", "com.shop.Worker.run"}
)
