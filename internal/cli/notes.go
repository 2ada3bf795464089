package cli

import (
	"cmp"
	"fmt"
	"os"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/internal/notes"
	"github.com/lagmortem/lagmortem/internal/zone"
)

// readNotes fails on bad notes before the evidence is read. What it returns adds them, and the zone to show, to a diagnosis.
func (j reportJob) readNotes() (func(*diagnosis.Diagnosis) *diagnosis.Diagnosis, error) {
	var written *notes.Notes
	if j.notes != "" {
		file, err := os.Open(j.notes)
		if err != nil {
			return nil, fmt.Errorf("--notes: %w", err)
		}
		defer file.Close()
		// People write times as the report shows them.
		location, _ := zone.Parse(cmp.Or(string(j.displayZone), j.options.Timezone, "UTC"))
		if written, err = notes.Read(file, location); err != nil {
			return nil, fmt.Errorf("--notes %s: %w", j.notes, err)
		}
	}
	return func(found *diagnosis.Diagnosis) *diagnosis.Diagnosis {
		found.DisplayZone = string(j.displayZone)
		if written != nil {
			written.AddTo(found)
		}
		if written != nil && j.anonymize.wanted {
			found.Warnings = append(found.Warnings, "--anonymize does not cover the notes file: the names in it are shown as typed.")
		}
		return found
	}, nil
}
