package facts

import (
	"slices"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

// groupTies remembers which groups each log, client and thread was seen with.
type groupTies struct {
	streams          map[string][]string
	clients, threads map[inStream][]string
}

func newGroupTies(set *evidence.Set) groupTies {
	ties := groupTies{map[string][]string{}, map[inStream][]string{}, map[inStream][]string{}}
	for _, e := range set.Events {
		if e.Group == "" {
			continue
		}
		ties.streams[e.Stream] = withName(ties.streams[e.Stream], e.Group)
		if key := (inStream{e.Stream, e.ClientID}); e.ClientID != "" {
			ties.clients[key] = withName(ties.clients[key], e.Group)
		}
		if key := (inStream{e.Stream, e.Thread}); e.Thread != "" {
			ties.threads[key] = withName(ties.threads[key], e.Group)
		}
	}
	return ties
}

func (t groupTies) of(stream, clientID, thread string) []string {
	if groups := t.clients[inStream{stream, clientID}]; groups != nil {
		return groups
	}
	if groups := t.threads[inStream{stream, thread}]; groups != nil {
		return groups
	}
	return t.streams[stream]
}

func (t groupTies) ofEvent(e evidence.Event) []string {
	if e.Group != "" {
		return []string{e.Group}
	}
	groups := t.of(e.Stream, e.ClientID, e.Thread)
	wholeProcess := e.Kind == evidence.OutOfMemory || e.Kind == evidence.ClientStarted
	elsewhere := e.Kind == evidence.DownstreamError && (&Event{Event: e}).Elsewhere() // each group weighs it for itself
	switch {
	case len(groups) == 1, len(groups) > 1 && (wholeProcess || elsewhere):
		return groups
	case weightOf(e.Kind) == harmless:
		return nil // not worth a group of its own
	}
	return []string{""}
}

// dumpsOf keeps the dumps of JVMs that may run the group, and blanks the stacks
// of threads that a log ties to another group.
func (t groupTies) dumpsOf(group string, dumps []evidence.ThreadDump) []evidence.ThreadDump {
	var own, foreign []string
	for key, groups := range t.threads {
		if slices.Contains(groups, group) {
			own = append(own, key.name)
		} else {
			foreign = append(foreign, key.name)
		}
	}
	var kept []evidence.ThreadDump
	for _, dump := range dumps {
		groups := heartbeatGroups(&dump)
		if len(groups) > 0 && !slices.Contains(groups, group) {
			continue
		}
		dump.Threads = slices.Clone(dump.Threads)
		for i, thread := range dump.Threads {
			named := func(logged string) bool { return sameThread(thread.Name, logged) }
			if slices.ContainsFunc(foreign, named) && !slices.ContainsFunc(own, named) {
				dump.Threads[i].Frames = nil
			}
		}
		kept = append(kept, dump)
	}
	return kept
}
