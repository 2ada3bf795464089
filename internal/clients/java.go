package clients

import (
	"maps"
	"regexp"
	"strings"

	ev "github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/runtimes"
)

// java is Kafka's own consumer, from 0.9 to 4.x, on both group protocols.
var java = register(&client{
	library: ev.Java,
	name:    "the Java client",
	runtime: runtimes.JVM,

	traits: func(v Version) Traits {
		return Traits{
			HeartbeatsStopInHandler: v.Before(0, 10, 1), // KIP-62 brought the heartbeat thread
			LogsClose:               true,
			WarnsOfPollTimeout:      v.AtLeast(3),
			MayLeaveSilently:        !v.AtLeast(3),
			LeavesOnHeartbeatThread: true,
			JoinsOnPollThread:       true,
			RepeatsRebalanceNotice:  true,
			RequestOutlastsLimits:   v.Before(2),
			PollGapMetric:           "time-between-poll-max",
		}
	},
	evenAssignment: javaEvenAssignment,

	defaults: javaDefaults,
	keys:     []string{"default.api.timeout.ms", "receive.buffer.bytes"},
	form:     alwaysIn(propertiesForm("consumer.properties", "")),

	clientID: regexp.MustCompile(`^consumer-(?:.+-)?\d+$`),
	frames: map[stage][]string{
		inBackground:        {"$HeartbeatThread.run", "ConsumerNetworkThread.run"},
		inCallback:          {".invokePartitionsRevoked", ".invokePartitionsAssigned", ".invokePartitionsLost", ".parseRecord"},
		inCommit:            {"KafkaConsumer.commitSync", "ConsumerCoordinator.commitOffsetsSync"},
		inCoordinatorSearch: {".ensureCoordinatorReady", ".ensureCoordinatorKnown"},
		inJoin:              {".joinGroupIfNeeded", ".ensureActiveGroup"},
		inPoll:              {"KafkaConsumer.poll"},
	},

	messages: javaMessages,
	turn:     afterBorrowers,
	prefixes: []string{"[Consumer "},
	loggers:  []string{"org.apache.kafka", "o.a.k", "o.apache.kafka"},
	marks:    []string{"o.a.k.", "[consumer "},
	wrote: func(line Line) bool {
		return strings.Contains(line.First, "[Consumer ") || strings.Contains(line.Body+line.Logger, "org.apache.kafka") ||
			strings.HasPrefix(line.Logger, "o.a.k")
	},
	loopFrames: []string{"clients.consumer.KafkaConsumer."},
	notConsumers: []string{
		"[Producer ", "[AdminClient ", "[ShareConsumer ", "kafka-producer-network", "kafka-admin-client",
	},
})

var currentJavaDefaults = map[string]int64{
	MaxPollRecords: 500, MaxPollInterval: 300_000, SessionTimeout: 45_000, HeartbeatInterval: 3000, RequestTimeout: 30_000,
}

func javaDefaults(v Version, values map[string]int64) {
	maps.Copy(values, currentJavaDefaults)
	if v.Before(3) {
		values[SessionTimeout] = 10_000
	}
	if v.Before(2) {
		values[RequestTimeout] = 305_000
	}
	if v.Before(0, 10, 1) {
		values[MaxPollRecords], values[SessionTimeout], values[RequestTimeout] = Unlimited, 30_000, 40_000
		delete(values, MaxPollInterval)
	}
	if v.Before(0, 10) {
		delete(values, MaxPollRecords)
	}
}

func javaEvenAssignment(p Profile) string {
	const set = "Set partition.assignment.strategy to org.apache.kafka.clients.consumer."
	// Members need an assignor in common. From 3.0 the default list holds the cooperative one too.
	if p.Version.Before(3) {
		return set + "RoundRobinAssignor, which balances across topics, on every member. " +
			"In a rolling restart, keep RangeAssignor second in the list."
	}
	return set + "CooperativeStickyAssignor, which balances across topics, on every member."
}

var javaMessages = []Message{
	// Start and close. A config dump's keys are on its later lines, which are never matched.
	routine("Config values:").like("ConsumerConfig values:"),
	routine("supplied but isn't a known config").
		like("The configuration 'max.poll.interval' was supplied but isn't a known config."),
	routine("were supplied but are not used yet").
		like("These configurations '[schema.registry.url]' were supplied but are not used yet."),
	routine("Kafka startTimeMs").like("Kafka startTimeMs: 1773480605123"),
	routine("Kafka commitId").like("Kafka commitId: 771b9576b00ecf5b"),
	Says("Kafka version", ev.ClientStarted).inThisCase().With("version:", "version :").
		Take("version: <detail>", "version : <detail>").inCommonWords().like("Kafka version: 3.9.1"),
	Says("Subscribed to topic(s)", ev.Subscribed).Take("topic(s): <topics>").inCommonWords().
		like("Subscribed to topic(s): orders, refunds"),
	Says("Subscribed to pattern", ev.Subscribed).Take("pattern: '<pattern>'").inCommonWords().
		like("Subscribed to pattern: 'orders-.*'"),
	Says("Subscribed to partition(s)", ev.AssignedManually).Take("partition(s): <partitions>").
		like("Subscribed to partition(s): orders-0, orders-1"),
	Says("Assigned to partition(s)", ev.AssignedManually).Take("partition(s): <partitions>").
		like("Assigned to partition(s): orders-0, orders-1"),
	Says("App info kafka.consumer for", ev.Closed).Take("consumer for <client> unregistered").
		like("App info kafka.consumer for consumer-shop-1 unregistered"),
	Says("Unsubscribed all topics or patterns", ev.Closed).
		like("Unsubscribed all topics or patterns and assigned partitions"),

	// Leaving.
	routine("worker poll timeout has expired").
		like("worker poll timeout has expired. The last known action being performed by the worker is : restarting task"),
	Says("poll timeout has expired", ev.PollTimeout).
		like("consumer poll timeout has expired. This means the time between subsequent calls to poll() was longer than"),
	Says("exceeded approximately by", ev.PollResumed).Take("approximately by <ms>").
		like("Time between subsequent calls to poll() was longer than the configured max.poll.interval.ms, " +
			"exceeded approximately by 4100 ms."),
	Says("sending LeaveGroup request", ev.Closed).With("being closed", "unsubscribed from").
		like("Member m-1 sending LeaveGroup request to coordinator k1:9092 (id: 2147483646 rack: null) due to the " +
			"consumer is being closed"),
	Says("sending LeaveGroup request", ev.Left).inCommonWords().
		like("Member m-1 sending LeaveGroup request to coordinator k1:9092 (id: 2147483646 rack: null)"),

	// KIP-848.
	Says("to STALE", ev.PollTimeout).With("transitioned from").Take("with epoch <generation>").
		like("Member m1 with epoch 4 transitioned from LEAVING to STALE."),
	Says("to FENCED", ev.MemberRejected).With("transitioned from").Take("with epoch <generation>").
		like("Member m1 with epoch 4 transitioned from STABLE to FENCED."),
	Says("to JOINING", ev.Joining).With("transitioned from").
		like("Member m1 with epoch 0 transitioned from FENCED to JOINING."),
	Says("transitioned from JOINING to", ev.Joined).With("RECONCILING", "STABLE").Take("with epoch <generation>").
		like("Member m1 with epoch 5 transitioned from JOINING to RECONCILING."),
	Says("transitioned to fatal state", ev.ConsumerDied).
		like("Member m1 with epoch 5 transitioned to fatal state"),
	Says("Reconciling assignment with local epoch", ev.Revoked, ev.Assigned).
		Take("Member: <member>", "(assigned - owned): <added>", "(owned - assigned): <removed>").onLaterLines().
		like("Reconciling assignment with local epoch 1\n\tMember: m1\n\tAdded partitions (assigned - owned): [orders-0]"),
	Says("failed due to unreleased instance id", ev.InstanceFenced).Take("instance id <instance>").
		like("ConsumerGroupHeartbeatRequest failed due to unreleased instance id pod-0: Static member m1 cannot join"),
	Says("failed due to fenced instance id", ev.InstanceFenced).Take("instance id <instance>").
		like("ConsumerGroupHeartbeatRequest failed due to fenced instance id pod-0: The broker rejected this static consumer"),
	Says("failed due to group authorization failure", ev.AccessDenied).
		like("ConsumerGroupHeartbeatRequest failed due to group authorization failure: Not authorized to access group: shop"),
	Says("HeartbeatRequest failed", ev.MemberRejected).
		With("is fenced", "is unknown", "because of UNKNOWN_MEMBER_ID", "because of FENCED_MEMBER_EPOCH").
		like("ConsumerGroupHeartbeatRequest failed for member m1 because epoch 4 is fenced."),
	Says("HeartbeatRequest failed", ev.CoordinatorLost).With("the group coordinator").
		like("ConsumerGroupHeartbeatRequest failed because the group coordinator Optional[k1:9092] is incorrect."),
	Says("with stale member epoch", ev.CommitDelayed).
		like("OffsetCommit failed for member m1 with stale member epoch error. Last epoch sent: 4"),

	// Heartbeats and the coordinator.
	Says("session timed out without receiving a heartbeat", ev.SessionExpired, ev.CoordinatorLost).
		like("Group coordinator k1:9092 is unavailable or invalid due to cause: session timed out without " +
			"receiving a heartbeat response."),
	Says("is unavailable or invalid", ev.CoordinatorLost).Take("coordinator <detail>").
		like("Group coordinator k1:9092 (id: 2147483646 rack: null) is unavailable or invalid, will attempt rediscovery"),
	Says("Marking the coordinator", ev.CoordinatorLost).Take("coordinator <detail>").
		like("Marking the coordinator k1:9092 (id: 2147483646 rack: null) dead for group shop"),
	Says("is either not started or not valid", ev.CoordinatorLost).Take("coordinator <detail>").
		like("Attempt to heartbeat failed since coordinator k1:9092 (id: 2147483646 rack: null) is either not " +
			"started or not valid"),
	Says("disconnected from the group coordinator for", ev.CoordinatorLost).Take("coordinator for <ms>").
		like("Consumer has been disconnected from the group coordinator for 301000ms"),
	Says("Discovered group coordinator", ev.CoordinatorFound).Take("host='<detail>'", "coordinator <detail>").
		inCommonWords().like("Discovered group coordinator k1:9092 (id: 2147483646 rack: null)"),
	Says("Discovered coordinator", ev.CoordinatorFound).Take("coordinator <detail>").inCommonWords().
		like("Discovered coordinator k1:9092 (id: 2147483646 rack: null) for group shop."),
	routine("Attempt to heartbeat with stale").
		like("Attempt to heartbeat with stale Generation{generationId=4} and group instance id Optional.empty " +
			"failed due to ILLEGAL_GENERATION"),
	Says("Attempt to heart", ev.InstanceFenced).With("FENCED_INSTANCE_ID").
		like("Attempt to heartbeat with Generation{generationId=4} and group instance id Optional[pod-0] failed " +
			"due to FENCED_INSTANCE_ID"),
	Says("Attempt to heart", ev.RebalanceNotice).With("rebalancing").
		like("Attempt to heartbeat failed since group is rebalancing"),
	Says("Attempt to heart", ev.MemberRejected).
		With("UNKNOWN_MEMBER_ID", "ILLEGAL_GENERATION", "is not valid", "is not current", "is not legal").
		like("Attempt to heartbeat failed for since member id m-1 is not valid."),
	Says("Heartbeat thread", ev.OtherError).With("unexpected error").unlessThrown().inCommonWords().
		like("Heartbeat thread failed due to unexpected error"),
	Says("Resetting generation", ev.MemberRejected).With("UNKNOWN_MEMBER_ID", "ILLEGAL_GENERATION").
		like("Resetting generation and member id due to: encountered UNKNOWN_MEMBER_ID from HEARTBEAT response"),
	routine("Resetting generation").
		like("Resetting generation and member id due to: consumer pro-actively leaving the group"),
	Says("Request joining group due to", ev.RebalanceNotice).With("already rebalancing").
		like("Request joining group due to: group is already rebalancing"),
	routine("Request joining group due to").
		like("Request joining group due to: need to re-join with the given member-id: m-1"),

	// Rebalances.
	Says("(Re-)joining group", ev.Joining).Take("joining group <group>").
		like("(Re-)joining group shop"),
	Says("Successfully joined group", ev.Joined).Take("joined group <group>", "<Generation <generation>").
		inCommonWords().like("Successfully joined group shop with generation 4"),
	Says("Finished assignment for group at generation", ev.AssignmentShare).
		like("Finished assignment for group at generation 4: {m-1=Assignment(partitions=[orders-0])}"),
	routine("MemberIdRequiredException").
		like("Join group failed with org.apache.kafka.common.errors.MemberIdRequiredException"),
	Says("The group began another rebalance", ev.RebalanceNotice).
		like("SyncGroup failed: The group began another rebalance. Need to re-join the group."),
	Says("Marking coordinator unknown", ev.CoordinatorLost).
		like("JoinGroup failed: This is not the correct coordinator. Marking coordinator unknown."),
	Says("is loading the group", ev.CoordinatorLost).
		like("JoinGroup failed: Coordinator k1:9092 (id: 2147483646 rack: null) is loading the group."),
	Says("failed due to fatal error", ev.OtherError).unlessThrown().inCommonWords().
		like("JoinGroup failed due to fatal error: The consumer group has reached its max size."),
	Says("Revoking previously assigned partitions", ev.Revoked).Take("assigned partitions<partitions>").
		like("Revoking previously assigned partitions [orders-0, orders-1]"),
	Says("Revoke previously assigned partitions", ev.Revoked).Take("assigned partitions<partitions>").
		like("Revoke previously assigned partitions orders-0, orders-1"),
	Says("Lost previously assigned partitions", ev.Lost).Take("assigned partitions<partitions>").
		like("Lost previously assigned partitions orders-0, orders-1"),
	Says("Giving away all assigned partitions as lost", ev.Lost).
		like("Giving away all assigned partitions as lost since generation/memberID has been reset"),
	Says("newly assigned partitions", ev.Assigned).Take("assigned partitions<partitions>").inCommonWords().
		like("Adding newly assigned partitions: orders-0, orders-1"),
	Says("Updating assignment with").inCommonWords().like("Updating assignment with"),
	Says("group.instance.id gets fenced", ev.InstanceFenced).
		like("Received fatal exception: group.instance.id gets fenced"),
	Says("Caught fenced group.instance.id", ev.InstanceFenced).
		like("Caught fenced group.instance.id Optional[pod-0] error in heartbeat thread"),
	Says("has been fenced by another instance", ev.InstanceFenced).
		like("JoinGroup failed: The group instance id Optional[pod-0] has been fenced by another instance."),
	Says("OffsetCommit failed with", ev.InstanceFenced).With("due to group instance id").
		like("OffsetCommit failed with Generation{generationId=4} due to group instance id Optional[pod-0] fenced"),

	// Commits.
	Says("Failing OffsetCommit request", ev.CommitFailed).
		like("Failing OffsetCommit request since the consumer is not part of an active group"),
	Says("Offset commit failed", ev.CommitFailed).With(notAMember...).Without("retriable").inCommonWords().
		like("Offset commit failed on partition orders-0 at offset 74: The coordinator is not aware of this member."),
	Says("OffsetCommit failed", ev.CommitFailed).With(notAMember...).inCommonWords().
		like("OffsetCommit failed with Generation{generationId=4}: Specified group generation id is not valid."),
	Says("occurred while committing offsets", ev.CommitFailed).With(notAMember...).inCommonWords().
		like("Error UNKNOWN_MEMBER_ID occurred while committing offsets for group shop"),
	Says("Offset commit failed", ev.CommitDelayed).unlessThrown().inCommonWords().
		like("Offset commit failed on partition orders-0 at offset 74: The request timed out."),
	Says("OffsetCommit failed", ev.CommitDelayed).unlessThrown().inCommonWords().
		like("OffsetCommit failed with COORDINATOR_LOAD_IN_PROGRESS"),
	Says("auto-commit of offsets", ev.CommitDelayed).With("failed").unlessThrown().inCommonWords().
		like("Synchronous auto-commit of offsets {orders-0=OffsetAndMetadata{offset=74}} failed: The request timed out."),
	Says("Offset commit with offsets", ev.CommitDelayed).unlessThrown().
		like("Offset commit with offsets {orders-0=OffsetAndMetadata{offset=74}} failed"),
	Says("Committed offset", ev.Committed).With("] Committed offset").With("for partition").
		like("[Consumer clientId=c1, groupId=shop] Committed offset 74 for partition orders-0"),

	// Positions.
	Says("to the committed offset", ev.Resumed).inCommonWords().
		like("Setting offset for partition orders-0 to the committed offset FetchPosition{offset=74}"),
	Says("Found no committed offset", ev.NoCommittedOffset).
		like("Found no committed offset for partition orders-0"),
	Says("since no reset policy is configured", ev.OutOfRange).Because(ev.NoResetPolicy).
		like("Fetch position FetchPosition{offset=74} is out of range for partition orders-0, " +
			"raising error to the application since no reset policy is configured"),
	Says("Pausing partitions", ev.Paused).Take("Pausing partitions <partitions>").inCommonWords().like("Pausing partitions [orders-0]"),
	Says("Resuming partitions", ev.Unpaused).Take("Resuming partitions <partitions>").inCommonWords().like("Resuming partitions [orders-0]"),
	Says("is out of range", ev.OutOfRange).With("Fetch offset", "Fetch position").inCommonWords().
		like("Fetch offset 74 is out of range for partition orders-0, resetting offset"),
	Says("Truncation detected for partition", ev.OutOfRange).
		like("Truncation detected for partition orders-0 at offset FetchPosition{offset=74}, resetting offset"),
	Says("Resetting offset for partition", ev.PositionReset).inCommonWords().
		like("Resetting offset for partition orders-0 to offset 900."),
	Says("Seeking to offset", ev.Sought).inCommonWords().
		like("Seeking to offset 74 for partition orders-0"),
	Says("offset of partition", ev.Sought).With("Seeking to").inCommonWords().
		like("Seeking to earliest offset of partition orders-0"),
	Says("still have unstable offsets", ev.UnstableOffsets).Take("broker side:<partitions>").
		like("The following partitions still have unstable offsets which are not cleared on the broker side: [orders-0]"),
	routine("Deserializers with error").
		like("Value Deserializers with error: Deserializers{keyDeserializer=StringDeserializer}"),

	// Connections.
	Says("could not be established", ev.BrokerUnreachable).With("to node").
		Take("node <node> (<detail>)", "node <detail>").inCommonWords().
		like("Connection to node 1 (k1/10.0.0.7:9092) could not be established. Node may not be available."),
	Says("Bootstrap broker", ev.BrokerUnreachable).With("disconnected").Take("broker <detail>").inCommonWords().
		like("Bootstrap broker k1:9092 (id: -1 rack: null) disconnected"),
	Says("Disconnecting from node", ev.BrokerUnreachable).With("timeout").Take("node <detail>").Because(ev.TimedOut).
		like("Disconnecting from node 1 due to request timeout."),
	Says("Error connecting to node", ev.BrokerUnreachable).Take("node <detail>").inCommonWords().
		like("Error connecting to node k1:9092 (id: 1 rack: null)"),
	Says("partitions have leader brokers without a matching listener", ev.BrokerUnreachable).
		Take("including <partitions>").Because(ev.NoLeader).
		like("3 partitions have leader brokers without a matching listener, including [orders-0]"),
	Says("LEADER_NOT_AVAILABLE", ev.BrokerUnreachable).With("correlation id").inCommonWords().
		like("Error while fetching metadata with correlation id 17 : {orders=LEADER_NOT_AVAILABLE}"),
	routine("Error sending fetch request").
		like("Error sending fetch request (sessionId=81, epoch=17) to node 1:"),
	routine("Cancelled in-flight").
		like("Cancelled in-flight FETCH request with correlation id 17 due to node 1 being disconnected"),
	routine("terminated during authentication").
		like("Connection to node 1 (k1/10.0.0.7:9092) terminated during authentication."),
	Says("failed authentication due to", ev.AccessDenied).
		like("Connection to node 1 (k1/10.0.0.7:9092) failed authentication due to: SSL handshake failed"),
	Says("authentication with", ev.AccessDenied).With("Failed authentication", "Failed re-authentication").
		Without("[SocketServer").inCommonWords().
		like("Failed authentication with k1/10.0.0.7 (SSL handshake failed)"),
	Says("is throttled for", ev.Throttled).With("node").Take("throttled for <ms>").
		like("Connection to node 1 is throttled for 900 ms until timestamp 1773480605123"),
	Says("should be throttled for", ev.Throttled).Take("throttled for <ms>").
		like("Node 1 sent a empty full fetch response to indicate that this client should be throttled for 900 ms."),

	// Exceptions. Those that are no eviction open like those that are.
	Throws("RetriableCommitFailedException", ev.CommitDelayed).
		like("org.apache.kafka.clients.consumer.RetriableCommitFailedException"),
	Throws("failed with a retriable exception", ev.CommitDelayed).
		like("Offset commit failed with a retriable exception. You should retry committing the latest consumed offsets."),
	Throws("failed with retriable exception", ev.CommitDelayed).
		like("Commit offsets failed with retriable exception. You should retry committing offsets."),
	Throws("RebalanceInProgressException", ev.CommitDelayed).With("commit").
		like("RebalanceInProgressException: Offset commit cannot be completed since the consumer is undergoing a rebalance"),
	Throws("Offset commit cannot be completed since", ev.CommitDelayed).Without("not part of an active group").
		like("Offset commit cannot be completed since the consumer group is executing a rebalance at the moment."),
	Throws("expired before successfully committing", ev.CommitDelayed, ev.CoordinatorLost).
		like("Timeout of 60000ms expired before successfully committing offsets {orders-0=OffsetAndMetadata{offset=74}}"),
	Throws("Failed to commit offsets: Coordinator unknown", ev.CommitDelayed).
		like("Failed to commit offsets: Coordinator unknown and consumer is closing"),
	Throws("OffsetCommit failed with stale member epoch", ev.CommitDelayed).
		like("OffsetCommit failed with stale member epoch. The member epoch is stale."),
	Throws("FencedInstanceIdException", ev.InstanceFenced).
		like("org.apache.kafka.common.errors.FencedInstanceIdException: Get fenced exception for group.instance.id pod-0"),
	Throws("CommitFailedException", ev.CommitFailed).
		like("org.apache.kafka.clients.consumer.CommitFailedException"),
	Throws("Commit cannot be completed", ev.CommitFailed).
		like("Commit cannot be completed due to group rebalance"),
	Throws("Error deserializing", ev.BadRecord).With("for partition").inCommonWords().
		like("Error deserializing VALUE for partition orders-0 at offset 74."),
	Throws("RecordDeserializationException", ev.BadRecord).
		like("org.apache.kafka.common.errors.RecordDeserializationException"),
	Throws("is invalid, cause:", ev.BadRecord).With("for partition").
		like("Record batch for partition orders-0 at offset 74 is invalid, cause: Record is corrupt"),
	Throws("when fetching the next record from", ev.BadRecord).Take("next record from <partitions>. If").
		like("Received exception when fetching the next record from orders-0. If needed, please seek past the record"),
	Throws("corrupt message when fetching", ev.BadRecord).
		like("Encountered corrupt message when fetching offset 74 for topic-partition orders-0"),
	Throws("There are some messages at [Partition=Offset]", ev.BadRecord).Because(ev.RecordTooLarge).Take("Offset]: {<partitions>=<offset>").
		like("There are some messages at [Partition=Offset]: {orders-0=74} whose size is larger than the fetch size 1048576"),
	Throws("out of range with no configured reset policy", ev.OutOfRange).Because(ev.NoResetPolicy).Take("partitions: {<partitions>=<offset>").
		like("Offsets out of range with no configured reset policy for partitions: {orders-0=74}"),
	Throws("OffsetOutOfRangeException: Fetch position", ev.OutOfRange).Because(ev.NoResetPolicy).
		like("OffsetOutOfRangeException: Fetch position FetchPosition{offset=74} is out of range for partition orders-0"),
	Throws("Undefined offset with no reset policy", ev.NoCommittedOffset).Because(ev.NoResetPolicy).Take("policy for partition<partitions>").
		like("Undefined offset with no reset policy for partitions: [orders-0]"),
	Throws("expired while fetching topic metadata", ev.BrokerUnreachable).
		like("Timeout expired while fetching topic metadata"),
	Throws("No resolvable bootstrap urls", ev.BrokerUnreachable).
		like("No resolvable bootstrap urls given in bootstrap.servers"),

	// The broker's answers, which other clients repeat.
	Throws("another consumer with the same group.instance.id", ev.InstanceFenced).inCommonWords().
		like("The broker rejected this static consumer since another consumer with the same group.instance.id has registered"),
	Throws("instance ID is still used by another member", ev.InstanceFenced).inCommonWords().
		like("The instance ID is still used by another member in the consumer group."),
	Throws("coordinator is not aware of this member", ev.MemberRejected).inCommonWords().
		like("The coordinator is not aware of this member."),
	Throws("group generation id is not valid", ev.MemberRejected).inCommonWords().
		like("Specified group generation id is not valid."),
	Throws("member epoch is fenced by the group coordinator", ev.MemberRejected).inCommonWords().
		like("The member epoch is fenced by the group coordinator."),
	Throws("rebalancing, so a rejoin is needed", ev.RebalanceNotice).inCommonWords().
		like("The group is rebalancing, so a rejoin is needed."),
	Throws("needs to have a valid member id before").inCommonWords().
		like("The group member needs to have a valid member id before actually entering a consumer group."),
	Throws("is not the correct coordinator", ev.CoordinatorLost).inCommonWords().
		like("This is not the correct coordinator."),
	Throws("coordinator is not available", ev.CoordinatorLost).inCommonWords().
		like("The coordinator is not available."),
	Throws("coordinator is loading and hence", ev.CoordinatorLost).inCommonWords().
		like("The coordinator is loading and hence can't process requests."),
	Throws("Not authorized to", ev.AccessDenied).
		With("to access topic", "to access group", "to read from", "to commit to").inCommonWords().
		like("Not authorized to access topics: [orders]"),
	Throws("_AUTHORIZATION_FAILED", ev.AccessDenied).inCommonWords().
		like("Error while fetching metadata with correlation id 17 : {orders=TOPIC_AUTHORIZATION_FAILED}"),
	Throws("Topic authorization failed", ev.AccessDenied).inCommonWords().
		like("Topic authorization failed."),
	Throws("Group authorization failed", ev.AccessDenied).inCommonWords().
		like("Group authorization failed."),
	Throws("TopicAuthorizationException", ev.AccessDenied).
		like("org.apache.kafka.common.errors.TopicAuthorizationException"),
	Throws("GroupAuthorizationException", ev.AccessDenied).
		like("org.apache.kafka.common.errors.GroupAuthorizationException"),
	Throws("SaslAuthenticationException", ev.AccessDenied).
		like("org.apache.kafka.common.errors.SaslAuthenticationException: Authentication failed"),
	Throws("SslAuthenticationException", ev.AccessDenied).
		like("org.apache.kafka.common.errors.SslAuthenticationException: SSL handshake failed"),
}
