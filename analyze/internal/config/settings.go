// Package config works out which client a group's members run, and the settings that they ran with.
package config

import (
	"strconv"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/cite"
	"github.com/lagmortem/lagmortem/internal/clients"
	"github.com/lagmortem/lagmortem/internal/human"
)

// The sessions that brokers allow by default.
const (
	ShortestSession = 6 * time.Second
	LongestSession  = 30 * time.Minute
)

// Settings are those that the consumers ran with during the episode.
type Settings struct {
	clients.Profile

	PollRecords    Number
	PollInterval   Number // this and the following in milliseconds
	SessionTimeout Number
	Heartbeat      Number
	RequestTimeout Number

	// Values holds every key that was seen or given; a config dump wins over a file.
	Values map[string]Value
	// Conflicts are settings in a file that never took effect.
	Conflicts []Conflict
}

// Value is a setting and where it was read.
type Value struct {
	Text       string
	Provenance diagnosis.Provenance
	Quote      cite.Quote
}

// Number is a numeric setting, which may be the client's default.
type Number struct {
	Value      int64
	Provenance diagnosis.Provenance
	Quote      cite.Quote // empty for a default
}

// Duration reads the number as milliseconds.
func (n Number) Duration() time.Duration { return time.Duration(n.Value) * time.Millisecond }

// Assumed reports whether the evidence neither states nor shows the number.
func (n Number) Assumed() bool { return n.Provenance == diagnosis.Assumed }

// Mark qualifies the wording of the number, or of a figure that rests on it, unless a log or the user stated it.
func (n Number) Mark(text string) string { return Mark(n.Provenance, text) }

// Mark words a figure by how it is known: "20 s", "about 21 s" or "an assumed 300 s".
func Mark(provenance diagnosis.Provenance, text string) string {
	switch provenance {
	case diagnosis.Measured:
		return "about " + text
	case diagnosis.Assumed:
		return "an assumed " + text
	}
	return text
}

// LimitWords words the limit of a batch. One that differs from PollInterval was stated by its own process.
func (s Settings) LimitWords(limit time.Duration) string {
	if limit != s.PollInterval.Duration() {
		return human.Duration(limit)
	}
	return s.PollInterval.Mark(human.Duration(limit))
}

// Numbers holds the settings that decide an eviction, by Kafka's keys.
func (s Settings) Numbers() map[string]Number {
	return map[string]Number{
		clients.MaxPollRecords: s.PollRecords, clients.MaxPollInterval: s.PollInterval,
		clients.SessionTimeout: s.SessionTimeout, clients.HeartbeatInterval: s.Heartbeat, clients.RequestTimeout: s.RequestTimeout,
	}
}

// CommitInterval is how often a working consumer commits, if its settings or framework tell. 0 is after every batch.
func (s Settings) CommitInterval() (interval time.Duration, known bool) {
	habit, automatic := s.Commits(), s.Values["enable.auto.commit"].Text
	switch {
	case habit.Always, automatic == "true":
		return s.number(habit.Key, habit.Interval.Milliseconds()).Duration(), true
	case habit.EachBatch, automatic == "false":
		return 0, habit.EachBatch && automatic == "false"
	}
	return s.number(habit.Key, habit.Interval.Milliseconds()).Duration(), false
}

// CommitPeriod is how long handled records may stay uncommitted: 0 where each batch is committed.
func (s Settings) CommitPeriod() time.Duration {
	interval, _ := s.CommitInterval()
	return interval
}

func (s Settings) number(key string, fallback int64) Number {
	value := s.Values[key]
	if n, err := strconv.ParseInt(value.Text, 10, 64); err == nil && n > 0 {
		return Number{Value: n, Provenance: value.Provenance, Quote: value.Quote}
	}
	return Number{Value: fallback, Provenance: diagnosis.Assumed}
}
