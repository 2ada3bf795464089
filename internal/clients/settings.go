package clients

import (
	"cmp"
	"maps"
	"math"
)

// The settings that decide an eviction, under Kafka's own names.
const (
	MaxPollRecords    = "max.poll.records"
	MaxPollInterval   = "max.poll.interval.ms"
	SessionTimeout    = "session.timeout.ms"
	HeartbeatInterval = "heartbeat.interval.ms"
	// RebalanceTimeout is a setting only where there is no poll interval to stand for it.
	RebalanceTimeout = "rebalance.timeout.ms"
	RequestTimeout   = "request.timeout.ms"
)

// Keys lists those settings in the order in which people look for them.
var Keys = []string{MaxPollRecords, MaxPollInterval, SessionTimeout, HeartbeatInterval, RebalanceTimeout, RequestTimeout}

// Unlimited is the largest value that the protocol carries, and a client's way to say "no limit".
const Unlimited = math.MaxInt32

func (p Profile) defaults() map[string]int64 {
	values := map[string]int64{}
	for _, c := range []*client{p.library(), p.framework()} {
		if c.defaults != nil {
			c.defaults(p.Version, values)
		}
	}
	return values
}

// fixed is for defaults that no release has changed.
func fixed(defaults map[string]int64) func(Version, map[string]int64) {
	return func(_ Version, values map[string]int64) { maps.Copy(values, defaults) }
}

// Has reports whether the client has one of the Keys. An unknown one has those that most have, and those that its user sets.
func (p Profile) Has(key string) bool {
	_, has := p.defaults()[key]
	return has || !p.Known() && p.Written[key] != ""
}

// Default returns the client's default for one of the Keys, and false if it has no such setting or the default is not known.
func (p Profile) Default(key string) (int64, bool) {
	value := p.defaults()[key]
	return value, value > 0
}

// Scale is the default, or else a usual value by which to judge batches and quiet times. It is not for printing.
func (p Profile) Scale(key string) int64 {
	const zooKeeperSession = 6000
	value, known := p.Default(key)
	switch traits := p.Traits(); {
	case known && (key != MaxPollRecords || value != Unlimited):
		return value
	case key == MaxPollRecords && traits.PollsOneRecord:
		return 1
	case key == SessionTimeout && traits.UsesZooKeeper:
		return zooKeeperSession
	}
	return currentJavaDefaults[key] // what most consumers run with
}

// Most is the largest value that the client takes for one of the Keys.
func (p Profile) Most(key string) int64 {
	return cmp.Or(p.framework().most[key], p.library().most[key], Unlimited)
}

// Spelling is one of the Keys as the library names it.
func (p Profile) Spelling(key string) string {
	return cmp.Or(p.framework().spellings[key], p.library().spellings[key], key)
}

// HasPollLimit reports whether a member may lose its place for not polling in time.
func (p Profile) HasPollLimit() bool {
	// A client that can send heartbeats from within its handler does not have to poll.
	traits := p.Traits()
	return p.Has(MaxPollInterval) || traits.HeartbeatsStopInHandler && traits.KeepAlive == ""
}

// LimitKey names the setting that a batch must fit in, or is empty if the client has none.
func (p Profile) LimitKey() string {
	switch {
	case p.Traits().HeartbeatsStopInHandler:
		return SessionTimeout
	case p.Has(MaxPollInterval):
		return MaxPollInterval
	}
	return ""
}
