package owners

import (
	"math"
	"testing"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

func TestJavaHash(t *testing.T) {
	for text, want := range map[string]int32{"": 0, "a": 97, "hello": 99162322, "polygenelubricants": math.MinInt32} {
		if got := javaHash(text); got != want {
			t.Errorf("hash of %q = %d, want %d", text, got, want)
		}
	}
}

func TestRangeGivesTheFirstThreadsInTextOrderTheExtraPartitions(t *testing.T) {
	members := []evidence.Member{{ID: "a", Threads: map[string]int{"ord.*": 11}}}
	owners := assignByRange(map[string]int{"orders": 14}, func(topic string) []string { return threadIDs(members, topic, 0) })
	for number, want := range map[int32]string{0: "a-0", 1: "a-0", 4: "a-10", 5: "a-10", 6: "a-2", 13: "a-9"} {
		if got := owners[evidence.Partition{Topic: "orders", Number: number}]; got != want {
			t.Errorf("partition %d goes to %q, want %q", number, got, want)
		}
	}
}

func TestRoundRobinDealsPartitionsInTheOrderOfTheirHashes(t *testing.T) {
	threads := func(string) []string { return []string{"a-0", "a-1", "b-0"} }
	owners := assignInTurn(map[string]int{"t": 11}, threads, "%s-%d")
	// "t-0" to "t-9" hash to neighbouring numbers, and the longer "t-10" to a greater one.
	for number, want := range map[int32]string{0: "a-0", 1: "a-1", 2: "b-0", 9: "a-0", 10: "a-1"} {
		if got := owners[evidence.Partition{Topic: "t", Number: number}]; got != want {
			t.Errorf("partition %d goes to %q, want %q", number, got, want)
		}
	}
}
