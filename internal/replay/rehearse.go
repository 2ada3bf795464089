package replay

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/lagmortem/lagmortem/analyze"
	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/ingest"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// ReadSettings reads a properties or Spring YAML file into a proposal's File.
// Its warnings tell of keys that would not take effect.
func ReadSettings(ctx context.Context, options ingest.Options) (values map[string]string, warnings []string, err error) {
	collected, err := ingest.Collect(ctx, options)
	if err != nil {
		return nil, nil, err
	}
	set := evidence.Open(collected.Evidence())
	values = map[string]string{}
	for _, source := range set.Sources {
		for _, warning := range source.Warnings {
			warnings = append(warnings, source.File+": "+warning)
		}
	}
	for _, settings := range set.Settings {
		for key, setting := range settings.Values {
			values[key] = setting.Value
		}
		for _, key := range slices.Sorted(maps.Keys(settings.Ignored)) {
			warnings = append(warnings, fmt.Sprintf("%s:%d: this does not set %s: the client never sees it under that name",
				settings.File, settings.Ignored[key].Line, key))
		}
	}
	return values, warnings, nil
}

// Rehearse asks whether other settings would have survived the incident. An
// error means that the settings themselves can't be used.
func (i Incident) Rehearse(proposal analyze.Proposal) (Result, error) {
	observed, err := ingest.Load(i.Evidence)
	if err != nil {
		return failure(err), nil
	}
	rehearsals, err := analyze.WhatIf(observed, proposal)
	if err != nil {
		return Result{}, err
	}
	rehearsals = concerned(rehearsals, observed, proposal.File["group.id"])
	result := Result{Holds: true}
	var outcomes []diagnosis.Outcome
	for _, rehearsal := range rehearsals {
		result.Holds = result.Holds && rehearsal.Outcome == diagnosis.Survives
		outcomes = append(outcomes, rehearsal.Outcome)
		if len(rehearsals) > 1 {
			rehearsal.Summary = fmt.Sprintf("group %q: %s", rehearsal.Group, rehearsal.Summary)
		}
		result.Details = append(append(result.Details, rehearsal.Summary), rehearsal.Arithmetic...)
	}
	result.Summary = sortedList(outcomes)
	return result, nil
}

// concerned picks the group that the settings name, or else leaves out healthy bystanders.
func concerned(rehearsals []diagnosis.Rehearsal, observed ingest.Evidence, group string) []diagnosis.Rehearsal {
	if len(rehearsals) == 1 {
		return rehearsals
	}
	if at := slices.IndexFunc(rehearsals, func(r diagnosis.Rehearsal) bool { return r.Group == group }); at >= 0 && group != "" {
		return rehearsals[at : at+1]
	}
	healthy := map[string]bool{}
	for _, found := range analyze.Run(observed).Groups {
		healthy[found.Group] = found.Verdict.Cause == diagnosis.Healthy
	}
	troubled := slices.DeleteFunc(slices.Clone(rehearsals), func(r diagnosis.Rehearsal) bool { return healthy[r.Group] })
	if len(troubled) > 0 {
		return troubled
	}
	return rehearsals
}
