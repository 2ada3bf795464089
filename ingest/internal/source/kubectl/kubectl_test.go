package kubectl

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/lagmortem/lagmortem/ingest/internal/source/input"
)

// These tests construct kubectl's answers. Those in fixtures/lab/fetch use the real one.

const (
	ownPod    = "orders-6c8d9f7b54-kq7wm"
	canaryPod = "orders-canary-5d7c8b9f64-t2zvb"
	running   = `"state":{"running":{}}`
	restarted = `,"lastState":{"terminated":{"reason":"Error","exitCode":1}}`
)

func pod(name, state string) string {
	return fmt.Sprintf(`{"apiVersion":"v1","kind":"Pod","metadata":{"name":%q,"namespace":"shop"},`+
		`"spec":{"containers":[{"name":"app","env":[{"name":"DB","value":"hush"}]}]},"status":{"containerStatuses":[{"name":"app",%s}]}}`, name, state)
}

func event(kind, name string) string {
	return fmt.Sprintf(`{"apiVersion":"v1","kind":"Event","involvedObject":{"kind":%q,"name":%q}}`, kind, name)
}

func items(objects ...string) string { return `{"items":[` + strings.Join(objects, ",") + `]}` }

// cluster answers a call by the longest key that its arguments start with. An answer that starts with "Error" is one.
type cluster map[string]string

func withPods(pods ...string) cluster {
	return cluster{
		"get": items(), "get pods": items(pods...), "logs": "a line\n",
		"get deployment/orders": `{"apiVersion":"apps/v1","kind":"Deployment","metadata":{"name":"orders","namespace":"shop"}}`,
	}
}

type outcome struct {
	files           map[string]string
	failures, calls []string
}

func (c cluster) fetch(t *testing.T, dumps bool) outcome {
	got := outcome{files: map[string]string{}}
	var mutex sync.Mutex
	run := func(_ context.Context, args []string) (string, string, error) {
		mutex.Lock()
		defer mutex.Unlock()
		call := strings.Join(slices.DeleteFunc(args, func(arg string) bool { return arg == "--namespace=shop" }), " ")
		got.calls = append(got.calls, call)
		for len(call) > 0 && c[call] == "" {
			call = call[:len(call)-1]
		}
		if strings.HasPrefix(c[call], "Error") {
			return "", c[call], errors.New("exit status 1")
		}
		return c[call], "", nil
	}
	Fetch(t.Context(), Workload{deployment, "orders"}, Options{Run: run, Dumps: dumps}, func(fetched input.Fetched) {
		if fetched.Err != nil {
			got.failures = append(got.failures, fetched.Name+": "+fetched.Err.Error())
		} else {
			got.files[fetched.Name] = fetched.Content
		}
	})
	return got
}

func (o outcome) wantFailures(t *testing.T, want ...string) {
	t.Helper()
	if !slices.Equal(o.failures, want) {
		t.Errorf("failures = %q, want %q", o.failures, want)
	}
}

func TestOnlyWhatIsTheWorkloadsIsKept(t *testing.T) {
	c := withPods(pod(ownPod, running), pod(canaryPod, running))
	c["get events"] = items(event("Pod", "orders-59b7d6c8f4-x4k2p"), event("Pod", canaryPod), event("HorizontalPodAutoscaler", "by-lag"),
		event("HorizontalPodAutoscaler", "web"), event("ReplicaSet", "orders-canary-5d7c8b9f64"))
	c["get horizontalpodautoscalers"] = items(
		`{"kind":"HorizontalPodAutoscaler","metadata":{"name":"by-lag"},"spec":{"scaleTargetRef":{"kind":"Deployment","name":"orders"}}}`,
		`{"kind":"HorizontalPodAutoscaler","metadata":{"name":"web"},"spec":{"scaleTargetRef":{"kind":"Deployment","name":"web"}}}`)
	c["get scaledobjects"] = `Error: the server doesn't have a resource type "scaledobjects"`
	got := c.fetch(t, false)
	got.wantFailures(t)
	objects := got.files["orders/kubernetes.json"]
	for text, times := range map[string]int{ownPod: 1, "x4k2p": 1, "by-lag": 2, "canary": 0, "web": 0, "hush": 0} {
		if strings.Count(objects, text) != times {
			t.Errorf("want %q %d times in:\n%s", text, times, objects)
		}
	}
	for _, call := range got.calls {
		if !strings.HasPrefix(call, "get ") && !strings.HasPrefix(call, "logs pod/"+ownPod) || strings.Contains(call, "secret") {
			t.Errorf("ran kubectl %s", call)
		}
	}
}

func TestThePreviousLogComesFirstAndOnce(t *testing.T) {
	const waiting = `"state":{"waiting":{"reason":"CrashLoopBackOff"}}`
	for name, c := range map[string]struct{ state, previous, current, want, failure string }{
		"restarted":  {state: running + restarted, previous: "old", current: "new\n", want: "old\nnew\n"},
		"in backoff": {state: waiting + restarted, previous: "old\n", current: "old\n", want: "old\n"},
		"never ran":  {state: waiting, current: "Error: waiting to start"},
		"cleaned up": {
			state: running + restarted, previous: "[pod/x/app] unable to retrieve container logs for containerd://7f3a", current: "new\n",
			want: "new\n", failure: "orders/logs: the log before the restart: the node no longer has it (" + ownPod + "/app)",
		},
	} {
		t.Run(name, func(t *testing.T) {
			answers := withPods(pod(ownPod, c.state))
			answers["logs --previous"], answers["logs"] = c.previous, c.current
			got := answers.fetch(t, false)
			if log := got.files[ownPod+"/app.log"]; log != c.want || strings.Join(got.failures, "") != c.failure {
				t.Errorf("log = %q, failures = %q", log, got.failures)
			}
		})
	}
}

func TestAMissingPermissionIsNamedOnceAndNotTriedForEveryPod(t *testing.T) {
	var pods []string
	for _, letter := range "bcdfghjklmnpqrst" {
		pods = append(pods, pod(ownPod[:len(ownPod)-1]+string(letter), running))
	}
	c := withPods(pods...)
	c["logs"] = `Error from server (Forbidden): pods "x" is forbidden: User "ops" cannot get resource "pods/log" in API group ""`
	got := c.fetch(t, false)
	tries := strings.Count(strings.Join(got.calls, "\n"), "logs pod/")
	if len(got.failures) != 1 || !strings.Contains(got.failures[0], "permission to get pods/log") || tries > podsAtOnce {
		t.Errorf("%d tries, failures = %q", tries, got.failures)
	}
}

func TestAWrongNameEndsTheFetch(t *testing.T) {
	got := cluster{"get": `Error from server (NotFound): deployments.apps "orders" not found`}.fetch(t, true)
	got.wantFailures(t, `orders/deployment: kubectl: Error from server (NotFound): deployments.apps "orders" not found`)
}

func TestAContainerWithoutAShellIsAskedOnce(t *testing.T) {
	c := withPods(pod(ownPod, running))
	c["exec"] = `Error: OCI runtime exec failed: exec: "sh": executable file not found in $PATH`
	got := c.fetch(t, true)
	got.wantFailures(t, "orders/thread dumps: "+errNoJVM.Error()+", as the container has no shell ("+ownPod+"/app)")
	if tries := strings.Count(strings.Join(got.calls, "\n"), "exec pod/"); tries != 1 {
		t.Errorf("%d tries", tries)
	}
}

func TestAWorkloadKnowsItsPods(t *testing.T) {
	long := strings.Repeat("order-", 8) + "sync"
	for _, c := range []struct{ workload, own, other string }{
		{"deploy/orders", ownPod, canaryPod},
		{"Deployment.apps/orders", ownPod, "orders-0"},
		{"sts/orders", "orders-12", "orders-db-0"},
		{"daemonsets/orders", "orders-kq7wm", ownPod},
		{"ds/a.b", "a.b-kq7wm", "axb-kq7wm"},
		{"pod/orders-1", "orders-1", "orders-12"},
		{"deployment/" + long, long + "-6c8d9kq7wm", long + "-api-6kq7wm"},
	} {
		workload, err := ParseWorkload(c.workload)
		if err != nil {
			t.Fatal(err)
		}
		if pods := regexp.MustCompile("^" + workload.PodPattern() + "$"); !pods.MatchString(c.own) || pods.MatchString(c.other) {
			t.Errorf("%s: %s should match %s, and not %s", c.workload, pods, c.own, c.other)
		}
	}
	for _, text := range []string{"orders", "secret/db", "deployment/", "deployment/--all", "deployment/a b"} {
		if _, err := ParseWorkload(text); err == nil {
			t.Errorf("%q was taken", text)
		}
	}
}
