package subjects

import (
	"cmp"

	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/internal/clients"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// process is all that the evidence shows of one replica of an application, or of one broker.
type process struct {
	evidence.Subject
	marks
	file  string   // the first that shows it
	hosts []string // with its pods
	// hasLog means that it wrote lines itself. Otherwise there are only dumps, figures or others' notices of it.
	hasLog, hasNotices bool

	coordinates set // groups, if it is a broker

	groups []string
	// supposedBy is why it was taken to run its groups, unless that is shown.
	supposedBy         string
	byClient, byThread map[string][]string // groups
}

// marks are what a group's tables and a consumer's log can be matched by.
type marks struct {
	members, clientIDs, topics, runtimes set
}

type set map[string]bool

func (s *set) add(name string) {
	if name == "" {
		return
	}
	if *s == nil {
		*s = set{}
	}
	(*s)[name] = true
}

func (s *set) addAll(other set) {
	for name := range other {
		s.add(name)
	}
}

func (s set) meets(other set) bool {
	for name := range s {
		if other[name] {
			return true
		}
	}
	return false
}

func (s set) excludes(other set) bool { return len(s) > 0 && len(other) > 0 && !s.meets(other) }

// excludes reports whether two sets of marks can't be one group's. Member ids change too often to tell.
func (m marks) excludes(other marks) bool {
	return m.topics.excludes(other.topics) || m.runtimes.excludes(other.runtimes)
}

func (m *marks) addEvent(e *evidence.Event) {
	m.members.add(e.Member)
	m.clientIDs.add(e.ClientID)
	if e.Client == evidence.Broker && e.Member != "" {
		m.clientIDs.add((&clientlog.Event{Event: *e}).Subject())
	}
	if e.ClientID != "" {
		m.runtimes.add(string(clients.Of(e.Client).Runtime().ID))
	}
	switch e.Kind {
	case evidence.Subscribed, evidence.Assigned, evidence.AssignedManually, evidence.Revoked, evidence.Resumed:
		for _, topic := range e.Topics {
			m.topics.add(topic)
		}
		for _, partition := range e.Partitions {
			m.topics.add(partition.Topic)
		}
	}
}

func (p *process) addOrigin(origin *evidence.Origin) {
	p.Role, p.Workload, p.Mixed = cmp.Or(p.Role, origin.Role), cmp.Or(p.Workload, origin.Workload), p.Mixed || origin.Mixed
	for _, host := range [...]string{origin.Host, origin.Pod} {
		if host != "" {
			p.hosts = lists.WithName(p.hosts, host)
		}
	}
}

func (p *process) addEvent(e *evidence.Event) {
	if isNotice(e) {
		p.hasNotices = true
		return
	}
	p.hasLog = true
	p.marks.addEvent(e)
	if e.Group == "" {
		return
	}
	p.groups = lists.WithName(p.groups, e.Group)
	if e.ClientID != "" {
		p.byClient[e.ClientID] = lists.WithName(p.byClient[e.ClientID], e.Group)
	}
	if e.Thread != "" {
		p.byThread[e.Thread] = lists.WithName(p.byThread[e.Thread], e.Group)
	}
}

// groupsOfLine narrows a process's groups to those that a client or a thread was seen with.
func (p *process) groupsOfLine(clientID, thread string) []string {
	if groups := p.byClient[clientID]; groups != nil {
		return groups
	}
	if groups := p.byThread[thread]; groups != nil {
		return groups
	}
	return p.groups
}

func (p *process) name() string { return cmp.Or(p.Process, p.file) }

// isNotice reports whether the kernel, Kubernetes or a supervisor wrote the line.
func isNotice(e *evidence.Event) bool {
	return e.Kind == evidence.ProcessStarted || e.Kind == evidence.ProcessExited || e.Reason == evidence.Killed
}

func isError(e *evidence.Event) bool {
	failedExit := e.Kind == evidence.ProcessExited && e.Reason != evidence.CleanExit
	return clientlog.SeverityOf(e.Kind) != clientlog.Harmless || failedExit ||
		e.Kind == evidence.OtherError || e.Kind == evidence.ProducerFailed
}

// concernsWholeProcess reports whether each of a process's groups should weigh a line that is none's in particular.
func concernsWholeProcess(e *evidence.Event) bool {
	switch e.Kind {
	case evidence.OutOfMemory, evidence.ClientStarted, evidence.ProcessStarted, evidence.ProcessExited,
		evidence.OtherError, evidence.ProducerFailed, evidence.BrokerUnreachable:
		return true
	}
	return e.EndedProcess || e.Kind == evidence.DownstreamError && (&clientlog.Event{Event: *e}).Elsewhere()
}

// isOfMachine tells a machine's figures from those of a process, or of the unnamed machine that a process runs on.
func isOfMachine(kind evidence.Kind, origin *evidence.Origin) bool {
	return kind.About == evidence.AboutHost && origin.Process == "" && origin.Host != ""
}
