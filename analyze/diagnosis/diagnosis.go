// Package diagnosis holds the result of an analysis. Its JSON form is what
// `lagmortem analyze --json` prints.
//
// All times are UTC. A number that is not known is a nil pointer, never 0.
// Strings are plain text and may quote the evidence, so they must be escaped
// wherever they are shown.
package diagnosis

import "time"

// Schema is the version of the JSON form.
const Schema = 1

// Diagnosis explains every consumer group in a body of evidence.
type Diagnosis struct {
	Schema   int      `json:"schema"`
	Groups   []Group  `json:"groups"` // worst first; never empty
	Sources  []Source `json:"sources"`
	Warnings []string `json:"warnings"` // about the evidence as a whole

	// BaselineSources are what a comparison's baseline was read from.
	BaselineSources []Source    `json:"baseline_sources,omitempty"`
	Postmortem      *Postmortem `json:"-"` // nil without people's notes
	// DisplayZone is the zone in which reports show times, as "Europe/Berlin" or "+02:00". The default is UTC.
	DisplayZone string `json:"-"`
}

// Group explains one consumer group.
type Group struct {
	Group   string  `json:"group"` // empty if the evidence names none
	Verdict Verdict `json:"verdict"`
	Impact  Impact  `json:"impact"`
	// Findings come chain by chain, the verdict's first, each led by its root.
	Findings []Finding `json:"findings"`
	// Story is the verdict's chain in order of cause and effect, from trigger to symptom.
	Story    []Step     `json:"story"`
	Actions  []Action   `json:"actions"` // most urgent first
	RuledOut []RuledOut `json:"ruled_out"`
	Missing  []Missing  `json:"missing"` // most telling first
	// Unexplained lists the episode's errors that no finding accounts for, the most telling first.
	Unexplained []Unexplained `json:"unexplained"`
	// Notes state what was assumed and how the evidence was read.
	Notes    []string  `json:"notes"`
	Tuning   Tuning    `json:"tuning"`
	Capacity *Capacity `json:"capacity"`

	Partitions []Partition `json:"partitions"` // as last seen, in order
	// Lag rolled up by owner, worst first.
	Members   []Owner `json:"members"`
	Processes []Owner `json:"processes"`
	Hosts     []Owner `json:"hosts"`

	Timeline   []Moment    `json:"timeline"`
	Comparison *Comparison `json:"comparison,omitempty"` // only against a baseline
	Charts     []Chart     `json:"-"`                    // most telling first
}

// Verdict is the root cause of a group's latest episode.
type Verdict struct {
	Cause      Cause      `json:"cause"`
	Title      string     `json:"title"` // the cause in a few plain words
	Confidence Confidence `json:"confidence"`
	Summary    string     `json:"summary"`
	Status     Status     `json:"status"`
	Window     Window     `json:"window"`
	// Candidates are the more exact causes that the evidence can't tell apart.
	Candidates []Cause `json:"candidates"`
}

// Window is a span of time. Either end is nil if the evidence has no times.
type Window struct {
	From *time.Time `json:"from"`
	To   *time.Time `json:"to"`
}

// Confidence says how well the evidence supports a finding.
type Confidence string

// The levels of confidence.
const (
	Confirmed Confidence = "confirmed" // proved, and backed by an independent source
	Likely    Confidence = "likely"
	Possible  Confidence = "possible"
)

// Status says where an episode stood when the evidence ends.
type Status string

// The states of an episode.
const (
	Ongoing    Status = "ongoing"
	Recovering Status = "recovering"
	Resolved   Status = "resolved"
	NoEpisode  Status = "none" // with a healthy or inconclusive verdict
)

// Impact is what an episode cost.
type Impact struct {
	Lag              *int64   `json:"lag"` // records, as last seen
	PeakLag          *int64   `json:"peak_lag"`
	LagSeconds       *float64 `json:"lag_seconds"` // age of the oldest uncommitted record
	DurationSeconds  *float64 `json:"duration_seconds"`
	Evictions        *int     `json:"evictions"`
	RebalanceSeconds *float64 `json:"rebalance_seconds"`
	Duplicates       *int64   `json:"duplicates"` // records processed more than once
	Lost             *int64   `json:"lost"`
	// Figures are the numbers above that are worth showing, worded for people.
	Figures []Figure `json:"figures"`
}

// Figure is a number with its meaning: "Backlog", "1,240 records", "and growing".
type Figure struct {
	Label string `json:"label"`
	Value string `json:"value"`
	Note  string `json:"note,omitempty"`
}

// Partition is one partition's position.
type Partition struct {
	Topic         string `json:"topic"`
	Partition     int32  `json:"partition"`
	Committed     *int64 `json:"committed"`
	HighWatermark *int64 `json:"high_watermark"`
	Lag           *int64 `json:"lag"`
	Member        string `json:"member"`
	Process       string `json:"process,omitempty"`
	Host          string `json:"host"`
}

// Owner is a member, process or host, with the lag of the partitions that it owns.
type Owner struct {
	Name       string `json:"name"`
	Host       string `json:"host"`
	Partitions int    `json:"partitions"`
	Lagging    int    `json:"lagging"` // how many of them are behind
	Lag        *int64 `json:"lag"`
}

// Moment is an entry of the timeline, with its repeats folded in.
type Moment struct {
	At       time.Time  `json:"at"`
	Until    *time.Time `json:"until,omitempty"` // of the last repeat
	Count    int        `json:"count"`
	Text     string     `json:"text"`
	Trouble  bool       `json:"trouble"`
	Evidence *Evidence  `json:"evidence,omitempty"`
	Note     int        `json:"-"` // numbers an event of people's notes, from 1
}

// Source says how much of one input was understood.
type Source struct {
	File     string   `json:"file"`
	Kind     string   `json:"kind"`
	Host     string   `json:"host,omitempty"`
	Records  int      `json:"records"` // in its own unit: dumps, tables, log records
	BadLines int      `json:"bad_lines"`
	Summary  string   `json:"summary"`
	TimeFrom string   `json:"time_from,omitempty"` // where its times came from
	Window   Window   `json:"window"`
	Failed   bool     `json:"failed,omitempty"`
	Warnings []string `json:"warnings"`
}
