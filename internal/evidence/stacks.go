package evidence

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// RestoreStacks gives each thread of a dump that was stored the stack with its number.
// It fails if the dump refers to a stack or a thread that is not there.
func (d *ThreadDump) RestoreStacks(numbers []int, stacks [][]Frame) error {
	isNoThread := func(index int) bool { return index < 0 || index >= len(d.Threads) }
	if len(numbers) != len(d.Threads) || slices.ContainsFunc(slices.Concat(d.Deadlocks...), isNoThread) {
		return errors.New("the dump's lists do not match its threads")
	}
	for i, number := range numbers {
		isNoStack := number < 0 || number >= len(stacks)
		if isNoStack || isNoThread(d.Threads[i].WaitsFor.Or(i)) {
			return fmt.Errorf("thread %d refers to a stack or a thread that is not there", i+1)
		}
		d.Threads[i].Frames = stacks[number]
	}
	return nil
}

// Eldest is a thread that lives as long as its JVM, and so tells one JVM from another. It is empty if the dump has none.
func (d *ThreadDump) Eldest() Thread {
	for i := range d.Threads {
		if d.Threads[i].Name == "Reference Handler" {
			return d.Threads[i]
		}
	}
	return Thread{}
}

// SameThread matches a dump's thread name to a log's, which may be cut from the left.
func SameThread(inDump, logged string) bool {
	const shortestCut = 10 // many threads share a shorter ending, such as "-0-C-1"
	return inDump == logged || len(logged) >= shortestCut && strings.HasSuffix(inDump, logged)
}
