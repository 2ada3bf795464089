package facts

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"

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
		if latest == nil || (until.IsZero() || !snapshot.At.After(until)) && snapshot.MemberCount.Known {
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
		g.note(fmt.Sprintf("The same reconstruction is wrong for %s whose owner was seen, so treat it with care.", human.Count(differing, "partition")))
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
	if g.fit(newer) > g.fit(inTurn) || g.fit(newer) == g.fit(inTurn) && g.Settings.Version.Known() && !g.Settings.Version.Before(Version{1}) {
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

// threadIDs lists a topic's threads in text order, in which "-10" comes before "-2".
func threadIDs(members []evidence.Member, topic string, usual int) []string {
	var ids []string
	for _, member := range members {
		count := subscribedThreads(member, topic, usual)
		own := make([]string, count)
		for n := range own {
			own[n] = member.ID + "-" + strconv.Itoa(n)
		}
		slices.Sort(own)
		ids = append(ids, own...)
	}
	return ids
}

func assignByRange(sizes map[string]int, threadsOf func(topic string) []string) map[evidence.Partition]string {
	owners := map[evidence.Partition]string{}
	for topic, size := range sizes {
		threads, next := threadsOf(topic), int32(0)
		for i, thread := range threads {
			share := size / len(threads)
			if i < size%len(threads) {
				share++
			}
			for range share {
				owners[evidence.Partition{Topic: topic, Number: next}] = thread
				next++
			}
		}
	}
	return owners
}

func assignInTurn(sizes map[string]int, threadsOf func(topic string) []string, layout string) map[evidence.Partition]string {
	var partitions []evidence.Partition
	hashes, threads := map[evidence.Partition]int32{}, map[string][]string{}
	for _, topic := range sortedKeys(sizes) {
		threads[topic] = threadsOf(topic)
		for n := range int32(sizes[topic]) {
			partition := evidence.Partition{Topic: topic, Number: n}
			partitions, hashes[partition] = append(partitions, partition), javaHash(fmt.Sprintf(layout, topic, n))
		}
	}
	slices.SortStableFunc(partitions, func(a, b evidence.Partition) int { return cmp.Compare(hashes[a], hashes[b]) })
	owners := map[evidence.Partition]string{}
	for i, partition := range partitions {
		if circle := threads[partition.Topic]; len(circle) > 0 {
			owners[partition] = circle[i%len(circle)]
		}
	}
	return owners
}

func javaHash(text string) int32 {
	var hash int32
	for _, unit := range utf16.Encode([]rune(text)) {
		hash = 31*hash + int32(unit)
	}
	return hash
}

// mostThreads keeps a damaged registration from costing all memory.
const mostThreads = 10_000

// subscribedThreads reads a registration, whose key is a topic or a pattern.
func subscribedThreads(member evidence.Member, topic string, usual int) int {
	if member.Threads == nil {
		return usual
	}
	for _, key := range append([]string{topic}, sortedKeys(member.Threads)...) {
		count, listed := member.Threads[key]
		if matches, _ := regexp.MatchString("^(?:"+key+")$", topic); listed && (matches || key == topic) {
			return min(max(count, 0), mostThreads)
		}
	}
	return 0
}
