package v1

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

// Decode adds an entry's evidence to a set.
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
			dump := next.Dump.today()
			err = dump.RestoreStacks(next.Stacks, stacks)
			into.Dumps = append(into.Dumps, dump)
		}
		if err != nil {
			return fmt.Errorf("line %d: %w", number, err)
		}
		if next.Stack != nil {
			stacks = append(stacks, each(next.Stack))
		}
		next.addTo(into)
	}
}

func (l line) addTo(set *evidence.Set) {
	add(&set.Sources, l.Source)
	add(&set.Snapshots, l.Snapshot)
	add(&set.Totals, l.Total)
	add(&set.Topics, l.Topic)
	add(&set.Events, l.Event)
	add(&set.Activities, l.Activity)
	add(&set.Settings, l.Settings)
	add(&set.GCPauses, l.GCPause)
	add(&set.GCCounters, l.GCCounter)
	add(&set.Hosts, l.Host)
	add(&set.CPU, l.CPU)
	add(&set.Throttles, l.Throttle)
	add(&set.Network, l.Network)
}

// shape is a stored form of today's T.
type shape[T any] interface{ today() T }

func add[T any, S shape[T]](list *[]T, stored *S) {
	if stored != nil {
		*list = append(*list, (*stored).today())
	}
}

func each[T any, S shape[T]](stored []S) []T {
	if stored == nil {
		return nil
	}
	all := make([]T, len(stored))
	for i, one := range stored {
		all[i] = one.today()
	}
	return all
}
