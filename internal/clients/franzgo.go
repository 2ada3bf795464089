package clients

import (
	"regexp"

	ev "github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/runtimes"
)

// franz-go, for Go.
var _ = register(&client{
	library: ev.FranzGo,
	runtime: runtimes.Go,

	evenAssignment: always("Put kgo.CooperativeStickyBalancer(), the default, which balances across topics, first in kgo.Balancers " +
		"on every member. In a rolling restart, keep the present balancer second."),

	defaults:  fixed(map[string]int64{SessionTimeout: 45_000, HeartbeatInterval: 3000}),
	spellings: map[string]string{SessionTimeout: "kgo.SessionTimeout", HeartbeatInterval: "kgo.HeartbeatInterval"},
	form:      alwaysIn(form{title: "kgo.NewClient options", language: "go", line: "%s(%d * time.Millisecond),"}),

	clientID: regexp.MustCompile(`^kgo$`),

	frames: map[stage][]string{
		inCommit:  {"groupConsumer).commitOffsets"},
		inPoll:    {"kgo.(*Client).PollFetches", "kgo.(*Client).PollRecords"},
		inHandler: {"kgo.Fetches.EachRecord", "kgo.Fetches.EachPartition", "kgo.FetchPartition.EachRecord"},
	},

	messages: franzGoMessages,
	turn:     late, // its words are few and plain
})

var franzGoMessages = []Message{
	Says("heartbeat errored").With(goFields...).
		like("heartbeat errored; group: shop, err: REBALANCE_IN_PROGRESS"),
	Says("group manage loop errored").With("consecutive_errors").
		like("group manage loop errored; group: shop, err: context deadline exceeded, consecutive_errors: 1, backoff: 250ms"),
	Says("joining group", ev.Joining).With(goFields...).Without("(Re-)", "Request joining", "re-joining").
		inCommonWords().like("joining group; group: shop"),
	Says("joined", ev.Joined).With("member_id").With(goFields...).With("leader").
		like("joined; group: shop, member_id: m-1, instance_id: <nil>, generation: 4, leader: false"),
	Says("new group session begun", ev.Assigned).Take("added<partitions> lost:", "added<partitions> lost=", "added<partitions>").
		like("new group session begun; group: shop, added: orders[0 1], lost:"),
	Says("leaving group", ev.Closed).With("member_id").With(goFields...).
		like("leaving group; group: shop, member_id: m-1"),
	Says("default commit failed", ev.CommitFailed).With(notAMember...).
		like("default commit failed; group: shop, err: UNKNOWN_MEMBER_ID"),
	Says("unable to commit offset for topic partition", ev.CommitFailed).With(notAMember...).
		like("unable to commit offset for topic partition; group: shop, topic: orders, partition: 3, error: " +
			"ILLEGAL_GENERATION"),
	Says("default commit failed", ev.CommitDelayed).
		like("default commit failed; group: shop, err: context deadline exceeded"),
	Says("unable to commit offset for topic partition", ev.CommitDelayed).
		like("unable to commit offset for topic partition; group: shop, topic: orders, partition: 3, error: REQUEST_TIMED_OUT"),
	Says("were we kicked from the group", ev.CommitFailed).
		like("received an OffsetCommitResponse after our group session has ended, unable to handle this (were we " +
			"kicked from the group?)"),
	Says("received OFFSET_OUT_OF_RANGE", ev.OutOfRange).
		like("received OFFSET_OUT_OF_RANGE, resetting to the nearest offset"),
	Says("broker is throttling us", ev.Throttled).Take("throttle_millis: <ms>", "throttle_millis=<ms>").
		like("broker is throttling us in response; broker: 1, req: Fetch, throttle_millis: 900"),
	Says("unable to open connection to broker", ev.BrokerUnreachable).Take("addr: <detail>", "addr=<detail>").
		like("unable to open connection to broker; addr: k1:9092, broker: 1, err: connection refused"),
}

// goFields are how franz-go's loggers and adapters write the group.
var goFields = []string{"group: ", "group=", `"group":`}
