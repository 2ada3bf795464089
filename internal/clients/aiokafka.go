package clients

import (
	"regexp"
	"strings"

	ev "github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/runtimes"
)

// aiokafka, which began as a copy of kafka-python and still logs many of its words.
var _ = register(&client{
	library: ev.AIOKafka,
	runtime: runtimes.Python,
	forkOf:  ev.KafkaPython,

	traits: func(Version) Traits {
		return Traits{HeartbeatsOnEventLoop: true, RevokesAfterPollTimeout: true, OffLoop: "asyncio.to_thread() or an async client"}
	},
	evenAssignment: always("Remove any partition_assignment_strategy argument: aiokafka's own round-robin assignor balances across topics."),

	// getmany() returns all that has been fetched, unless it is given a limit.
	defaults:  fixed(map[string]int64{MaxPollRecords: Unlimited, MaxPollInterval: 300_000, SessionTimeout: 10_000, HeartbeatInterval: 3000}),
	spellings: pythonSpellings,
	form: alwaysIn(form{
		title: "AIOKafkaConsumer arguments", language: "python", line: "%s=%d,",
		caveat: "A max_records argument of getmany() wins over max_poll_records.",
	}),

	clientID: regexp.MustCompile(`^aiokafka-(\d+\.\d+\.\d+)`),

	messages:   aiokafkaMessages,
	loggers:    []string{"aiokafka."},
	wrote:      func(line Line) bool { return strings.Contains(line.Text, "aiokafka") },
	loopFrames: []string{"aiokafka/consumer/"},
})

// aiokafkaMessages are those that it words unlike kafka-python.
var aiokafkaMessages = []Message{
	Says("LeaveGroup request succeeded", ev.Left).like("LeaveGroup request succeeded"),
	Says("Joined group '", ev.Joined).Take("group '<group>'").
		like("Joined group 'shop' (generation 4) with member_id m-1"),
	Says("is now owned by another member", ev.InstanceFenced).Take("group.instance.id <instance>").
		like("Heartbeat failed for group shop: group.instance.id pod-0 is now owned by another member."),
	Says("Heartbeat send request failed", ev.CoordinatorLost).
		like("Heartbeat send request failed: RequestTimedOutError. Will retry."),
	Says("Failed fetch messages from", ev.BrokerUnreachable).Take("messages from <detail>").
		like("Failed fetch messages from 1: [Error 7] RequestTimedOutError"),
	Says("Unable connect to", ev.BrokerUnreachable).With("node with id", "Connect call failed").
		like("Unable connect to node with id 1: [Errno 111] Connect call failed ('10.0.0.7', 9092)"),
	Says("Unable to update metadata from", ev.BrokerUnreachable).like("Unable to update metadata from [1]"),
	Says("Unexpected error in coordinator routine", ev.ConsumerDied).like("Unexpected error in coordinator routine"),
	Says("Unexpected error in fetcher routine", ev.ConsumerDied).like("Unexpected error in fetcher routine"),
}
