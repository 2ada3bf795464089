package live

import (
	"sync/atomic"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

// These tests script the answers that real brokers give and the fake one does not.

func describeAs(f *fake, group func() kmsg.DescribeGroupsResponseGroup) {
	answer(f, kmsg.DescribeGroups, func(_ *kmsg.DescribeGroupsRequest, reply *kmsg.DescribeGroupsResponse) bool {
		reply.Groups = []kmsg.DescribeGroupsResponseGroup{group()}
		return true
	})
}

func assignment(partitions ...int32) []byte {
	return (&kmsg.ConsumerMemberAssignment{Topics: []kmsg.ConsumerMemberAssignmentTopic{{Topic: "orders", Partitions: partitions}}}).AppendTo(nil)
}

func TestOddAssignmentCostsOnlyItsMember(t *testing.T) {
	f := newShop(t)
	describeAs(f, func() kmsg.DescribeGroupsResponseGroup {
		noUserData := assignment(1)
		return kmsg.DescribeGroupsResponseGroup{Group: "billing", State: "Stable", ProtocolType: "consumer", Members: []kmsg.DescribeGroupsResponseGroupMember{
			{MemberID: "d", ClientHost: "/192.0.2.14", MemberAssignment: []byte(`{"json":true}`)},
			{MemberID: "c", ClientHost: "/2001:db8:0:0:0:0:0:1"},
			{MemberID: "b", ClientHost: "app-2/192.0.2.12", MemberAssignment: noUserData[:len(noUserData)-4]},
			{MemberID: "a", ClientHost: "/192.0.2.11", MemberAssignment: append(assignment(0), 1, 2, 3)},
		}}
	})
	got := capture(t, f.options("billing"))
	snapshot := got.only()
	first, second := snapshot.Offsets()[0], snapshot.Offsets()[1]
	same(t, []string{first.Member, first.Address, second.Member, second.Address}, []string{"a", "192.0.2.11", "b", "192.0.2.12"})
	if c, d := snapshot.Members[2], snapshot.Members[3]; c.PartitionCount.Known || d.PartitionCount.Known || c.Address != "2001:db8:0:0:0:0:0:1" {
		t.Errorf("members = %+v", snapshot.Members)
	}
	got.wantProblem("assignment is not in the consumer format")
}

func TestRebalanceKeepsThePartitionsAndShowsNoOwners(t *testing.T) {
	f := newShop(t)
	var asked atomic.Int32
	describeAs(f, func() kmsg.DescribeGroupsResponseGroup {
		group := kmsg.DescribeGroupsResponseGroup{Group: "billing", State: "PreparingRebalance", Members: []kmsg.DescribeGroupsResponseGroupMember{{MemberID: "a"}}}
		if asked.Add(1) == 1 {
			group.State, group.Members[0].MemberAssignment = "Stable", assignment(0, 1, 2)
		}
		return group
	})
	last := untilSample(t, f.options("billing"), 2, nil).Snapshots[1]
	if rows(last) != "orders-0 4/10, orders-1 ?/0, orders-2 ?/0" || last.State != evidence.StateRebalancing ||
		last.Offsets()[0].Member != "" || last.Members[0].PartitionCount.Known {
		t.Errorf("snapshot = %+v", last)
	}
}

func TestGroupWithOffsetsIsNeverDead(t *testing.T) {
	f := newShop(t)
	describeAs(f, func() kmsg.DescribeGroupsResponseGroup {
		return kmsg.DescribeGroupsResponseGroup{Group: "billing", State: "Dead"}
	})
	got := capture(t, f.options("billing"))
	if snapshot := got.only(); snapshot.State != "" || snapshot.MemberCount.Known {
		t.Errorf("snapshot = %+v", snapshot)
	}
	got.wantRows("orders-0 4/10")
}

func TestOtherKindsOfGroup(t *testing.T) {
	f := newShop(t, kfake.NumBrokers(1))
	answer(f, kmsg.ListGroups, func(_ *kmsg.ListGroupsRequest, reply *kmsg.ListGroupsResponse) bool {
		reply.Groups = []kmsg.ListGroupsResponseGroup{
			{Group: "billing", ProtocolType: "streams", GroupType: "streams"},
			{Group: "queue", ProtocolType: "share", GroupType: "Share"},
			{Group: "workers", ProtocolType: "connect", GroupType: "classic"},
		}
		return true
	})
	all := capture(t, f.options())
	all.wantRows("orders-0 4/10")
	all.wantProblem(`"billing" is a streams group`)
	if state := all.only().State; state != "" {
		t.Errorf("state = %q", state)
	}
	capture(t, f.options("queue", "workers")).wantProblem(`"queue" is a share group`, `"workers" is a connect group`)
}

func refuseConfigs(f *fake) {
	answer(f, kmsg.DescribeConfigs, func(_ *kmsg.DescribeConfigsRequest, reply *kmsg.DescribeConfigsResponse) bool {
		reply.Resources = []kmsg.DescribeConfigsResponseResource{{ResourceName: "orders", ErrorCode: kerr.TopicAuthorizationFailed.Code}}
		return true
	})
}

func TestForbiddenGroupSparesTheOthers(t *testing.T) {
	f := newShop(t)
	answer(f, kmsg.FindCoordinator, func(_ *kmsg.FindCoordinatorRequest, reply *kmsg.FindCoordinatorResponse) bool {
		reply.ErrorCode, reply.NodeID = kerr.GroupAuthorizationFailed.Code, -1
		return true
	})
	refuseConfigs(f)
	got := capture(t, f.options("billing", "payroll"))
	got.wantRows("orders-0 4/10")
	got.wantProblem(`group "payroll": access denied`, "DescribeConfigs ACL")
	if len(got.Failures) > 0 {
		t.Errorf("a forbidden group is said not to exist: %v", got.Failures)
	}
}

func refuseOffsets(f *fake, when func() bool) {
	answer(f, kmsg.ListOffsets, func(_ *kmsg.ListOffsetsRequest, reply *kmsg.ListOffsetsResponse) bool {
		reply.Topics = []kmsg.ListOffsetsResponseTopic{{Topic: "orders", Partitions: []kmsg.ListOffsetsResponseTopicPartition{
			{ErrorCode: kerr.NotLeaderForPartition.Code},
		}}}
		return when()
	})
}

func TestRefusedOffsetIsUnknownNotZero(t *testing.T) {
	f := newShop(t)
	refuseOffsets(f, func() bool { return true })
	got := capture(t, f.impatient("billing"))
	got.wantRows("orders-0 4/?")
	got.wantProblem("the lag of orders-0 is unknown while broker", "refuses to say")
}

func TestMovedLeaderIsAskedAgain(t *testing.T) {
	f := newShop(t, kfake.NumBrokers(1))
	var asked atomic.Int32
	refuseOffsets(f, func() bool { return asked.Add(1) <= 3 })
	refuseConfigs(f)
	got := capture(t, f.options("billing"))
	got.wantRows("orders-0 4/10")
	got.wantProblem("DescribeConfigs ACL") // Only the attempt that was discarded asked for them.
}

func TestUnreadableCommitsGiveNoRows(t *testing.T) {
	f := newShop(t)
	answer(f, kmsg.OffsetFetch, func(_ *kmsg.OffsetFetchRequest, reply *kmsg.OffsetFetchResponse) bool {
		reply.Groups = []kmsg.OffsetFetchResponseGroup{{Group: "billing", ErrorCode: kerr.CoordinatorLoadInProgress.Code}}
		return true
	})
	got := capture(t, f.impatient("billing"))
	got.wantRows("")
	got.wantProblem("still loading")
}

func TestMovedCoordinatorIsFoundAgain(t *testing.T) {
	f := newShop(t)
	got := untilSample(t, f.options("billing"), 3, func(sample int) {
		for before := f.CoordinatorFor("billing"); sample == 1 && f.CoordinatorFor("billing") == before; {
			f.RehashCoordinators()
		}
	})
	same(t, rows(got.Snapshots[2]), "orders-0 4/10")
}

func TestEveryPartitionWithoutALagIsCounted(t *testing.T) {
	f := newFake(t, kfake.NumBrokers(1), kfake.SeedTopics(40, "orders"))
	f.commit("billing", 4)
	answer(f, kmsg.ListOffsets, func(*kmsg.ListOffsetsRequest, *kmsg.ListOffsetsResponse) bool { return true })
	capture(t, f.options("billing")).wantProblem("the lag of orders-0, orders-1, orders-2 and 37 more is unknown")
}
