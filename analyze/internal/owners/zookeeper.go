package owners

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/analyze/internal/incident"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/stacks"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

// inZooKeeper ties thread ids to processes and hosts, and works out the
// owners that were not seen the way the consumers themselves do.
func (f finder) inZooKeeper(
	seen map[evidence.Partition]lag.Owner,
) (owners map[evidence.Partition]lag.Owner, notes []string) {
	members := f.registrations()
	threadCount := f.usualThreadCount(members)
	predicted, assignor := f.predict(members, threadCount, seen)
	owners = map[evidence.Partition]lag.Owner{}
	unseen, rebuilt, differing := 0, 0, 0
	for partition, owner := range seen {
		if owner.Member == "" {
			unseen++
		}
		switch prediction := predicted[partition]; {
		case prediction == "" || owner.Member == prediction:
		case owner.Member == "":
			owner.Member = prediction
			rebuilt++
		case strings.HasPrefix(prediction, owner.Member+"-"):
			owner.Member = prediction
		default:
			differing++
		}
		owners[partition] = f.placed(owner, members)
	}
	if threadCount > 0 && unseen > 0 {
		notes = append(notes, fmt.Sprintf("Some consumer registrations were not read, so each was taken to have %s.",
			human.Count(threadCount, "thread")))
	}
	switch {
	case rebuilt > 0:
		notes = append(notes, fmt.Sprintf("The owners of %s were not seen. They were reconstructed from the "+
			"consumer ids in ZooKeeper, by %s assignment.", human.Count(rebuilt, "partition"), assignor))
	case unseen < len(seen):
		notes = append(notes, "Partition owners are those recorded in ZooKeeper.")
	}
	if differing > 0 && rebuilt > 0 {
		notes = append(notes, fmt.Sprintf("The same reconstruction is wrong for %s whose owner was seen, "+
			"so treat it with care.", human.Count(differing, "partition")))
	}
	return owners, notes
}

// registrations returns the ZooKeeper consumer ids last seen in the episode, in
// the order that the assignors sort them.
func (f finder) registrations() []evidence.Member {
	var latest []evidence.Member
	threads := map[string]map[string]int{}
	until := f.Worsening.Widen(0, incident.Lead(f.Settings)).To
	for _, snapshot := range lag.SnapshotsInOrder(f.Set) {
		if snapshot.Protocol != evidence.ProtocolZooKeeper || len(snapshot.Members) == 0 {
			continue
		}
		for _, member := range snapshot.Members {
			if member.Threads != nil {
				threads[member.ID] = member.Threads
			}
		}
		completeAndInTime := snapshot.MemberCount.Known && timespan.NotAfter(snapshot.At, until)
		if latest == nil || completeAndInTime {
			latest = slices.Clone(snapshot.Members)
		}
	}
	for i := range latest {
		latest[i].Threads = threads[latest[i].ID]
	}
	slices.SortFunc(latest, func(a, b evidence.Member) int {
		return cmp.Or(cmp.Compare(a.Rank, b.Rank), cmp.Compare(a.ID+"-", b.ID+"-"))
	})
	return latest
}

// placed names the process and the host of a thread's id.
func (f finder) placed(owner lag.Owner, members []evidence.Member) lag.Owner {
	owner.Name, owner.Process = owner.Member, owner.Member
	// A thread's number is short; a consumer id ends in eight hex digits.
	if i := strings.LastIndexByte(owner.Member, '-'); i >= 0 && len(owner.Member)-i <= len("-999") {
		owner.Process = owner.Member[:i]
	}
	for _, member := range members {
		if member.ID == owner.Process && member.Address != "" {
			owner.Host = f.hosts.Name(member.Address)
		}
	}
	return owner
}

// predict runs the assignor that is configured, or else the one that best fits the owners that were seen.
func (f finder) predict(
	members []evidence.Member, threadCount int, seen map[evidence.Partition]lag.Owner,
) (threads map[evidence.Partition]string, assignor string) {
	sizes := map[string]int{}
	for partition := range seen {
		sizes[partition.Topic] = max(sizes[partition.Topic], int(partition.Number)+1)
	}
	for _, topic := range f.Set.Topics {
		if sizes[topic.Name] > 0 {
			sizes[topic.Name] = max(sizes[topic.Name], topic.Partitions)
		}
	}
	threadsOf := func(topic string) []string { return threadIDs(members, topic, threadCount) }
	byRange := assignByRange(sizes, threadsOf)
	// Versions differ in the text whose hash orders the partitions.
	inTurn, newer := assignInTurn(sizes, threadsOf, "[%s,%d]"), assignInTurn(sizes, threadsOf, "%s-%d")
	switch gain := fit(newer, seen) - fit(inTurn, seen); {
	case gain > 0, gain == 0 && f.Settings.Version.AtLeast(1):
		inTurn = newer
	}
	configured := strings.EqualFold(f.Settings.Values["partition.assignment.strategy"].Text, "roundrobin")
	if configured || fit(inTurn, seen) > fit(byRange, seen) {
		return inTurn, "round-robin"
	}
	return byRange, "range"
}

// fit counts the owners that were seen and that a prediction gets right.
func fit(predicted map[evidence.Partition]string, seen map[evidence.Partition]lag.Owner) int {
	right := 0
	for partition, owner := range seen {
		if owner.Member != "" && strings.HasPrefix(predicted[partition]+"-", owner.Member+"-") {
			right++
		}
	}
	return right
}

// usualThreadCount stands in for registrations that were not read: the count in
// another registration, else in a thread dump, else 1. It is 0 if all were read.
func (f finder) usualThreadCount(members []evidence.Member) int {
	if !slices.ContainsFunc(members, func(m evidence.Member) bool { return m.Threads == nil }) {
		return 0
	}
	var counts []int
	for _, member := range members {
		counts = slices.AppendSeq(counts, maps.Values(member.Threads))
	}
	processes := len(lists.Distinct(f.Threads, func(t *stacks.Thread) string { return t.Process }))
	if len(counts) == 0 && processes > 0 {
		counts = append(counts, len(f.Threads)/processes)
	}
	return max(lists.Median(counts), 1)
}
