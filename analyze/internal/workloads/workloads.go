// Package workloads tells what Kubernetes did to a group's pods: kills, evictions, rollouts and scaling.
package workloads

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/analyze/internal/cite"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/metrics"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

// History is what Kubernetes shows of the workloads that run one group.
type History struct {
	Events   []*Event // in order, and once each however many outputs show them
	Rollouts []*Rollout
	Scalings []*Scaling

	containers  []*evidence.Container
	autoscalers []evidence.Autoscaler
	// applications names the container that runs the consumer, by workload.
	applications map[string]string
}

// Event is something that happened to a pod or a workload.
type Event struct{ evidence.WorkloadEvent }

// Quote points to the event's line.
func (e *Event) Quote() cite.Quote { return cite.Of(e.Origin, evidence.KindKubernetes) }

// Span reaches from the first time that it is known to have happened to the last. A rough time gives none.
func (e *Event) Span() timespan.Span {
	if !e.Exact() {
		return timespan.Span{}
	}
	return timespan.At(e.At).With(e.First)
}

// Read takes one group's share of the evidence.
func Read(share *evidence.Set, measured metrics.Lines) *History {
	h := &History{containers: lists.Pointers(share.Containers), autoscalers: share.Autoscalers}
	h.Events = distinct(slices.Concat(share.WorkloadEvents, restartsIn(measured)))
	slices.SortStableFunc(h.containers, func(a, b *evidence.Container) int {
		return cite.InOrder(time.Time{}, time.Time{}, a.Origin, b.Origin)
	})
	h.findApplications(share)
	for _, events := range lists.Series(h.Events, func(e *Event) string { return e.Workload }, inOrder) {
		h.findChanges(events)
	}
	return h
}

func inOrder(a, b *Event) int {
	return cmp.Or(cite.InOrder(a.At, b.At, a.Origin, b.Origin), cmp.Compare(a.Kind, b.Kind))
}

// distinct keeps the fullest account of each event.
func distinct(all []evidence.WorkloadEvent) []*Event {
	var events []*Event
	for _, e := range all {
		events = append(events, &Event{e})
	}
	slices.SortStableFunc(events, func(a, b *Event) int { return cmp.Or(cmp.Compare(b.fullness(), a.fullness()), inOrder(b, a)) })
	var kept []*Event
	alike := map[string][]*Event{}
	for _, e := range events {
		key := fmt.Sprint(e.Kind, e.Workload, e.Pod, e.Revision, e.To)
		if !slices.ContainsFunc(alike[key], e.repeats) {
			kept, alike[key] = append(kept, e), append(alike[key], e)
		}
	}
	slices.SortStableFunc(kept, inOrder)
	return kept
}

func (e *Event) fullness() int {
	fullness := 0
	for _, has := range []bool{e.Exact(), e.Count > 0, e.Detail != "", !e.Age.Known} {
		if fullness *= 2; has {
			fullness++
		}
	}
	return fullness
}

// repeats reports whether an event may be another account of one of its kind and pod.
func (e *Event) repeats(other *Event) bool {
	slack := max(e.Slack, other.Slack) + timespan.ClockSkew
	oneContainer := e.Container == other.Container || e.Container == "" || other.Container == ""
	return oneContainer && e.Span().Widen(slack, slack).Overlaps(other.Span())
}

// findApplications goes by the consumers' logs, then by their settings, and then by the reader's guess.
func (h *History) findApplications(share *evidence.Set) {
	h.applications = map[string]string{}
	for _, fits := range []func(*evidence.Container) bool{
		func(c *evidence.Container) bool {
			return slices.ContainsFunc(share.Events, func(e evidence.Event) bool {
				return e.Role == evidence.RoleConsumer && e.Container == c.Container && e.Pod != ""
			})
		},
		func(c *evidence.Container) bool { return c.HasSettings },
		func(c *evidence.Container) bool { return !c.Sidecar },
	} {
		for _, c := range h.containers {
			if c.Container != "" && h.applications[c.Workload] == "" && fits(c) {
				h.applications[c.Workload] = c.Container
			}
		}
	}
}

// IsApplication reports whether a container may be the one that runs the consumer.
func (h *History) IsApplication(workload, container string) bool {
	return container == "" || h.applications[workload] == "" || h.applications[workload] == container
}

// Of returns the events of some kinds that may lie in a span, without those of sidecars.
func (h *History) Of(span timespan.Span, kinds ...evidence.WorkloadEventKind) []*Event {
	return lists.Filter(h.Events, func(e *Event) bool {
		return slices.Contains(kinds, e.Kind) && h.IsApplication(e.Workload, e.Container) && span.Overlaps(e.Span())
	})
}

// Known reports whether Kubernetes shows anything of the group.
func (h *History) Known() bool { return len(h.containers)+len(h.Events) > 0 }

// ContainerOf returns what is known of an event's container. Its limit and probes may be those of a replica or of the template.
func (h *History) ContainerOf(e *Event) evidence.Container {
	var found evidence.Container
	for _, own := range []bool{true, false} {
		for _, c := range h.containers {
			if c.Workload != e.Workload || (c.Pod == e.Pod) != own || !h.IsApplication(c.Workload, c.Container) {
				continue
			}
			if own {
				found.Restarts, found.Created = max(found.Restarts, c.Restarts), cmp.Or(found.Created, c.Created)
			} else if c.Revision == "" || !isOf(e.Pod, c.Revision) {
				continue // another revision may have other limits
			}
			if found.MemoryLimit == "" {
				found.Origin, found.MemoryLimit = c.Origin, c.MemoryLimit
			}
			found.Liveness, found.Startup = cmp.Or(found.Liveness, c.Liveness), cmp.Or(found.Startup, c.Startup)
		}
	}
	return found
}

// NeverRestarted reports whether pods are shown, and all have run without a restart since a time.
func (h *History) NeverRestarted(since time.Time) bool {
	pods := lists.Filter(h.containers, func(c *evidence.Container) bool { return c.Pod != "" })
	return len(pods) > 0 && !slices.ContainsFunc(pods, func(c *evidence.Container) bool {
		return c.Restarts > 0 || c.Created.IsZero() || c.Created.After(since)
	})
}

// SpanOf covers the events that have times.
func SpanOf(events []*Event) timespan.Span {
	var span timespan.Span
	for _, e := range events {
		span = span.With(e.Span().From).With(e.Span().To)
	}
	return span
}

// Kills are the ways in which Kubernetes ends a container that is not meant to end.
var Kills = []evidence.WorkloadEventKind{evidence.OOMKilled, evidence.LivenessKilled, evidence.StartupKilled}

// KillSpan covers the kills that have times.
func (h *History) KillSpan() timespan.Span { return SpanOf(h.Of(timespan.Span{}, Kills...)) }

// Notes tell what has no place on a timeline.
func (h *History) Notes() (notes []string) {
	for _, scaler := range h.autoscalers {
		if scaler.Paused {
			notes = lists.WithName(notes, "KEDA's scaling of "+scaler.Workload+" is paused.")
		} else if scaler.Most > 1 && scaler.Replicas >= scaler.Most {
			notes = lists.WithName(notes, fmt.Sprintf("The autoscaler of %s is at its maximum of %s.", scaler.Workload, human.Count(scaler.Most, "replica")))
		}
	}
	untimed := lists.Filter(h.Events, func(e *Event) bool { return e.Kind == evidence.PodEvicted && e.At.IsZero() })
	if pods := lists.Distinct(untimed, func(e *Event) string { return e.Pod }); len(pods) > 0 {
		notes = append(notes, "Kubernetes evicted "+human.List(pods)+", at a time that is not shown.")
	}
	return notes
}
