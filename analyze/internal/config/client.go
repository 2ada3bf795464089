package config

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/internal/clients"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// identifyClient takes the settings files in the order in which they apply.
func (h *History) identifyClient(s *Settings, settings []evidence.Settings) {
	clues := clients.Clues{Settings: settings}
	for _, e := range h.log.History {
		clues.Events = append(clues.Events, &e.Event)
	}
	for i := range h.set.Snapshots {
		snapshot := &h.set.Snapshots[i]
		if clues.Protocol == "" || clues.Protocol == evidence.ProtocolZooKeeper {
			clues.Protocol = cmp.Or(snapshot.Protocol, clues.Protocol)
		}
		for _, member := range lists.First(snapshot.Members, 1) {
			clues.ClientIDs = lists.WithName(clues.ClientIDs, member.ClientID)
		}
		owned := slices.IndexFunc(snapshot.Rows, func(o evidence.Row) bool { return o.ClientID() != "" })
		if owned >= 0 {
			clues.ClientIDs = lists.WithName(clues.ClientIDs, snapshot.Rows[owned].ClientID())
		}
	}
	if strings.EqualFold(s.Values["group.protocol"].Text, "consumer") {
		clues.Protocol = evidence.ProtocolConsumer
	}
	for _, consumer := range h.log.Consumers {
		clues.Threads = append(clues.Threads, consumer.Threads...)
		// A member's id starts with its client's.
		clues.ClientIDs = append(clues.ClientIDs, lists.First(consumer.Members, 1)...)
	}
	if len(h.set.GCPauses)+len(h.set.GCCounters) > 0 {
		clues.Runtime = evidence.JVM
	}
	named := map[string]bool{} // most threads are in every dump
	for i := range h.set.Dumps {
		clues.Runtime = cmp.Or(h.set.Dumps[i].Runtime, evidence.JVM)
		for _, thread := range lists.Pointers(h.set.Dumps[i].Threads) {
			if len(thread.Frames) > 0 && !named[thread.Name] {
				clues.Threads, named[thread.Name] = append(clues.Threads, thread.Name), true
			}
		}
	}
	s.Profile = clients.Identify(clues)
}

// applyDefaults fills in what no evidence gave.
func (s *Settings) applyDefaults() {
	number := func(key string) Number { return s.number(key, s.Scale(key)) }
	s.PollRecords, s.PollInterval = number(clients.MaxPollRecords), number(clients.MaxPollInterval)
	s.SessionTimeout, s.Heartbeat = number(clients.SessionTimeout), number(clients.HeartbeatInterval)
	s.RequestTimeout = number(clients.RequestTimeout)
	if s.HasPollLimit() && s.LimitKey() == clients.SessionTimeout {
		s.PollInterval = s.SessionTimeout
	}
}
