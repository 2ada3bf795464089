package replay

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/analyze"
	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/ingest"
	"github.com/lagmortem/lagmortem/internal/safefile"
)

// Result is how one incident fared.
type Result struct {
	Holds   bool
	Summary string   // a few words
	Details []string // a line each; for a result that does not hold, why
}

func failure(err error) Result { return Result{Summary: err.Error()} }

func (i Incident) diagnose() (*diagnosis.Diagnosis, error) {
	observed, err := ingest.Load(i.Evidence)
	if err != nil {
		return nil, err
	}
	return analyze.Run(observed), nil
}

// Check analyzes the incident again, and compares the verdict with its expectation.
func (i Incident) Check() Result {
	expected, err := i.Expectation()
	if err != nil {
		return failure(err)
	}
	found, err := i.diagnose()
	if err != nil {
		return failure(err)
	}
	differences, notes := expected.differences(found)
	if differences != nil {
		return Result{Summary: "the verdict is not the expected one", Details: differences}
	}
	return Result{Holds: true, Summary: expected.causes(), Details: notes}
}

func (e Expectation) causes() string {
	var causes []diagnosis.Cause
	for _, group := range e.Groups {
		causes = append(causes, group.Cause)
	}
	return sortedList(causes)
}

// Update makes today's verdict the expectation, unless that comes from an injected fault.
func (i Incident) Update() Result {
	earlier, err := i.Expectation()
	if err != nil && !errors.Is(err, errNoExpectation) {
		return failure(err)
	}
	if earlier.Origin.injected() {
		result := i.Check()
		if result.Details != nil {
			result.Summary = fmt.Sprintf(
				"not updated: the expectation is a fault that was injected (origin %q), so it is the verdict that is wrong", earlier.Origin)
		}
		return result
	}
	found, err := i.diagnose()
	if err != nil {
		return failure(err)
	}
	return i.accept(earlier, found)
}

func (i Incident) accept(earlier Expectation, found *diagnosis.Diagnosis) Result {
	accepted := Expectation{Format: Format, Origin: Accepted, Fault: earlier.Fault, LeastEvidence: earlier.LeastEvidence}
	for _, group := range found.Groups {
		described := describe(group)
		described.Confidence = "" // a later release may weigh the same evidence otherwise
		accepted.Groups = append(accepted.Groups, described)
	}
	slices.SortFunc(accepted.Groups, func(a, b Group) int { return strings.Compare(a.Group, b.Group) })
	text, err := accepted.Marshal()
	if err != nil {
		return failure(err)
	}
	if before, _ := earlier.Marshal(); bytes.Equal(before, text) {
		return Result{Holds: true, Summary: accepted.causes()}
	}
	if err := safefile.Write(safefile.Bytes(i.Expected, text)); err != nil {
		return failure(err)
	}
	result := Result{Holds: true, Summary: accepted.causes() + "; wrote " + i.Expected}
	if earlier.Groups != nil {
		differences, notes := earlier.differences(found)
		result.Details = append(differences, notes...)
	}
	return result
}
