package replay

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
)

// differences lists, a line each, where a diagnosis departs from the expectation. Notes are departures that it allows.
func (e Expectation) differences(found *diagnosis.Diagnosis) (differences, notes []string) {
	var names []string
	for _, group := range found.Groups {
		names = append(names, fmt.Sprintf("%q", group.Group))
		listed := slices.ContainsFunc(e.Groups, func(expected Group) bool { return expected.Group == group.Group })
		if cause := group.Verdict.Cause; !listed && cause != diagnosis.Healthy && cause != diagnosis.Inconclusive {
			differences = append(differences, fmt.Sprintf("group %q: not expected, found with cause %s", group.Group, cause))
		}
	}
	for _, expected := range e.Groups {
		at := slices.IndexFunc(found.Groups, func(group diagnosis.Group) bool { return group.Group == expected.Group })
		if at < 0 {
			present := strings.Join(names, ", ")
			differences = append(differences, fmt.Sprintf("group %q: expected, but the evidence has only %s", expected.Group, present))
			continue
		}
		got := describe(found.Groups[at])
		if e.Origin == Accepted {
			var allowed []string
			expected, allowed = expected.allowingFor(got)
			notes = append(notes, allowed...)
		}
		differences = append(differences, expected.differences(got)...)
	}
	return differences, notes
}

func (g Group) differences(found Group) []string {
	var differences []string
	check := func(field, want, got string) {
		if want != "" && want != got {
			differences = append(differences, fmt.Sprintf("group %q: %s: expected %s, found %s", g.Group, field, want, cmp.Or(got, "none")))
		}
	}
	check("cause", string(g.Cause), string(found.Cause))
	if differences != nil {
		return differences // the rest follows from that
	}
	check("confidence", string(g.Confidence), string(found.Confidence))
	check("status", string(g.Status), string(found.Status))
	for _, cause := range g.Also {
		if cause != found.Cause && !slices.Contains(found.Also, cause) {
			check("other findings", string(cause), sortedList(found.Also))
		}
	}
	// An empty list is checked too; only one that is left out is not.
	checkList := func(field string, want, got []string) {
		if want != nil {
			check(field, cmp.Or(sortedList(want), "none"), cmp.Or(sortedList(got), "none"))
		}
	}
	checkList("partitions", g.Partitions, found.Partitions)
	checkList("hosts", g.Hosts, found.Hosts)
	check("frame", g.Frame, found.Frame)
	check("waits_on", g.WaitsOn, found.WaitsOn)
	checkList("brokers", brokerNames(g.Brokers), brokerNames(found.Brokers))
	if g.TuningHelps != nil {
		check("tuning_helps", fmt.Sprint(*g.TuningHelps), fmt.Sprint(*found.TuningHelps))
	}
	return differences
}

// brokerNames is nil only for a list that was left out.
func brokerNames(ids []int32) []string {
	if ids == nil {
		return nil
	}
	return strings.Fields(strings.Trim(fmt.Sprint(ids), "[]"))
}

func sortedList[T ~string](items []T) string {
	var texts []string
	for _, item := range items {
		texts = append(texts, string(item))
	}
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(texts))), ", ")
}

// describe is the expectation that a group's diagnosis meets in full.
func describe(group diagnosis.Group) Group {
	described := Group{
		Group: group.Group, Cause: group.Verdict.Cause, Confidence: group.Verdict.Confidence,
		Status: group.Verdict.Status, TuningHelps: &group.Tuning.Helps,
	}
	placed := false
	for _, finding := range group.Findings {
		switch {
		case finding.Cause == described.Cause && !placed:
			described.Partitions, described.Hosts, described.Frame = finding.Partitions, finding.Hosts, finding.Frame
			described.Brokers, placed = finding.Brokers, true
			if finding.WaitsOn != nil {
				described.WaitsOn = finding.WaitsOn.Kind
			}
		case finding.Cause != described.Cause && !slices.Contains(described.Also, finding.Cause):
			described.Also = append(described.Also, finding.Cause)
		}
	}
	slices.Sort(described.Also)
	return described
}
