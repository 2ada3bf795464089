package clients

import (
	"regexp"
	"strings"
	"time"

	ev "github.com/lagmortem/lagmortem/internal/evidence"
)

// ClickHouse's Kafka table engine.
var _ = register(&client{
	library:   ev.Librdkafka,
	framework: ev.ClickHouse,
	name:      "ClickHouse",

	// It commits after each block that it has written.
	commits: CommitHabit{Interval: 7500 * time.Millisecond, Key: "kafka_flush_interval_ms", Always: true},

	spellings: pythonSpellings,
	form: alwaysIn(form{
		title: "the server's configuration", language: "xml", head: "<kafka>\n", foot: "</kafka>\n", line: "  <%[1]s>%[2]d</%[1]s>",
		caveat: "The table takes these up when it is next attached. A lower kafka_max_block_size, a setting of the table, shortens a batch.",
	}),

	clientID: regexp.MustCompile(`^ClickHouse-`),

	messages: clickHouseMessages,
	turn:     first, // they quote librdkafka's
	wrote:    func(line Line) bool { return strings.Contains(line.Text, "StorageKafka") },
})

var clickHouseMessages = []Message{
	Says("Topics/partitions assigned:", ev.Assigned).Take("assigned:<partitions>").
		like("Topics/partitions assigned: [ orders[0:#], orders[1:#] ]"),
	Says("Rebalance initiated. Revoking partitions", ev.Revoked).Take("Revoking partitions:<partitions>").
		like("Rebalance initiated. Revoking partitions: [ orders[0:#] ]"),
	Says("Got empty assignment: Not enough partitions", ev.IdleThread).
		like("Got empty assignment: Not enough partitions in the topic for all consumers?"),
	Says("Committed offset", ev.Committed).With("(topic: ").Without("INVALID").
		Take("offset <offset> (topic: <topic>, partition: <partition>)").like("Committed offset 74 (topic: orders, partition: 3)"),
	routine("Exception during commit attempt: Local: No offset stored").
		like("Exception during commit attempt: Local: No offset stored"),
	Says("Exception during commit attempt", ev.CommitFailed).With(notAMember...).
		like("Exception during commit attempt: Local: Group partition assignment lost"),
	Says("Exception during commit attempt", ev.CommitDelayed).like("Exception during commit attempt: Local: Timed out"),
	Throws("while parsing Kafka message", ev.BadRecord).Take("(topic: <topic>, partition: <partition>, offset: <offset>)").
		like("DB::Exception: Cannot parse input: while parsing Kafka message (topic: orders, partition: 3, offset: 74)"),
}
