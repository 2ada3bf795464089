package tuning

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// unlimited is the largest value that the Java client takes, and its way to say "no limit".
const unlimited = math.MaxInt32

func (c Client) isJava() bool { return c.Family == "" || c.Family == evidence.Java }

// javaBefore reports whether this is a Java client known to be older than a release.
func (c Client) javaBefore(release ...int) bool { return c.isJava() && c.before(release...) }

func (c Client) before(release ...int) bool {
	var version []int
	// A vendor's suffix, as in 2.4.1-mmr-1, ends the number.
	number, _, _ := strings.Cut(c.Version, "-")
	for part := range strings.SplitSeq(number, ".") {
		n, err := strconv.Atoi(part)
		if err != nil {
			break
		}
		version = append(version, n)
	}
	if len(version) == 0 {
		return false
	}
	return slices.Compare(append(version, 0, 0, 0), release) < 0
}

// name is the subject of a sentence about the client.
func (c Client) name() string {
	switch {
	case c.Family == evidence.Scala:
		return "the ZooKeeper-based consumer"
	case c.isJava() && c.Version != "":
		return "Java client " + c.Version
	case c.isJava():
		return "the Java client"
	}
	return string(c.Family)
}

// limitKey names the setting that a batch must fit in, or is empty if the client has none.
func (c Client) limitKey() string {
	switch {
	case c.javaBefore(0, 10, 1), c.Family == evidence.KafkaJS:
		return SessionTimeout // These send no heartbeats while the handler runs.
	case c.has(MaxPollInterval):
		return MaxPollInterval
	}
	return ""
}

func (c Client) has(key string) bool {
	_, ok := c.Default(key)
	return ok
}

// Default returns the client's default for one of this package's settings, and false if the
// client has no such setting.
func (c Client) Default(key string) (int64, bool) {
	value, ok := c.defaults()[key]
	return value, ok
}

func (c Client) defaults() map[string]int64 {
	switch c.Family {
	case evidence.Scala:
		return nil
	case evidence.Librdkafka:
		if c.before(1, 7) {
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
	return c.javaDefaults()
}

func (c Client) javaDefaults() map[string]int64 {
	defaults := map[string]int64{
		MaxPollRecords: 500, MaxPollInterval: 300_000, SessionTimeout: 45_000, HeartbeatInterval: 3000, RequestTimeout: 30_000,
	}
	if c.before(3) {
		defaults[SessionTimeout] = 10_000
	}
	if c.before(2) {
		defaults[RequestTimeout] = 305_000
	}
	if c.Framework == evidence.Streams {
		defaults[MaxPollRecords] = 1000
		if c.before(2, 3) && !c.before(0, 10, 2, 1) {
			defaults[MaxPollInterval] = unlimited
		}
	}
	if c.before(0, 10, 1) {
		defaults[MaxPollRecords], defaults[SessionTimeout], defaults[RequestTimeout] = unlimited, 30_000, 40_000
		delete(defaults, MaxPollInterval)
	}
	if c.before(0, 10) {
		delete(defaults, MaxPollRecords)
	}
	return defaults
}

// setting is the value that the group ran with. It is zero if the client has no such setting.
func (in Input) setting(key string) Value {
	fallback, exists := in.Client.Default(key)
	if !exists {
		return Value{}
	}
	if value := in.Settings[key]; value.Number > 0 {
		return value
	}
	// librdkafka does not start with a session longer than its interval, so one that ran had none.
	if key == SessionTimeout && in.Client.Family == evidence.Librdkafka {
		fallback = min(fallback, in.setting(MaxPollInterval).Number)
	}
	return Value{Number: fallback, Provenance: diagnosis.Assumed}
}

// records is the most that one poll returns. Clients without the setting hand over one at a time.
func (in Input) records() int64 { return max(in.setting(MaxPollRecords).Number, 1) }

// limit is how long a batch may take.
func (in Input) limit() time.Duration { return in.setting(in.Client.limitKey()).duration() }

func (v Value) duration() time.Duration { return time.Duration(v.Number) * time.Millisecond }
