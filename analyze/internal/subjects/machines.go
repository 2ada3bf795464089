package subjects

import (
	"math"
	"slices"

	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// tieHosts gives a machine's figures to the groups that have members there. A machine whose name is not known
// to be any member's is supposed to be behind an address without a name, if no more machines than addresses are left.
func (t *ties) tieHosts(all *evidence.Set) {
	t.onHost, t.supposedHosts = map[string][]string{}, map[string][]string{}
	var measured, untied set
	all.EachOrigin(func(kind evidence.Kind, origin *evidence.Origin) {
		if isOfMachine(kind, origin) && !isOfMonitoredPod(origin) {
			measured.add(origin.Host)
			if origin.Role == evidence.RoleBroker {
				t.processOf(origin, "").addOrigin(origin)
			}
		}
	})
	for host := range measured {
		t.onHost[host] = lists.Filter(t.inQuestion, func(group string) bool { return t.runsOn(group, []string{host}) })
		if len(t.onHost[host]) == 0 {
			untied.add(host)
		}
	}
	groups := t.inQuestion
	if len(groups) > 1 {
		groups = t.groupsOfOnlyApplication(groups)
	}
	for _, group := range groups {
		hosts := lists.Filter(lists.SortedKeys(untied), func(host string) bool { return !t.isAnothersHost(host, group) })
		if len(hosts) <= t.unnamedHosts(group) {
			t.supposedHosts[group] = hosts
			for _, host := range hosts {
				t.onHost[host] = append(t.onHost[host], group)
			}
		}
	}
}

// hostsOf lists where the group's members and processes are known to run, by name or by address.
func (t *ties) hostsOf(group string) []string {
	hosts := lists.SortedKeys(t.rosterOf(group).hosts)
	for _, p := range t.processesOf(group) {
		hosts = append(hosts, p.hosts...)
	}
	return hosts
}

func (t *ties) runsOn(group string, hosts []string) bool {
	own := t.hostsOf(group)
	return slices.ContainsFunc(hosts, func(host string) bool { return IsAmong(host, own) })
}

// unnamedHosts counts the machines that the group runs on, and whose names are not known.
func (t *ties) unnamedHosts(group string) int {
	members := t.rosterOf(group).hosts
	addresses := len(lists.Filter(lists.SortedKeys(members), evidence.IsAddress))
	var besides set // the processes' hosts, each of which is behind one of those addresses
	withoutHost := 0
	for _, p := range t.processesOf(group) {
		named := lists.Filter(p.hosts, func(host string) bool { return !evidence.IsAddress(host) })
		if len(named) == 0 && p.hasLog {
			withoutHost++
		} else if len(named) > 0 && !IsAmong(named[0], lists.SortedKeys(members)) && p.Host != "" {
			besides.add(named[0])
		}
	}
	switch {
	case len(members) > 0:
		return addresses - len(besides)
	case len(besides) > 0:
		return withoutHost
	}
	return math.MaxInt
}

// isAnothersHost reports whether a machine is known for something other than the group: it runs
// a broker, another group or another application, or its addresses are no member's.
func (t *ties) isAnothersHost(host, group string) bool {
	members := lists.SortedKeys(t.rosterOf(group).hosts)
	elsewhere := slices.ContainsFunc(members, func(member string) bool { return !evidence.IsLoopback(member) })
	for _, named := range t.addresses {
		if elsewhere && evidence.SameHost(named, host) {
			return true
		}
	}
	hasOwnLog := !t.lacksLog(group)
	return slices.ContainsFunc(t.processes, func(p *process) bool {
		switch {
		case !IsAmong(host, p.hosts):
			return false
		case p.Role == evidence.RoleBroker:
			// A member with a loopback address runs beside its coordinator.
			return elsewhere || len(members) == 0 || !p.coordinates[group]
		}
		return !slices.Contains(p.groups, group) && (len(p.groups) > 0 || p.hasLog && hasOwnLog)
	})
}
