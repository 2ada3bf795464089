package observations

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

// stackTable writes dumps with each distinct stack once.
type stackTable struct {
	encoder *json.Encoder
	numbers map[string]int
}

func (t stackTable) writeDump(dump evidence.ThreadDump) error {
	dump.Threads = slices.Clone(dump.Threads)
	numbers := make([]int, len(dump.Threads))
	for i, thread := range dump.Threads {
		if len(thread.Frames) == 0 {
			continue
		}
		var key strings.Builder
		for _, frame := range thread.Frames {
			key.WriteString(frame.Method + "\x00" + frame.Location + "\n")
		}
		if t.numbers[key.String()] == 0 {
			t.numbers[key.String()] = len(t.numbers) + 1
			if err := t.encoder.Encode(line{Stack: thread.Frames}); err != nil {
				return err
			}
		}
		numbers[i], dump.Threads[i].Frames = t.numbers[key.String()], nil
	}
	return t.encoder.Encode(line{Dump: &dump, Stacks: numbers})
}

func restoreStacks(next line, stacks [][]evidence.Frame) error {
	threads := next.Dump.Threads
	isNoThread := func(index int) bool { return index < 0 || index >= len(threads) }
	if len(next.Stacks) != len(threads) || slices.ContainsFunc(slices.Concat(next.Dump.Deadlocks...), isNoThread) {
		return errors.New("the dump's lists do not match its threads")
	}
	for i, number := range next.Stacks {
		if number < 0 || number >= len(stacks) || threads[i].WaitsFor.Known && isNoThread(threads[i].WaitsFor.Value) {
			return fmt.Errorf("thread %d refers to a stack or a thread that is not there", i+1)
		}
		threads[i].Frames = stacks[number]
	}
	return nil
}
