// Package tuning works out which consumer settings would end an incident, whether the group can
// keep up afterwards, and whether other settings would have survived. All of it is arithmetic on
// an Input.
package tuning

import (
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// The settings that advice is about, under the Java client's names.
const (
	MaxPollRecords    = "max.poll.records"
	MaxPollInterval   = "max.poll.interval.ms"
	SessionTimeout    = "session.timeout.ms"
	HeartbeatInterval = "heartbeat.interval.ms"
	RequestTimeout    = "request.timeout.ms"
)

// Input is what is known of one group's episode. Whatever is not known stays zero.
type Input struct {
	Group  string
	Cause  diagnosis.Cause // the verdict
	Client Client
	// Settings holds those that are known, by key. The client's defaults stand in for the rest.
	Settings   map[string]Value
	RecordTime RecordTime
	// LongestBatch is the longest measured time between two polls.
	LongestBatch time.Duration
	// LongestSilence is the longest measured time without a heartbeat, such as a pause.
	LongestSilence time.Duration
	Load           Load
}

// Client is the library that the group's members run.
type Client struct {
	Family    evidence.Client // unknown is taken for Java
	Framework evidence.Framework
	Version   string                // of the Kafka client, "2.8.1"; unknown is taken for a current one
	Form      evidence.SettingsForm // of the settings file, if one was given
	// NewProtocol means group.protocol=consumer (KIP-848).
	NewProtocol bool
}

// Value is a numeric setting. Durations are in milliseconds.
type Value struct {
	Number     int64
	Provenance diagnosis.Provenance
}

// RecordTime is how long the handler takes over one record.
type RecordTime struct {
	// Mean may be left 0 where there are Samples.
	Mean time.Duration
	// Samples holds the times of single records, where the evidence has them.
	Samples evidence.Histogram
	// IsBound means that a record takes at least Mean.
	IsBound bool
	// Source completes "from ...": "the application's timing lines", "--record-time".
	Source string

	// BatchCost is a fixed cost of each batch.
	BatchCost time.Duration
	// Workers share one poll's batch. Listener concurrency does not count, and 0 means 1.
	Workers int
}

// Load is the work that the group has to do. Rates are in records a second.
type Load struct {
	Lag             evidence.Maybe[int64]
	ProduceRate     evidence.Maybe[float64]
	PeakProduceRate evidence.Maybe[float64]
	// ProduceRates are those of successive windows of about equal length. Where there are some,
	// they tell better than ProduceRate what is still to come.
	ProduceRates []float64
	// ConsumeRate is how fast the group's offsets moved at the end of the evidence.
	ConsumeRate evidence.Maybe[float64]
	// CatchUpRate is the rate of one consumer that had a backlog and nothing else holding it back.
	CatchUpRate evidence.Maybe[float64]

	Consumers, Partitions int
	// MostKeptUp is the most partitions that one consumer owned without falling behind.
	MostKeptUp int
	// Shares splits the load by consumer, where owners are known. Without it the load is taken to be even.
	Shares []Share

	// Retention is the topic's retention.ms, and LagAge the age of the oldest unread record.
	Retention, LagAge time.Duration
}

// Share is the load on one consumer.
type Share struct {
	Lag         int64
	ProduceRate float64
}
