// Package tuning works out which consumer settings would end an incident, whether the group can
// keep up afterwards, and whether other settings would have survived. All of it is arithmetic on
// an Input.
package tuning

import (
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/config"
	"github.com/lagmortem/lagmortem/internal/clients"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

// Input is what is known of one group's episode. Whatever is not known stays zero.
type Input struct {
	Group  string
	Remedy Remedy // the verdict's
	Client clients.Profile
	// Settings holds those that are known, by key. The client's defaults stand in for the rest.
	Settings   map[string]Value
	RecordTime RecordTime
	// LongestBatch is the longest measured time between two polls.
	LongestBatch time.Duration
	// LongestSilence is the longest measured time without a heartbeat, such as a pause.
	LongestSilence time.Duration
	Load           Load
}

// Value is a numeric setting. Durations are in milliseconds.
type Value struct {
	Number     int64
	Provenance diagnosis.Provenance
}

// RecordTime is how long one record keeps a consumer from its next poll.
type RecordTime struct {
	// Mean may be left 0 where there are Samples.
	Mean time.Duration
	// Samples holds the times of single records, where the evidence has them.
	Samples evidence.Histogram
	// IsBound means that a record takes at least Mean.
	IsBound bool
	// Source completes "from ...": "the application's timing lines", "--record-time".
	Source string
}

// Load is the work that the group has to do. Rates are in records a second.
type Load struct {
	Lag             evidence.Maybe[int64]
	LargestLag      int64 // of one partition
	ProduceRate     evidence.Maybe[float64]
	PeakProduceRate evidence.Maybe[float64]
	// ProduceRates are those of successive windows of about equal length. Where there are some,
	// they tell better than ProduceRate what is still to come.
	ProduceRates []float64
	// DrainTime is how long the backlog lasts at the pace at which it was seen to fall.
	DrainTime evidence.Maybe[time.Duration]

	// Recovered means that the group was seen to catch up, or to be on its way, after the trouble.
	Recovered bool
	// BestPace is the most that one member was seen to commit since the last evicted batch began.
	BestPace float64

	Consumers, Partitions int
	// MostKeptUp is the most partitions that one consumer owned without falling behind.
	MostKeptUp int
	// Shares splits the load by consumer, where owners are known. Without it the load is taken to be even.
	Shares []Share

	// RetentionLeft is the time until unread records are deleted, and Retention the topic's retention.ms if that is known.
	RetentionLeft evidence.Maybe[time.Duration]
	Retention     time.Duration
}

// Share is the load on one consumer.
type Share struct {
	Lag         int64
	ProduceRate float64
}

// setting is the value that the group ran with. It is zero if the client has no such setting.
func (in Input) setting(key string) Value {
	if !in.Client.Has(key) {
		return Value{}
	}
	if value := in.Settings[key]; value.Number > 0 {
		return value
	}
	fallback, _ := in.Client.Default(key)
	// A client that refuses a session longer than its interval, and ran, had none.
	if key == clients.SessionTimeout && in.Client.Traits().SessionWithinPollLimit {
		fallback = min(fallback, in.setting(clients.MaxPollInterval).Number)
	}
	return Value{Number: fallback, Provenance: diagnosis.Assumed}
}

// assumes reports whether the client has a setting, and the evidence neither states nor shows its value.
func (in Input) assumes(key string) bool { return in.setting(key).Provenance == diagnosis.Assumed }

// name is a setting as this client spells it.
func (in Input) name(key string) string { return in.Client.Spelling(key) }

// number is a setting's value in this client's unit.
func (in Input) number(key string, value int64) string {
	return human.Number(in.Client.InOwnUnit(key, value))
}

// mark qualifies a figure that rests on a setting, unless that was stated.
func (in Input) mark(key, text string) string { return config.Mark(in.setting(key).Provenance, text) }

// records is the most that one poll returns. Clients without the setting hand over one at a time.
func (in Input) records() int64 { return max(in.setting(clients.MaxPollRecords).Number, 1) }

// limit is how long a batch may take.
func (in Input) limit() time.Duration { return in.setting(in.Client.LimitKey()).duration() }

func (v Value) duration() time.Duration { return time.Duration(v.Number) * time.Millisecond }

func (v Value) stated() bool {
	return v.Provenance == diagnosis.Seen || v.Provenance == diagnosis.Given
}

// words is a time limit for "the ... allowed".
func (v Value) words() string {
	if v.stated() {
		return human.Duration(v.duration())
	}
	return string(v.Provenance) + " " + human.Duration(v.duration())
}
