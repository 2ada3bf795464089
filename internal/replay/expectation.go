// Package replay checks past incidents against the verdicts that they are expected to get.
package replay

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
)

// Format is the version of the expectation file.
const Format = 1

// Expectation is the content of NAME.expected.json. It holds causes and places, never wording.
type Expectation struct {
	Format int     `json:"format"`
	Origin Origin  `json:"origin"`
	Fault  string  `json:"fault,omitempty"` // what was injected, or what happened
	Groups []Group `json:"groups"`
	// LeastEvidence lists the kinds of source that must be enough for the exact cause.
	LeastEvidence []string `json:"least_evidence,omitempty"`
}

// Origin says who decided what is expected.
type Origin string

// The origins of an expectation.
const (
	Recorded    Origin = "recorded"    // a fault was injected into real software
	Constructed Origin = "constructed" // the evidence was written to show a fault
	Accepted    Origin = "accepted"    // a verdict was taken over by --update
)

// injected reports whether the expectation comes from a known fault, and so outranks any verdict.
func (o Origin) injected() bool { return o == Recorded || o == Constructed }

// Group is the expected verdict on one consumer group. A field that is left
// out is not checked. The places are those of the verdict's finding.
type Group struct {
	Group       string               `json:"group"`
	Cause       diagnosis.Cause      `json:"cause"`
	Confidence  diagnosis.Confidence `json:"confidence,omitempty"`
	Status      diagnosis.Status     `json:"status,omitempty"`
	Also        []diagnosis.Cause    `json:"also,omitempty"` // must be among the findings
	Partitions  []string             `json:"partitions,omitempty"`
	Hosts       []string             `json:"hosts,omitempty"`
	Frame       string               `json:"frame,omitempty"`
	WaitsOn     string               `json:"waits_on,omitempty"` // the kind
	Brokers     []int32              `json:"brokers,omitempty"`
	TuningHelps *bool                `json:"tuning_helps,omitempty"`
}

// ParseExpectation reads an expectation file. A misspelt field is an error,
// as it would otherwise switch a check off.
func ParseExpectation(text []byte) (Expectation, error) {
	var expected Expectation
	decoder := json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(text, []byte("\ufeff"))))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(&expected)
	if expected.Format > Format {
		return Expectation{}, fmt.Errorf("it has format %d, and this lagmortem reads format %d", expected.Format, Format)
	}
	if err != nil {
		return Expectation{}, fmt.Errorf("not a valid expectation: %w", err)
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return Expectation{}, errors.New("not a valid expectation: there is text after its closing brace")
	}
	return expected, expected.validate()
}

func (e Expectation) validate() error {
	if e.Origin != "" && e.Origin != Accepted && !e.Origin.injected() {
		return fmt.Errorf("origin %q is none of %s, %s and %s", e.Origin, Recorded, Constructed, Accepted)
	}
	if len(e.Groups) == 0 {
		return errors.New("it lists no group, so it would check nothing")
	}
	for _, group := range e.Groups {
		if group.Cause == "" {
			return fmt.Errorf("group %q has no cause", group.Group)
		}
	}
	return nil
}

// Marshal returns the file's text.
func (e Expectation) Marshal() ([]byte, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(e)
	return text.Bytes(), err
}
