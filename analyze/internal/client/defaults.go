package client

import (
	"cmp"
	"math"
	"strings"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

// The settings that decide an eviction, under the Java client's names.
const (
	MaxPollRecords    = "max.poll.records"
	MaxPollInterval   = "max.poll.interval.ms"
	SessionTimeout    = "session.timeout.ms"
	HeartbeatInterval = "heartbeat.interval.ms"
	RequestTimeout    = "request.timeout.ms"
)

// Keys lists those settings in the order in which people look for them.
var Keys = []string{MaxPollRecords, MaxPollInterval, SessionTimeout, HeartbeatInterval, RequestTimeout}

// Unlimited is the largest value that the Java client takes, and its way to say "no limit".
const Unlimited = math.MaxInt32

// Spelling is one of the Keys as this client's users write it.
func (p Profile) Spelling(key string) string {
	switch {
	case p.Framework == evidence.Connect:
		return "consumer.override." + key
	case p.Family == evidence.KafkaPython:
		return strings.ReplaceAll(key, ".", "_")
	}
	return cmp.Or(ownNames[p.Family][key], key)
}

var ownNames = map[evidence.Client]map[string]string{
	evidence.KafkaJS: {SessionTimeout: "sessionTimeout", HeartbeatInterval: "heartbeatInterval"},
}

// Has reports whether the client has one of the Keys.
func (p Profile) Has(key string) bool {
	_, has := p.Default(key)
	return has
}

// Default returns the client's default for one of the Keys, and false if it has no such setting.
func (p Profile) Default(key string) (int64, bool) {
	value, has := p.defaults()[key]
	return value, has
}

func (p Profile) defaults() map[string]int64 {
	switch p.Family {
	case evidence.Scala:
		return nil
	case evidence.Librdkafka:
		if p.Version.Before(1, 7) {
			return map[string]int64{MaxPollInterval: 300_000, SessionTimeout: 10_000, HeartbeatInterval: 3000}
		}
		return map[string]int64{MaxPollInterval: 300_000, SessionTimeout: 45_000, HeartbeatInterval: 3000}
	case evidence.KafkaPython:
		return map[string]int64{MaxPollRecords: 500, MaxPollInterval: 300_000, SessionTimeout: 10_000, HeartbeatInterval: 3000}
	case evidence.KafkaJS:
		return map[string]int64{SessionTimeout: 30_000, HeartbeatInterval: 3000}
	case evidence.Sarama:
		return map[string]int64{SessionTimeout: 10_000, HeartbeatInterval: 3000}
	case evidence.FranzGo:
		return map[string]int64{SessionTimeout: 45_000, HeartbeatInterval: 3000}
	}
	return p.javaDefaults()
}

func (p Profile) javaDefaults() map[string]int64 {
	defaults := map[string]int64{
		MaxPollRecords: 500, MaxPollInterval: 300_000, SessionTimeout: 45_000, HeartbeatInterval: 3000, RequestTimeout: 30_000,
	}
	if p.Version.Before(3) {
		defaults[SessionTimeout] = 10_000
	}
	if p.Version.Before(2) {
		defaults[RequestTimeout] = 305_000
	}
	if p.Framework == evidence.Streams {
		defaults[MaxPollRecords] = 1000
		if p.Version.Before(2, 3) && p.Version.AtLeast(0, 10, 2) {
			defaults[MaxPollInterval] = Unlimited
		}
	}
	if p.Version.Before(0, 10, 1) {
		defaults[MaxPollRecords], defaults[SessionTimeout], defaults[RequestTimeout] = Unlimited, 30_000, 40_000
		delete(defaults, MaxPollInterval)
	}
	if p.Version.Before(0, 10) {
		delete(defaults, MaxPollRecords)
	}
	return defaults
}
