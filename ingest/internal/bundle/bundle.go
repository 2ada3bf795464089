// Package bundle is the zip format that evidence travels in. A bundle holds
// what was observed, and never a conclusion. docs/bundle.md describes it.
package bundle

import (
	"io"
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/ingest/internal/packed"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// newestFormat is the newest version of the format that can be read.
const newestFormat = 2

// Bundle is a manifest together with the content of its entries.
type Bundle struct {
	Hints   Hints     `json:"hints"`
	Entries []Entry   `json:"entries"`
	Failed  []Failure `json:"failed,omitempty"`
	// LeftOut says what was dropped on purpose, in whole sentences.
	LeftOut []string `json:"left_out,omitempty"`
	// Redacted counts the secrets that were removed, by kind.
	Redacted map[string]int `json:"redacted,omitempty"`
	// AnonymizedWith tells the key that the stand-ins came from, without giving it away.
	AnonymizedWith string `json:"anonymized_with,omitempty"`
}

// format is the oldest version that can hold the bundle, so that as many releases as possible open it.
func (b *Bundle) format() int {
	if slices.ContainsFunc(b.Entries, func(entry Entry) bool { return entry.Form == Parsed }) {
		return 2
	}
	return 1
}

// Hold gives every entry its Data.
func (b *Bundle) Hold() (err error) {
	for i := range b.Entries {
		if entry := &b.Entries[i]; entry.Produce != nil {
			if entry.Data, err = packed.Written(entry.Produce); err != nil {
				return err
			}
			entry.Produce = nil
		}
	}
	return nil
}

// ThinnedSentence starts the sentence of LeftOut that lists the thinned entries.
const ThinnedSentence = "To meet a size limit, repeats were thinned or stored once in "

// Hints are what the user said because the files don't.
type Hints struct {
	Since        time.Time `json:"since,omitzero"`
	Until        time.Time `json:"until,omitzero"`
	RecordTimeMS float64   `json:"record_time_ms,omitempty"`
	LinkSpeed    float64   `json:"link_bits_per_second,omitempty"`
}

// Form says how an entry's data is written.
type Form string

// The forms of an entry.
const (
	Text         Form = "text"         // as the user had it, redacted, with every line at its number
	Settings     Form = "settings"     // text that the user named as the consumer's settings
	Log          Form = "log"          // JSON Lines: what the reducer kept
	Live         Form = "live"         // JSON Lines: samples of a live source
	Observations Form = "observations" // JSON Lines: parsed evidence of format 1, which package v1 reads
	Parsed       Form = "parsed"       // JSON Lines: parsed evidence, after anonymizing or thinning; see package v2
)

// Entry is the evidence from one file or one live source.
type Entry struct {
	Form   Form                  `json:"form"`
	Kinds  []evidence.SourceKind `json:"kinds"`
	Origin string                `json:"origin"` // the name under which reports quote it
	// Rank, from 1, is where the real name sorted among the files, if Origin is a stand-in.
	Rank int    `json:"rank,omitempty"`
	Host string `json:"host,omitempty"`
	// HostGiven means that Host outranks the prompts inside the entry.
	HostGiven bool `json:"host_given,omitempty"`
	PID       int  `json:"pid,omitempty"`
	// FirstLine and Command place a log that was printed inside a transcript.
	FirstLine int    `json:"first_line,omitempty"`
	Command   string `json:"command,omitempty"`
	// Zone is that of times that name none. Empty means that UTC is assumed.
	Zone string `json:"timezone,omitempty"`
	// Modified is kept only where the entry has no better time.
	Modified time.Time `json:"modified,omitzero"`
	// Taken is the exact time of text that was captured live.
	Taken    time.Time `json:"taken,omitzero"`
	From     time.Time `json:"from,omitzero"`
	To       time.Time `json:"to,omitzero"`
	Warnings []string  `json:"warnings,omitempty"`

	Data packed.Text `json:"-"`
	// Produce, if set, writes the data, which is then not held. A bundle with such entries can only be written, or be given to Hold.
	Produce func(io.Writer) error `json:"-"`
	// Tables spares anonymizing a second parse of the largest kind of entry.
	Tables *ParsedTables `json:"-"`
}

// ParsedTables is the evidence of data that holds only snapshots of groups. Keeping it costs
// little, as it shares their rows with the merged evidence.
type ParsedTables struct {
	Data packed.Text
	Set  *evidence.Set
}

// Failure is a source from which nothing could be gathered.
type Failure struct {
	Origin string              `json:"origin"`
	Kind   evidence.SourceKind `json:"kind"`
	Host   string              `json:"host,omitempty"`
	Reason string              `json:"reason"`
}
