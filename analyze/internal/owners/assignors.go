package owners

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"unicode/utf16"

	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// The ZooKeeper-based consumer's assignors, run again to find the owners that were not seen.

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

// mostThreads keeps a damaged registration from costing all memory.
const mostThreads = 10_000

// subscribedThreads reads a registration, whose key is a topic or a pattern.
func subscribedThreads(member evidence.Member, topic string, usual int) int {
	if member.Threads == nil {
		return usual
	}
	for _, key := range append([]string{topic}, lists.SortedKeys(member.Threads)...) {
		count, listed := member.Threads[key]
		matches, _ := regexp.MatchString("^(?:"+key+")$", topic)
		if covers := matches || key == topic; listed && covers {
			return min(max(count, 0), mostThreads)
		}
	}
	return 0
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

func assignInTurn(
	sizes map[string]int, threadsOf func(topic string) []string, layout string,
) map[evidence.Partition]string {
	var partitions []evidence.Partition
	hashes, threads := map[evidence.Partition]int32{}, map[string][]string{}
	for _, topic := range lists.SortedKeys(sizes) {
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
