package facts

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

// registrations returns the ZooKeeper consumer ids last seen in the episode, in
// the order that the assignors sort them.
func (g *Group) registrations() []evidence.Member {
	var latest []evidence.Member
	threads := map[string]map[string]int{}
	until := g.Worsening().Widen(0, g.lead()).To
	for _, snapshot := range g.snapshotsInOrder() {
		if snapshot.Protocol != evidence.ProtocolZooKeeper || len(snapshot.Members) == 0 {
			continue
		}
		for _, member := range snapshot.Members {
			if member.Threads != nil {
				threads[member.ID] = member.Threads
			}
		}
		if latest == nil || notAfter(snapshot.At, until) && snapshot.MemberCount.Known {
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

// findZooKeeperOwners ties thread ids to processes and hosts, and works out the
// owners that were not seen the way the consumers themselves do.
func (g *Group) findZooKeeperOwners() {
	if g.Settings.Protocol != evidence.ProtocolZooKeeper || len(g.Tracks) == 0 {
		return
	}
	members := g.registrations()
	predicted, assignor := g.predictOwners(members)
	rebuilt, differing := 0, 0
	for _, track := range g.Tracks {
		seen, prediction := track.Owner.Member, predicted[track.Partition]
		switch {
		case prediction == "" || seen == prediction:
		case seen == "":
			track.Owner.Member = prediction
			rebuilt++
		case strings.HasPrefix(prediction, seen+"-"):
			track.Owner.Member = prediction
		default:
			differing++
		}
		g.placeThread(&track.Owner, members)
	}
	switch {
	case rebuilt > 0:
		g.note(fmt.Sprintf("The owners of %s were not seen. They were reconstructed from the consumer ids in ZooKeeper, by %s assignment.",
			human.Count(rebuilt, "partition"), assignor))
	case slices.ContainsFunc(g.Tracks, func(t *Track) bool { return t.Owner.Member != "" }):
		g.note("Partition owners are those recorded in ZooKeeper.")
	}
	if differing > 0 && rebuilt > 0 {
		g.note(fmt.Sprintf("The same reconstruction is wrong for %s whose owner was seen, so treat it with care.",
			human.Count(differing, "partition")))
	}
}

func (g *Group) placeThread(owner *Owner, members []evidence.Member) {
	owner.Name, owner.Process = owner.Member, owner.Member
	// A thread's number is short; a consumer id ends in eight hex digits.
	if i := strings.LastIndexByte(owner.Member, '-'); i >= 0 && len(owner.Member)-i <= 4 {
		owner.Process = owner.Member[:i]
	}
	for _, member := range members {
		if member.ID == owner.Process && member.Address != "" {
			owner.Host = g.hosts.name(member.Address)
		}
	}
}

func (g *Group) predictOwners(members []evidence.Member) (owners map[evidence.Partition]string, assignor string) {
	sizes := map[string]int{}
	for _, track := range g.Tracks {
		sizes[track.Topic] = max(sizes[track.Topic], int(track.Number)+1)
	}
	for _, topic := range g.Topics {
		if sizes[topic.Name] > 0 {
			sizes[topic.Name] = max(sizes[topic.Name], topic.Partitions)
		}
	}
	usual := g.usualThreadCount(members)
	threadsOf := func(topic string) []string { return threadIDs(members, topic, usual) }
	byRange := assignByRange(sizes, threadsOf)
	// Versions differ in the text whose hash orders the partitions; the one that fits the seen owners wins.
	inTurn, newer := assignInTurn(sizes, threadsOf, "[%s,%d]"), assignInTurn(sizes, threadsOf, "%s-%d")
	if g.fit(newer) > g.fit(inTurn) || g.fit(newer) == g.fit(inTurn) && g.Settings.Version.AtLeast(1) {
		inTurn = newer
	}
	configured := strings.EqualFold(g.Settings.Values["partition.assignment.strategy"].Text, "roundrobin")
	if configured || g.fit(inTurn) > g.fit(byRange) {
		return inTurn, "round-robin"
	}
	return byRange, "range"
}

// usualThreadCount stands in for registrations that were not read: the count
// in another registration, else in a thread dump, else 1.
func (g *Group) usualThreadCount(members []evidence.Member) int {
	var counts []int
	for _, member := range members {
		for _, count := range member.Threads {
			counts = append(counts, count)
		}
	}
	if !slices.ContainsFunc(members, func(m evidence.Member) bool { return m.Threads == nil }) {
		return 0
	}
	if processes := len(Distinct(g.Threads, func(t *Thread) string { return t.Process })); len(counts) == 0 && processes > 0 {
		counts = append(counts, len(g.Threads)/processes)
	}
	usual := max(Median(counts), 1)
	if slices.ContainsFunc(g.Tracks, func(t *Track) bool { return t.Owner.Member == "" }) {
		g.note(fmt.Sprintf("Some consumer registrations were not read, so each was taken to have %s.", human.Count(usual, "thread")))
	}
	return usual
}

func (g *Group) fit(predicted map[evidence.Partition]string) int {
	return len(g.TracksWhere(func(t *Track) bool {
		return t.Owner.Member != "" && strings.HasPrefix(predicted[t.Partition]+"-", t.Owner.Member+"-")
	}))
}
