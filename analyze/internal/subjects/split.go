// Package subjects sorts evidence by the group, process and host that it is about.
package subjects

import (
	"slices"
	"strings"
	"time"

	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/timespan"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// Group is one consumer group's share of the evidence.
type Group struct {
	Name     string
	Evidence *evidence.Set
}

// Split gives each group the evidence about it that lies within --since and --until.
func Split(set *evidence.Set) []Group { return splitByGroup(withinHints(set)) }

// withinHints drops what lies outside --since and --until. Earlier settings
// stay, as they still apply.
func withinHints(set *evidence.Set) *evidence.Set {
	since, until := set.Hints.Since, set.Hints.Until
	if since.IsZero() && until.IsZero() {
		return set
	}
	inside := func(from, to time.Time) bool {
		return from.IsZero() || !timespan.Later(from, to).Before(since) && timespan.NotAfter(from, until)
	}
	at := func(t time.Time) bool { return inside(t, t) }
	cut := *set
	cut.Snapshots = lists.Filter(set.Snapshots, func(s evidence.Snapshot) bool { return at(s.At) })
	cut.Totals = lists.Filter(set.Totals, func(t evidence.LagTotal) bool { return at(t.At) })
	cut.Events = lists.Filter(set.Events, func(e evidence.Event) bool { return inside(e.At, e.Last) })
	cut.Activities = lists.Filter(set.Activities, func(a evidence.Activity) bool { return inside(a.From, a.To) })
	cut.Settings = lists.Filter(set.Settings, func(s evidence.Settings) bool { return inside(s.At, since) })
	cut.Dumps = lists.Filter(set.Dumps, func(d evidence.ThreadDump) bool { return at(d.At) })
	cut.GCPauses = lists.Filter(set.GCPauses, func(p evidence.GCPause) bool { return at(p.Start) })
	cut.GCCounters = lists.Filter(set.GCCounters, func(c evidence.GCCounter) bool { return at(c.At) })
	cut.CPU = lists.Filter(set.CPU, func(c evidence.CPUSample) bool { return at(c.At) })
	cut.Throttles = lists.Filter(set.Throttles, func(t evidence.ThrottleSample) bool { return at(t.At) })
	cut.Network = lists.Filter(set.Network, func(n evidence.NetworkSample) bool { return at(n.At) })
	return &cut
}

// splitByGroup gives each group its own evidence. What describes hosts, JVMs
// and topics goes to all of them.
func splitByGroup(set *evidence.Set) []Group {
	names := groupNames(set)
	if len(names) <= 1 {
		return []Group{{Name: strings.Join(names, ""), Evidence: set}}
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
	var shares []Group
	for _, name := range lists.SortedKeys(sets) {
		own := sets[name]
		own.Settings = lists.Filter(set.Settings, func(s evidence.Settings) bool {
			return settingsGroup(s) == name || settingsGroup(s) == ""
		})
		own.Dumps = ties.dumpsOf(name, set.Dumps)
		shares = append(shares, Group{name, own})
	}
	return shares
}

func groupNames(set *evidence.Set) []string {
	names := lists.Distinct(set.Snapshots, func(s evidence.Snapshot) string { return s.Group })
	names = append(names, lists.Distinct(set.Totals, func(t evidence.LagTotal) string { return t.Group })...)
	names = append(names, lists.Distinct(set.Events, func(e evidence.Event) string { return e.Group })...)
	// Settings and dumps may name groups that nobody asked about.
	if len(names) == 0 {
		names = lists.Distinct(set.Settings, settingsGroup)
	}
	if len(names) == 0 {
		for i := range set.Dumps {
			names = append(names, clientlog.HeartbeatGroups(&set.Dumps[i])...)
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
	if snapshot.Group == "" && len(snapshot.Offsets) > 0 && !slices.ContainsFunc(snapshot.Offsets, ConcernsGroup) {
		return all
	}
	return []string{snapshot.Group}
}

// ConcernsGroup tells a group's row from one that holds only a partition's end offset.
func ConcernsGroup(row evidence.Offsets) bool {
	return row.Committed.Known || row.Lag.Known || row.Member != "" || row.ClientID != ""
}
