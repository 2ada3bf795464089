package facts

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/internal/clients"
	"github.com/lagmortem/lagmortem/internal/evidence"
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
	Quote      Quote
}

// Number is a numeric setting, which may be the client's default.
type Number struct {
	Value      int64
	Provenance diagnosis.Provenance
	Quote      Quote // empty if assumed
}

// Duration reads the number as milliseconds.
func (n Number) Duration() time.Duration { return time.Duration(n.Value) * time.Millisecond }

// Assumed reports whether no evidence gave the number.
func (n Number) Assumed() bool { return n.Provenance == diagnosis.Assumed }

// commitInterval is how often a working consumer commits, if its settings or framework tell. 0 is after every batch.
func (s Settings) commitInterval() (interval time.Duration, known bool) {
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
	interval, _ := s.commitInterval()
	return interval
}

func (s Settings) number(key string, fallback int64) Number {
	value := s.Values[key]
	if n, err := strconv.ParseInt(value.Text, 10, 64); err == nil && n > 0 {
		return Number{Value: n, Provenance: value.Provenance, Quote: value.Quote}
	}
	return Number{Value: fallback, Provenance: diagnosis.Assumed}
}

// settingsAt returns the settings in force at a time, or the latest if it is zero.
func (g *Group) settingsAt(at time.Time) Settings {
	s := Settings{Values: map[string]Value{}}
	files := Filter(g.seen.Settings, func(f evidence.Settings) bool { return f.Form != evidence.ConfigDump })
	slices.SortStableFunc(files, func(a, b evidence.Settings) int { return cmp.Compare(a.File, b.File) })
	for _, file := range files {
		for key, setting := range file.Values {
			s.Values[key] = settingValue(file, setting)
		}
	}
	applied := files
	if dump := g.configDumpAt("", at); dump != nil {
		applied = append(slices.Clone(files), *dump)
		for key, setting := range dump.Values {
			s.Values[key] = settingValue(*dump, setting)
		}
	}
	if s.Values[clients.MaxPollInterval].Text == "" && g.shownInterval.Text != "" {
		s.Values[clients.MaxPollInterval] = g.shownInterval
	}
	for _, e := range g.History {
		if e.Event.Limit > 0 && notAfter(e.At, at) && e.Is(evidence.PollTimeout) {
			s.Values[clients.MaxPollInterval] = Value{strconv.FormatInt(e.Event.Limit.Milliseconds(), 10), diagnosis.Seen, e.Quote()}
		}
	}
	s.Conflicts = conflicts(files, g.configDumpAt("", time.Time{}))
	g.identifyClient(&s, applied)
	s.applyDefaults()
	return s
}

func settingValue(from evidence.Settings, setting evidence.Setting) Value {
	value := Value{setting.Value, diagnosis.Given, Quote{from.File, setting.Line, setting.Text, evidence.KindSettings}}
	if from.Form == evidence.ConfigDump {
		value.Provenance, value.Quote.Kind = diagnosis.Seen, evidence.KindLog
	}
	return value
}

// configDumpAt is the last dump before a time, else the first after it. An
// empty stream stands for any.
func (g *Group) configDumpAt(stream string, at time.Time) *evidence.Settings {
	var best *evidence.Settings
	for i := range g.seen.Settings {
		dump := &g.seen.Settings[i]
		groupless := dump.Values["group.id"].Value == "null" // a Streams restore consumer, with settings of its own
		if dump.Form != evidence.ConfigDump || groupless || stream != "" && dump.Stream != stream {
			continue
		}
		if best == nil {
			best = dump
			continue
		}
		newer := inOrder(dump.At, best.At, dump.Origin, best.Origin) > 0
		// Move later while that stays before the time, and earlier while the best is after it.
		if newer && notAfter(dump.At, at) || !newer && !notAfter(best.At, at) {
			best = dump
		}
	}
	return best
}

func (g *Group) dumpedInterval(stream string, at time.Time) (time.Duration, bool) {
	dump := g.configDumpAt(stream, at)
	if dump == nil {
		return 0, false
	}
	ms, err := strconv.ParseInt(dump.Values[clients.MaxPollInterval].Value, 10, 32)
	return time.Duration(ms) * time.Millisecond, err == nil && ms > 0
}
