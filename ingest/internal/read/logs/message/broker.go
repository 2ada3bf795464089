package message

import ev "github.com/lagmortem/lagmortem/internal/evidence"

// brokerRows cover both group coordinators: the Scala one, and that of 4.0.
var brokerRows = []row{
	rebalance(ev.MemberAdded).with("Adding new member").take("rebalance group <group>", "new member <member>", "instance id Some(<instance>)"),
	rebalance(ev.SessionExpired).with("on heartbeat expiration"),
	rebalance(ev.PollTimeout).with("on LeaveGroup").with("poll timeout has expired"),
	rebalance(ev.Closed).with("on LeaveGroup").with(closing...),
	rebalance(ev.Left).with("on LeaveGroup"),
	rebalance(ev.MissedRebalance).with("pending sync request expiration"),
	rebalance(ev.RebalanceStarted),
	says("Preparing to restabilize group", ev.RebalanceStarted).take("restabilize group <group>"),

	says("has failed, removing it from the group", ev.SessionExpired),
	leave(ev.PollTimeout).with("poll timeout has expired"),
	leave(ev.Closed).with(closing...),
	leave(ev.Left),
	says("has left, removing it from the group", ev.Left).take("member.id <member>", "instance.id Some(<instance>)"),
	says("dynamic members who haven't joined", ev.MissedRebalance).take("Group <group> remove", "joined: <members>"),
	says("Stabilized group", ev.GroupStabilized).take("Stabilized group <group>", "with <count> members"),
	says("is now empty", ev.GroupEmptied).with("with generation").take("Group <group> with generation"),
	says("Replacing previously mapped member", ev.MemberReplaced).take("joins group <group>", "mapped member <member>"),
	says("with unknown member id rejoins", ev.MemberReplaced).take("Static member Some(<instance>)", "Static member <instance> ", "of group <group>", "new member id <member>"),
	says("is fenced by current memberId", ev.InstanceFenced),
	routine("Assignment received from leader"),
	routine("with unknown member id joins group"),
	routine("has been removed after session timeout expiration"),
	routine("as the group coordinator for partition"),

	// KIP-848.
	says("joins the consumer group using", ev.MemberAdded).take("with instance id <instance>"),
	says("left the consumer group", ev.Left).take("with instance id <instance>"),
	says("because the member session expired", ev.SessionExpired),
	says("fenced from the group because", ev.MissedRebalance).take("within <limit>"),
	says("because the instance id is owned by member", ev.InstanceFenced).take("with instance id <instance>"),
	says("is fenced by existing member", ev.InstanceFenced).take("with instance id <instance>"),
	says("Bumped group epoch to", ev.RebalanceStarted).take("epoch to <generation>"),
}

var closing = []string{"the consumer is being closed", "the consumer unsubscribed"}

func rebalance(kind ev.EventKind) row {
	return says("Preparing to rebalance group", kind).take("rebalance group <group>", "emoving member <member> on")
}

// For a Java client, rebalanceTimeoutMs is its max.poll.interval.ms.
func leave(kind ev.EventKind) row {
	return says("through explicit `LeaveGroup`", kind).take("has left group <group>", "rebalanceTimeoutMs=<limit>")
}
