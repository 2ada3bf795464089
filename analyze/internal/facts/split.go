package facts

import (
	"slices"
	"strings"
	"time"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

// withinHints drops what lies outside --since and --until. Earlier settings
// stay, as they still apply.
func withinHints(set *evidence.Set) *evidence.Set {
	since, until := set.Hints.Since, set.Hints.Until
	if since.IsZero() && until.IsZero() {
		return set
	}
	inside := func(from, to time.Time) bool {
		return from.IsZero() || !later(from, to).Before(since) && (until.IsZero() || !from.After(until))
	}
	at := func(t time.Time) bool { return inside(t, t) }
	cut := *set
	cut.Snapshots = Filter(set.Snapshots, func(s evidence.Snapshot) bool { return at(s.At) })
	cut.Totals = Filter(set.Totals, func(t evidence.LagTotal) bool { return at(t.At) })
	cut.Events = Filter(set.Events, func(e evidence.Event) bool { return inside(e.At, e.Last) })
	cut.Activities = Filter(set.Activities, func(a evidence.Activity) bool { return inside(a.From, a.To) })
	cut.Settings = Filter(set.Settings, func(s evidence.Settings) bool { return inside(s.At, since) })
	cut.Dumps = Filter(set.Dumps, func(d evidence.ThreadDump) bool { return at(d.At) })
	cut.GCPauses = Filter(set.GCPauses, func(p evidence.GCPause) bool { return at(p.Start) })
	cut.GCCounters = Filter(set.GCCounters, func(c evidence.GCCounter) bool { return at(c.At) })
	cut.CPU = Filter(set.CPU, func(c evidence.CPUSample) bool { return at(c.At) })
	cut.Throttles = Filter(set.Throttles, func(t evidence.ThrottleSample) bool { return at(t.At) })
	cut.Network = Filter(set.Network, func(n evidence.NetworkSample) bool { return at(n.At) })
	return &cut
}

type share struct {
	name string
	set  *evidence.Set
}

// splitByGroup gives each group its own evidence. What describes hosts, JVMs
// and topics goes to all of them.
func splitByGroup(set *evidence.Set) []share {
	names := groupNames(set)
	if len(names) <= 1 {
		return []share{{name: strings.Join(names, ""), set: set}}
	}
	sets := map[string]*evidence.Set{}
	of := func(name string) *evidence.Set {
		if sets[name] == nil {
			common := *set
			common.Snapshots, common.Totals, common.Events = nil, nil, nil
			common.Activities, common.Settings, common.Dumps = nil, nil, nil
			sets[name] = &common
		}
		return sets[name]
	}
	for _, name := range names {
		of(name)
	}
	for _, snapshot := range set.Snapshots {
		for _, name := range snapshotGroups(snapshot, names) {
			of(name).Snapshots = append(of(name).Snapshots, snapshot)
		}
	}
	for _, total := range set.Totals {
		of(total.Group).Totals = append(of(total.Group).Totals, total)
	}
	ties := newGroupTies(set)
	for _, event := range set.Events {
		for _, name := range ties.ofEvent(event) {
			of(name).Events = append(of(name).Events, event)
		}
	}
	for _, activity := range set.Activities {
		if groups := ties.of(activity.Stream, "", activity.Thread); len(groups) == 1 {
			of(groups[0]).Activities = append(of(groups[0]).Activities, activity)
		}
	}
	var shares []share
	for _, name := range sortedKeys(sets) {
		own := sets[name]
		own.Settings = Filter(set.Settings, func(s evidence.Settings) bool { return settingsGroup(s) == name || settingsGroup(s) == "" })
		own.Dumps = ties.dumpsOf(name, set.Dumps)
		shares = append(shares, share{name, own})
	}
	return shares
}

func groupNames(set *evidence.Set) []string {
	names := Distinct(set.Snapshots, func(s evidence.Snapshot) string { return s.Group })
	names = append(names, Distinct(set.Totals, func(t evidence.LagTotal) string { return t.Group })...)
	names = append(names, Distinct(set.Events, func(e evidence.Event) string { return e.Group })...)
	// Settings and dumps may name groups that nobody asked about.
	if len(names) == 0 {
		names = Distinct(set.Settings, settingsGroup)
	}
	if len(names) == 0 {
		for i := range set.Dumps {
			names = append(names, heartbeatGroups(&set.Dumps[i])...)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func settingsGroup(settings evidence.Settings) string {
	if name := settings.Values["group.id"].Value; name != "null" {
		return name
	}
	return ""
}

// snapshotGroups shares out end offsets that were exported apart from any group.
func snapshotGroups(snapshot evidence.Snapshot, all []string) []string {
	if snapshot.Group == "" && len(snapshot.Offsets) > 0 && !slices.ContainsFunc(snapshot.Offsets, concernsGroup) {
		return all
	}
	return []string{snapshot.Group}
}

func concernsGroup(row evidence.Offsets) bool {
	return row.Committed.Known || row.Lag.Known || row.Member != "" || row.ClientID != ""
}

// groupTies remembers which groups each log, client and thread was seen with.
type groupTies struct {
	streams          map[string][]string
	clients, threads map[[2]string][]string
}

func newGroupTies(set *evidence.Set) groupTies {
	ties := groupTies{map[string][]string{}, map[[2]string][]string{}, map[[2]string][]string{}}
	for _, e := range set.Events {
		if e.Group == "" {
			continue
		}
		ties.streams[e.Stream] = withName(ties.streams[e.Stream], e.Group)
		if key := [2]string{e.Stream, e.ClientID}; e.ClientID != "" {
			ties.clients[key] = withName(ties.clients[key], e.Group)
		}
		if key := [2]string{e.Stream, e.Thread}; e.Thread != "" {
			ties.threads[key] = withName(ties.threads[key], e.Group)
		}
	}
	return ties
}

func withName(names []string, name string) []string {
	if i, found := slices.BinarySearch(names, name); !found {
		return slices.Insert(names, i, name)
	}
	return names
}

func (t groupTies) of(stream, clientID, thread string) []string {
	if groups := t.clients[[2]string{stream, clientID}]; groups != nil {
		return groups
	}
	if groups := t.threads[[2]string{stream, thread}]; groups != nil {
		return groups
	}
	return t.streams[stream]
}

func (t groupTies) ofEvent(e evidence.Event) []string {
	if e.Group != "" {
		return []string{e.Group}
	}
	groups := t.of(e.Stream, e.ClientID, e.Thread)
	wholeProcess := e.Kind == evidence.OutOfMemory || e.Kind == evidence.ClientStarted
	switch {
	case len(groups) == 1, len(groups) > 1 && wholeProcess:
		return groups
	case weightOf(e.Kind) == harmless:
		return nil // not worth a group of its own
	}
	return []string{""}
}

// dumpsOf keeps the dumps of JVMs that may run the group, and blanks the stacks
// of threads that a log ties to another group.
func (t groupTies) dumpsOf(group string, dumps []evidence.ThreadDump) []evidence.ThreadDump {
	var own, foreign []string
	for key, groups := range t.threads {
		if slices.Contains(groups, group) {
			own = append(own, key[1])
		} else {
			foreign = append(foreign, key[1])
		}
	}
	var kept []evidence.ThreadDump
	for _, dump := range dumps {
		groups := heartbeatGroups(&dump)
		if len(groups) > 0 && !slices.Contains(groups, group) {
			continue
		}
		dump.Threads = slices.Clone(dump.Threads)
		for i, thread := range dump.Threads {
			named := func(logged string) bool { return sameThread(thread.Name, logged) }
			if slices.ContainsFunc(foreign, named) && !slices.ContainsFunc(own, named) {
				dump.Threads[i].Frames = nil
			}
		}
		kept = append(kept, dump)
	}
	return kept
}
