package kubectl

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/read/kubernetes"
	"github.com/lagmortem/lagmortem/ingest/internal/source/input"
)

type reference struct{ Kind, Name string }

// object has the fields that say whose an object is, and what else to fetch.
type object struct {
	Kind     string
	Metadata struct{ Name, Namespace string }
	Spec     struct {
		Selector       struct{ MatchLabels map[string]string }
		ScaleTargetRef reference
		Containers     []struct {
			EnvFrom []struct{ ConfigMapRef reference }
		}
		Volumes []struct{ ConfigMap reference }
	}
	Status struct {
		ContainerStatuses []struct {
			Name             string
			State, LastState struct{ Running, Terminated *struct{} }
		}
	}
	InvolvedObject reference

	text bytes.Buffer // all of it, on one line
}

func (o *object) reference() reference { return reference{o.Kind, o.Metadata.Name} }

// fetchObjects hands over the workload and what belongs to it, and returns its pods' containers.
func (f *fetcher) fetchObjects(ctx context.Context) []container {
	own, err := f.get(ctx, f.workload.String())
	if _, refused := errors.AsType[refusal](err); err != nil {
		f.fail(strings.ToLower(f.workload.kind), err)
		if !refused { // a wrong name or no connection: the rest would fail alike
			return nil
		}
	}
	var selector []string
	for _, o := range own {
		f.Namespace, selector = o.Metadata.Namespace, o.selector()
	}
	covers := f.workload.covers()
	isOwn := func(o *object) bool { return covers(o.reference()) }
	pods, related := own, []*object(nil)
	if f.workload.kind != singlePod {
		pods = f.list(ctx, "pods", isOwn, selector...)
		related = slices.Concat(own, f.list(ctx, f.workload.revisions(), isOwn, selector...), f.autoscalers(ctx))
	}
	if len(pods) > 0 {
		f.Namespace = pods[0].Metadata.Namespace
	}
	events := f.list(ctx, "events", func(event *object) bool {
		isAbout := func(o *object) bool { return o.reference() == event.InvolvedObject }
		return covers(event.InvolvedObject) || slices.ContainsFunc(related, isAbout)
	})
	f.handObjects(slices.Concat(pods, related, events, f.configMaps(ctx, pods)))
	return containersOf(pods)
}

func (w Workload) revisions() string {
	if w.kind == statefulSet || w.kind == daemonSet {
		return "controllerrevisions"
	}
	return "replicasets"
}

// selector only shortens the lists. Other workloads may share its labels.
func (o *object) selector() []string {
	var pairs []string
	for _, label := range slices.Sorted(maps.Keys(o.Spec.Selector.MatchLabels)) {
		pairs = append(pairs, label+"="+o.Spec.Selector.MatchLabels[label])
	}
	return []string{"--selector=" + strings.Join(pairs, ",")}
}

func (f *fetcher) autoscalers(ctx context.Context) []*object {
	scales := func(o *object) bool {
		target := o.Spec.ScaleTargetRef
		return reference{cmp.Or(target.Kind, deployment), target.Name} == reference{f.workload.kind, f.workload.name}
	}
	return append(f.list(ctx, "horizontalpodautoscalers", scales), f.list(ctx, "scaledobjects.keda.sh", scales)...)
}

// configMaps returns those that the pods take in whole, as they may hold the consumer's settings.
func (f *fetcher) configMaps(ctx context.Context, pods []*object) []*object {
	names := map[string]bool{}
	for _, pod := range pods {
		for _, volume := range pod.Spec.Volumes {
			names[volume.ConfigMap.Name] = true
		}
		for _, c := range pod.Spec.Containers {
			for _, source := range c.EnvFrom {
				names[source.ConfigMapRef.Name] = true
			}
		}
	}
	if delete(names, ""); len(names) == 0 {
		return nil
	}
	args := append([]string{"--ignore-not-found", "--"}, slices.Sorted(maps.Keys(names))...)
	return f.list(ctx, "configmaps", func(*object) bool { return true }, args...)
}

// list asks for one type at a time, so that a missing permission costs only that one.
func (f *fetcher) list(ctx context.Context, resource string, wanted func(*object) bool, args ...string) []*object {
	all, err := f.get(ctx, resource, args...)
	if err != nil && !errors.Is(err, errNoSuchType) {
		f.fail(resource, err)
	}
	all = slices.DeleteFunc(all, func(o *object) bool { return !wanted(o) })
	if err == nil && len(all) == 0 && resource == "pods" {
		f.fail("logs", fmt.Errorf("%s has no pods", f.workload))
	}
	return all
}

func (f *fetcher) get(ctx context.Context, what string, args ...string) ([]*object, error) {
	output, err := f.run(ctx, "get", append([]string{what, "--output=json"}, args...)...)
	if err != nil || output == "" {
		return nil, err
	}
	var list struct{ Items []json.RawMessage }
	if err := json.Unmarshal([]byte(output), &list); err != nil {
		return nil, fmt.Errorf("kubectl printed no JSON: %w", err)
	}
	if list.Items == nil {
		list.Items = []json.RawMessage{[]byte(output)}
	}
	var objects []*object
	for _, item := range list.Items {
		o := &object{}
		if err := errors.Join(json.Unmarshal(item, o), json.Compact(&o.text, item)); err != nil {
			return nil, fmt.Errorf("kubectl printed an object that can't be read: %w", err)
		}
		objects = append(objects, o)
	}
	return objects, nil
}

// handObjects passes on only the fields that are read, so that no variable or annotation goes any further.
func (f *fetcher) handObjects(objects []*object) {
	var lines strings.Builder
	for _, o := range objects {
		// Their pods and revisions say all that is read of these two.
		if o.Kind != daemonSet && o.Kind != argoRollout {
			lines.WriteString(o.text.String() + "\n")
		}
	}
	if lines.Len() > 0 {
		kept, _ := kubernetes.Objects.Sift(lines.String())
		f.hand(input.Fetched{Name: path.Join(f.workload.name, "kubernetes.json"), Content: kept})
	}
}
