// Package observations stores parsed evidence as JSON Lines, for an entry that
// can no longer be kept as it was read: it was anonymized or thinned. Equal
// stacks are stored once.
//
// The keys are the field names of package evidence, so those are part of the
// bundle format: add fields freely, and rename none.
package observations

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

// line holds one observation.
type line struct {
	Source    *evidence.Source         `json:"source,omitempty"`
	Snapshot  *evidence.Snapshot       `json:"snapshot,omitempty"`
	Total     *evidence.LagTotal       `json:"total,omitempty"`
	Topic     *evidence.Topic          `json:"topic,omitempty"`
	Event     *evidence.Event          `json:"event,omitempty"`
	Activity  *evidence.Activity       `json:"activity,omitempty"`
	Settings  *evidence.Settings       `json:"settings,omitempty"`
	GCPause   *evidence.GCPause        `json:"gc_pause,omitempty"`
	GCCounter *evidence.GCCounter      `json:"gc_counter,omitempty"`
	Host      *evidence.Host           `json:"host,omitempty"`
	CPU       *evidence.CPUSample      `json:"cpu,omitempty"`
	Throttle  *evidence.ThrottleSample `json:"throttle,omitempty"`
	Network   *evidence.NetworkSample  `json:"network,omitempty"`

	// Stack lines are numbered from 1, and come before the first dump that needs them.
	Stack []evidence.Frame     `json:"stack,omitempty"`
	Dump  *evidence.ThreadDump `json:"dump,omitempty"`
	// Stacks goes with Dump: the number of each thread's stack, or 0 for none.
	Stacks []int `json:"stacks,omitempty"`
}

// column ties a list of a set to its field of a line.
type column interface {
	write(*evidence.Set, *json.Encoder) error
	read(*line, *evidence.Set)
}

type columnOf[T any] func(*evidence.Set, *line) (*[]T, **T)

func (c columnOf[T]) write(set *evidence.Set, encoder *json.Encoder) error {
	var next line
	list, field := c(set, &next)
	for i := range *list {
		*field = &(*list)[i]
		if err := encoder.Encode(next); err != nil {
			return err
		}
	}
	return nil
}

func (c columnOf[T]) read(next *line, set *evidence.Set) {
	if list, field := c(set, next); *field != nil {
		*list = append(*list, **field)
	}
}

func tie[T any](f func(*evidence.Set, *line) (*[]T, **T)) column { return columnOf[T](f) }

var columns = []column{
	tie(func(s *evidence.Set, l *line) (*[]evidence.Source, **evidence.Source) { return &s.Sources, &l.Source }),
	tie(func(s *evidence.Set, l *line) (*[]evidence.Snapshot, **evidence.Snapshot) {
		return &s.Snapshots, &l.Snapshot
	}),
	tie(func(s *evidence.Set, l *line) (*[]evidence.LagTotal, **evidence.LagTotal) { return &s.Totals, &l.Total }),
	tie(func(s *evidence.Set, l *line) (*[]evidence.Topic, **evidence.Topic) { return &s.Topics, &l.Topic }),
	tie(func(s *evidence.Set, l *line) (*[]evidence.Event, **evidence.Event) { return &s.Events, &l.Event }),
	tie(func(s *evidence.Set, l *line) (*[]evidence.Activity, **evidence.Activity) {
		return &s.Activities, &l.Activity
	}),
	tie(func(s *evidence.Set, l *line) (*[]evidence.Settings, **evidence.Settings) {
		return &s.Settings, &l.Settings
	}),
	tie(func(s *evidence.Set, l *line) (*[]evidence.GCPause, **evidence.GCPause) {
		return &s.GCPauses, &l.GCPause
	}),
	tie(func(s *evidence.Set, l *line) (*[]evidence.GCCounter, **evidence.GCCounter) {
		return &s.GCCounters, &l.GCCounter
	}),
	tie(func(s *evidence.Set, l *line) (*[]evidence.Host, **evidence.Host) { return &s.Hosts, &l.Host }),
	tie(func(s *evidence.Set, l *line) (*[]evidence.CPUSample, **evidence.CPUSample) { return &s.CPU, &l.CPU }),
	tie(func(s *evidence.Set, l *line) (*[]evidence.ThrottleSample, **evidence.ThrottleSample) {
		return &s.Throttles, &l.Throttle
	}),
	tie(func(s *evidence.Set, l *line) (*[]evidence.NetworkSample, **evidence.NetworkSample) {
		return &s.Network, &l.Network
	}),
}

// Encode writes one entry's evidence.
func Encode(set *evidence.Set) (string, error) {
	var data strings.Builder
	encoder := json.NewEncoder(&data)
	encoder.SetEscapeHTML(false)
	for _, c := range columns {
		if err := c.write(set, encoder); err != nil {
			return "", err
		}
	}
	stacks := stackTable{encoder: encoder, numbers: map[string]int{}}
	for _, dump := range set.Dumps {
		if err := stacks.writeDump(dump); err != nil {
			return "", err
		}
	}
	return data.String(), nil
}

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

// Decode adds what Encode wrote to a set.
func Decode(data string, into *evidence.Set) error {
	decoder := json.NewDecoder(strings.NewReader(data))
	stacks := [][]evidence.Frame{nil}
	for number := 1; ; number++ {
		var next line
		err := decoder.Decode(&next)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil && next.Dump != nil {
			err = restoreStacks(next, stacks)
			into.Dumps = append(into.Dumps, *next.Dump)
		}
		if err != nil {
			return fmt.Errorf("line %d: %w", number, err)
		}
		if next.Stack != nil {
			stacks = append(stacks, next.Stack)
		}
		for _, c := range columns {
			c.read(&next, into)
		}
	}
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
