package clients

import (
	"regexp"
	"strings"

	ev "github.com/lagmortem/lagmortem/internal/evidence"
)

// Karafka 2, for Ruby. It gathers a batch from librdkafka, and does not poll again until the batch is done.
var _ = register(&client{
	library:   ev.Librdkafka,
	framework: ev.Karafka,
	name:      "Karafka",

	adjustTraits: func(t *Traits) { t.PollsOneRecord = false },

	defaults:       fixed(map[string]int64{MaxPollRecords: 100}),
	spellings:      map[string]string{MaxPollRecords: "max_messages"},
	localSpellings: true,
	form: alwaysIn(form{
		title: "karafka.rb, in the setup block", language: "ruby", line: "config.kafka[:'%s'] = %d",
		ownLines: map[string]string{MaxPollRecords: "config.%s = %d"},
		caveat:   "A topic's own max_messages or kafka settings, in the routes, win over these.",
	}),

	clientID: regexp.MustCompile(`^karafka(?:$|#)`),

	messages: karafkaMessages,
	turn:     first, // they quote librdkafka's
	wrote:    func(line Line) bool { return strings.Contains(line.Text, "arafka") },
})

var karafkaMessages = []Message{
	Says("subscribing to topics:", ev.Subscribed).With("] Group ").Take("Group <group>/", "to topics: <topics>").
		like("[4f2a] Group shop/c4ca_0 subscribing to topics: orders"),
	Says("] assigned", ev.Assigned).With(" rebalance: ").Take("Group <group> rebalance: <partitions>").
		like("[4f2a] Group shop rebalance: orders-[0,1] assigned"),
	Says("] revoked", ev.Revoked).With(" rebalance: ").Take("Group <group> rebalance: <partitions>").
		like("[4f2a] Group shop rebalance: orders-[0,1] revoked"),
	Says("Consumer consuming error:", ev.HandlerFailed).Take("consumer_group: <group>", "first_offset: <offset>").
		like("Consumer consuming error: no such order [consumer_group: shop, topic: orders, partition: 3, first_offset: 74]"),
	Says("Pausing on topic", ev.Paused).Take("on topic <topic>-<partition>").like("[4f2a] Pausing on topic orders-3 on offset 74"),
	Says("Resuming on topic", ev.Unpaused).Take("on topic <topic>-<partition>").like("[4f2a] Resuming on topic orders-3"),
	Says("Retrying of", ev.Sought).With(" ms on topic ").Take("on topic <topic>-<partition> from offset <offset>").
		like("[4f2a] Retrying of OrdersConsumer after 1000 ms on topic orders-3 from offset 74"),
	Says("to DLQ topic:", ev.RecordSkipped).With("Dispatched message").Take("message <offset> from <topic>-<partition>").
		like("[4f2a] Dispatched message 74 from orders-3 to DLQ topic: orders-dead"),
	Says("Runner crashed due to an error", ev.ConsumerDied).like("Runner crashed due to an error: no such order"),
	Says("Stopped Karafka server", ev.Closed).like("[4f2a] Stopped Karafka server"),
}
