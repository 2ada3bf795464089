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
	write(emit func() error) error
	read()
}

func columnsOf(s *evidence.Set, l *line) []column {
	return []column{
		tie(&s.Sources, &l.Source), tie(&s.Snapshots, &l.Snapshot), tie(&s.Totals, &l.Total), tie(&s.Topics, &l.Topic),
		tie(&s.Events, &l.Event), tie(&s.Activities, &l.Activity), tie(&s.Settings, &l.Settings),
		tie(&s.GCPauses, &l.GCPause), tie(&s.GCCounters, &l.GCCounter),
		tie(&s.Hosts, &l.Host), tie(&s.CPU, &l.CPU), tie(&s.Throttles, &l.Throttle), tie(&s.Network, &l.Network),
	}
}

type columnOf[T any] struct {
	list  *[]T
	field **T
}

func tie[T any](list *[]T, field **T) column { return columnOf[T]{list, field} }

// write puts each of the list in the field, and emits the line.
func (c columnOf[T]) write(emit func() error) error {
	for i := range *c.list {
		*c.field = &(*c.list)[i]
		if err := emit(); err != nil {
			return err
		}
	}
	*c.field = nil
	return nil
}

func (c columnOf[T]) read() {
	if *c.field != nil {
		*c.list = append(*c.list, **c.field)
	}
}

// Encode writes one entry's evidence.
func Encode(w io.Writer, set *evidence.Set) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	var next line
	for _, c := range columnsOf(set, &next) {
		if err := c.write(func() error { return encoder.Encode(next) }); err != nil {
			return err
		}
	}
	stacks := stackTable{encoder: encoder, numbers: map[string]int{}}
	for _, dump := range set.Dumps {
		if err := stacks.writeDump(dump); err != nil {
			return err
		}
	}
	return nil
}

// Decode adds what Encode wrote to a set.
func Decode(data string, into *evidence.Set) error {
	decoder := json.NewDecoder(strings.NewReader(data))
	stacks := [][]evidence.Frame{nil}
	var next line
	columns := columnsOf(into, &next)
	for number := 1; ; number++ {
		next = line{}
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
			c.read()
		}
	}
}
