package clients

import (
	"regexp"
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
	commits: CommitHabit{Interval: time.Minute, Key: autoCommitInterval, Always: true},
	evenAssignment: always("Set partition.assignment.strategy to roundrobin, which balances across topics, on every member. " +
		"All of them must subscribe to the same topics."),

	keys: []string{"auto.commit.enable", "offsets.storage", "dual.commit.enabled", "num.consumer.fetchers"},

	frames: map[stage][]string{
		inBackground: {"AbstractFetcherThread.doWork"},
		inPoll:       {"ConsumerIterator.makeNext"},
	},

	messages: scalaMessages,
	loggers:  []string{"kafka."},
	names: func(line Line, who *ev.Event) {
		if match := scalaConsumer.FindStringSubmatch(line.Text); match != nil {
			who.Member, who.Group = match[0], match[1]
		}
	},
	loopFrames: []string{"kafka.consumer.ConsumerIterator"},
})

// scalaConsumer matches "<group>_<host>-<epoch ms>-<8 hex>".
var scalaConsumer = regexp.MustCompile(`([\w.-]+)_[A-Za-z0-9.-]+-\d{13}-[0-9a-f]{8}`)

var scalaMessages = []Message{
	Says("begin rebalancing consumer", ev.Joining).
		like("begin rebalancing consumer shop_app-1-1773480605123-0a1b2c3d try #0"),
	Says("successfully owned partition", ev.Assigned).
		Take("owned partition <partition> for topic <topic>", "<detail> successfully owned").
		like("shop_app-1-1773480605123-0a1b2c3d-0 successfully owned partition 3 for topic orders"),
	Says("Releasing partition ownership", ev.Revoked).like("Releasing partition ownership"),
	Says("No broker partitions consumed by", ev.IdleThread).Take("consumer thread <detail>", "for topic <topics>").
		like("No broker partitions consumed by consumer thread shop_app-1-1773480605123-0a1b2c3d-4 for topic orders"),
	Says("ZK expired; release old broker", ev.SessionExpired).
		like("ZK expired; release old broker parition ownership; re-register consumer shop_app-1-1773480605123-0a1b2c3d"),
	Says("zookeeper state changed (Expired)", ev.SessionExpired).
		like("zookeeper state changed (Expired)"),
	Says("stored data:", ev.RebalanceNotice).With("conflict in /").With("/consumers/").
		like("conflict in /consumers/shop/owners/orders/3 data: shop_app-1-0 stored data: shop_app-2-0"),
	Says("Rebalancing attempt failed", ev.RebalanceNotice).
		like("Rebalancing attempt failed. Clearing the cache before the next rebalancing operation is triggered"),
	Says("waiting for the partition ownership", ev.RebalanceNotice).
		like("waiting for the partition ownership to be deleted: 3"),
	Says("out of range; reset offset to", ev.OutOfRange, ev.PositionReset).Without("ReplicaFetcher").
		Take("Current offset <offset>", "partition [<topic>,<partition>]", "reset offset to <target>").
		like("Current offset 74 for partition [orders,3] out of range; reset offset to 900"),
	Says("Failed to find leader for", ev.BrokerUnreachable).
		like("Failed to find leader for Set([orders,3])"),
	Says("Reconnect due to", ev.BrokerUnreachable).With("socket error", "to error").
		like("Reconnect due to socket error: java.nio.channels.ClosedChannelException"),
	Says("exception during autoCommit", ev.CommitDelayed).like("exception during autoCommit:"),
	Throws("ConsumerRebalanceFailedException", ev.ConsumerDied).
		like("kafka.common.ConsumerRebalanceFailedException: shop_app-1-1773480605123-0a1b2c3d can't rebalance after 4 retries"),
	Throws("larger than the maximum fetch size of this", ev.BadRecord).Because(ev.RecordTooLarge).Take("on topic <topic> partition <partition>").
		like("Found a message larger than the maximum fetch size of this consumer on topic orders partition 3 at fetch offset 74."),
	Throws("Iterator is in failed state", ev.ConsumerDied).
		like("java.lang.IllegalStateException: Iterator is in failed state"),
	Throws("kafka.consumer.ConsumerTimeoutException").like("kafka.consumer.ConsumerTimeoutException"),
}
