package clients

import (
	"slices"
	"strings"

	ev "github.com/lagmortem/lagmortem/internal/evidence"
)

// spring is Spring for Apache Kafka, and Spring Boot's properties for it.
var spring = register(&client{
	library:   ev.Java,
	framework: ev.Spring,

	commits: CommitHabit{Interval: everyFiveSeconds.Interval, Key: autoCommitInterval, EachBatch: true},

	form: func(p Profile) form {
		if p.Form == ev.Properties {
			return java.form(p)
		}
		return springForm(p, "consumer", "")
	},
	interpret: interpretSpring,

	pollsOn: isSpringConsumer,
	frames: map[stage][]string{
		inPausedRetry: {"ErrorHandlingUtils.retryBatch"},
		inBackOff:     {"ListenerUtils.stoppableSleep", "FailedRecordTracker.recovered", "FailedRecordTracker.skip"},
		inHandler:     {"$ListenerConsumer.invokeListener"},
		inLoop:        {"$ListenerConsumer.run"},
	},

	messages:    springMessages,
	turn:        last, // it repeats the client's lines in shorter words
	loggers:     []string{"org.springframework.kafka", "o.s.k"},
	loggerEnds:  []string{"$ListenerConsumer", "MessageListenerContainer"},
	marks:       []string{"o.s.k."},
	threadMarks: []string{"-c-1"},
	wrote: func(line Line) bool {
		return strings.Contains(line.Logger, "ListenerContainer") || strings.Contains(line.Logger, "springframework.kafka") ||
			strings.HasPrefix(line.Logger, "o.s.k")
	},
	loopFrames: []string{"$ListenerConsumer."},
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
	path := "spring.kafka." + section + ".properties."
	f := form{
		title: "application.yml", language: "yaml", path: path, prefix: prefix, line: "        %s: %d",
		head: "spring:\n  kafka:\n    " + section + ":\n      properties:\n",
	}
	if p.Form == ev.SpringProperties {
		f = propertiesForm("application.properties", path+prefix)
	}
	f.caveat = "A ConsumerFactory built by hand can bypass Spring's properties. " +
		"After the restart, check the ConsumerConfig values in the log."
	return f
}

// springKeys are the properties that Spring Boot has below spring.kafka, squashed.
var springKeys = map[string]string{
	"bootstrapservers":           "bootstrap.servers",
	"consumerbootstrapservers":   "bootstrap.servers",
	"securityprotocol":           "security.protocol",
	"consumersecurityprotocol":   "security.protocol",
	"clientid":                   "client.id",
	"consumerautocommitinterval": "auto.commit.interval.ms",
	"consumerautooffsetreset":    "auto.offset.reset",
	"consumerclientid":           "client.id",
	"consumerenableautocommit":   "enable.auto.commit",
	"consumerfetchmaxwait":       "fetch.max.wait.ms",
	"consumerfetchminsize":       "fetch.min.bytes",
	"consumergroupid":            "group.id",
	"consumerheartbeatinterval":  "heartbeat.interval.ms",
	"consumerisolationlevel":     "isolation.level",
	"consumermaxpollinterval":    "max.poll.interval.ms",
	"consumermaxpollrecords":     "max.poll.records",
	"listenerconcurrency":        ev.ListenerConcurrency,
	"streamsapplicationid":       "application.id",
}

// springSections hand their keys to Kafka just as they are written.
var springSections = map[string]rank{"properties.": rankCommon, "streams.properties.": rankOverride, "consumer.properties.": rankOverride}

func interpretSpring(key string) (meant Meaning, known, its bool) {
	if variable, found := strings.CutPrefix(key, "SPRING_KAFKA_"); found {
		property := strings.ToLower(strings.ReplaceAll(variable, "_", "."))
		if meant, known = typedProperty(property); !known {
			meant, known = interpretProperty(property)
		}
		meant.environment = rankOverride
	} else if property, found := strings.CutPrefix(key, "spring.kafka."); found {
		meant, known = interpretProperty(property)
	} else {
		return Meaning{}, false, false
	}
	meant.Spring, meant.Correct = true, "spring.kafka.consumer.properties."+meant.Key
	if meant.Key == ev.ListenerConcurrency {
		meant.Correct = "spring.kafka." + meant.Key
	}
	return meant, known, true
}

func typedProperty(property string) (Meaning, bool) {
	key, known := springKeys[Squash(property)]
	meant := Meaning{Key: key, Typed: true, prefix: rankCommon, section: rankCommon}
	if strings.Contains(property, ".") && !slices.Contains([]string{"clientid", "securityprotocol"}, Squash(property)) {
		meant.section = rankConsumer
	}
	return meant, known
}

func interpretProperty(property string) (Meaning, bool) {
	for section, sectionRank := range springSections {
		if rest, found := strings.CutPrefix(property, section); found {
			passed, known := interpretPlain(rest)
			passed.Misspelt, passed.section = passed.Misspelt || !strings.HasSuffix(rest, passed.Key), sectionRank
			return passed, known && !foreignPrefix.MatchString(strings.TrimSuffix(rest, passed.Key))
		}
	}
	section, name, _ := strings.Cut(property, ".")
	if meant, known := typedProperty(property); known && !strings.Contains(name, ".") {
		return meant, true
	}
	if section != "consumer" && section != "listener" {
		name = property
	}
	key, near := knownKeys().byStem[stem(name)]
	if !near {
		key, near = mistyped(name)
	}
	if Squash(name) == "concurrency" {
		key, near = ev.ListenerConcurrency, true
	}
	// The listener has a client id of its own, which is no slip.
	return Meaning{Key: key, Misspelt: true}, near && key != "client.id"
}

var springMessages = []Message{
	Says("partitions assigned:", ev.Assigned).inThisCase().
		Take("<group>: partitions assigned", "assigned:<partitions>").inCommonWords().
		like("shop: partitions assigned: [orders-0, orders-1]"),
	Says("partitions revoked:", ev.Revoked).inThisCase().Take("<group>: partitions revoked", "revoked:<partitions>").
		inCommonWords().like("shop: partitions revoked: [orders-0, orders-1]"),
	Says("partitions lost:", ev.Lost).inThisCase().Take("<group>: partitions lost", "lost:<partitions>").
		inCommonWords().like("shop: partitions lost: [orders-0, orders-1]"),
	Says("Consumer stopped", ev.Closed).inThisCase().Take("<group>: Consumer stopped").inCommonWords().
		like("shop: Consumer stopped"),

	// All but the first are logged at DEBUG only.
	Says("Paused consumer resumed by Kafka", ev.Paused).
		like("Paused consumer resumed by Kafka due to rebalance; consumer paused again, so the initial poll() will never return any records"),
	Says("Paused consumption from", ev.Paused).Take("from<partitions>").inCommonWords().like("Paused consumption from: [orders-0]"),
	Says("Resuming consumption from", ev.Unpaused).Take("from<partitions>").inCommonWords().like("Resuming consumption from: [orders-0]"),
	Says("Resumed consumption from", ev.Unpaused).Take("from<partitions>").inCommonWords().like("Resumed consumption from [orders-0]"),

	Says("Record in retry and not yet recovered", ev.HandlerFailed).withoutCause().
		like("Record in retry and not yet recovered"),
	Says("exhausted for", ev.RecordSkipped).With("Backoff").inCommonWords().
		like("Backoff FixedBackOff{interval=0, currentAttempts=10, maxAttempts=9} exhausted for orders-0@74"),
	Says("Max failures (", ev.RecordSkipped).With("reached for").
		like("Max failures (10) reached for: ConsumerRecord(topic = orders, partition = 0, offset = 74)"),
	Says("Error while processing: ", ev.RecordSkipped).With("ConsumerRecord(", "@").inCommonWords().
		like("Error while processing: orders-0@74"),
	Says("red while processing: ", ev.RecordSkipped).With("Error occur").With("ConsumerRecord(", "@").inCommonWords().
		like("Error occurred while processing: orders-0@74"),
	Says("Records discarded:", ev.RecordSkipped).inCommonWords().
		like("Records discarded: orders-0@74,orders-0@75"),
	Says("Failed to determine if this record", ev.HandlerFailed).
		like("Failed to determine if this record (orders-0@74) should be recovered, including in seeks"),
	Says("Dead-letter publication", ev.HandlerFailed).With("failed").
		like("Dead-letter publication to orders.DLT failed for: orders-0@74"),
	Says("Recoverer threw an exception", ev.HandlerFailed).
		like("Recoverer threw an exception; re-seeking batch"),
	Says("Error handler threw an exception", ev.HandlerFailed).unlessThrown().
		like("Error handler threw an exception"),
	Says("Error handler threw an error", ev.OtherError).like("Error handler threw an error"),
	routine("Error while stopping the container").like("Error while stopping the container"),
	Says("Consumer exception").inThisCase().inCommonWords().like("Consumer exception"),
	Says("Container exception").inCommonWords().like("Container exception"),

	Says("Stopping container due to fencing", ev.ConsumerDied, ev.InstanceFenced).
		like("Stopping container due to fencing"),
	Says("'group.instance.id' has been fenced", ev.ConsumerDied, ev.InstanceFenced).
		like("'group.instance.id' has been fenced"),
	Says("Stopping container due to an Error", ev.ConsumerDied).
		like("Stopping container due to an Error"),
	Says("Fatal consumer exception", ev.ConsumerDied).inCommonWords().
		like("Fatal consumer exception; stopping container"),
	Says("No offset and no reset policy", ev.ConsumerDied, ev.NoCommittedOffset).Because(ev.NoResetPolicy).
		like("No offset and no reset policy"),
	Says("Authorization Exception and no auth", ev.ConsumerDied, ev.AccessDenied).
		like("Authentication/Authorization Exception and no authExceptionRetryInterval set"),
	Says("Authorization Exception, retrying in", ev.AccessDenied).
		like("Authentication/Authorization Exception, retrying in 10000 ms"),
	Says("Consumer thread failed to start", ev.ConsumerDied).
		like("Consumer thread failed to start - does the configured task executor have enough threads"),
	Says("Commit retries exhausted", ev.CommitDelayed).unlessThrown().inCommonWords().
		like("Commit retries exhausted"),
	Says("Fatal commit error after revocation", ev.CommitDelayed).unlessThrown().
		like("Fatal commit error after revocation [orders-0]"),
	Says("Failed to commit before handling error", ev.CommitDelayed).unlessThrown().
		like("Failed to commit before handling error"),
	Says("Commit failed for", ev.CommitDelayed).With("OffsetAndMetadata").unlessThrown().inCommonWords().
		like("Commit failed for {orders-0=OffsetAndMetadata{offset=74}}"),

	Throws("KafkaException: Stopped container", ev.ConsumerDied).
		like("org.springframework.kafka.KafkaException: Stopped container"),
	Throws("Container stopping due to fencing", ev.ConsumerDied, ev.InstanceFenced).like("Container stopping due to fencing"),
	Throws("Container stopped during retries", ev.Closed).
		like("org.springframework.kafka.KafkaException: Container stopped during retries"),
	Throws("cannot process 'SerializationException's", ev.BadRecord).
		like("This error handler cannot process 'SerializationException's directly"),
	Throws("serializer.DeserializationException", ev.BadRecord).
		like("org.springframework.kafka.support.serializer.DeserializationException: failed to deserialize"),
	Throws("Seek to current after exception", ev.HandlerFailed).
		like("org.springframework.kafka.KafkaException: Seek to current after exception"),
	Throws("ListenerExecutionFailedException", ev.HandlerFailed).
		like("org.springframework.kafka.listener.ListenerExecutionFailedException: Listener failed"),
}
