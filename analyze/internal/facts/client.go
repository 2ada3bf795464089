package facts

import (
	"cmp"
	"strings"

	"github.com/lagmortem/lagmortem/analyze/internal/client"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/jvmname"
)

func (g *Group) identifyClient(s *Settings) {
	for _, e := range g.History {
		// Java's wording is borrowed by other clients, so any other name wins.
		if e.Client != "" && e.Client != evidence.Broker && (s.Family == "" || s.Family == evidence.Java) {
			s.Family = e.Client
		}
		s.Framework = cmp.Or(s.Framework, e.Framework)
		if e.Is(evidence.ClientStarted) && e.Client != evidence.Broker {
			s.Version = cmp.Or(client.ParseVersion(e.Detail), s.Version)
		}
	}
	for i := range g.seen.Snapshots {
		snapshot := &g.seen.Snapshots[i]
		if s.Protocol == "" || s.Protocol == evidence.ProtocolZooKeeper {
			s.Protocol = cmp.Or(snapshot.Protocol, s.Protocol)
		}
		if len(snapshot.Offsets) > 0 {
			s.Family = cmp.Or(s.Family, defaultClientIDs[snapshot.Offsets[0].ClientID])
			s.Framework = cmp.Or(s.Framework, frameworkOfClientID(snapshot.Offsets[0].ClientID))
		}
	}
	if strings.EqualFold(s.Values["group.protocol"].Text, "consumer") {
		s.Protocol = evidence.ProtocolConsumer
	}
	if s.Protocol == evidence.ProtocolZooKeeper {
		s.Family = evidence.Scala
	}
	if s.Form == evidence.SpringProperties || s.Form == evidence.SpringYAML {
		s.Framework = evidence.Spring
	}
	s.Framework = cmp.Or(s.Framework, frameworkOfClientID(s.Values["client.id"].Text), g.frameworkOfThreads())
	s.Family = cmp.Or(s.Family, evidence.Java)
}

var defaultClientIDs = map[string]evidence.Client{
	"rdkafka": evidence.Librdkafka, "sarama": evidence.Sarama, "kgo": evidence.FranzGo, "kafkajs": evidence.KafkaJS,
}

func frameworkOfClientID(id string) evidence.Framework {
	switch {
	case strings.Contains(id, "-StreamThread-"):
		return evidence.Streams
	case strings.HasPrefix(id, "connector-consumer-"):
		return evidence.Connect
	}
	return ""
}

func (g *Group) frameworkOfThreads() evidence.Framework {
	for _, consumer := range g.Consumers {
		for _, thread := range consumer.Threads {
			if jvmname.IsSpringConsumer(thread) {
				return evidence.Spring
			}
		}
	}
	for i := range g.seen.Dumps {
		for _, thread := range g.seen.Dumps[i].Threads {
			if jvmname.IsSpringConsumer(thread.Name) && len(thread.Frames) > 0 {
				return evidence.Spring
			}
		}
	}
	return ""
}

// applyDefaults fills in what no evidence gave. Where a client has no such setting, the
// current Java client's stands in, as the scale on which batches and quiet times are judged.
func (s *Settings) applyDefaults() {
	standIns := map[string]int64{}
	switch s.Family {
	case evidence.Librdkafka:
		standIns[client.MaxPollRecords] = 1 // it hands over one message a poll
	case evidence.Scala:
		standIns[client.SessionTimeout] = 6_000 // its session is with ZooKeeper
	}
	number := func(key string) Number {
		fallback, has := s.Default(key)
		if !has || key == client.MaxPollRecords && fallback == client.Unlimited {
			current, _ := client.Profile{}.Default(key)
			fallback = cmp.Or(standIns[key], current)
		}
		return s.number(key, fallback)
	}
	s.PollRecords, s.PollInterval = number(client.MaxPollRecords), number(client.MaxPollInterval)
	s.SessionTimeout, s.Heartbeat = number(client.SessionTimeout), number(client.HeartbeatInterval)
	s.RequestTimeout = number(client.RequestTimeout)
	if s.JavaBefore(0, 10, 1) {
		s.PollInterval = s.SessionTimeout // no heartbeat thread yet, so the session limits a batch
	}
}
