package logs

import (
	"fmt"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/read/logs/message"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// DropApplicationText keeps of the application's own words only what Read
// extracts: levels, threads, exception classes, frames, known phrases, offsets
// and times. Kafka's own messages stay.
func (r *Reduced) DropApplicationText() {
	for _, record := range parseRecords(r.Records) {
		record.kept.Text = record.Essence(record.kept.Text)
	}
	shapes := map[string]string{}
	for i := range r.Activities {
		a := &r.Activities[i]
		if shapes[a.Shape] == "" {
			shapes[a.Shape] = fmt.Sprintf("application message %d%s", len(shapes)+1, commonWords(a.Shape))
		}
		a.Shape = shapes[a.Shape]
		if a.Sample = a.Shape; a.Stated.Count > 0 {
			a.Sample += fmt.Sprintf(", %s on average", a.Stated.Mean())
		}
	}
	r.Context = nil
}

// DropErrorTexts does the same for errors that came from no log, such as that of a failed Connect task.
func DropErrorTexts(events []evidence.Event) {
	for i := range events {
		if e := &events[i]; message.IsFailure(e.Kind) && e.Detail != "" {
			essence := message.WithoutApplicationText(e.Detail)
			e.Text, e.Detail = strings.ReplaceAll(e.Text, e.Detail, essence), essence
		}
	}
}

// commonWords lists the words of a shape that any consumer's log may have.
func commonWords(shape string) string {
	var found []string
	for _, word := range strings.Fields("batch poll receiv process handl consum commit record message offset partition retry took") {
		if strings.Contains(strings.ToLower(shape), word) {
			found = append(found, word)
		}
	}
	if len(found) == 0 {
		return ""
	}
	return " (" + strings.Join(found, " ") + ")"
}
