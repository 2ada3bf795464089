// Package client knows how Kafka's client libraries differ: which settings each has, and their defaults by version.
package client

import (
	"time"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

// Profile is the library that a group's members run, and how it is configured.
type Profile struct {
	Family    evidence.Client // unknown is taken for Java
	Framework evidence.Framework
	Version   Version // unknown is taken for a current one
	Protocol  evidence.Protocol
	// Form is how the user writes settings; empty if no settings file was given.
	Form evidence.SettingsForm
}

// IsJava reports whether this is Kafka's own Java consumer.
func (p Profile) IsJava() bool { return p.Family == "" || p.Family == evidence.Java }

// OnJVM reports whether thread dumps and GC figures can be had.
func (p Profile) OnJVM() bool { return p.IsJava() || p.Family == evidence.Scala }

// JavaBefore reports whether this is a Java client known to be older than a release.
func (p Profile) JavaBefore(release ...int) bool { return p.IsJava() && p.Version.Before(release...) }

// NewProtocol means group.protocol=consumer (KIP-848).
func (p Profile) NewProtocol() bool { return p.Protocol == evidence.ProtocolConsumer }

// Name is the subject of a sentence about the client.
func (p Profile) Name() string {
	switch {
	case p.Family == evidence.Scala:
		return "the ZooKeeper-based consumer"
	case p.IsJava() && p.Version.Known():
		return "Java client " + p.Version.String()
	case p.IsJava():
		return "the Java client"
	}
	return string(p.Family)
}

// HasPollLimit reports whether a member loses its place when it is not polled in time.
func (p Profile) HasPollLimit() bool { return p.IsJava() || p.Has(MaxPollInterval) }

// LimitKey names the setting that a batch must fit in, or is empty if the client has none.
func (p Profile) LimitKey() string {
	switch {
	case p.JavaBefore(0, 10, 1), p.Family == evidence.KafkaJS:
		return SessionTimeout // These send no heartbeats while the handler runs.
	case p.Has(MaxPollInterval):
		return MaxPollInterval
	}
	return ""
}

// LongestLimit is the most milliseconds that the client takes for its LimitKey.
func (p Profile) LongestLimit() int64 {
	if p.Family == evidence.Librdkafka {
		return (24 * time.Hour).Milliseconds()
	}
	return Unlimited
}
