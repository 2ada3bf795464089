package subjects

import (
	"slices"

	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// groupTies remembers which groups each log, client and thread was seen with.
type groupTies struct {
	streams          map[string][]string
	clients, threads map[clientlog.InStream][]string
}

func newGroupTies(set *evidence.Set) groupTies {
	ties := groupTies{map[string][]string{}, map[clientlog.InStream][]string{}, map[clientlog.InStream][]string{}}
	for _, e := range set.Events {
		if e.Group == "" {
			continue
		}
		ties.streams[e.Stream] = lists.WithName(ties.streams[e.Stream], e.Group)
		if key := (clientlog.InStream{Stream: e.Stream, Name: e.ClientID}); e.ClientID != "" {
			ties.clients[key] = lists.WithName(ties.clients[key], e.Group)
		}
		if key := (clientlog.InStream{Stream: e.Stream, Name: e.Thread}); e.Thread != "" {
			ties.threads[key] = lists.WithName(ties.threads[key], e.Group)
		}
	}
	return ties
}

func (t groupTies) of(stream, clientID, thread string) []string {
	if groups := t.clients[clientlog.InStream{Stream: stream, Name: clientID}]; groups != nil {
		return groups
	}
	if groups := t.threads[clientlog.InStream{Stream: stream, Name: thread}]; groups != nil {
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
	elsewhere := e.Kind == evidence.DownstreamError && (&clientlog.Event{Event: e}).Elsewhere() // each group weighs it for itself
	switch {
	case len(groups) == 1, len(groups) > 1 && (wholeProcess || elsewhere):
		return groups
	case clientlog.SeverityOf(e.Kind) == clientlog.Harmless:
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
			own = append(own, key.Name)
		} else {
			foreign = append(foreign, key.Name)
		}
	}
	var kept []evidence.ThreadDump
	for _, dump := range dumps {
		groups := clientlog.HeartbeatGroups(&dump)
		if len(groups) > 0 && !slices.Contains(groups, group) {
			continue
		}
		dump.Threads = slices.Clone(dump.Threads)
		for i, thread := range dump.Threads {
			named := func(logged string) bool { return clientlog.SameThread(thread.Name, logged) }
			if slices.ContainsFunc(foreign, named) && !slices.ContainsFunc(own, named) {
				dump.Threads[i].Frames = nil
			}
		}
		kept = append(kept, dump)
	}
	return kept
}
