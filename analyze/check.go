package analyze

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/handling"
	"github.com/lagmortem/lagmortem/analyze/internal/tuning"
	"github.com/lagmortem/lagmortem/internal/clients"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

// CheckOptions are what Check is told beyond the files. All may be left zero.
type CheckOptions struct {
	// Client names the library or framework, with an optional version: "librdkafka", "java:2.8".
	Client string
	// RecordTime is how long one record takes. It wins over what the evidence shows.
	RecordTime time.Duration
	// Margin is the share of its limit that a batch may take. The default is a half.
	Margin float64
}

// Check tries the consumer settings in config, by the arithmetic of WhatIf, and needs no incident. Later settings in config
// win over earlier ones. The evidence may be the zero value; otherwise it gives the client and a record's time.
func Check(config, ev evidence.Sealed, options CheckOptions) (diagnosis.Review, error) {
	settings := layered(evidence.Open(config).Settings)
	group, notes := groupFor(settings, ev)
	var in tuning.Input
	if group != nil {
		in = group.tuning
	}
	if options.RecordTime > 0 {
		// The handler may have been made faster since the evidence, so its evictions prove nothing.
		in.RecordTime, in.Remedy = tuning.RecordTime{Mean: options.RecordTime, Source: string(handling.FromFlag)}, tuning.Remedy{}
	}
	switch named, known := clients.Named(options.Client); {
	case known:
		in.Client = named
	case options.Client != "":
		return diagnosis.Review{}, fmt.Errorf("unknown client %q", options.Client)
	case !in.Client.Known():
		protocol := in.Client.Protocol
		in.Client = clients.Suppose(settings)
		in.Client.Protocol = protocol
		notes = append(notes, fmt.Sprintf("The client was assumed to be %s, at a current release. --client names another.", in.Client.ID()))
	}
	review := tuning.Check(in, settings, cmp.Or(options.Margin, tuning.DefaultMargin))
	review.Notes, review.UsedEvidence = append(review.Notes, notes...), group != nil
	if group != nil {
		review.Problems = append(review.Problems, group.overridden(settings)...)
	}
	return review, nil
}

func layered(files []evidence.Settings) evidence.Settings {
	all := evidence.Settings{Values: map[string]evidence.Setting{}, Ignored: map[string]evidence.Setting{}}
	for _, file := range files {
		if all.Form == "" || all.Form == evidence.Properties {
			all.Form = file.Form
		}
		maps.Copy(all.Values, file.Values)
		maps.Copy(all.Ignored, file.Ignored)
	}
	return all
}

// groupFor picks the group of the evidence that the settings are for, or nil. Another group's times would mislead.
func groupFor(settings evidence.Settings, ev evidence.Sealed) (group *examined, notes []string) {
	set := evidence.Open(ev)
	if len(set.Sources) == 0 {
		return nil, nil
	}
	groups, name := examineAll(ev), cmp.Or(set.Hints.Group, settings.Group())
	if at := slices.IndexFunc(groups, func(e examined) bool { return e.episode.Name == name && name != "" }); at >= 0 {
		return &groups[at], nil
	}
	named := slices.DeleteFunc(slices.Clone(groups), func(e examined) bool { return e.episode.Name == "" })
	if len(named) == 0 || len(named) == 1 && name == "" {
		return &groups[0], nil
	}
	var names []string
	for _, e := range named {
		names = append(names, e.episode.Name)
	}
	return nil, []string{fmt.Sprintf("The evidence was not used: it is of %s, and these settings are for %s.",
		human.List(names), cmp.Or(name, "no named group"))}
}

// overridden finds lines that the application had in the evidence too, and did not run with.
func (e examined) overridden(settings evidence.Settings) (problems []diagnosis.Problem) {
	for _, conflict := range e.episode.Settings.Conflicts {
		if setting, set := settings.Values[conflict.Key]; set && !conflict.Misspelt && setting.Text == conflict.Written.Quote.Text {
			problems = append(problems, diagnosis.Problem{Line: setting.Line, Text: fmt.Sprintf(
				"%s never takes effect: the evidence has the same line, and the consumer ran with %s. "+
					"Look for another profile, or a consumer that is built in code.", clients.WrittenKey(setting), conflict.Running.Text)})
		}
	}
	return problems
}
