package clients

import ev "github.com/lagmortem/lagmortem/internal/evidence"

// The broker is no client, but its coordinator logs what becomes of them: the Scala one, and that of 4.0.
var _ = register(&client{
	library: ev.Broker,

	messages: brokerMessages,
	turn:     first, // it quotes its clients
	prefixes: []string{"[GroupCoordinator ", "[GroupMetadataManager "},
	marks:    []string{"[groupcoordinator"},
	notConsumers: []string{
		"[ReplicaFetcher", "[Controller ", "[RaftManager", "ChannelManager", "[SocketServer", "[TransactionCoordinator",
	},
})

var brokerMessages = []Message{
	rebalance(ev.MemberAdded).With("Adding new member").
		Take("rebalance group <group>", "new member <member>", "instance id Some(<instance>)").
		like("Preparing to rebalance group shop in state Stable with old generation 4 (reason: Adding new member m-1)"),
	rebalance(ev.SessionExpired).With("on heartbeat expiration").
		like("Preparing to rebalance group shop in state Stable (reason: removing member m-1 on heartbeat expiration)"),
	rebalance(ev.PollTimeout).With("on LeaveGroup").With("poll timeout has expired").
		like("Preparing to rebalance group shop (reason: Removing member m-1 on LeaveGroup; client reason: " +
			"consumer poll timeout has expired.)"),
	rebalance(ev.Closed).With("on LeaveGroup").With(closing...).
		like("Preparing to rebalance group shop (reason: Removing member m-1 on LeaveGroup; client reason: the " +
			"consumer is being closed)"),
	rebalance(ev.Left).With("on LeaveGroup").
		like("Preparing to rebalance group shop in state Stable (reason: removing member m-1 on LeaveGroup)"),
	rebalance(ev.MissedRebalance).With("pending sync request expiration").
		like("Preparing to rebalance group shop (reason: Removing HashSet(m-1) on pending sync request expiration)"),
	rebalance(ev.RebalanceStarted).
		like("Preparing to rebalance group shop with old generation 4 (__consumer_offsets-17)"),
	Says("Preparing to restabilize group", ev.RebalanceStarted).Take("restabilize group <group>").
		like("Preparing to restabilize group shop with old generation 4"),

	Says("has failed, removing it from the group", ev.SessionExpired).
		like("Member m-1 in group shop has failed, removing it from the group"),
	leave(ev.PollTimeout).With("poll timeout has expired").
		like("has left group shop through explicit `LeaveGroup`; client reason: consumer poll timeout has expired."),
	leave(ev.Closed).With(closing...).
		like("has left group shop through explicit `LeaveGroup`; client reason: the consumer is being closed"),
	leave(ev.Left).
		like("rebalanceTimeoutMs=300000, supportedProtocols=List(range)) has left group shop through explicit " +
			"`LeaveGroup` request"),
	Says("has left, removing it from the group", ev.Left).Take("member.id <member>", "instance.id Some(<instance>)").
		like("Member[group.instance.id None, member.id m-1] in group shop has left, removing it from the group"),
	Says("dynamic members who haven't joined", ev.MissedRebalance).Take("Group <group> remove", "joined: <members>").
		like("Group shop removed dynamic members who haven't joined: HashSet(m-1, m-2)"),
	Says("Stabilized group", ev.GroupStabilized).Take("Stabilized group <group>", "with <count> members").
		like("Stabilized group shop generation 4 (__consumer_offsets-17) with 2 members"),
	Says("is now empty", ev.GroupEmptied).With("with generation").Take("Group <group> with generation").
		like("Group shop with generation 5 is now empty (__consumer_offsets-17)"),
	Says("Replacing previously mapped member", ev.MemberReplaced).Take("joins group <group>", "mapped member <member>").
		like("and unknown member id joins group shop in Stable state. Replacing previously mapped member m-1 with " +
			"this groupInstanceId."),
	Says("with unknown member id rejoins", ev.MemberReplaced).
		Take("Static member Some(<instance>)", "Static member <instance> ", "of group <group>", "new member id <member>").
		like("Static member Some(pod-0) of group shop with unknown member id rejoins, assigning new member id m-2"),
	Says("is fenced by current memberId", ev.InstanceFenced).
		like("Request memberId=m-1 for static member with groupInstanceId=pod-0 is fenced by current memberId=m-2"),
	routine("Assignment received from leader").
		like("Assignment received from leader m-1 for group shop for generation 4."),
	routine("with unknown member id joins group").
		like("Dynamic member with unknown member id joins group shop in Empty state."),
	routine("has been removed after session timeout expiration").
		like("Pending member m-1 in group shop has been removed after session timeout expiration."),
	routine("as the group coordinator for partition").
		like("Elected as the group coordinator for partition 17 in epoch 0"),

	// The controller of a KRaft cluster.
	Says("Fencing broker", ev.BrokerFenced).With("session has timed out").
		like("[QuorumController id=1] Fencing broker 3 at epoch 20 because its session has timed out."),
	Says("been granted a controlled shutdown", ev.BrokerStopping).
		like("[QuorumController id=1] Unfenced broker 3 has requested and been granted a controlled shutdown."),
	Says("to unfence has been granted", ev.BrokerReturned).
		like("[QuorumController id=1] The request from broker 3 to unfence has been granted because it has caught up."),

	// KIP-848.
	Says("joins the consumer group using", ev.MemberAdded).Take("with instance id <instance>").
		like("[GroupId shop] Static member m1 with instance id pod-0 joins the consumer group using the consumer protocol."),
	Says("left the consumer group", ev.Left).Take("with instance id <instance>").
		like("[GroupId shop] Static member m1 with instance id pod-0 temporarily left the consumer group."),
	Says("because the member session expired", ev.SessionExpired).
		like("[GroupId shop] Member m1 fenced from the group because the member session expired."),
	Says("fenced from the group because", ev.MissedRebalance).Take("within <limit>").
		like("[GroupId shop] Member m1 fenced from the group because it failed to transition from epoch 4 within 300000ms."),
	Says("because the instance id is owned by member", ev.InstanceFenced).Take("with instance id <instance>").
		like("Static member m2 with instance id pod-0 cannot join the group because the instance id is owned by member m1."),
	Says("is fenced by existing member", ev.InstanceFenced).Take("with instance id <instance>").
		like("[GroupId shop] Static member m2 with instance id pod-0 is fenced by existing member m1."),
	Says("Bumped group epoch to", ev.RebalanceStarted).Take("epoch to <generation>").
		like("[GroupId shop] Bumped group epoch to 5."),
}

var closing = []string{"the consumer is being closed", "the consumer unsubscribed"}

func rebalance(kind ev.EventKind) Message {
	return Says("Preparing to rebalance group", kind).Take("rebalance group <group>", "emoving member <member> on")
}

// For a Java client, rebalanceTimeoutMs is its max.poll.interval.ms.
func leave(kind ev.EventKind) Message {
	return Says("through explicit `LeaveGroup`", kind).Take("has left group <group>", "rebalanceTimeoutMs=<limit>")
}
