package ingest

import (
	"archive/zip"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

// The evidence in these tests is constructed.

const member = "billing-worker-1-5f0c2a1e-7b3d-4c9a-8e21-0d6f4b7a9c13"

func table(end int) string {
	return fmt.Sprintf("GROUP TOPIC PARTITION CURRENT-OFFSET LOG-END-OFFSET LAG CONSUMER-ID HOST CLIENT-ID\n"+
		"invoicing purchases 0 100 %d %d %s /192.0.2.11 billing-worker-1\n", end, end-100, member)
}

const dump = `2026-03-14 09:30:10
Full thread dump OpenJDK 64-Bit Server VM (17.0.15+6 mixed mode, sharing):

"worker-1" #14 prio=5 os_prio=0 cpu=10.00ms elapsed=9.00s tid=0x00007f01 nid=0x4f01 runnable  [0x00007f02]
   java.lang.Thread.State: RUNNABLE
	at com.example.shop.Store.find(Store.java:42)
	at com.example.shop.Worker.run(Worker.java:7)

"kafka-coordinator-heartbeat-thread | invoicing" #15 daemon prio=5 os_prio=0 cpu=1.00ms elapsed=9.00s tid=0x00007f03 nid=0x4f02 in Object.wait()  [0x00007f04]
   java.lang.Thread.State: TIMED_WAITING (on object monitor)
	at java.lang.Object.wait(java.base@17.0.15/Native Method)

JNI global refs: 6, weak refs: 0
`

const counters = `eth0: flags=4163<UP,BROADCAST,RUNNING,MULTICAST>  mtu 1500
        inet 192.0.2.11  netmask 255.255.255.0  broadcast 192.0.2.255
        RX packets 100  bytes 5000 (5.0 KB)
        TX packets 50  bytes 2500 (2.5 KB)
`

func logLine(clock, level, message string) string {
	return fmt.Sprintf("2026-03-14 %s.000 %s [worker-1] org.apache.kafka.clients.consumer.internals.ConsumerCoordinator - "+
		"[Consumer clientId=billing-worker-1, groupId=invoicing] %s\n", clock, level, message)
}

// joins is a log in which the member joins once a minute, from one minute past nine to another.
func joins(from, to int) string {
	var log strings.Builder
	for minute := from; minute <= to; minute++ {
		log.WriteString(logLine(fmt.Sprintf("09:%02d:00", minute), "INFO", fmt.Sprintf("Successfully joined group with generation %d", minute)))
	}
	return log.String()
}

func dated(clock, output string) string { return "Sat Mar 14 " + clock + " UTC 2026\n" + output }

// folder writes files, given as name and content in turn, into a new folder.
func folder(t testing.TB, files ...string) string {
	t.Helper()
	root := t.TempDir()
	for pair := range slices.Chunk(files, 2) {
		path := filepath.Join(root, pair[0])
		must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		must(t, os.WriteFile(path, []byte(pair[1]), 0o600))
	}
	return root
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func collect(t testing.TB, options Options, paths ...string) *Bundle {
	t.Helper()
	collected, err := Collect(t.Context(), options, paths...)
	must(t, err)
	return collected
}

func read(t testing.TB, files ...string) *evidence.Set {
	t.Helper()
	return collect(t, Options{}, folder(t, files...)).set
}

func (b *Bundle) zipped(t testing.TB, options WriteOptions) string {
	t.Helper()
	var out strings.Builder
	_, err := b.Write(&out, options)
	must(t, err)
	return out.String()
}

func reopen(t testing.TB, zipped string) *Bundle {
	t.Helper()
	return collect(t, Options{Stdin: strings.NewReader(zipped)}, "-")
}

// unzip returns a zip's names and contents in turn.
func unzip(t testing.TB, zipped string) (files []string) {
	t.Helper()
	archive, err := zip.NewReader(strings.NewReader(zipped), int64(len(zipped)))
	must(t, err)
	for _, file := range archive.File {
		content, err := file.Open()
		must(t, err)
		text, err := io.ReadAll(content)
		must(t, err)
		files = append(files, file.Name, string(text))
	}
	return files
}

// sources words each source as "FILE KIND RECORDS".
func sources(set *evidence.Set) string {
	var words []string
	for _, source := range set.Sources {
		words = append(words, fmt.Sprint(source.File, " ", source.Kind, " ", source.Records))
	}
	return strings.Join(words, ", ")
}

func warnings(set *evidence.Set) string {
	all := slices.Clone(set.Warnings)
	for _, source := range set.Sources {
		all = append(all, source.Warnings...)
	}
	return strings.Join(all, "\n")
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func contains(t testing.TB, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("%q is not in:\n%s", want, text)
		}
	}
}
