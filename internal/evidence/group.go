package evidence

import (
	"cmp"
	"strconv"
	"time"
)

// MarkerLag is what transaction markers, or committing the last offset instead of the next, leave on a partition that is fully read.
const MarkerLag = 2

// Partition names one partition of a topic.
type Partition struct {
	Topic  string // empty if the source leaves it out
	Number int32
}

func (p Partition) String() string {
	if p.Topic == "" { // an application's own lines often leave it out
		return "partition " + strconv.Itoa(int(p.Number))
	}
	return p.Topic + "-" + strconv.Itoa(int(p.Number))
}

// Compare orders partitions by topic, then by number.
func (p Partition) Compare(other Partition) int {
	return cmp.Or(cmp.Compare(p.Topic, other.Topic), cmp.Compare(p.Number, other.Number))
}

// GroupState is a group's state, whichever protocol it uses. Empty means unknown.
type GroupState string

// The states of a group.
const (
	StateStable      GroupState = "stable"
	StateRebalancing GroupState = "rebalancing"
	StateEmpty       GroupState = "empty"
	StateDead        GroupState = "dead" // also "does not exist"
)

// Protocol is how a group's members coordinate. Empty means unknown.
type Protocol string

// The group protocols.
const (
	ProtocolClassic   Protocol = "classic"
	ProtocolConsumer  Protocol = "consumer" // KIP-848
	ProtocolZooKeeper Protocol = "zookeeper"
)

// Snapshot is one view of one group at one time: a table, a live sample or a
// point of a lag history. A view may hold only offsets, only members or only a
// state; analyze joins views that were taken together.
type Snapshot struct {
	Origin
	Stamp
	Group    string // empty if the source does not name it
	State    GroupState
	Protocol Protocol // ProtocolZooKeeper also means that the offsets are ZooKeeper's
	Assignor string
	Rows     []Row
	// OwnersHidden marks a table with no column for owners, where a row without one proves nothing.
	OwnersHidden bool

	// MemberCount is known only where the source counts every member, idle ones too.
	MemberCount Maybe[int]
	Members     []Member

	// Sampled marks a point of a monitoring export, which may repeat a stale value.
	Sampled bool
	// NotBefore is the earliest that a snapshot without an exact time can have been taken, going by what it holds.
	NotBefore time.Time
}

// Offsets is one partition's row in a snapshot, as a reader fills it in. It is kept as a Row.
type Offsets struct {
	Partition
	Line int    // in the snapshot's file
	Text string // the row as printed; empty for sources without rows

	Committed     Maybe[int64]
	HighWatermark Maybe[int64]
	Lag           Maybe[int64] // as stated; matters where an offset is unknown

	// The owner, all empty if none is shown. In a ZooKeeper group Member is the
	// owning thread's id, or its consumer's where the tool cuts the number off.
	Member, ClientID string
	Address          string // without the leading slash or a port

	Detail *OffsetsDetail // nil for most tables
}

// OffsetsDetail is what only some sources know about a partition.
type OffsetsDetail struct {
	LogStart, LastStable Maybe[int64]
	Leader               Maybe[int32] // -1: the partition has none
	Replicas, InSync     int          // 0 if unknown
	CommittedAt          time.Time    // when the offset was written
	// Age is roughly how long ago the record at the committed position was produced.
	Age Maybe[time.Duration]
	// Delay is how long after the snapshot's time the high watermark was read.
	Delay time.Duration
	// Status is empty unless Burrow finds fault with the partition.
	Status BurrowStatus
}

// BurrowStatus is what Burrow makes of a partition's last few commits and its current lag.
type BurrowStatus string

// The statuses other than OK.
const (
	BurrowWarn   BurrowStatus = "WARN"   // the lag fell at none of the commits
	BurrowStall  BurrowStatus = "STALL"  // the commits are all of one offset
	BurrowStop   BurrowStatus = "STOP"   // the last commit is longer ago than the commits span
	BurrowRewind BurrowStatus = "REWIND" // an offset went back
)

// Member is one member of a group. In a ZooKeeper group it is a consumer id,
// which stands for several threads.
type Member struct {
	ID, ClientID, InstanceID string
	Address                  string // as the broker saw it, or the host name inside a ZooKeeper id
	Line                     int
	Text                     string

	PartitionCount Maybe[int]
	Partitions     []Partition // may be empty although PartitionCount is not

	// ZooKeeper groups only.
	Started time.Time
	Threads map[string]int // by topic; nil if the registration was not read
	// Rank is the id's place, from 1, in the sort order of the original ids.
	// It is set where ids were renamed, as ownership follows from that order.
	Rank int
}

// LagTotal is a point of a lag history that is not split by partition.
type LagTotal struct {
	Origin
	At           time.Time
	Group, Topic string // either may be empty
	Lag          int64
}

// Topic is what is known about a topic apart from any group.
type Topic struct {
	Origin
	Name           string
	Partitions     int                  // 0 if unknown
	Retention      Maybe[time.Duration] // negative: for ever
	RetentionBytes Maybe[int64]
	Compacted      bool
	Leaderless     []int32
	OutOfSync      []int32 // brokers that hold a replica which is not in sync
	// Leaders has the partitions that have one. PreferredLeaders are their first replicas, which lead when all is well.
	Leaders, PreferredLeaders map[int32]int32
	// HighWatermarks and LogStarts are those read apart from a group, by partition, at Stamp.
	HighWatermarks map[int32]int64
	LogStarts      map[int32]int64
	Stamp          Stamp
}
