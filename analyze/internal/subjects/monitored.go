package subjects

import (
	"regexp"
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

// Nobody picks the pods in a cluster's metrics, as they do a machine to run top on, so each needs a tie of its own.

// monitored is a pod, or a process in none, that metrics are about.
type monitored struct {
	name     string
	workload *workload
	// clients holds its consumers' groups by client id; "" where nothing names one.
	clients   map[string]string
	listeners set
}

type monitoredKey struct{ namespace, name string }

func isOfMonitoredPod(origin *evidence.Origin) bool {
	return origin.Process == "" && origin.Pod != "" && origin.Workload != ""
}

// tieMonitored comes after Kubernetes' objects are tied, so that a cluster's other pods are no rivals to those.
func (t *ties) tieMonitored(all *evidence.Set) {
	t.monitored = map[monitoredKey]*monitored{}
	for _, reading := range lists.Pointers(all.Throttles) {
		if isOfMonitoredPod(&reading.Origin) {
			t.monitoredAs(reading.Namespace, reading.Pod, &reading.Origin)
		}
	}
	for _, m := range lists.Pointers(all.Metrics) {
		if m.Role == evidence.RoleBroker {
			continue
		}
		p := t.monitoredAs(m.Namespace, m.Who(), &m.Origin)
		p.workload.addresses.add(m.Address())
		p.workload.named.add(m.Group)
		if m.Measure == evidence.HandlerCalls {
			p.listeners.add(listenerID(m))
		}
		if m.ClientID != "" {
			p.clients[m.ClientID], p.workload.hasClients = t.groupOfClient(m), true
			p.workload.named.add(p.clients[m.ClientID])
		}
	}
	if len(t.monitored) > 0 {
		t.tieWorkloads(all)
	}
}

func (t *ties) monitoredAs(namespace, name string, origin *evidence.Origin) *monitored {
	key := monitoredKey{namespace, name}
	if t.monitored[key] == nil {
		t.monitored[key] = &monitored{name: name, workload: t.workloads.running(namespace, origin), clients: map[string]string{}}
	}
	t.monitored[key].workload.files.add(origin.File)
	return t.monitored[key]
}

// running finds the workload that lists a pod, or else the only one of its name, and otherwise adds one.
func (w *workloads) running(namespace string, origin *evidence.Origin) *workload {
	near := lists.Filter(w.all, func(each *workload) bool {
		return each.namespace == namespace || each.namespace == "" || namespace == ""
	})
	owners := lists.Filter(near, func(each *workload) bool { return each.pods[origin.Pod] })
	if len(owners) == 0 {
		owners = lists.Filter(near, func(each *workload) bool { return each.name == origin.Workload })
	}
	if len(owners) != 1 || owners[0].onlyMonitored && owners[0].namespace != namespace && namespace != "" {
		owners = []*workload{w.of(namespace, origin.Workload)}
		owners[0].onlyMonitored = true
	}
	if owners[0].pods.add(origin.Pod); origin.Pod == "" {
		owners[0].hosts.add(origin.Host)
	}
	return owners[0]
}

// defaultClientID is what the Java client calls itself: its group, and then a number or its group.instance.id.
var defaultClientID = regexp.MustCompile(`^consumer-(.+)-\d+$`)

func (t *ties) groupOfClient(m *evidence.Metric) string {
	if rest, isDefault := strings.CutPrefix(m.ClientID, "consumer-"); isDefault && m.Pod != "" {
		if group, _, isStatic := strings.Cut(rest, "-"+m.Pod); isStatic {
			return group
		}
	}
	listing := lists.Filter(lists.SortedKeys(t.rosters), func(group string) bool { return t.rosters[group].clientIDs[m.ClientID] })
	if len(listing) == 1 && listing[0] != "" {
		return listing[0]
	}
	if match := defaultClientID.FindStringSubmatch(m.ClientID); match != nil {
		return match[1]
	}
	return ""
}

var threadNumber = regexp.MustCompile(`-\d+$`)

// listenerID is also the listener's group, unless the application says otherwise.
func listenerID(m *evidence.Metric) string { return threadNumber.ReplaceAllString(m.Of, "") }

func (s *sharer) ofThrottling(kind evidence.Kind, reading *evidence.ThrottleSample) []string {
	if isOfMonitoredPod(&reading.Origin) {
		return s.monitored[monitoredKey{reading.Namespace, reading.Pod}].workload.groups
	}
	return s.ofReading(kind, &reading.Origin)
}

func (s *sharer) ofMetric(m *evidence.Metric) []string {
	if m.Role == evidence.RoleBroker {
		if len(s.brokerNamespaces) > 1 {
			return nil
		}
		return s.inQuestion
	}
	p := s.monitored[monitoredKey{m.Namespace, m.Who()}]
	return lists.Filter(p.workload.groups, func(group string) bool { return p.mayRun(group) && s.mayBeOf(m, p, group) })
}

// mayRun is false for a process whose consumers are all other groups', and for one without any that only shares a scrape job.
func (p *monitored) mayRun(group string) bool {
	if len(p.clients) == 0 {
		return !p.workload.hasClients || len(p.workload.pods) > 0
	}
	return group == "" || len(p.groupsBesides(group)) < len(p.clients)
}

// groupsBesides lists the group of each client that is known to be another's.
func (p *monitored) groupsBesides(group string) (others []string) {
	for _, named := range p.clients {
		if named != "" && named != group {
			others = append(others, named)
		}
	}
	return others
}

// mayBeOf tells apart the consumers and listeners of a process that runs several groups.
func (s *sharer) mayBeOf(m *evidence.Metric, p *monitored, group string) bool {
	ofListener := m.Measure == evidence.HandlerCalls || m.Measure == evidence.HandlerTime
	switch {
	case m.ClientID == "" && !ofListener:
		return true
	case group == "":
		return len(p.workload.named) <= 1
	case m.Group != "":
		return m.Group == group
	case ofListener:
		return listenerID(m) == group || !p.listeners[group] && len(p.groupsBesides(group)) == 0
	case p.clients[m.ClientID] != "":
		return p.clients[m.ClientID] == group
	}
	return len(s.rosterOf(group).clientIDs) == 0 && !p.workload.named[group]
}

func brokerNamespaces(all *evidence.Set) []string {
	// An exporter's count of brokers has the exporter's namespace.
	own := lists.Filter(lists.Pointers(all.Metrics), func(m *evidence.Metric) bool {
		return m.Role == evidence.RoleBroker && m.Measure != evidence.BrokersUp
	})
	return lists.Distinct(own, func(m *evidence.Metric) string { return m.Namespace })
}

func (s *sharer) monitoringNotes() (notes []string) {
	var untied []string
	for key, p := range s.monitored {
		if len(p.workload.groups) > 0 {
			continue
		}
		if s.workloads.hasNamesake(p.workload) && key.namespace != "" {
			untied = append(untied, key.namespace+"/"+p.name)
		} else {
			untied = append(untied, p.name)
		}
	}
	if slices.Sort(untied); len(untied) > 0 {
		notes = append(notes, "The verdict leaves out the metrics of "+human.List(untied)+", which nothing ties to this group. "+
			"With kubectl get pods -o json and the group's table, pods are matched to members. Of two namespaces, export only the group's.")
	}
	if len(s.brokerNamespaces) > 1 {
		notes = append(notes, "The verdict leaves out the brokers' metrics, as they are of several namespaces ("+
			human.List(s.brokerNamespaces)+"). Export only those of the group's cluster.")
	}
	return notes
}
