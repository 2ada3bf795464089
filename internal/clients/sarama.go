package clients

import (
	"regexp"
	"time"

	ev "github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/runtimes"
)

// sarama, for Go.
var _ = register(&client{
	library: ev.Sarama,
	runtime: runtimes.Go,

	commits: CommitHabit{Interval: time.Second, Key: everyFiveSeconds.Key},
	evenAssignment: always("Put sarama.NewBalanceStrategySticky(), which balances across topics, first in " +
		"Consumer.Group.Rebalance.GroupStrategies on every member. In a rolling restart, keep the range strategy second."),

	defaults: fixed(map[string]int64{SessionTimeout: 10_000, HeartbeatInterval: 3000}),
	spellings: map[string]string{
		SessionTimeout: "Consumer.Group.Session.Timeout", HeartbeatInterval: "Consumer.Group.Heartbeat.Interval",
	},
	form: alwaysIn(form{title: "sarama.Config", language: "go", line: "config.%s = %d * time.Millisecond"}),

	clientID: regexp.MustCompile(`^sarama$`),
})
