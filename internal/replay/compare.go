package replay

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
)

// differences lists, a line each, where a diagnosis departs from the expectation.
func (e Expectation) differences(found *diagnosis.Diagnosis) []string {
	var differences []string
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
		differences = append(differences, expected.differences(describe(found.Groups[at]))...)
	}
	return differences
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
	if g.TuningHelps != nil {
		check("tuning_helps", fmt.Sprint(*g.TuningHelps), fmt.Sprint(*found.TuningHelps))
	}
	return differences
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
	described := Group{Group: group.Group, Cause: group.Verdict.Cause, Status: group.Verdict.Status, TuningHelps: &group.Tuning.Helps}
	placed := false
	for _, finding := range group.Findings {
		switch {
		case finding.Cause == described.Cause && !placed:
			described.Partitions, described.Hosts, described.Frame = finding.Partitions, finding.Hosts, finding.Frame
			placed = true
		case finding.Cause != described.Cause && !slices.Contains(described.Also, finding.Cause):
			described.Also = append(described.Also, finding.Cause)
		}
	}
	slices.Sort(described.Also)
	return described
}
