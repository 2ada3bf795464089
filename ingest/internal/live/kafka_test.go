package live

import (
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/kversion"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

func TestOneSnapshotHoldsEveryOffset(t *testing.T) {
	f := newFake(t)
	check(t, f.CreateTopic("orders", 3, map[string]string{"retention.ms": "3600000"}))
	f.produce("orders", 0, 10)
	f.commit("billing", 4, 0)
	check(t, f.DeleteRecords("orders", 0, 2))
	open := f.connect(kgo.TransactionalID("open"), kgo.RecordPartitioner(kgo.ManualPartitioner()))
	check(t, open.BeginTransaction())
	check(t, open.ProduceSync(t.Context(), &kgo.Record{Topic: "orders"}).FirstErr())

	got := capture(t, f.options("billing"))
	got.wantRows("orders-0 4/11, orders-1 0/0")
	snapshot := got.only()
	if snapshot.State != evidence.StateEmpty || snapshot.MemberCount != evidence.Known(0) || !snapshot.Exact() {
		t.Errorf("snapshot = %+v", snapshot)
	}
	detail := snapshot.Offsets()[0].Detail
	if detail.LogStart != evidence.Known[int64](2) || detail.LastStable != evidence.Known[int64](10) ||
		detail.Leader != evidence.Known(f.LeaderFor("orders", 0)) || detail.InSync == 0 {
		t.Errorf("detail = %+v", detail)
	}
	if topic := got.Topics[0]; topic.Partitions != 3 || topic.Retention != evidence.Known(time.Hour) {
		t.Errorf("topic = %+v", topic)
	}
	if got.problems() != "" {
		t.Error(got.problems())
	}
}

func TestMembersOwnTheirPartitions(t *testing.T) {
	for protocol, options := range map[evidence.Protocol][]kgo.Opt{
		evidence.ProtocolClassic:  nil,
		evidence.ProtocolConsumer: {kgo.ServerSideBalancer()},
	} {
		t.Run(string(protocol), func(t *testing.T) {
			f := newFake(t, kfake.SeedTopics(2, "orders"))
			f.produce("orders", 1, 3)
			member := f.connect(append(options, kgo.ClientID("till"), kgo.InstanceID("till-1"), kgo.ConsumerGroup("billing"), kgo.ConsumeTopics("orders"))...)
			check(t, member.CommitRecords(t.Context(), member.PollRecords(t.Context(), 1).Records()...))
			_, err := f.WaitGroupStable(t.Context(), "billing", 1)
			check(t, err)

			got := capture(t, f.options())
			got.wantRows("orders-0 ?/0, orders-1 1/3")
			snapshot := got.only()
			id, _ := member.GroupMetadata()
			if row := snapshot.Offsets()[0]; row.Member != id || row.ClientID != "till" || row.Address != "127.0.0.1" {
				t.Errorf("row = %+v, want member %s", row, id)
			}
			if snapshot.Protocol != protocol || snapshot.State != evidence.StateStable ||
				snapshot.Members[0].InstanceID != "till-1" || snapshot.Members[0].PartitionCount != evidence.Known(2) {
				t.Errorf("snapshot = %+v", snapshot)
			}

			// With the newer request out of reach, the group is still not dead or empty.
			pinned := f.options("billing")
			pinned.KafkaVersion = "2.8"
			if state := capture(t, pinned).only().State; state == evidence.StateDead || state == evidence.StateEmpty {
				t.Errorf("with an old version, the state is %q", state)
			}
		})
	}
}

func TestOnlyReads(t *testing.T) {
	f := newShop(t, kfake.AllowAutoTopicCreation())
	answer(f, kmsg.OffsetFetch, func(request *kmsg.OffsetFetchRequest, reply *kmsg.OffsetFetchResponse) bool {
		committed := []kmsg.OffsetFetchResponseGroupTopicPartition{{Offset: 4}}
		reply.Groups = []kmsg.OffsetFetchResponseGroup{{Group: "billing", Topics: []kmsg.OffsetFetchResponseGroupTopic{
			{Topic: "deleted", Partitions: committed}, {Topic: "orders", Partitions: committed},
		}}}
		return request.Groups[0].Group == "billing"
	})
	requests := f.observe()
	options := f.options("billing", "typo")
	options.Duration, options.Interval = 200*time.Millisecond, 100*time.Millisecond
	got := capture(t, options)

	sent := map[string]bool{}
	for _, request := range requests() {
		sent[kmsg.NameForKey(request.Key())] = true
		if metadata, ok := request.(*kmsg.MetadataRequest); ok && metadata.AllowAutoTopicCreation {
			t.Error("a Metadata request allows topics to be created")
		}
	}
	want := []string{
		"ApiVersions", "ConsumerGroupDescribe", "DescribeConfigs", "DescribeGroups", "FindCoordinator",
		"ListGroups", "ListOffsets", "Metadata", "OffsetFetch",
	}
	if names := slices.Sorted(maps.Keys(sent)); !slices.Equal(names, want) {
		t.Errorf("requests = %v, want %v", names, want)
	}
	if f.TopicInfo("deleted") != nil || f.GroupInfo("typo") != nil {
		t.Error("the capture created something")
	}
	if rows := rows(got.Snapshots[0]); rows != "deleted-0 4/?, orders-0 4/10" {
		t.Errorf("rows = %q", rows)
	}
	got.wantProblem(`topic "deleted" is not visible`)
}

func TestNewClusterIsNotAskedForACoordinator(t *testing.T) {
	f := newFake(t)
	requests := f.observe()
	capture(t, f.options("billing")).wantProblem(`group "billing": it does not exist`, "no group at all")
	if slices.ContainsFunc(requests(), func(r kmsg.Request) bool { return r.Key() == int16(kmsg.FindCoordinator) }) {
		t.Error("FindCoordinator would create __consumer_offsets")
	}
}

func TestRequestsDoNotGrowWithPartitions(t *testing.T) {
	const brokers = 3
	f := newFake(t, kfake.NumBrokers(brokers), kfake.SeedTopics(300, "orders"))
	for _, group := range []string{"a", "b", "c", "d", "e", "f"} {
		f.commit(group, make([]int64, 300)...)
	}
	requests := f.observe()
	if got := capture(t, f.options()); len(got.Snapshots) != 6 || len(got.Snapshots[5].Rows) != 300 {
		t.Fatalf("%d snapshots; %s", len(got.Snapshots), got.problems())
	}
	if len(requests()) > 15*brokers { // The first sample reads the groups twice.
		t.Errorf("%d requests", len(requests()))
	}
}

func TestAgeOfTheCommittedPosition(t *testing.T) {
	f := newFake(t, kfake.NumBrokers(1), kfake.SeedTopics(2, "orders"))
	for minutes := 120; minutes > 0; minutes -= 10 {
		f.produceAt("orders", 0, 5, time.Now().Add(-time.Duration(minutes)*time.Minute))
	}
	f.commit("billing", 47, 0)
	requests := f.observe()
	options := f.options("billing")
	options.Duration, options.Interval = 100*time.Millisecond, 100*time.Millisecond
	offsets := capture(t, options).Snapshots[0].Offsets()
	if age := offsets[0].Detail.Age.Value; age < 28*time.Minute || age > 32*time.Minute {
		t.Errorf("age = %v, want 30 min", age)
	}
	if offsets[1].Detail.Age.Known {
		t.Error("a partition with no lag has an age")
	}
	searches := 0
	for _, request := range requests() {
		if list, ok := request.(*kmsg.ListOffsetsRequest); ok && list.Topics[0].Partitions[0].Timestamp >= 0 {
			searches += len(list.Topics[0].Partitions)
		}
	}
	if searches > 8 {
		t.Errorf("%d searches by time", searches)
	}
}

func TestOlderBrokers(t *testing.T) {
	for name, versions := range map[string]*kversion.Versions{
		"0.10.1": kversion.V0_10_1(), "0.10.2": kversion.V0_10_2(), "1.1": kversion.V1_1_0(), "2.8": kversion.V2_8_0(), "3.9": kversion.V3_9_0(),
	} {
		t.Run(name, func(t *testing.T) {
			f := newFake(t, kfake.MaxVersions(versions), kfake.SeedTopics(2, "orders"))
			f.commit("billing", 4)
			f.commit("audit", 0, 0)
			requests := f.observe()
			options := f.options()
			options.Duration, options.Interval = 100*time.Millisecond, 100*time.Millisecond
			got := capture(t, options)
			if len(got.Snapshots) < 2 || rows(got.Snapshots[1]) != "orders-0 4/0" {
				t.Fatalf("snapshots = %+v; %s", got.Snapshots, got.problems())
			}
			if known := got.Snapshots[1].Offsets()[0].Detail.LastStable.Known; known != (name > "1") {
				t.Errorf("last stable offset known = %v", known)
			}
			for _, request := range requests() {
				if metadata, ok := request.(*kmsg.MetadataRequest); ok && metadata.Version < 4 && len(metadata.Topics) > 0 {
					t.Errorf("Metadata v%d names a topic, which may create it", metadata.Version)
				}
			}
		})
	}
}

func TestFirstVersionOfListOffsets(t *testing.T) {
	f := newFake(t, kfake.MaxVersions(kversion.V0_10_0()), kfake.SeedTopics(1, "orders"))
	f.commit("billing", 4)
	answer(f, kmsg.ListOffsets, func(request *kmsg.ListOffsetsRequest, reply *kmsg.ListOffsetsResponse) bool {
		offsets := []int64{25}[:request.Topics[0].Partitions[0].MaxNumOffsets]
		reply.Topics = []kmsg.ListOffsetsResponseTopic{{Topic: "orders", Partitions: []kmsg.ListOffsetsResponseTopicPartition{{OldStyleOffsets: offsets}}}}
		return true
	})
	capture(t, f.options("billing")).wantRows("orders-0 4/25")
}
