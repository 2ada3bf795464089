package format

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/plaintext"
)

// Result says how much of a part was understood.
type Result struct {
	Records  int    // in the format's own unit
	Unit     string // that unit, singular: "dump", "table", "sample"
	BadLines int
	Summary  string // more than the count, if there is more to say: "27 threads each, a deadlock of 2"
	Warnings []string
	// From and To are set if the part carries its own times, and AssumedZone if
	// those named no zone.
	From, To    time.Time
	AssumedZone bool
	Exporter    evidence.Exporter
}

// Cover widens the result's span to hold a time, unless that is unknown.
func (r *Result) Cover(at time.Time) {
	if at.IsZero() {
		return
	}
	if r.From.IsZero() || at.Before(r.From) {
		r.From = at
	}
	if at.After(r.To) {
		r.To = at
	}
}

// Skip counts a line that could not be read, and warns of the first.
func (r *Result) Skip(part Part, index int, line, why string) {
	if r.BadLines++; r.BadLines == 1 {
		r.Warnings = append(r.Warnings, fmt.Sprintf("line %d was not read, as %s: %s", part.FirstLine+index, why, Excerpt(line)))
	}
}

// Refuse is what Parse returns for a part in which nothing could be used. The
// warnings move into the error, as they say why.
func (r *Result) Refuse(what string) (Result, error) {
	return Result{BadLines: r.BadLines}, errors.New(strings.Join(append([]string{what}, r.Warnings...), "; "))
}

// Excerpt shortens a line for a message.
func Excerpt(line string) string {
	const longest = 160
	return plaintext.Clip(strings.Join(strings.Fields(line), " "), longest)
}

// Warn adds a warning, once.
func (r *Result) Warn(warning string) {
	const most = 20
	if len(r.Warnings) < most && !slices.Contains(r.Warnings, warning) {
		r.Warnings = append(r.Warnings, warning)
	}
}
