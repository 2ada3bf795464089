package wire

import (
	"maps"
	"slices"
)

// Cluster is the groups in one offset store, and the topics that they read.
// The high watermarks were read after the groups' commits, and the first of them at the sample's time.
type Cluster struct {
	Groups []Group `json:"groups"`
	Topics []Topic `json:"topics,omitempty"`
}

// Topic is a topic as its brokers, or ZooKeeper, describe it.
type Topic struct {
	Name          string     `json:"name"`
	Partitions    int        `json:"partitions"`
	HighWatermark Column     `json:"high_watermark,omitempty"`
	LogStart      Column     `json:"log_start,omitempty"`
	LastStable    Column     `json:"last_stable,omitempty"`
	Leader        Column     `json:"leader,omitempty"`
	Leaderless    []int32    `json:"leaderless,omitempty"`
	Replicas      Column     `json:"replicas,omitempty"`
	InSync        Column     `json:"in_sync,omitempty"`
	Retention     *Retention `json:"retention,omitempty"`
	// LateMillis is how long after the sample's time a slow leader gave the high watermark.
	LateMillis Column `json:"late_ms,omitempty"`
}

// Retention is a topic's retention.ms, retention.bytes and cleanup.policy.
type Retention struct {
	Millis *int64 `json:"ms,omitempty"`
	Bytes  *int64 `json:"bytes,omitempty"`
	Policy string `json:"policy,omitempty"`
}

// The values of Group.Protocol.
const (
	Classic   = "classic"
	Consumer  = "consumer"
	ZooKeeper = "zookeeper"
)

// Group is one group's members and positions.
type Group struct {
	Name     string `json:"name"`
	Protocol string `json:"protocol,omitempty"`
	State    string `json:"state,omitempty"` // in the broker's own words
	Assignor string `json:"assignor,omitempty"`
	Epoch    int32  `json:"epoch,omitempty"`
	// MembersKnown tells a group with no members from one that could not be described.
	MembersKnown bool       `json:"members_known,omitempty"`
	Members      []Member   `json:"members,omitempty"`
	Positions    []Position `json:"positions,omitempty"` // none if the commits could not be read
	// EarlyMillis is how long before the sample's time the commits were read, where a slow broker came between.
	EarlyMillis int64 `json:"early_ms,omitempty"`
}

// Member is a member of a group, or a consumer id in ZooKeeper.
type Member struct {
	ID         string   `json:"id"`
	ClientID   string   `json:"client_id,omitempty"`
	InstanceID string   `json:"instance_id,omitempty"`
	Address    string   `json:"address,omitempty"`
	Topics     []string `json:"topics,omitempty"`
	// Assigned is nil where the broker does not say, as during a rebalance.
	Assigned map[string][]int32 `json:"assigned,omitzero"`

	// ZooKeeper only: the thread count for each topic, and when the consumer started.
	Threads       map[string]int `json:"threads,omitempty"`
	StartedMillis int64          `json:"started_epoch_ms,omitempty"`
}

// Position is where a group stands in one topic.
type Position struct {
	Topic string `json:"topic"`
	// Subscribed means that the group reads the whole topic, so that partitions
	// with no commit and no owner are its own too.
	Subscribed bool   `json:"subscribed,omitempty"`
	Committed  Column `json:"committed,omitempty"`
	// AgeMillis is roughly how old the record at the committed offset was.
	AgeMillis Column `json:"age_ms,omitempty"`

	// ZooKeeper only: when each offset was written, and each owning thread.
	WrittenMillis Column           `json:"written_epoch_ms,omitempty"`
	Owners        map[int32]string `json:"owners,omitempty"`
}

// TopicNames lists, in order, the topics that the groups have positions in or
// members on.
func TopicNames(groups ...Group) []string {
	names := map[string]bool{}
	for _, group := range groups {
		for _, position := range group.Positions {
			names[position.Topic] = true
		}
		for _, member := range group.Members {
			for _, topic := range member.Topics {
				names[topic] = true
			}
			for topic := range member.Assigned {
				names[topic] = true
			}
			for topic := range member.Threads {
				names[topic] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(names))
}
