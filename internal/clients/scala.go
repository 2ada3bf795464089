package clients

import (
	"time"

	ev "github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/runtimes"
)

// scala is the ZooKeeper-based consumer of 0.8 to 1.1. It has none of the Keys.
var scala = register(&client{
	library: ev.Scala,
	name:    "the ZooKeeper-based consumer",
	runtime: runtimes.JVM,

	traits:  func(Version) Traits { return Traits{UsesZooKeeper: true} },
	commits: CommitHabit{Interval: time.Minute, Key: "auto.commit.interval.ms", Always: true},
	evenAssignment: always("Set partition.assignment.strategy to roundrobin, which balances across topics, on every member. " +
		"All of them must subscribe to the same topics."),

	frames: map[stage][]string{
		inBackground: {"AbstractFetcherThread.doWork"},
		inPoll:       {"ConsumerIterator.makeNext"},
	},
})
