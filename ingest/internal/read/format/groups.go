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
	latest := map[string]*evidence.Snapshot{}
	for _, snapshot := range snapshots {
		joined := latest[snapshot.Group]
		if joined == nil {
			joined = &evidence.Snapshot{Group: snapshot.Group}
			names, latest[snapshot.Group] = append(names, snapshot.Group), joined
		}
		joined.State = cmp.Or(snapshot.State, joined.State)
		joined.MemberCount = cmp.Or(snapshot.MemberCount, joined.MemberCount)
		if len(snapshot.Offsets) > 0 {
			joined.Offsets = snapshot.Offsets
		}
	}
	for i, name := range names {
		names[i] = describeGroup(latest[name])
	}
	return human.List(names)
}

func describeGroup(snapshot *evidence.Snapshot) string {
	var facts []string
	if snapshot.State != "" {
		facts = append(facts, string(snapshot.State))
	}
	if snapshot.MemberCount.Known {
		facts = append(facts, human.Count(snapshot.MemberCount.Value, "member"))
	}
	if len(snapshot.Offsets) > 0 {
		facts = append(facts, human.Count(len(snapshot.Offsets), "partition"))
	}
	var lag evidence.Maybe[int64]
	for _, offsets := range snapshot.Offsets {
		if offsets.Lag.Known {
			lag = evidence.Known(lag.Value + max(0, offsets.Lag.Value))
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
