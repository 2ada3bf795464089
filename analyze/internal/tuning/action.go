package tuning

import (
	"slices"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/internal/clients"
	"github.com/lagmortem/lagmortem/internal/human"
)

// The wording of the action that gives the advised settings.

// Changes words the values to set for a sentence, or is empty if there are none.
func Changes(profile clients.Profile, advice diagnosis.Tuning) string {
	var changes []string
	for _, key := range clients.Keys {
		if s := advice.Settings[key]; isSet(s) {
			changes = append(changes, profile.Assignment(key, *s.Recommended))
		}
	}
	return human.List(changes)
}

// Outlook says what the advised batch will do. It is a promise only where nothing was assumed.
func Outlook(advice diagnosis.Tuning) string {
	const check = "check that evictions stop and offsets move"
	assumed := func(key string) bool { return advice.Settings[key].Provenance == diagnosis.Assumed }
	_, hasRecords := advice.Settings[clients.MaxPollRecords]
	switch {
	case assumed(clients.MaxPollRecords):
		return "Your batch size was not seen, so this is a cautious value: if yours is no higher, halve yours instead. Then " + check + "."
	case slices.ContainsFunc(clients.Keys, assumed):
		return "That rests on a limit that was not seen, so " + check + "." + Unseen(advice)
	case advice.RecordTimeMS == nil || advice.RecordTimeIsBound:
		return "That is a cautious value, as the time of a record is not known: " + check + "."
	case !hasRecords:
		return "The application sets its own batch size: if it takes several records a poll, take fewer too. Then " + check + "."
	}
	return "That stops the evictions."
}

// Unseen warns, after a space, that the advice sets a setting whose present value is only assumed. It is otherwise empty.
func Unseen(advice diagnosis.Tuning) string {
	for _, s := range advice.Settings {
		if isSet(s) && s.Provenance == diagnosis.Assumed {
			return " Your present value was not seen: keep it if it goes further."
		}
	}
	return ""
}

func isSet(s diagnosis.Setting) bool {
	return s.Recommended != nil && (s.Current == nil || s.Pinned || *s.Current != *s.Recommended)
}
