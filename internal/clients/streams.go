package clients

import (
	"regexp"
	"strings"
	"time"

	ev "github.com/lagmortem/lagmortem/internal/evidence"
)

// Kafka Streams.
var _ = register(&client{
	library:   ev.Java,
	framework: ev.Streams,

	commits: CommitHabit{Interval: 30 * time.Second, Key: "commit.interval.ms", Always: true},
	evenAssignment: always("Streams shares out tasks by its own assignor, and overwrites partition.assignment.strategy. " +
		"Give every instance the same num.stream.threads, and let any warm-up of state finish."),

	defaults: func(v Version, values map[string]int64) {
		if !v.Before(0, 10, 1) {
			values[MaxPollRecords] = 1000
		}
		if v.AtLeast(0, 10, 2) && v.Before(2, 3) {
			values[MaxPollInterval] = Unlimited
		}
	},
	form: streamsForm,

	clientID: regexp.MustCompile(`-StreamThread-`),
	pollsOn:  func(thread string) bool { return strings.Contains(thread, "StreamThread-") },
	frames: map[stage][]string{
		inCallback: {"StoreChangelogReader.restore"},
		inHandler:  {"StreamTask.process", "StreamTask.punctuate"},
		inLoop:     {"StreamThread.runLoop"},
	},
})

func streamsForm(p Profile) form {
	prefix := "main.consumer."
	if p.Version.Before(2) {
		prefix = "consumer."
	}
	if !isSpringForm(p.Form) {
		return propertiesForm("Streams properties", prefix)
	}
	f := springForm(p, "streams", prefix) // Boot's consumer section does not reach Streams
	f.caveat = "After the restart, check the ConsumerConfig values in the log."
	return f
}
