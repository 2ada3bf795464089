package analyze

import (
	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/tuning"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// Proposal is the consumer settings to try, under Kafka's own keys.
type Proposal struct {
	// File is a whole configuration: a key that it lacks has the client's default. Nil keeps the incident's settings.
	File map[string]string
	// Set changes single keys, and wins over File.
	Set map[string]string
}

// WhatIf asks, for each group, whether the proposed settings would have
// survived its incident. It fails on an unknown key, and on a value that the
// client would refuse.
func WhatIf(ev evidence.Sealed, proposal Proposal) ([]diagnosis.Rehearsal, error) {
	var rehearsals []diagnosis.Rehearsal
	for _, group := range examineAll(ev) {
		rehearsal, err := tuning.Rehearse(group.tuning, tuning.Proposal(proposal))
		if err != nil {
			return nil, err
		}
		rehearsals = append(rehearsals, rehearsal)
	}
	return rehearsals, nil
}
