package clients

import (
	"strings"

	ev "github.com/lagmortem/lagmortem/internal/evidence"
)

// spring is Spring for Apache Kafka, and Spring Boot's properties for it.
var spring = register(&client{
	library:   ev.Java,
	framework: ev.Spring,

	commits: CommitHabit{Interval: everyFiveSeconds.Interval, Key: everyFiveSeconds.Key, EachBatch: true},

	form: func(p Profile) form {
		if p.Form == ev.Properties {
			return java.form(p)
		}
		return springForm(p, "consumer", "")
	},

	pollsOn: isSpringConsumer,
	frames: map[stage][]string{
		inPausedRetry: {"ErrorHandlingUtils.retryBatch"},
		inBackOff:     {"ListenerUtils.stoppableSleep", "FailedRecordTracker.recovered", "FailedRecordTracker.skip"},
		inHandler:     {"$ListenerConsumer.invokeListener"},
		inLoop:        {"$ListenerConsumer.run"},
	},
})

// isSpringConsumer knows "…#0-2-C-1".
func isSpringConsumer(thread string) bool {
	stem := thread
	for stem != "" && stem[len(stem)-1]-'0' < 10 {
		stem = stem[:len(stem)-1]
	}
	return len(stem) < len(thread) && strings.HasSuffix(stem, "-C-")
}

func isSpringForm(f ev.SettingsForm) bool { return f == ev.SpringProperties || f == ev.SpringYAML }

// springForm writes under a section's "properties", which outrank Boot's own keys and work in every release.
func springForm(p Profile, section, prefix string) form {
	f := form{
		title: "application.yml", language: "yaml", prefix: prefix, line: "        %s: %d",
		head: "spring:\n  kafka:\n    " + section + ":\n      properties:\n",
	}
	if p.Form == ev.SpringProperties {
		f = propertiesForm("application.properties", "spring.kafka."+section+".properties."+prefix)
	}
	f.caveat = "A ConsumerFactory built by hand can bypass Spring's properties. " +
		"After the restart, check the ConsumerConfig values in the log."
	return f
}
