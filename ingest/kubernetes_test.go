package ingest

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

// These were recorded from the real kubectl; see the README beside them.
const kubectlOutput = "internal/read/kubernetes/testdata"

func printedByKubectl(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(kubectlOutput, name))
	must(t, err)
	return string(text)
}

// workloadFacts words what a set shows of pods and workloads, a line each.
func workloadFacts(set *evidence.Set) string {
	var facts []string
	for _, e := range set.WorkloadEvents {
		facts = append(facts, fmt.Sprint(e.Workload, " ", e.Kind, " to ", e.To.Value, " x", e.Count, " exact=", e.Exact()))
	}
	for _, c := range set.Containers {
		facts = append(facts, fmt.Sprint(c.Workload, " runs ", c.Image), fmt.Sprint(c.Address, " restarts ", c.Restarts),
			fmt.Sprint(c.Group, " ", c.MemoryLimit, " ", c.Liveness))
	}
	for _, a := range set.Autoscalers {
		facts = append(facts, fmt.Sprint(a.Workload, " has ", a.Replicas, " of ", a.Most))
	}
	for _, s := range set.Settings {
		for key, setting := range s.Values {
			facts = append(facts, key+"="+setting.Value)
		}
	}
	slices.Sort(facts)
	return strings.Join(slices.Compact(facts), "\n")
}

func TestEachFormOfKubectlsOutput(t *testing.T) {
	events := []string{"billing liveness-killed to 0 x2 exact=true", "billing scaled-down to 0 x1 exact=true", "billing rescaled to 2 x1"}
	listed := []string{"billing runs registry.example.com/shop/billing:1.4.0", "audit runs audit:4", "192.0.2.21 restarts 3", "billing has 2 of 2"}
	described := slices.Concat(events, listed, []string{
		"billing oom-killed to 0 x0 exact=true", "invoices 768Mi delay=0s timeout=2s period=5s #failure=3", "max.poll.records=200",
	})
	whole := slices.Concat(described, []string{"audit pod-drained", "audit revision-created", "max.poll.interval.ms=600000"})
	for name, want := range map[string][]string{
		"objects.json": whole, "objects.yaml": whole, "describe.txt": described,
		"events-v1.yaml": events, "events-wide.txt": events, "all-namespaces.txt": events,
		"tables.txt": append(listed, "billing liveness-killed to 0 x0 exact=true", "billing revision-created"),
	} {
		t.Run(name, func(t *testing.T) {
			set := read(t, name, printedByKubectl(t, name))
			contains(t, workloadFacts(set), want...)
			equal(t, "sources", len(set.Sources), 1)
			equal(t, "bad lines", set.Sources[0].BadLines, 0)
		})
	}
}

func TestNoBundleHoldsASecretOrAnotherVariable(t *testing.T) {
	const secret = "apiVersion: v1\nstringData:\n  app.yml: |\n    max.poll.records: 5\n    dsn: orchard\n\n    other: orchard\nkind: Secret\n"
	description, objects := printedByKubectl(t, "describe.txt"), printedByKubectl(t, "objects.yaml")
	root := folder(t, "secret.yaml", secret, "with-log.txt", joins(1, 5)+"\n"+objects+"\n"+joins(6, 9),
		"pasted.txt", table(200)+"\n"+description[strings.Index(description, "Name:"):],
		"history.txt", "deployment.apps/mail\nREVISION  CHANGE-CAUSE\n1  kubectl set env deploy/mail DSN=a:orchard\n")
	collected := collect(t, Options{ConsumerConfig: filepath.Join(kubectlOutput, "objects.yaml")}, root, kubectlOutput+"/objects.json")
	stored := strings.Join(unzip(t, collected.zipped(t, WriteOptions{})), "\n")
	for _, private := range []string{"orchard", "cGx1bS1vcmNoYXJk", "second line"} {
		if at := strings.Index(stored, private); at >= 0 {
			t.Errorf("the bundle holds %q", stored[max(at-80, 0):at+len(private)])
		}
	}
	contains(t, warnings(collected.set), "every Secret was left out")
	if len(collected.set.Snapshots) == 0 || len(collected.set.Events) == 0 {
		t.Errorf("what was pasted beside the objects was lost: %s", sources(collected.set))
	}
}

func TestAnonymizingCoversPodsAndImages(t *testing.T) {
	root := folder(t, "a.json", printedByKubectl(t, "objects.json"), "b.txt", printedByKubectl(t, "tables.txt"))
	collected := collect(t, Options{}, root)
	zipped := collected.zipped(t, WriteOptions{KeyFile: filepath.Join(t.TempDir(), "key")})
	stored := strings.Join(unzip(t, zipped), "\n")
	for _, name := range []string{"billing", "audit", "shop", "invoices", "example.com", "192.0.2.21", "dd4vl"} {
		if at := strings.Index(stored, name); at >= 0 {
			t.Errorf("the bundle holds %q", stored[max(at-80, 0):at+len(name)])
		}
	}
	anonymized := reopen(t, zipped).set
	equal(t, "events", len(anonymized.WorkloadEvents), len(collected.set.WorkloadEvents))
	contains(t, workloadFacts(anonymized), ":1.5.0", "768Mi")
}

func TestAnAddressIsAPodsOnlyIfThePodWasThereInTime(t *testing.T) {
	for age, want := range map[string]int{"2d": 1, "5m": 0} {
		pods := dated("11:00:00", "NAME READY STATUS RESTARTS AGE IP\nbill-0 1/1 Running 0 "+age+" 192.0.2.11\n")
		set := read(t, "lag.txt", dated("09:00:00", table(200)), "pods.txt", pods)
		equal(t, "aliases of a pod of "+age, len(set.Aliases), want)
	}
}
