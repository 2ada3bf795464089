package subjects

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

// workload is all that Kubernetes shows of one Deployment, StatefulSet or Job.
type workload struct {
	workloadKey
	pods, addresses set
	hosts           set // of its processes that are in no pod
	files           set
	named           set // the groups that its settings, its autoscaler or its consumers' metrics name
	job             bool
	hasSettings     bool
	hasClients      bool        // metrics show its consumers
	onlyMonitored   bool        // nothing but metrics shows it
	ends            []time.Time // of its containers

	groups     []string
	supposedBy string
}

type workloadKey struct{ namespace, name string }

// workloads says whose each is.
type workloads struct {
	all   []*workload
	byKey map[workloadKey]*workload
}

func (w *workloads) of(namespace, name string) *workload {
	key := workloadKey{namespace, name}
	if w.byKey[key] == nil {
		w.byKey[key] = &workload{workloadKey: key}
		w.all = append(w.all, w.byKey[key])
	}
	return w.byKey[key]
}

func readWorkloads(all *evidence.Set) *workloads {
	found := &workloads{byKey: map[workloadKey]*workload{}}
	for _, c := range lists.Pointers(all.Containers) {
		w := found.of(c.Namespace, c.Workload)
		w.pods.add(c.Pod)
		w.files.add(c.File)
		w.addresses.add(c.Address)
		w.named.add(c.Group)
		w.job, w.hasSettings = w.job || c.Job && c.Revision == "", w.hasSettings || c.HasSettings
	}
	for _, scaler := range all.Autoscalers {
		found.of(scaler.Namespace, scaler.Workload).named.add(scaler.Group)
	}
	for _, e := range lists.Pointers(all.WorkloadEvents) {
		w := found.of(e.Namespace, e.Workload)
		w.files.add(e.File)
		if w.pods.add(e.Pod); isKill(e) && e.Exact() {
			w.ends = append(w.ends, e.At)
		}
	}
	return found
}

func isKill(e *evidence.WorkloadEvent) bool {
	return e.Kind == evidence.OOMKilled || e.Kind == evidence.LivenessKilled || e.Kind == evidence.StartupKilled
}

// tieWorkloads gives each group the workloads that the best clue points to. One that is only supposed must be alone.
func (t *ties) tieWorkloads(all *evidence.Set) {
	if len(t.workloads.all) == 0 {
		return
	}
	for _, group := range t.inQuestion {
		for _, w := range lists.Filter(t.workloads.all, func(w *workload) bool { return t.runsMember(w, group) }) {
			w.groups, w.supposedBy = lists.WithName(w.groups, group), ""
		}
	}
	for _, group := range t.inQuestion {
		if slices.ContainsFunc(t.workloads.all, func(w *workload) bool { return slices.Contains(w.groups, group) }) {
			continue
		}
		if w, reason := t.supposeWorkload(all, group); w != nil {
			w.groups, w.supposedBy = append(w.groups, group), reason
		}
	}
}

// runsMember reports whether one of the workload's pods is known as a member's, or its settings name the group.
func (t *ties) runsMember(w *workload, group string) bool {
	// A StatefulSet's pods have the same names in every namespace, and only an address tells them apart.
	pods := lists.Filter(lists.SortedKeys(w.pods), func(pod string) bool {
		return !slices.ContainsFunc(t.workloads.all, func(other *workload) bool { return other.isElsewhereThan(w) && other.pods[pod] })
	})
	roster := t.rosterOf(group)
	if len(pods) < len(w.pods) && w.addresses.meets(roster.addresses) {
		return true
	}
	inClientID := func(pod string) bool {
		return slices.ContainsFunc(lists.SortedKeys(roster.clientIDs), func(id string) bool { return strings.Contains("-"+id+"-", "-"+pod+"-") })
	}
	if t.runsOn(group, pods) || slices.ContainsFunc(pods, inClientID) {
		return true
	}
	// The same settings in another namespace are usually for another cluster.
	return w.named[group] && !t.workloads.hasNamesake(w)
}

func (w *workload) isElsewhereThan(other *workload) bool {
	return w.namespace != other.namespace && w.namespace != "" && other.namespace != ""
}

func (w *workloads) hasNamesake(one *workload) bool {
	return slices.ContainsFunc(w.all, func(other *workload) bool { return other != one && other.name == one.name })
}

// roleEnding is what people add to a group's name to name its Deployment, or the other way round.
var roleEnding = regexp.MustCompile(`-(?:consumers?|workers?|service|app|group)$`)

func (t *ties) supposeWorkload(all *evidence.Set, group string) (*workload, string) {
	stem := func(name string) string { return roleEnding.ReplaceAllString(plainName(name), "") }
	processes := t.processesOf(group)
	possible := lists.Filter(t.workloads.all, func(w *workload) bool { return len(w.named) == 0 || w.named[group] || group == "" })
	alike := lists.Filter(possible, func(w *workload) bool {
		return w.name != "" && (stem(w.name) == stem(group) || slices.ContainsFunc(processes, func(p *process) bool { return p.Workload == w.name }))
	})
	if len(alike) == 1 {
		return alike[0], byName
	}
	podsAreKnown := slices.ContainsFunc(processes, func(p *process) bool { return p.Pod != "" })
	if len(alike) > 1 || len(t.inQuestion) > 1 || podsAreKnown {
		return nil, ""
	}
	possible = lists.Filter(possible, func(w *workload) bool { return !w.job })
	if consumers := lists.Filter(possible, func(w *workload) bool { return w.hasSettings }); len(consumers) == 1 {
		return consumers[0], "as no others have a consumer's settings"
	}
	if consumers := lists.Filter(possible, func(w *workload) bool { return w.hasClients }); len(consumers) == 1 {
		possible = consumers
	}
	switch {
	case len(possible) != 1:
	case restartsWith(all, group, possible[0]):
		return possible[0], "as the consumer restarts when they are killed"
	case t.lacksLog(group) && !t.isElsewhere(possible[0], group):
		return possible[0], asOnlyApplication
	}
	return nil, ""
}

// isElsewhere reports whether the workload's addresses and the members' are both known. None is the same, or they would be tied.
func (t *ties) isElsewhere(w *workload, group string) bool {
	if t.runsOn(group, lists.SortedKeys(w.hosts)) {
		return false
	}
	if w.onlyMonitored && len(w.addresses) == 0 {
		return t.unnamedHosts(group) <= 0 // every member's host has a name, and it is no pod's
	}
	return len(w.addresses) > 0 && slices.ContainsFunc(lists.SortedKeys(t.rosterOf(group).hosts), evidence.IsAddress)
}

// startTime is how long after a kill a consumer is back, if Kubernetes does not hold it back.
const startTime = time.Minute

func restartsWith(all *evidence.Set, group string, w *workload) bool {
	return slices.ContainsFunc(all.Events, func(e evidence.Event) bool {
		followsKill := func(end time.Time) bool { return !e.At.Before(end) && e.At.Sub(end) <= startTime }
		return e.Kind == evidence.Subscribed && (e.Group == group || e.Group == "") && slices.ContainsFunc(w.ends, followsKill)
	})
}

// groupsOfSettings names the groups of the workload whose environment the settings are, where it has rivals.
func (w *workloads) groupsOfSettings(settings *evidence.Settings) (groups []string, decided bool) {
	configured := lists.Filter(w.all, func(each *workload) bool { return each.hasSettings })
	own := lists.Filter(configured, func(each *workload) bool { return each.name == settings.Workload })
	for _, each := range own {
		groups = append(groups, each.groups...)
	}
	othersAreTied := slices.ContainsFunc(w.all, func(each *workload) bool { return len(each.groups) > 0 })
	return groups, len(own) > 0 && (len(configured) > 1 || othersAreTied)
}

// Supposition is a tie that nothing proves, and the files whose evidence hangs on it.
type Supposition struct {
	Text  string
	Files []string
}

func (s *sharer) supposedWorkloads(group string) (supposed []Supposition) {
	for _, w := range s.workloads.all {
		if w.supposedBy == "" || !slices.Contains(w.groups, group) {
			continue
		}
		who := "the pods of " + w.name
		if len(w.pods) == 0 && w.onlyMonitored {
			who = "the processes in " + human.List(lists.SortedKeys(w.files))
		}
		supposed = append(supposed, Supposition{
			Text: fmt.Sprintf("It is assumed that %s run this group, %s.", who, w.supposedBy), Files: lists.SortedKeys(w.files),
		})
	}
	return supposed
}

// workloadNotes say which pods are only supposed to be the group's, and which kills were left out.
func (s *sharer) workloadNotes(group string) (notes []string) {
	for _, supposed := range s.supposedWorkloads(group) {
		notes = append(notes, supposed.Text)
	}
	notes = append(notes, s.monitoringNotes()...)
	untied := lists.Filter(lists.Pointers(s.set.WorkloadEvents), func(e *evidence.WorkloadEvent) bool {
		return isKill(e) && len(s.workloads.of(e.Namespace, e.Workload).groups) == 0
	})
	if pods := lists.Distinct(untied, func(e *evidence.WorkloadEvent) string { return "pod " + e.Pod }); len(pods) > 0 {
		notes = append(notes, fmt.Sprintf("Nothing ties %s to this group, so the verdict leaves out that Kubernetes killed %s. "+
			"With kubectl get pods -o json and the group's table, pods are matched to members.", human.List(pods), human.Verb(len(pods), "it", "them")))
	}
	return notes
}
