package clients

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	ev "github.com/lagmortem/lagmortem/internal/evidence"
)

// Kafka Streams.
var _ = register(&client{
	library:   ev.Java,
	framework: ev.Streams,

	adjustTraits: func(t *Traits) { t.KeepsState = true },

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
	form:  streamsForm,
	keys:  []string{"application.id", "commit.interval.ms", "num.stream.threads", "processing.guarantee"},
	ranks: map[string]rank{"consumer.": rankConsumer, "main.consumer.": rankOverride},
	groupKey: func(written map[string]string) (key, prefix string) {
		for _, key := range slices.Sorted(maps.Keys(written)) {
			if meant, known := Interpret(key); known && meant.Key == "application.id" && !meant.Misspelt {
				return key, ""
			}
		}
		return "", ""
	},

	clientID: regexp.MustCompile(`-StreamThread-`),
	pollsOn:  func(thread string) bool { return strings.Contains(thread, "StreamThread-") },
	frames: map[stage][]string{
		inCallback: {"StoreChangelogReader.restore"},
		inHandler:  {"StreamTask.process", "StreamTask.punctuate"},
		inLoop:     {"StreamThread.runLoop"},
	},

	messages:    streamsMessages,
	turn:        beforeItsLibrary,
	prefixes:    []string{"stream-thread [", "stream-client ["},
	marks:       []string{"stream-thread ["},
	threadMarks: []string{"streamthread-"},
	wrote: func(line Line) bool {
		return strings.Contains(line.First, "stream-thread [") || strings.Contains(line.First, "stream-client [")
	},
	names: func(line Line, who *ev.Event) {
		if match := streamThread.FindStringSubmatch(line.First); match != nil {
			who.Thread, who.ClientID = cmp.Or(who.Thread, match[1]), match[1]+"-consumer"
		}
	},
	loopFrames:   []string{"StreamThread.run"},
	notConsumers: []string{"-restore-consumer", "-global-consumer"},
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

var streamThread = regexp.MustCompile(`stream-thread \[([^\]]+)\]`)

var streamsMessages = []Message{
	Says("Detected that the thread is being fenced", ev.Lost).
		like("Detected that the thread is being fenced. This implies that this thread missed a rebalance"),
	Says("that got migrated to another thread", ev.Lost).
		like("Detected task 0_1 that got migrated to another thread."),
	Says("lost due to missed rebalance", ev.Lost).Take(": partitions <partitions> lost").
		like("at state RUNNING: partitions [orders-0] lost due to missed rebalance."),
	Says("Restoration in progress for", ev.Restoring).
		like("Restoration in progress for 1 partitions. {shop-totals-changelog-0: position=74, end=900, totalRestored=74}"),
	Says("Finished restoring changelog", ev.Restoring).Because(ev.RestoreFinished).Take("changelog <partitions> to store").
		like("Finished restoring changelog shop-totals-changelog-0 to store totals with a total number of 900 records"),
	Says("Restoration took", ev.Restoring).Because(ev.RestoreFinished).Take("took <ms>").
		like("Restoration took 4100 ms for all active tasks [0_0]"),
	Says("Skipping record due to deserialization error", ev.RecordSkipped).
		like("Skipping record due to deserialization error. topic=[orders] partition=[0] offset=[74]"),
	Says("Exception caught during Deserialization", ev.RecordSkipped).With("WARN").
		like("WARN Exception caught during Deserialization, taskId: 0_0, topic: orders, partition: 0, offset: 74"),
	Says("Exception caught during Deserialization", ev.BadRecord).
		like("ERROR Exception caught during Deserialization, taskId: 0_0, topic: orders, partition: 0, offset: 74"),
	Says("Exception caught during message processing", ev.RecordSkipped).With("WARN").
		like("WARN Exception caught during message processing, processor node: map, taskId: 0_0, source topic: orders"),
	Says("Exception caught during message processing", ev.HandlerFailed).
		like("ERROR Exception caught during message processing, processor node: map, taskId: 0_0, source topic: orders"),
	Says("Encountered the following", ev.ConsumerDied).With("during processing").inCommonWords().
		like("Encountered the following exception during processing and the thread is going to shut down:"),
	Says("All stream threads have died", ev.ConsumerDied).
		like("All stream threads have died. The instance will be in error state and should be closed."),
	Says("State transition from", ev.ConsumerDied).With("to ERROR", "to PENDING_ERROR").inCommonWords().
		like("State transition from RUNNING to PENDING_ERROR"),
	Says("State transition from").inCommonWords().
		like("State transition from REBALANCING to RUNNING"),
	Says("Replacing thread in the streams uncaught", ev.ConsumerRestarted).
		like("Replacing thread in the streams uncaught exception handler"),
	Says("total tasks since the last update", ev.Committed).Take("and committed <commits> total").
		like("Processed 900 total records, ran 0 punctuators, and committed 4 total tasks since the last update"),
	Throws("Exception caught in process. taskId", ev.HandlerFailed).
		like("Exception caught in process. taskId=0_0, processor=KSTREAM-SOURCE-0000000000, topic=orders, " +
			"partition=0, offset=74"),
	Throws("Consumer committing offsets failed", ev.CommitFailed).
		like("Consumer committing offsets failed, indicating the corresponding thread is no longer part of the group"),
}
