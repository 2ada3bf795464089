package format

import (
	"cmp"
	"strings"

	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

// DescribeGroups sums up the last that snapshots say of each group:
// "orders (stable, 3 members, 12 partitions, lag 1,500)".
func DescribeGroups(snapshots []evidence.Snapshot) string {
	var names []string
	named := make(map[string]bool, len(snapshots))
	for i := range snapshots {
		if group := snapshots[i].Group; !named[group] {
			names, named[group] = append(names, group), true
		}
	}
	const described = 8 // more than a list shows
	for i, name := range names[:min(len(names), described)] {
		names[i] = describeGroup(latestOf(name, snapshots))
	}
	return human.List(names)
}

func latestOf(group string, snapshots []evidence.Snapshot) *evidence.Snapshot {
	joined := &evidence.Snapshot{Group: group}
	for i := range snapshots {
		snapshot := &snapshots[i]
		if snapshot.Group != group {
			continue
		}
		joined.State = cmp.Or(snapshot.State, joined.State)
		joined.MemberCount = cmp.Or(snapshot.MemberCount, joined.MemberCount)
		if len(snapshot.Rows) > 0 {
			joined.Rows = snapshot.Rows
		}
	}
	return joined
}

func describeGroup(snapshot *evidence.Snapshot) string {
	var facts []string
	if snapshot.State != "" {
		facts = append(facts, string(snapshot.State))
	}
	if snapshot.MemberCount.Known {
		facts = append(facts, human.Count(snapshot.MemberCount.Value, "member"))
	}
	if len(snapshot.Rows) > 0 {
		facts = append(facts, human.Count(len(snapshot.Rows), "partition"))
	}
	var lag evidence.Maybe[int64]
	for _, row := range snapshot.Rows {
		if row.Lag().Known {
			lag = evidence.Known(lag.Value + max(0, row.Lag().Value))
		}
	}
	if lag.Known {
		facts = append(facts, "lag "+human.Number(lag.Value))
	}
	name := cmp.Or(snapshot.Group, "an unnamed group")
	if len(facts) == 0 {
		return name
	}
	return name + " (" + strings.Join(facts, ", ") + ")"
}
