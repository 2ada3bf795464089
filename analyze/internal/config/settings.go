// Package config works out which client a group's members run, and the settings that they ran with.
package config

import (
	"strconv"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/cite"
	"github.com/lagmortem/lagmortem/internal/clients"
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
	Quote      cite.Quote // empty if assumed
}

// Duration reads the number as milliseconds.
func (n Number) Duration() time.Duration { return time.Duration(n.Value) * time.Millisecond }

// Assumed reports whether no evidence gave the number.
func (n Number) Assumed() bool { return n.Provenance == diagnosis.Assumed }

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
