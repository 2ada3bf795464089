package analyze_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
)

// All of this evidence is constructed. The group is orders, and its member's address is 192.0.2.10.

const (
	ordersPod = "orders-6c8d9f7b54-kq7wm"
	otherPod  = "web-5d7c8b9f64-t2zvb"
)

func kubeTime(second int) string {
	return stamp(second, time.RFC3339)
}

func kubeEvent(object, reason, message string, first, last, count int) string {
	kind, name, _ := strings.Cut(object, "/")
	return fmt.Sprintf(`{"apiVersion":"v1","kind":"Event","involvedObject":{"kind":%q,"name":%q},"reason":%q,"message":%q,`+
		`"firstTimestamp":%q,"lastTimestamp":%q,"count":%d}`+"\n", kind, name, reason, message, kubeTime(first), kubeTime(last), count)
}

func scaled(workload string, second int, how string) string {
	return kubeEvent("Deployment/"+workload, "ScalingReplicaSet", "Scaled "+how, second, second, 1)
}

func replicaSet(name, image string) string {
	return fmt.Sprintf(`{"apiVersion":"apps/v1","kind":"ReplicaSet","metadata":{"name":%q},`+
		`"spec":{"template":{"spec":{"containers":[{"name":"app","image":%q}]}}}}`+"\n", name, image)
}

func rolloutAt(workload string, second int) string {
	old, next := workload+"-59b7d6c8f4", workload+"-6c8d9f7b54"
	return replicaSet(old, "shop:1") + replicaSet(next, "shop:2") +
		scaled(workload, second, "up replica set "+next+" from 0 to 1") + scaled(workload, second+20, "down replica set "+old+" from 2 to 1") +
		scaled(workload, second+20, "up replica set "+next+" from 1 to 2") + scaled(workload, second+40, "down replica set "+old+" from 1 to 0")
}

func rescaleAt(second int, message string) string {
	return kubeEvent("HorizontalPodAutoscaler/orders", "SuccessfulRescale", message, second, second, 1)
}

// oomKilled is a pod with a proxy and an application, of which one was killed.
func oomKilled(pod, address, container string, second, restarts int) string {
	return fmt.Sprintf(`{"apiVersion":"v1","kind":"Pod","metadata":{"name":%q},"spec":{"containers":[{"name":"istio-proxy"},`+
		`{"name":"app","resources":{"limits":{"memory":"1Gi"}}}]},"status":{"podIP":%q,"containerStatuses":[{"name":%q,"restartCount":%d,`+
		`"lastState":{"terminated":{"reason":"OOMKilled","exitCode":137,"finishedAt":%q}}}]}}`+"\n", pod, address, container, restarts, kubeTime(second))
}

func probeKills(pod string, first, last int) string {
	return kubeEvent("Pod/"+pod, "Killing", "Container app failed liveness probe, will be restarted", first, last, 5)
}

func stallsAt600(second int) []row { return []row{{1000 + 5*min(second, 600), 1002 + 5*second, 0}} }

func TestWhatKubernetesAddsToAStall(t *testing.T) {
	const day = 24 * 60 * 60
	for name, c := range map[string]struct {
		objects          string
		verdict, trigger diagnosis.Cause
		says             string // in the summary, the timeline or the notes
	}{
		"a member's pod is OOMKilled": {
			oomKilled(otherPod, "192.0.2.10", "app", 850, 4), diagnosis.OutOfMemory, "", "memory limit of 1Gi. It has had 4 restarts",
		},
		"another workload's pod is": {oomKilled(otherPod, "192.0.2.99", "app", 850, 4), diagnosis.Stalled, "", "Nothing ties pod " + otherPod},
		"only its sidecar is":       {oomKilled(ordersPod, "192.0.2.10", "istio-proxy", 850, 4), diagnosis.Stalled, "", "Container istio-proxy of"},
		"it was, days before":       {oomKilled(ordersPod, "192.0.2.10", "app", -3*day, 4), diagnosis.Stalled, "", ""},
		"it was once, in the stall": {oomKilled(ordersPod, "192.0.2.10", "app", 850, 1), diagnosis.Stalled, "", "killed for its memory"},
		"a probe kills it":          {probeKills(ordersPod, 600, 880), diagnosis.ProbeKilled, "", "liveness probe 5 times"},
		"a probe kills another's":   {probeKills(otherPod, 600, 880) + rolloutAt("orders", 100), diagnosis.Stalled, "", "Nothing ties"},
		"a probe kills it later":    {probeKills(ordersPod, 780, 880), diagnosis.Stalled, "", "killed by its liveness probe"},

		"a rollout as it begins":    {rolloutAt("orders", 550), diagnosis.Stalled, diagnosis.Deploy, "from shop:1 to shop:2 begins"},
		"a rollout long before":     {rolloutAt("orders", 100), diagnosis.Stalled, "", "from shop:1 to shop:2 begins"},
		"a rollout to cure it":      {rolloutAt("orders", 700), diagnosis.Stalled, "", "from shop:1 to shop:2 begins"},
		"another workload's":        {rolloutAt("web", 550) + rolloutAt("orders", 100), diagnosis.Stalled, "", ""},
		"fewer replicas":            {rescaleAt(590, "New size: 1; reason: All metrics below target"), diagnosis.Stalled, diagnosis.Scaling, "to 1 replica"},
		"fewer replicas long ahead": {rescaleAt(200, "New size: 1; reason: All metrics below target"), diagnosis.Stalled, "", "to 1 replica"},
		"scaled to zero and back": {
			scaled("orders", 100, "down replica set orders-6c8d9f7b54 from 2 to 0") + scaled("orders", 590, "up replica set orders-6c8d9f7b54 from 0 to 2"),
			diagnosis.Stalled, "", "scaled from 0 to 2 replicas",
		},
		"an eviction": {
			kubeEvent("Pod/"+ordersPod, "Evicted", "The node was low on resource: memory. Threshold quantity: 100Mi.", 598, 598, 1),
			diagnosis.Stalled, "", "evicted by its node (The node was low on resource: memory)",
		},
	} {
		t.Run(name, func(t *testing.T) {
			got := diagnosed(files{"lag.txt": watch(900, stallsAt600), "kubernetes.json": c.objects}.load(t))
			var trigger diagnosis.Cause
			if i := slices.IndexFunc(got.Findings, func(f diagnosis.Finding) bool { return f.Role == diagnosis.Trigger }); i >= 0 {
				trigger = got.Findings[i].Cause
			}
			if got.Verdict.Cause != c.verdict || trigger != c.trigger {
				t.Errorf("got %s, want %s with the trigger %q", outline(got), c.verdict, c.trigger)
			}
			if told := allTold(got); !strings.Contains(told, c.says) {
				t.Errorf("%q is not told in:\n%s", c.says, told)
			}
		})
	}
}

func allTold(got diagnosis.Group) string {
	told := append([]string{got.Verdict.Summary}, got.Notes...)
	for _, moment := range got.Timeline {
		told = append(told, moment.Text)
	}
	return strings.Join(told, "\n")
}

func TestARolloutIsOneMomentAndNoScaling(t *testing.T) {
	told := allTold(diagnosed(files{"lag.txt": watch(900, stallsAt600), "kubernetes.json": rolloutAt("orders", 100)}.load(t)))
	if strings.Count(told, "rollout") != 1 || strings.Contains(told, "scaled") {
		t.Errorf("got:\n%s", told)
	}
}

func TestARolloutIsNoTriggerOfTroubleThatWasThereFromTheFirstSample(t *testing.T) {
	got := diagnosed(files{"lag.txt": watch(200, frozen), "kubernetes.json": rolloutAt("orders", -30)}.load(t))
	if slices.ContainsFunc(got.Findings, func(f diagnosis.Finding) bool { return f.Cause == diagnosis.Deploy }) {
		t.Errorf("got %s", outline(got))
	}
}

func TestAKillDoesNotOutweighOffsetsThatKeepUp(t *testing.T) {
	got := diagnosed(files{"lag.txt": watch(300, keepsUp), "pod.json": oomKilled(ordersPod, "192.0.2.10", "app", 100, 3)}.load(t))
	atRisk := slices.ContainsFunc(got.Findings, func(f diagnosis.Finding) bool { return f.Cause == diagnosis.OutOfMemory })
	if got.Verdict.Cause != diagnosis.Healthy || !atRisk {
		t.Errorf("got %s, want healthy with out-of-memory as a risk", outline(got))
	}
}

func TestAnotherWorkloadsEnvironmentIsNotTheGroupsSettings(t *testing.T) {
	deployment := "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: %s\nspec:\n  template:\n    spec:\n      containers:\n" +
		"      - name: app\n        env:\n        - name: KAFKA_MAX_POLL_RECORDS\n          value: %d\n"
	set := files{"lag.txt": watch(200, frozen), "all.yaml": fmt.Sprintf(deployment+"---\n"+deployment, "orders", 70, "web", 3)}.load(t)
	if got := episode.Of(set)[0].Settings.PollRecords.Value; got != 70 {
		t.Errorf("got max.poll.records %d, want 70", got)
	}
}
