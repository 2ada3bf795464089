// Package rdstats reads the statistics that librdkafka hands its application
// every statistics.interval.ms. They name no group and cover one member's
// partitions only, so they give events and no table of offsets.
package rdstats

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/lagmortem/lagmortem/ingest/internal/read/format"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// Statistics detects only statistics that are printed over many lines. Those on one line each are left to the log reader.
var Statistics = format.Format{
	Name: "librdkafka statistics", Kind: evidence.KindLog,
	Detect: format.Matching(indentedKey, Mark), Parse: parse,
}

// Mark is in all statistics, and hardly anywhere else.
const Mark = "metadata_cache_cnt"

var (
	indentedKey = regexp.MustCompile(`(?m)^[ \t]*"` + Mark + `":`)
	start       = regexp.MustCompile(`\{\s*"name": ?"[^"]*#(?:consumer|producer)-\d+"`)
)

type statistics struct {
	Name    string            `json:"name"`
	Type    string            `json:"type"`
	Time    int64             `json:"time"`
	Brokers map[string]broker `json:"brokers,omitempty"`
	Topics  map[string]topic  `json:"topics,omitempty"`
}

type broker struct {
	ID       int32  `json:"nodeid"`
	Address  string `json:"nodename"`
	Throttle struct {
		LongestMS int64 `json:"max"`
	} `json:"throttle"`
}

type topic struct {
	Partitions map[string]partition `json:"partitions"`
}

// partition holds negative numbers for what is not known.
type partition struct {
	Number     int32  `json:"partition"`
	Leader     *int32 `json:"leader,omitempty"`
	Assigned   bool   `json:"desired"`
	FetchState string `json:"fetch_state"`
	Position   *int64 `json:"app_offset,omitempty"`
	Committed  *int64 `json:"committed_offset,omitempty"`
	End        *int64 `json:"hi_offset,omitempty"`
}

// In returns the statistics that a log's line holds, and whatever follows them, or "".
func In(line string) string {
	if found := start.FindStringIndex(line); found != nil && strings.Contains(line, Mark) {
		return line[found[0]:]
	}
	return ""
}

// Condense keeps of what In returned only what Parse reads.
func Condense(text string) (string, error) {
	var s statistics
	if err := json.NewDecoder(strings.NewReader(text)).Decode(&s); err != nil {
		return "", err
	}
	condensed, err := json.Marshal(s)
	return string(condensed), err
}

func parse(part format.Part, into *evidence.Set) (format.Result, error) {
	result := format.Result{Unit: "statistics sample"}
	var events []evidence.Event
	for _, document := range format.Documents(part, &result) {
		var s statistics
		if !document.Decode(part, &s, &result) || s.Type != "consumer" {
			continue
		}
		const lastSecond = 1 << 33 // in the year 2242
		sample := evidence.Event{Origin: part.Origin(document.Index, ""), Client: evidence.Librdkafka, ClientID: s.Name, Count: 1}
		if s.Time > 0 && s.Time < lastSecond {
			sample.At = time.Unix(s.Time, 0).UTC()
		}
		sample.Last = sample.At
		events = append(append(events, s.positions(sample)...), s.throttles(sample)...)
		result.Records++
		result.Cover(sample.At)
	}
	if result.Records == 0 {
		return result.Refuse("no consumer's statistics could be read")
	}
	into.Events = append(into.Events, events...)
	return result, nil
}

func (s *statistics) positions(e evidence.Event) (events []evidence.Event) {
	e.Kind = evidence.Position
	for _, name := range slices.Sorted(maps.Keys(s.Topics)) {
		for _, key := range slices.Sorted(maps.Keys(s.Topics[name].Partitions)) {
			p := s.Topics[name].Partitions[key]
			if !p.Assigned || p.Number < 0 {
				continue
			}
			e.Partitions, e.Detail = []evidence.Partition{{Topic: name, Number: p.Number}}, p.FetchState
			e.Offset, e.Commit, e.EndOffset, e.Broker = known(p.Position), known(p.Committed), known(p.End), known(p.Leader)
			e.Text = fmt.Sprintf("statistics of %s: app_offset=%s committed_offset=%s hi_offset=%s fetch_state=%s",
				e.Partitions[0], show(e.Offset), show(e.Commit), show(e.EndOffset), cmp.Or(p.FetchState, "unknown"))
			events = append(events, e)
		}
	}
	return events
}

func (s *statistics) throttles(e evidence.Event) (events []evidence.Event) {
	const longestMS = 1 << 40 // more would overflow a Duration
	e.Kind = evidence.Throttled
	for _, name := range slices.Sorted(maps.Keys(s.Brokers)) {
		if b := s.Brokers[name]; b.Throttle.LongestMS > 0 {
			e.Duration = time.Duration(min(b.Throttle.LongestMS, longestMS)) * time.Millisecond
			e.Broker, e.BrokerAddress = known(&b.ID), b.Address
			e.Text = fmt.Sprintf("statistics of broker %d: throttle max=%d", b.ID, b.Throttle.LongestMS)
			events = append(events, e)
		}
	}
	return events
}

// known treats librdkafka's negative numbers as unknown.
func known[T int32 | int64](value *T) evidence.Maybe[T] {
	if value == nil || *value < 0 {
		return evidence.Maybe[T]{}
	}
	return evidence.Known(*value)
}

func show(offset evidence.Maybe[int64]) string {
	if !offset.Known {
		return "none"
	}
	return fmt.Sprint(offset.Value)
}
