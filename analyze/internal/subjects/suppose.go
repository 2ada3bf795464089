package subjects

import (
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// How a process that names no group comes by one. Each step sees what the ones before it tied.

const (
	asReplica         = "going by the names of its replicas"
	byName            = "going by the name"
	byHost            = "going by the host"
	asOnlyApplication = "as no other application is among the files"
	asOnlyGroup       = "as no other group fits"
)

func (t *ties) tieProcesses() {
	for _, p := range t.processes {
		t.give(p, "", p.groups...)
	}
	for _, step := range []func(*process) (supposedBy string, groups []string){
		t.byMarks, t.likeReplica, t.consumerWithoutName, t.namedLikeGroup, t.onlyApplication, t.likeReplica,
		t.besideMembers, t.allThereIs,
	} {
		type found struct {
			supposedBy string
			groups     []string
		}
		untied := lists.Filter(t.processes, (*process).mayBeUntiedConsumer)
		results := make([]found, len(untied))
		for i, p := range untied {
			results[i].supposedBy, results[i].groups = step(p)
		}
		for i, p := range untied {
			t.give(p, results[i].supposedBy, results[i].groups...)
		}
	}
}

func (t *ties) give(p *process, supposedBy string, groups ...string) {
	p.groups, p.supposedBy = groups, supposedBy
	for _, group := range groups {
		t.byGroup[group] = append(t.byGroup[group], p)
	}
}

func (p *process) mayBeUntiedConsumer() bool {
	return len(p.groups) == 0 && p.Role != evidence.RoleBroker && p.Role != evidence.RoleOther
}

func (t *ties) byMarks(p *process) (string, []string) {
	if group, supposedBy, found := t.match(p.marks); found {
		return supposedBy, []string{group}
	}
	return "", nil
}

// likeReplica is for a replica whose log begins after it joined, or of which there is only a dump or a notice.
func (t *ties) likeReplica(p *process) (string, []string) {
	for _, other := range t.processes {
		if p.Workload == "" || other.Workload != p.Workload || other.Container != p.Container && p.Container != "" {
			continue
		}
		if groups := lists.Filter(other.groups, func(group string) bool { return t.mayRun(p, group) }); len(groups) > 0 {
			return asReplica, groups
		}
	}
	return "", nil
}

// consumerWithoutName is for the many clients that don't log their group. One that fits none stays without a name.
func (t *ties) consumerWithoutName(p *process) (string, []string) {
	if p.Role != evidence.RoleConsumer || !p.hasLog {
		return "", nil
	}
	groups := lists.Filter(t.inQuestion, func(group string) bool { return t.mayRun(p, group) })
	if len(groups) > 1 {
		groups = lists.Filter(groups, t.lacksLog)
	}
	if len(groups) != 1 {
		return "", []string{""}
	}
	return asOnlyGroup, groups
}

func (t *ties) namedLikeGroup(p *process) (string, []string) {
	return byName, lists.Filter(t.inQuestion, func(group string) bool {
		return group != "" && plainName(p.Workload) == plainName(group) && t.mayRun(p, group)
	})
}

var separators = strings.NewReplacer("_", "-", ".", "-")

func plainName(name string) string { return separators.Replace(strings.ToLower(name)) }

// onlyApplication is for a log without a line of a Kafka client, where the group has no other.
func (t *ties) onlyApplication(p *process) (string, []string) {
	groups := lists.Filter(t.inQuestion, t.lacksLog)
	if !p.hasLog || len(groups) != 1 || !t.mayRun(p, groups[0]) {
		return "", nil
	}
	hasRival := slices.ContainsFunc(t.processes, func(other *process) bool {
		return other.hasLog && other.mayBeUntiedConsumer() && other.Workload != p.Workload && t.mayRun(other, groups[0])
	})
	if hasRival {
		return "", nil
	}
	return asOnlyApplication, groups
}

// besideMembers is for dumps and figures of a process without a log, and for the kernel's word that one was killed.
func (t *ties) besideMembers(p *process) (string, []string) {
	namesAnother := p.Workload != "" && p.Role != evidence.RoleConsumer
	if p.hasLog || namesAnother || p.hasNotices && p.Runtime == "" {
		return "", nil
	}
	groups := lists.Filter(t.inQuestion, func(group string) bool {
		// A log that shows no stop or restart is of a process that was not killed.
		return t.mayRun(p, group) && (!p.hasNotices || t.lacksLog(group))
	})
	if there := lists.Filter(groups, func(group string) bool { return t.runsOn(group, p.hosts) }); len(there) > 0 {
		return byHost, there
	}
	if len(groups) > 1 {
		groups = t.groupsOfOnlyApplication(groups)
	}
	return asOnlyApplication, groups
}

func (t *ties) groupsOfOnlyApplication(groups []string) []string {
	logs := lists.Filter(t.processes, func(p *process) bool { return p.hasLog && len(p.groups) > 0 })
	if len(logs) == 0 || slices.ContainsFunc(logs, func(p *process) bool { return !slices.Equal(p.groups, logs[0].groups) }) {
		return nil
	}
	return lists.Filter(groups, func(group string) bool { return slices.Contains(logs[0].groups, group) })
}

// allThereIs takes whatever was given to be the application, where nothing at all shows a consumer.
func (t *ties) allThereIs(*process) (string, []string) {
	if slices.Equal(t.inQuestion, []string{""}) && len(t.tables) == 0 && t.lacksLog("") {
		return "", t.inQuestion
	}
	return "", nil
}

func (t *ties) lacksLog(group string) bool {
	return !slices.ContainsFunc(t.processesOf(group), func(p *process) bool { return p.hasLog })
}

// mayRun reports whether nothing speaks against a process running a group. A consumer on a host without members may have left.
func (t *ties) mayRun(p *process, group string) bool {
	if t.rosterOf(group).excludes(p.marks) {
		return false
	}
	hasLeft := p.Role == evidence.RoleConsumer || p.hasNotices
	return hasLeft || len(p.hosts) == 0 || t.runsOn(group, p.hosts) || t.unnamedHosts(group) > 0 && !t.isAnothersHost(p.Host, group)
}
