package diagnosis

// Tuning says whether consumer settings will help, and which.
type Tuning struct {
	Helps   bool   `json:"helps"`
	Summary string `json:"summary"`

	RecordTimeMS     *float64 `json:"record_time_ms"`
	RecordTimeSource string   `json:"record_time_source,omitempty"`
	// RecordTimeIsBound means that a record takes at least RecordTimeMS.
	RecordTimeIsBound bool `json:"record_time_is_bound,omitempty"`

	Settings map[string]Setting `json:"settings"` // by Kafka's key
	// Arithmetic shows the working, a line a step.
	Arithmetic []string `json:"arithmetic"`
	// Caveats are second choices with their price, and common advice that does nothing here.
	Caveats []string `json:"caveats"`
	Snippet *Snippet `json:"snippet,omitempty"`
}

// Setting is a consumer setting, as it is and as it should be.
type Setting struct {
	// Name is the key to set, as this application writes it. It is empty if that key takes another unit.
	Name    string `json:"name,omitempty"`
	Current *int64 `json:"current"`
	// Recommended is nil where tuning does not help.
	Recommended *int64     `json:"recommended"`
	Provenance  Provenance `json:"provenance"` // of Current
	// Pinned means that Current is assumed, and that the advice rests on it and so sets it.
	Pinned bool `json:"pinned,omitempty"`
}

// Provenance says where a number came from.
type Provenance string

// The provenances.
const (
	Seen     Provenance = "seen"     // in what the client logged
	Given    Provenance = "given"    // in a settings file or a flag
	Measured Provenance = "measured" // from what the consumers did, so it may be a little off
	Assumed  Provenance = "assumed"  // the client's default, or the most that the evidence allows
)

// Snippet is advice that is ready to paste.
type Snippet struct {
	Title    string `json:"title"`    // "application.yml"
	Language string `json:"language"` // "properties", "yaml", "json"
	Text     string `json:"text"`
}

// Capacity says whether the group can keep up once it works without interruption.
// Rates are in records a second.
type Capacity struct {
	Summary string `json:"summary"`
	KeepsUp *bool  `json:"keeps_up"`

	ProduceRate     *float64 `json:"produce_rate"`
	PeakProduceRate *float64 `json:"peak_produce_rate"`
	ConsumerRate    *float64 `json:"consumer_rate"` // of one consumer

	Consumers        *int `json:"consumers"`
	ConsumersNeeded  *int `json:"consumers_needed"`
	Partitions       *int `json:"partitions"`
	PartitionsNeeded *int `json:"partitions_needed"`
	// NeededIsBound means that at most that many are needed.
	NeededIsBound bool `json:"needed_is_bound,omitempty"`

	EnoughRecordTimeMS *float64 `json:"enough_record_time_ms"`
	DrainSeconds       *float64 `json:"drain_seconds"`
	RetentionSeconds   *float64 `json:"retention_seconds"` // until unread records are deleted

	Figures []Figure `json:"figures"` // the above, worded for people
}

// Comparison says whether a fix worked.
type Comparison struct {
	Fixed         *bool    `json:"fixed"` // nil if the later evidence can't say
	Summary       string   `json:"summary"`
	BaselineCause Cause    `json:"baseline_cause"`
	Changes       []Change `json:"changes"`
	// Baseline is the incident that the fix was for, in the past tense. It is nil if the baseline was healthy.
	Baseline *Group `json:"baseline,omitempty"`
}

// Change is a figure or a setting, before and after.
type Change struct {
	Label  string `json:"label"`
	Before string `json:"before"`
	After  string `json:"after"`
}

// Rehearsal says whether other settings would have survived a group's incident.
type Rehearsal struct {
	Group      string   `json:"group"`
	Outcome    Outcome  `json:"outcome"`
	Summary    string   `json:"summary"`
	BatchMS    *float64 `json:"batch_ms"` // the longest batch under those settings
	LimitMS    *float64 `json:"limit_ms"`
	Arithmetic []string `json:"arithmetic"`
}

// Outcome is the answer of a Rehearsal.
type Outcome string

// The outcomes of a rehearsal.
const (
	Survives       Outcome = "survives"
	EvictedAgain   Outcome = "evicted-again"
	NoSettingHelps Outcome = "no-setting-helps"
	CannotTell     Outcome = "cannot-tell"
)
