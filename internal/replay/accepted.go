package replay

import (
	"fmt"
	"slices"

	"github.com/lagmortem/lagmortem/analyze"
	"github.com/lagmortem/lagmortem/analyze/diagnosis"
)

// allowingFor drops from an accepted expectation what a release that knows more may rightly change, and says what that was.
func (g Group) allowingFor(found Group) (relaxed Group, notes []string) {
	if GivesWay(found.Cause, g.Cause) {
		note := fmt.Sprintf("group %q: %s is now known more exactly, as %s", g.Group, g.Cause, found.Cause)
		return Group{Group: g.Group, Cause: found.Cause}, []string{note} // the other fields were of the general finding
	}
	symptoms := explanationOf(g.Cause).Symptoms
	g.Also = slices.DeleteFunc(slices.Clone(g.Also), func(cause diagnosis.Cause) bool {
		dropped := slices.Contains(symptoms, cause) && !slices.Contains(found.Also, cause)
		if dropped {
			notes = append(notes, fmt.Sprintf("group %q: the symptom %s is no longer listed", g.Group, cause))
		}
		return dropped
	})
	return g, notes
}

// GivesWay reports whether exact becomes general, in any number of steps, as evidence is taken away.
func GivesWay(exact, general diagnosis.Cause) bool {
	if general == diagnosis.Inconclusive {
		return exact != general
	}
	return slices.ContainsFunc(explanationOf(exact).GivesWayTo, func(next diagnosis.Cause) bool {
		return next == general || GivesWay(next, general)
	})
}

func explanationOf(cause diagnosis.Cause) diagnosis.Explanation {
	for _, explanation := range analyze.Causes() {
		if explanation.Cause == cause {
			return explanation
		}
	}
	return diagnosis.Explanation{}
}
