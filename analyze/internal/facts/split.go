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
		return from.IsZero() || !later(from, to).Before(since) && notAfter(from, until)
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
