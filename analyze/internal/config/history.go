package config

import (
	"slices"
	"strconv"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/cite"
	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/internal/clients"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

// History holds the settings files and config dumps of the whole evidence, as settings can change at a restart.
type History struct {
	set *evidence.Set
	log *clientlog.Log
	// shownInterval is the max.poll.interval.ms that evictions show, where no setting was seen.
	shownInterval Number
	latest        Settings
}

// Read gathers the settings. The notes say what was inferred.
func Read(set *evidence.Set, log *clientlog.Log) (history *History, notes []string) {
	history = &History{set: set, log: log}
	history.latest = history.At(time.Time{})
	if history.shownInterval, notes = inferInterval(history.latest, log); history.shownInterval.Value > 0 {
		history.latest = history.At(time.Time{})
	}
	return history, notes
}

// Latest returns the settings in force at the end of the evidence.
func (h *History) Latest() Settings { return h.latest }

// At returns the settings in force at a time, or the latest if it is zero.
func (h *History) At(at time.Time) Settings {
	s := Settings{Values: map[string]Value{}}
	files := lists.Filter(h.set.Settings, func(f evidence.Settings) bool { return f.Form != evidence.ConfigDump })
	slices.SortStableFunc(files, func(a, b evidence.Settings) int { return a.CompareFile(&b.Origin) })
	for _, file := range files {
		for key, setting := range file.Values {
			s.Values[key] = settingValue(file, setting)
		}
	}
	applied := files
	if dump := h.configDumpAt("", at); dump != nil {
		applied = append(slices.Clone(files), *dump)
		for key, setting := range dump.Values {
			s.Values[key] = settingValue(*dump, setting)
		}
	}
	for _, e := range h.log.History {
		if e.Limit > 0 && timespan.NotAfter(e.At, at) && e.Is(evidence.PollTimeout) {
			s.Values[clients.MaxPollInterval] = seenIn(e, e.Limit)
		}
	}
	s.Conflicts = conflicts(files, h.configDumpAt("", time.Time{}))
	h.identifyClient(&s, applied)
	s.applyDefaults()
	if s.PollInterval.Assumed() && h.shownInterval.Value > 0 {
		s.PollInterval = h.shownInterval
	}
	return s
}

func settingValue(from evidence.Settings, setting evidence.Setting) Value {
	line := cite.Quote{File: from.File, Line: setting.Line, Text: setting.Text, Kind: evidence.KindSettings}
	value := Value{Text: setting.Value, Provenance: diagnosis.Given, Quote: line}
	if from.Form == evidence.ConfigDump {
		value.Provenance, value.Quote.Kind = diagnosis.Seen, evidence.KindLog
	}
	return value
}

// seenIn is a time limit that a log line shows.
func seenIn(e *clientlog.Event, limit time.Duration) Value {
	return Value{Text: strconv.FormatInt(limit.Milliseconds(), 10), Provenance: diagnosis.Seen, Quote: e.Quote()}
}

// configDumpAt is the last dump before a time, else the first after it. An empty stream stands for any.
func (h *History) configDumpAt(stream string, at time.Time) *evidence.Settings {
	var best *evidence.Settings
	for i := range h.set.Settings {
		dump := &h.set.Settings[i]
		groupless := dump.Values["group.id"].Value == "null" // a Streams restore consumer, with settings of its own
		otherProcess := stream != "" && dump.Stream != stream
		if dump.Form != evidence.ConfigDump || groupless || otherProcess {
			continue
		}
		if best == nil || appliesBetter(dump, best, at) {
			best = dump
		}
	}
	return best
}

// appliesBetter prefers a later dump while that stays before the time, and an earlier one while the best is after it.
func appliesBetter(dump, best *evidence.Settings, at time.Time) bool {
	if cite.InOrder(dump.At, best.At, dump.Origin, best.Origin) > 0 {
		return timespan.NotAfter(dump.At, at)
	}
	return !timespan.NotAfter(best.At, at)
}

// DumpedInterval is the max.poll.interval.ms that one process logged that it ran with at a time.
func (h *History) DumpedInterval(stream string, at time.Time) (time.Duration, bool) {
	dump := h.configDumpAt(stream, at)
	if dump == nil {
		return 0, false
	}
	ms, err := strconv.ParseInt(dump.Values[clients.MaxPollInterval].Value, 10, 32)
	return time.Duration(ms) * time.Millisecond, err == nil && ms > 0
}
