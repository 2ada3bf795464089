package config

import (
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

// Conflict is a setting that was written one way while the client ran with another.
type Conflict struct {
	Key      string
	Written  Value
	Running  Value // empty if no config dump was seen
	Misspelt bool
}

// ComparedKeys are printed by a config dump just as people write them.
var ComparedKeys = []string{
	"auto.commit.interval.ms", "auto.offset.reset", "enable.auto.commit", "fetch.max.bytes", "fetch.max.wait.ms",
	"fetch.min.bytes", "heartbeat.interval.ms", "isolation.level", "max.partition.fetch.bytes",
	"max.poll.interval.ms", "max.poll.records", "request.timeout.ms", "session.timeout.ms",
}

func conflicts(files []evidence.Settings, dump *evidence.Settings) []Conflict {
	var found []Conflict
	for _, key := range ComparedKeys {
		var running Value
		if dump != nil && dump.Values[key].Value != "" {
			running = settingValue(*dump, dump.Values[key])
		}
		var written []Conflict
		for _, file := range files {
			if setting, set := file.Values[key]; set && running.Text != "" {
				written = append(written, Conflict{key, settingValue(file, setting), running, false})
			} else if setting, set := file.Ignored[key]; set {
				written = append(written, Conflict{key, settingValue(file, setting), running, true})
			}
		}
		// Of several files, such as one for each profile, one that agrees is enough.
		agrees := func(c Conflict) bool { return strings.EqualFold(c.Written.Text, running.Text) }
		if len(written) > 0 && !slices.ContainsFunc(written, agrees) {
			found = append(found, written[0])
		}
	}
	return found
}
