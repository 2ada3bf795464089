package live

import (
	"errors"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// newSplitShop has orders-1 alone on a broker that is neither the first nor billing's coordinator.
func newSplitShop(t *testing.T) (f *fake, apart int32) {
	f = newShop(t)
	f.commit("billing", 4, 0)
	apart = 1
	if f.CoordinatorFor("billing") == apart {
		apart = 2
	}
	for partition, leader := range []int32{0, apart, 0} {
		check(t, f.MoveTopicPartition("orders", int32(partition), leader))
	}
	f.client.Close()
	return f, apart
}

func TestHungBrokerIsWaitedForOnce(t *testing.T) {
	for name, hangs := range map[string]func(kmsg.Request) bool{
		"frozen":    func(kmsg.Request) bool { return true },
		"hung disk": func(request kmsg.Request) bool { return request.Key() == int16(kmsg.ListOffsets) },
	} {
		t.Run(name, func(t *testing.T) {
			f, apart := newSplitShop(t)
			const hungFrom, hungUntil = 2, 12
			var samples, ignored, answeredSince atomic.Int32
			f.Control(func(request kmsg.Request) (kmsg.Response, error, bool) {
				f.KeepControl()
				switch taken := samples.Load(); {
				case f.CurrentNode() != apart || !hangs(request) || taken < hungFrom:
				case taken < hungUntil:
					ignored.Add(1)
					return nil, nil, true // handled, and never answered
				default:
					answeredSince.Add(1)
				}
				return nil, nil, false
			})
			got := captureWhile(t, f.impatient("billing"), func(taken int) bool {
				samples.Store(int32(taken))
				return answeredSince.Load() < 10
			})
			if ignored.Load() > (hungUntil-hungFrom)/2 {
				t.Errorf("%d requests went to the hung broker in %d samples", ignored.Load(), hungUntil-hungFrom)
			}
			for _, snapshot := range got.Snapshots[hungFrom:hungUntil] {
				same(t, rows(snapshot), "orders-0 4/10, orders-1 0/?")
			}
			same(t, rows(got.Snapshots[len(got.Snapshots)-1]), "orders-0 4/10, orders-1 0/0")
			got.wantProblem("the lag of orders-1 is unknown while the leader, broker", "no answer in 2 s")
			if strings.Contains(got.problems(), "advertised.listeners") {
				t.Errorf("the listeners get the blame:\n%s", got.problems())
			}
		})
	}
}

func TestSlowAnswerHasItsOwnTime(t *testing.T) {
	const delay = 2 * time.Second
	f, apart := newSplitShop(t)
	var asked atomic.Int64
	f.ControlKey(int16(kmsg.ListOffsets), func(request kmsg.Request) (kmsg.Response, error, bool) {
		list := request.(*kmsg.ListOffsetsRequest)
		if f.CurrentNode() == apart && list.Topics[0].Partitions[0].Timestamp == -1 && list.IsolationLevel == 0 {
			asked.Store(time.Now().UnixMilli())
			f.SleepControl(func() { time.Sleep(delay) })
		}
		return nil, nil, false
	})
	snapshot := capture(t, f.options("billing")).only()
	quick, slow := snapshot.At.Add(snapshot.Offsets()[0].Detail.Delay), snapshot.At.Add(snapshot.Offsets()[1].Detail.Delay)
	if answered := time.UnixMilli(asked.Load()).Add(delay); !quick.Before(answered) || !slow.After(answered.Add(-time.Second)) {
		t.Errorf("the slow leader answered at %v; the quick one's answer is dated %v, and its own %v", answered, quick, slow)
	}
}

// Time passes with every request here: the group keeps up, and retention follows right behind it.
func TestRecordsDeletedAfterTheirCommitAreNotLost(t *testing.T) {
	f := newShop(t, kfake.NumBrokers(1))
	var position atomic.Int64
	answer(f, kmsg.OffsetFetch, func(_ *kmsg.OffsetFetchRequest, reply *kmsg.OffsetFetchResponse) bool {
		committed := []kmsg.OffsetFetchResponseGroupTopicPartition{{Offset: position.Add(100)}}
		reply.Groups = []kmsg.OffsetFetchResponseGroup{{
			Group: "billing", Topics: []kmsg.OffsetFetchResponseGroupTopic{{Topic: "orders", Partitions: committed}},
		}}
		return true
	})
	answer(f, kmsg.ListOffsets, func(_ *kmsg.ListOffsetsRequest, reply *kmsg.ListOffsetsResponse) bool {
		offsets := []kmsg.ListOffsetsResponseTopicPartition{{Offset: position.Add(100)}}
		reply.Topics = []kmsg.ListOffsetsResponseTopic{{Topic: "orders", Partitions: offsets}}
		return true
	})
	for _, snapshot := range untilSample(t, f.options("billing"), 2, nil).Snapshots {
		row := snapshot.Offsets()[0]
		if start := row.Detail.LogStart; !start.Known || start.Value > row.Committed.Value || row.Committed.Value > row.HighWatermark.Value {
			t.Errorf("the log starts at %v, with rows %s", start, rows(snapshot))
		}
	}
}

// loadGroups has the coordinator say that it is loading, for as long as it is.
func loadGroups(f *fake, loading func() bool) {
	code := kerr.CoordinatorLoadInProgress.Code
	answer(f, kmsg.ListGroups, func(_ *kmsg.ListGroupsRequest, reply *kmsg.ListGroupsResponse) bool {
		reply.ErrorCode = code
		return loading()
	})
	answer(f, kmsg.ConsumerGroupDescribe, func(_ *kmsg.ConsumerGroupDescribeRequest, reply *kmsg.ConsumerGroupDescribeResponse) bool {
		reply.Groups = []kmsg.ConsumerGroupDescribeResponseGroup{{Group: "billing", ErrorCode: code}}
		return loading()
	})
	answer(f, kmsg.OffsetFetch, func(_ *kmsg.OffsetFetchRequest, reply *kmsg.OffsetFetchResponse) bool {
		reply.Groups = []kmsg.OffsetFetchResponseGroup{{Group: "billing", ErrorCode: code}}
		return loading()
	})
}

func TestLoadingCoordinatorIsAskedAgain(t *testing.T) {
	for name, groups := range map[string][]string{"named": {"billing"}, "all": nil} {
		t.Run(name, func(t *testing.T) {
			f := newShop(t, kfake.NumBrokers(1))
			var asked atomic.Int32
			loadGroups(f, func() bool { return asked.Add(1) <= 4 })
			got := capture(t, f.options(groups...))
			got.wantRows("orders-0 4/10")
			same(t, got.problems(), "")
		})
	}
}

func TestCaptureOutlastsALongLoad(t *testing.T) {
	f := newShop(t, kfake.NumBrokers(1))
	options := f.impatient("billing")
	loaded := time.Now().Add(2 * options.Timeout)
	loadGroups(f, func() bool { return time.Now().Before(loaded) })
	same(t, rows(untilSample(t, options, 2, nil).Snapshots[1]), "orders-0 4/10")
}

func TestNamedGroupNeedsNoListing(t *testing.T) {
	for name, list := range map[string]func(*kmsg.ListGroupsResponse) error{
		"unlisted": func(*kmsg.ListGroupsResponse) error { return nil },
		"hangs up": func(*kmsg.ListGroupsResponse) error { return errors.New("closed") },
		"denied": func(reply *kmsg.ListGroupsResponse) error {
			reply.ErrorCode = kerr.ClusterAuthorizationFailed.Code
			return nil
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newShop(t)
			f.ControlKey(int16(kmsg.ListGroups), func(request kmsg.Request) (kmsg.Response, error, bool) {
				f.KeepControl()
				reply := request.ResponseKind().(*kmsg.ListGroupsResponse)
				return reply, list(reply), true
			})
			got := capture(t, f.options("billing", "typo"))
			got.wantRows("orders-0 4/10")
			got.wantProblem(`group "typo": it does not exist`)
		})
	}
}

func TestUnspecifiedAddressIsNoHost(t *testing.T) {
	f := newShop(t)
	describeAs(f, func() kmsg.DescribeGroupsResponseGroup {
		return kmsg.DescribeGroupsResponseGroup{Group: "billing", State: "Stable", Members: []kmsg.DescribeGroupsResponseGroupMember{
			{MemberID: "a", ClientHost: "0.0.0.0", MemberAssignment: assignment(0)},
			{MemberID: "b", ClientHost: "/0:0:0:0:0:0:0:0", MemberAssignment: assignment(1)},
		}}
	})
	snapshot := capture(t, f.options("billing")).only()
	same(t, snapshot.Offsets()[0].Address+snapshot.Offsets()[1].Address+snapshot.Members[0].Address+snapshot.Members[1].Address, "")
}
