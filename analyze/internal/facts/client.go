package facts

import (
	"cmp"
	"math"
	"strings"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

func (g *Group) identifyClient(s *Settings) {
	for _, e := range g.History {
		// Java's wording is borrowed by other clients, so any other name wins.
		if e.Client != "" && e.Client != evidence.Broker && (s.Client == "" || s.Client == evidence.Java) {
			s.Client = e.Client
		}
		s.Framework = cmp.Or(s.Framework, e.Framework)
		if e.Is(evidence.ClientStarted) && e.Client != evidence.Broker {
			s.Version = cmp.Or(parseVersion(e.Detail), s.Version)
		}
	}
	for i := range g.seen.Snapshots {
		snapshot := &g.seen.Snapshots[i]
		if s.Protocol == "" || s.Protocol == evidence.ProtocolZooKeeper {
			s.Protocol = cmp.Or(snapshot.Protocol, s.Protocol)
		}
		if len(snapshot.Offsets) > 0 {
			s.Client = cmp.Or(s.Client, defaultClientIDs[snapshot.Offsets[0].ClientID])
			s.Framework = cmp.Or(s.Framework, frameworkOfClientID(snapshot.Offsets[0].ClientID))
		}
	}
	if strings.EqualFold(s.Values["group.protocol"].Text, "consumer") {
		s.Protocol = evidence.ProtocolConsumer
	}
	if s.Protocol == evidence.ProtocolZooKeeper {
		s.Client = evidence.Scala
	}
	if s.Form == evidence.SpringProperties || s.Form == evidence.SpringYAML {
		s.Framework = evidence.Spring
	}
	s.Framework = cmp.Or(s.Framework, frameworkOfClientID(s.Values["client.id"].Text), g.frameworkOfThreads())
	s.Client = cmp.Or(s.Client, evidence.Java)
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
			if springThreadName.MatchString(thread) {
				return evidence.Spring
			}
		}
	}
	for i := range g.seen.Dumps {
		for _, thread := range g.seen.Dumps[i].Threads {
			if springThreadName.MatchString(thread.Name) && len(thread.Frames) > 0 {
				return evidence.Spring
			}
		}
	}
	return ""
}

func (s *Settings) applyDefaults() {
	records, interval, session, request := int64(500), int64(300_000), int64(45_000), int64(30_000)
	switch {
	case s.Client == evidence.Librdkafka:
		records = 1 // it hands over one message a poll
	case s.Client == evidence.KafkaJS:
		session = 30_000
	case s.Client == evidence.Scala:
		session = 6_000
	case s.Client == evidence.Sarama, s.Client == evidence.KafkaPython:
		session = 10_000
	case s.Version.Before(Version{0, 10, 1}):
		session, request = 30_000, 40_000
	case s.Version.Before(Version{2}):
		session, request = 10_000, 305_000
	case s.Version.Before(Version{3}):
		session = 10_000
	}
	if s.Framework == evidence.Streams {
		records = 1000
		if s.Version.Before(Version{2, 3}) {
			interval = math.MaxInt32
		}
	}
	s.PollRecords = s.number("max.poll.records", records)
	s.PollInterval = s.number("max.poll.interval.ms", interval)
	s.SessionTimeout = s.number("session.timeout.ms", session)
	s.Heartbeat = s.number("heartbeat.interval.ms", 3_000)
	s.RequestTimeout = s.number("request.timeout.ms", request)
	if s.Client == evidence.Java && s.Version.Before(Version{0, 10, 1}) {
		s.PollInterval = s.SessionTimeout // no heartbeat thread yet, so the session limits a batch
	}
}
