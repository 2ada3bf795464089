package workloads

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

// Rollout is a move to another revision. Its event is its first step.
type Rollout struct {
	*Event
	Until         time.Time // its last step
	Before, After string    // the images; empty if unknown
	previous      string    // revision
}

// Scaling is a change in the number of replicas.
type Scaling struct {
	*Event
	Down bool
}

const (
	// longestStep is the pause between two steps of one rollout: Kubernetes's default progress deadline.
	longestStep = 10 * time.Minute
	// handover is how soon a ReplicaSet follows its autoscaler, or grows after the old one shrank.
	handover = 45 * time.Second
)

// findChanges tells rollouts from scaling in one workload's events. In a rollout, one revision grows as another shrinks.
func (h *History) findChanges(events []*Event) {
	steps := stepsOf(events)
	var current string
	var rollouts []*Rollout
	var scalings []*Scaling
	for i, e := range steps {
		var latest *Rollout
		if len(rollouts) > 0 && e.At.Sub(rollouts[len(rollouts)-1].Until) <= longestStep {
			latest = rollouts[len(rollouts)-1]
		}
		switch {
		case e.Kind == evidence.Rescaled:
			scalings = append(scalings, &Scaling{e, isDown(e)})
		case e.Kind != evidence.ScaledDown && e.Revision != current && (current != "" || startsRevision(e, steps[i+1:])):
			rollouts, current = append(rollouts, &Rollout{Event: e, Until: e.At, previous: current}), e.Revision
		case latest != nil && (e.Revision != current || latest.isStep(e, steps[i+1:])):
			if latest.Until = e.At; e.Revision != current {
				latest.previous = e.Revision
			}
		case current != "" && e.Revision != current: // the end of a rollout that began earlier
		case e.Kind == evidence.ScaledDown && makesRoom(e, steps[i+1:]):
			current = e.Revision
		default:
			scalings, current = append(scalings, &Scaling{e, e.Kind == evidence.ScaledDown}), e.Revision
		}
	}
	for i, rollout := range rollouts {
		h.findImages(rollout, i == len(rollouts)-1)
	}
	h.Rollouts, h.Scalings = append(h.Rollouts, rollouts...), append(h.Scalings, onceEach(scalings)...)
}

// stepsOf returns the changes in order, with the first of a repeated one as a step of its own.
func stepsOf(events []*Event) (steps []*Event) {
	for _, e := range events {
		if e.At.IsZero() || e.Revision == "" && e.Kind != evidence.Rescaled {
			continue
		}
		if steps = append(steps, e); e.Count > 1 && !e.First.IsZero() {
			first := *e
			first.At = e.First
			steps = append(steps, &first)
		}
	}
	// Within one second, a revision is made before it is scaled.
	slices.SortStableFunc(steps, func(a, b *Event) int { return cmp.Or(a.At.Compare(b.At), cmp.Compare(a.Kind, b.Kind)) })
	return steps
}

func isDown(e *Event) bool {
	return e.From.Known && e.To.Value < e.From.Value || strings.Contains(e.Detail, "below target")
}

// startsRevision is for the first step in sight. Only a new ReplicaSet grows from no stated size, except before Kubernetes 1.25.
func startsRevision(e *Event, later []*Event) bool {
	rescaled := slices.ContainsFunc(later, func(next *Event) bool {
		return next.Kind == evidence.Rescaled && next.To == e.To && next.At.Sub(e.At) <= timespan.ClockSkew
	})
	return e.Kind == evidence.RevisionCreated || otherShrinks(e, later) || !e.From.Known && !rescaled
}

func otherShrinks(e *Event, later []*Event) bool {
	return slices.ContainsFunc(later, func(next *Event) bool {
		return next.Kind == evidence.ScaledDown && next.Revision != e.Revision && next.At.Sub(e.At) <= longestStep
	})
}

// isStep reports whether the new revision's event is part of its rollout.
func (r *Rollout) isStep(e *Event, later []*Event) bool {
	const nextStep = 5 * time.Second // the controller grows the new revision as soon as the old one has shrunk
	atOnce := e.At.Sub(r.Until) <= nextStep+max(e.Slack, r.Slack)
	return e.Kind == evidence.RevisionCreated || e.Kind == evidence.ScaledUp && (atOnce || e.From == evidence.Known(0) || otherShrinks(e, later))
}

// makesRoom reports whether a revision shrinks for the next one, as it does first where no surge is allowed.
func makesRoom(e *Event, later []*Event) bool {
	return slices.ContainsFunc(later, func(next *Event) bool {
		return next.Revision != "" && next.Revision != e.Revision && next.Kind != evidence.ScaledDown && next.At.Sub(e.At) <= handover
	})
}

// onceEach joins an autoscaler's event and the ReplicaSet's that follows it.
func onceEach(scalings []*Scaling) (kept []*Scaling) {
	for _, s := range scalings {
		if len(kept) > 0 {
			last := kept[len(kept)-1]
			if last.To == s.To && s.At.Sub(last.At) <= handover+s.Slack {
				joined := *last.Event
				joined.From, joined.Autoscaler = cmp.Or(last.From, s.From), cmp.Or(last.Autoscaler, s.Autoscaler)
				joined.Detail = cmp.Or(last.Detail, s.Detail)
				last.Event, last.Down = &joined, last.Down || s.Down
				continue
			}
		}
		kept = append(kept, s)
	}
	return kept
}

// findImages goes by revisions' names, or for the latest rollout by their numbers, which a history gives alone.
func (h *History) findImages(r *Rollout, isLatest bool) {
	own := lists.Filter(h.containers, func(c *evidence.Container) bool {
		return c.Workload == r.Workload && h.IsApplication(c.Workload, c.Container)
	})
	imageWhere := func(fits func(*evidence.Container) bool) (image evidence.Image, number int) {
		for _, c := range lists.Filter(own, fits) {
			image, number = cmp.Or(image, c.Image), max(number, c.Number)
		}
		return image, number
	}
	after, number := imageWhere(func(c *evidence.Container) bool { return c.Revision == r.Revision })
	before, _ := imageWhere(func(c *evidence.Container) bool { return r.previous != "" && c.Revision == r.previous })
	if _, newest := imageWhere(func(*evidence.Container) bool { return true }); isLatest && number == 0 {
		listed, _ := imageWhere(func(c *evidence.Container) bool { return c.Number == newest && c.Number > 0 })
		if after = cmp.Or(after, listed); listed.Version == after.Version {
			number = newest
		}
	}
	numbered, _ := imageWhere(func(c *evidence.Container) bool { return number > 1 && c.Number == number-1 })
	r.Before, r.After = cmp.Or(before, numbered).String(), after.String()
}

// isOf reports whether a pod is named for a ReplicaSet.
func isOf(pod, revision string) bool { return strings.HasPrefix(pod, revision+"-") }

// Made reports whether the rollout made the pod of an event.
func (h *History) Made(r *Rollout, e *Event) bool {
	return isOf(e.Pod, r.Revision) || slices.ContainsFunc(h.containers, func(c *evidence.Container) bool {
		return c.Pod == e.Pod && c.Revision == r.Revision
	})
}

// KindOf is kubectl's word for the workload of a rollout, or empty if its events and pods don't tell.
func (h *History) KindOf(r *Rollout) string {
	if r.Kind == evidence.ScaledUp || r.Kind == evidence.ScaledDown {
		return "deployment"
	}
	for _, c := range h.containers {
		ordinal, named := strings.CutPrefix(c.Pod, r.Workload+"-")
		switch {
		case isOf(c.Pod, r.Revision):
			return "deployment"
		case named && strings.Trim(ordinal, "0123456789") == "":
			return "statefulset"
		}
	}
	return ""
}

// Images words what the rollout changed, to follow its name.
func (r *Rollout) Images() string {
	switch {
	case r.After == "":
		return ""
	case r.Before == "":
		return " to " + r.After
	case r.Before == r.After:
		return " with the same image, " + r.After
	}
	return " from " + r.Before + " to " + r.After
}

// Sizes words the change, to follow "scaled".
func (s *Scaling) Sizes() string {
	to := "to " + human.Count(s.To.Value, "replica")
	if s.From.Known {
		return fmt.Sprintf("from %d %s", s.From.Value, to)
	}
	return to
}
