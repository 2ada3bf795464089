package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/pflag"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/internal/notes"
	"github.com/lagmortem/lagmortem/internal/zone"
)

// displayZone is a flag's value that names a time zone.
type displayZone string

func addDisplayZoneFlag(flags *pflag.FlagSet, value *displayZone) {
	flags.Var(value, "display-timezone", "show times in this `ZONE`: Europe/Berlin, +08:00 (default UTC)")
}

func (z *displayZone) String() string { return string(*z) }

func (z *displayZone) Type() string { return "string" }

func (z *displayZone) Set(name string) error {
	if _, known := zone.Parse(name); !known {
		return errors.New("give a time zone's name such as Europe/Berlin, or an offset such as +02:00")
	}
	*z = displayZone(name)
	return nil
}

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
