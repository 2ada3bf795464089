package message

import ev "github.com/lagmortem/lagmortem/internal/evidence"

// scalaRows cover the ZooKeeper-based consumer of 0.8 to 1.1.
var scalaRows = []row{
	says("begin rebalancing consumer", ev.Joining),
	says("successfully owned partition", ev.Assigned).take("owned partition <partition> for topic <topic>", "<detail> successfully owned"),
	says("Releasing partition ownership", ev.Revoked),
	says("No broker partitions consumed by", ev.IdleThread).take("consumer thread <detail>", "for topic <topics>"),
	says("ZK expired; release old broker", ev.SessionExpired),
	says("zookeeper state changed (Expired)", ev.SessionExpired),
	says("stored data:", ev.RebalanceNotice).with("conflict in /").with("/consumers/"),
	says("Rebalancing attempt failed", ev.RebalanceNotice),
	says("waiting for the partition ownership", ev.RebalanceNotice),
	says("out of range; reset offset to", ev.OutOfRange, ev.PositionReset).without("ReplicaFetcher").
		take("Current offset <offset>", "partition [<topic>,<partition>]", "reset offset to <target>"),
	says("Failed to find leader for", ev.BrokerUnreachable),
	says("Reconnect due to", ev.BrokerUnreachable).with("socket error", "to error"),
	says("exception during autoCommit", ev.CommitDelayed),
	throws("ConsumerRebalanceFailedException", ev.ConsumerDied),
	throws("larger than the maximum fetch size of this", ev.BadRecord).take("on topic <topic> partition <partition>"),
	throws("Iterator is in failed state", ev.ConsumerDied),
	throws("kafka.consumer.ConsumerTimeoutException"),
}

// librdkafkaRows also match inside the layouts and errors of its bindings.
var librdkafkaRows = []row{
	says("Application maximum poll interval", ev.PollTimeout).with("adjust max.poll", "MAXPOLL").take("interval (<limit>"),
	// The application is handed this error when it polls again.
	says("Application maximum poll interval", ev.PollTimeout, ev.PollResumed).take("interval (<limit>"),
	routine("Broker does not support KIP-"),
	says("Consumer group session timed out", ev.SessionExpired).take("after <ms>"),
	says("Offset commit (", ev.CommitFailed).with("failed for").with(notAMember...),
	says("Offset commit (", ev.CommitDelayed).with("failed for"),
	says("OffsetCommit for", ev.Committed).with("returned: Success"),
	says("offset reset (at offset", ev.OutOfRange).with("out of range").take("<topic> [<partition>]: offset reset"),
	says("JoinGroup response: GenerationId", ev.Joined).with("(no error)").take("GenerationId <generation>", "my MemberId <member>"),
	says("Joining group \"", ev.Joining),
	says("SASL authentication error", ev.AccessDenied),
	says("SSL handshake failed", ev.AccessDenied).with("in state SSL_HANDSHAKE", "in state CONNECT"),
	says("Disconnected while requesting ApiVersion", ev.BrokerUnreachable),
	says("Connect to ipv", ev.BrokerUnreachable).with("failed").take("ipv4#<detail>", "ipv6#<detail>"),
	says("Failed to resolve '", ev.BrokerUnreachable).with("in state", "thrd:", "bootstrap").take("resolve '<detail>'"),
	says("Connection setup timed out in state", ev.BrokerUnreachable),
	says("request(s) timed out: disconnect", ev.BrokerUnreachable),
	says("brokers are down", ev.BrokerUnreachable),
	throws("Maximum application poll interval", ev.PollTimeout, ev.PollResumed),
	throws("Broker: Unknown member", ev.CommitFailed, ev.MemberRejected).with("commit"),
	throws("Broker: Unknown member", ev.MemberRejected),
	throws("Broker: Group rebalance in progress", ev.RebalanceNotice),
	throws("Broker: Not coordinator", ev.CoordinatorLost),
	throws("Local: Waiting for coordinator", ev.CoordinatorLost),
	throws("Static consumer fenced by other consumer", ev.InstanceFenced),
	throws("Group partition assignment lost", ev.Lost),
	throws("Broker: Offset out of range", ev.OutOfRange),
	throws("All broker connections are down", ev.BrokerUnreachable),
	throws("Local: Broker transport failure", ev.BrokerUnreachable),
	throws("Local: Authentication failure", ev.AccessDenied),
	throws("Local: Value deserialization error", ev.BadRecord),
	throws("Local: Key deserialization error", ev.BadRecord),
	throws("_VALUE_DESERIALIZATION", ev.BadRecord),
	throws("Local: No offset stored"),
	says("[thrd:"),
}

// pythonRows hold what kafka-python and aiokafka word unlike the Java client.
var pythonRows = []row{
	says("Updating subscribed topics to", ev.Subscribed),
	says("Heartbeat poll expired", ev.PollTimeout),
	says("Marking the coordinator dead", ev.CoordinatorLost).take("(node <detail>)"),
	says("Heartbeat session expired", ev.SessionExpired),
	says("Leaving consumer group", ev.Left).take("group (<group>)", "consumer group <group>"),
	says("LeaveGroup request succeeded", ev.Left),
	says("local member_id was not recognized", ev.MemberRejected),
	says("Heartbeat failed for group", ev.RebalanceNotice).with("rebalancing"),
	says("Heartbeat failed for group", ev.MemberRejected).with("generation id"),
	says("is rebalancing; rejoining", ev.RebalanceNotice).take("Group <group> is"),
	says("Joined group '", ev.Joined).take("group '<group>'"),
	says("<BrokerConnection", ev.BrokerUnreachable).with("Disconnecting.", "timed out", "ECONNREFUSED").take("host=<detail>"),
	says("Unable connect to", ev.BrokerUnreachable).with("node with id", "Connect call failed"),
	throws("CommitFailedError", ev.CommitFailed),
	throws("NoBrokersAvailable", ev.BrokerUnreachable),
	throws("KafkaConnectionError", ev.BrokerUnreachable),
	throws("UnknownMemberIdError", ev.MemberRejected),
	throws("IllegalGenerationError", ev.MemberRejected),
	throws("AuthorizationFailedError", ev.AccessDenied),
}

var kafkaJSRows = []row{
	says("Response OffsetCommit(key", ev.CommitFailed).with(notAMember...),
	says("Response OffsetCommit(key", ev.CommitDelayed),
	says("Response SaslAuthenticate(key", ev.AccessDenied),
	says("[Connection] Response"),
	says("not aware of this member, re-joining", ev.MemberRejected),
	says("The group is rebalancing, re-joining", ev.RebalanceNotice),
	says("Consumer has joined the group", ev.Joined, ev.Assigned).take("isLeader<partitions>"),
	says("Error when calling each", ev.HandlerFailed),
	says("[Consumer] Crash:", ev.ConsumerDied),
	says("Restarting the consumer in", ev.ConsumerRestarted),
	says("[Consumer] Stopped", ev.Closed),
	says("Offset out of range, resetting to default", ev.OutOfRange),
	says("[Connection] Connection", ev.BrokerUnreachable).take("broker=<detail>", `"broker":"<detail>`),
	says("Failed to connect to seed broker", ev.BrokerUnreachable),
	throws("KafkaJSConnectionError", ev.BrokerUnreachable),
	throws("NumberOfRetriesExceeded: Connection", ev.BrokerUnreachable).with("Connection error", "Connection timeout"),
	throws("KafkaJSSASLAuthenticationError", ev.AccessDenied),
}

var saramaRows = []row{
	says("because consuming was taking too long", ev.BackPressure).take("subscription to <topic>/<partition>"),
	routine("added subscription to"),
	routine("closed dead subscription to"),
	routine("finding new broker"),
	says("due to error processing FetchRequest", ev.BrokerUnreachable).take("consumer/broker/<detail>"),
	says("Failed to connect to broker", ev.BrokerUnreachable).take("to broker <detail>"),
	says("Request to broker", ev.BrokerUnreachable).with("Error while sending").take("to broker <detail>"),
	says("got error from broker", ev.BrokerUnreachable).with(networkErrors...),
	says("kafka: error while consuming", ev.BrokerUnreachable).with(networkErrors...).take("dial tcp <detail>", "consuming <topic>/<partition>"),
	says("kafka: error while consuming").with(saramaErrors...).take("consuming <topic>/<partition>"),
	// What the handler returns is passed on in the same words as the client's own errors.
	says("kafka: error while consuming", ev.HandlerFailed).take("consuming <topic>/<partition>"),
	says("shutting down because").with("consumer/").take("consumer/<topic>/<partition>"),
	says("FetchResponse throttled", ev.Throttled).take("throttled <duration>"),
	says("JoinGroup failed: group instance id", ev.InstanceFenced).take("instance id <instance>"),
	throws("member is not known in the current generation", ev.MemberRejected),
	throws("generation id is not the current generation", ev.MemberRejected),
	throws("A rebalance for the group is in progress", ev.RebalanceNotice),
	throws("is not coordinated by this broker", ev.CoordinatorLost),
	throws("outside the range of offsets maintained", ev.OutOfRange),
	throws("run out of available brokers", ev.BrokerUnreachable),
	throws("client is not authorized to access this", ev.AccessDenied),
	throws("kafka server: SASL Authentication failed", ev.AccessDenied),
}

var saramaErrors = []string{": kafka: ", ": kafka server: ", "context canceled", "circuit breaker is open"}

var networkErrors = []string{"dial tcp", "read tcp", "write tcp", ": EOF", "broker not connected"}

// goFields are how franz-go's loggers and adapters write the group.
var goFields = []string{"group: ", "group=", `"group":`}

var franzGoRows = []row{
	says("heartbeat errored").with(goFields...),
	says("group manage loop errored").with("consecutive_errors"),
	says("joining group", ev.Joining).with(goFields...).without("(Re-)", "Request joining", "re-joining"),
	says("joined", ev.Joined).with("member_id").with(goFields...).with("leader"),
	says("new group session begun", ev.Assigned).take("added<partitions>lost"),
	says("leaving group", ev.Closed).with("member_id").with(goFields...),
	says("default commit failed", ev.CommitFailed).with(notAMember...),
	says("unable to commit offset for topic partition", ev.CommitFailed).with(notAMember...),
	says("default commit failed", ev.CommitDelayed),
	says("unable to commit offset for topic partition", ev.CommitDelayed),
	says("were we kicked from the group", ev.CommitFailed),
	says("received OFFSET_OUT_OF_RANGE", ev.OutOfRange),
	says("broker is throttling us", ev.Throttled).take("throttle_millis: <ms>", "throttle_millis=<ms>"),
	says("unable to open connection to broker", ev.BrokerUnreachable).take("addr: <detail>", "addr=<detail>"),
}
