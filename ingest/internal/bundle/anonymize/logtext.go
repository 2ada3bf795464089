package anonymize

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/lagmortem/lagmortem/ingest/internal/bundle"
	"github.com/lagmortem/lagmortem/ingest/internal/packed"
	"github.com/lagmortem/lagmortem/ingest/internal/read/logs"
	"github.com/lagmortem/lagmortem/ingest/internal/read/logs/message"
	"github.com/lagmortem/lagmortem/ingest/internal/read/parse"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// parseWithoutApplicationText leaves out what the application wrote itself, in which no name can be told from other words.
func parseWithoutApplicationText(entry bundle.Entry) (*evidence.Set, error) {
	if tables := entry.Tables; tables != nil && tables.Data == entry.Data && len(tables.Set.Events) == 0 {
		return tables.Set, nil
	}
	whole, err := parse.Entry(entry)
	if err != nil {
		return nil, err
	}
	if entry.Form != bundle.Log {
		logs.DropErrorTexts(whole.Events)
		return whole, nil
	}
	reduced, err := logs.Decode(entry.Data.String())
	if err != nil {
		return nil, err
	}
	reduced.DropApplicationText()
	data, err := reduced.Encode()
	if err != nil {
		return nil, err
	}
	entry.Data = packed.Of(data)
	set, err := parse.Entry(entry)
	if err == nil {
		copySubjects(set, whole)
	}
	return set, err
}

// copySubjects restores who each line is about, which the text that was dropped may have said.
func copySubjects(to, from *evidence.Set) {
	byLine := map[int]evidence.Subject{}
	from.EachOrigin(func(_ evidence.Kind, origin *evidence.Origin) { byLine[origin.Position()] = origin.Subject })
	to.EachOrigin(func(_ evidence.Kind, origin *evidence.Origin) {
		if subject, found := byLine[origin.Position()]; found {
			origin.Subject = subject
		}
	})
	to.Events = withTextsOf(to.Events, from.Events)
}

// withTextsOf keeps the events of the whole log, as text that was dropped may have decided what a line means,
// and gives them the texts that are left of their lines.
func withTextsOf(stripped, whole []evidence.Event) []evidence.Event {
	onLine := map[int][]evidence.Event{}
	for _, e := range stripped {
		onLine[e.Position()] = append(onLine[e.Position()], e)
	}
	events, variants := slices.Clone(whole), errorVariants{}
	for i := range events {
		e, left := &events[i], onLine[events[i].Position()]
		original := cmp.Or(e.Detail, e.Text)
		if at := slices.IndexFunc(left, func(l evidence.Event) bool { return l.Kind == e.Kind }); len(left) > 0 {
			e.Text, e.Detail = left[max(at, 0)].Text, left[max(at, 0)].Detail
		} else {
			e.Text, e.Detail = string(e.Kind), ""
		}
		if message.IsFailure(e.Kind) && e.Detail != "" {
			e.Detail += variants.mark(e.Detail, original)
		}
	}
	return events
}

// errorVariants keeps errors apart that differed only in the text that was dropped.
type errorVariants map[string][]string

// mark returns what to add to the text that is left. It counts in letters, as ErrorKey passes over numbers.
func (v errorVariants) mark(left, original string) string {
	left, original = evidence.ErrorKey(left), evidence.ErrorKey(original)
	if !slices.Contains(v[left], original) && len(v[left]) < 'Z'-'A' {
		v[left] = append(v[left], original)
	}
	if at := slices.Index(v[left], original); at > 0 {
		return fmt.Sprintf(" (variant %c)", 'A'+at)
	}
	return ""
}
