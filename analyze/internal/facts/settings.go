package facts

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// Settings are those that the consumers ran with during the episode.
type Settings struct {
	Client    evidence.Client // Java unless something says otherwise
	Framework evidence.Framework
	Version   Version
	Protocol  evidence.Protocol
	// Form is how the user writes settings; empty if no settings file was given.
	Form evidence.SettingsForm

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

// Conflict is a setting that was written one way while the client ran with another.
type Conflict struct {
	Key      string
	Written  Value
	Running  Value // empty if no config dump was seen
	Misspelt bool
}

// Version is a Kafka client's version as major, minor, patch. All zero means unknown.
type Version [3]int

// Known reports whether a log gave the version.
func (v Version) Known() bool { return v != Version{} }

// Before reports whether the version is known and older than other.
func (v Version) Before(other Version) bool { return v.Known() && slices.Compare(v[:], other[:]) < 0 }

func parseVersion(text string) Version {
	var v Version
	numbers, build, _ := strings.Cut(text, "-")
	for i, part := range strings.SplitN(numbers, ".", 4) {
		if i < len(v) {
			v[i], _ = strconv.Atoi(part)
		}
	}
	if build != "ccs" && build != "ce" {
		return v
	}
	// Confluent's builds have numbers of their own.
	switch {
	case v[0] == 5:
		return Version{2, v[1]}
	case v[0] == 6:
		return Version{2, 6 + v[1]}
	case v[0] > 6:
		return Version{v[0] - 4, v[1]}
	}
	return v
}

// HasPollLimit reports whether the client leaves its group when it is not polled.
func (s Settings) HasPollLimit() bool {
	switch s.Client {
	case evidence.Scala, evidence.KafkaJS, evidence.Sarama, evidence.FranzGo:
		return false
	}
	return true
}

// CommitInterval is how often a working consumer commits, if its settings or
// framework tell. Spring commits after every batch, so its interval is 0.
func (s Settings) CommitInterval() (interval time.Duration, known bool) {
	automatic := s.Values["enable.auto.commit"].Text == "true" || s.Client == evidence.Scala
	switch {
	case s.Framework == evidence.Streams:
		return s.number("commit.interval.ms", 30_000).Duration(), true
	case s.Framework == evidence.Connect:
		return time.Minute, true
	case s.Client == evidence.Scala:
		return s.number("auto.commit.interval.ms", 60_000).Duration(), true
	case automatic:
		return s.number("auto.commit.interval.ms", 5_000).Duration(), true
	}
	return 0, s.Framework == evidence.Spring && s.Values["enable.auto.commit"].Text == "false"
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
		s.Form = file.Form
		for key, setting := range file.Values {
			s.Values[key] = settingValue(file, setting)
		}
	}
	if dump := g.configDumpAt("", at); dump != nil {
		for key, setting := range dump.Values {
			s.Values[key] = settingValue(*dump, setting)
		}
	}
	for _, e := range g.History {
		if e.Event.Limit > 0 && (at.IsZero() || !e.At.After(at)) && e.Is(evidence.PollTimeout) {
			s.Values["max.poll.interval.ms"] = Value{strconv.FormatInt(e.Event.Limit.Milliseconds(), 10), diagnosis.Seen, e.Quote()}
		}
	}
	s.Conflicts = conflicts(files, g.configDumpAt("", time.Time{}))
	g.identifyClient(&s)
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
	applies := func(s *evidence.Settings) bool { return at.IsZero() || !s.At.After(at) }
	for i := range g.seen.Settings {
		dump := &g.seen.Settings[i]
		// A Streams restore consumer has no group, and settings of its own.
		if dump.Form != evidence.ConfigDump || stream != "" && dump.Stream != stream || dump.Values["group.id"].Value == "null" {
			continue
		}
		if best == nil {
			best = dump
			continue
		}
		newer := cmp.Or(dump.At.Compare(best.At), cmp.Compare(dump.File, best.File), cmp.Compare(dump.Line, best.Line)) > 0
		if applies(dump) && (newer || !applies(best)) || !applies(best) && !newer {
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
	ms, err := strconv.ParseInt(dump.Values["max.poll.interval.ms"].Value, 10, 32)
	return time.Duration(ms) * time.Millisecond, err == nil && ms > 0
}

// ComparedKeys are printed by a config dump just as people write them.
var ComparedKeys = []string{
	"auto.commit.interval.ms", "auto.offset.reset", "enable.auto.commit", "fetch.max.bytes", "fetch.max.wait.ms",
	"fetch.min.bytes", "heartbeat.interval.ms", "isolation.level", "max.partition.fetch.bytes",
	"max.poll.interval.ms", "max.poll.records", "request.timeout.ms", "session.timeout.ms",
}

func conflicts(files []evidence.Settings, dump *evidence.Settings) []Conflict {
	var found []Conflict
	for _, key := range ComparedKeys {
		var running Value
		if dump != nil && dump.Values[key].Value != "" {
			running = settingValue(*dump, dump.Values[key])
		}
		var written []Conflict
		for _, file := range files {
			if setting, set := file.Values[key]; set && running.Text != "" {
				written = append(written, Conflict{key, settingValue(file, setting), running, false})
			} else if setting, set := file.Ignored[key]; set {
				written = append(written, Conflict{key, settingValue(file, setting), running, true})
			}
		}
		// Of several files, such as one for each profile, one that agrees is enough.
		agrees := func(c Conflict) bool { return strings.EqualFold(c.Written.Text, running.Text) }
		if len(written) > 0 && !slices.ContainsFunc(written, agrees) {
			found = append(found, written[0])
		}
	}
	return found
}
