package evidence

import (
	"fmt"
	"slices"
	"time"
)

// How Kinds compares two samples.

func sameSnapshot(a, b *Snapshot) bool {
	sameRow := func(a, b Offsets) bool {
		return a.Partition == b.Partition && a.Committed == b.Committed && a.HighWatermark == b.HighWatermark &&
			a.Lag == b.Lag && a.Member == b.Member
	}
	sameMember := func(a, b Member) bool { return a.ID == b.ID && a.PartitionCount == b.PartitionCount }
	return len(a.Offsets)+len(a.Members) > 0 && a.State == b.State && a.MemberCount == b.MemberCount &&
		slices.EqualFunc(a.Offsets, b.Offsets, sameRow) && slices.EqualFunc(a.Members, b.Members, sameMember)
}

func sameDump(a, b *ThreadDump) bool {
	return slices.EqualFunc(a.Threads, b.Threads, func(a, b Thread) bool {
		return a.Name == b.Name && a.NativeID == b.NativeID && a.CPU == b.CPU && a.State == b.State &&
			slices.Equal(a.Frames, b.Frames)
	})
}

// ownersDiffer also counts an offset that moved back, which a gap would hide.
func ownersDiffer(a, b *Snapshot) bool {
	sameMembers := a.State == b.State && a.MemberCount == b.MemberCount && slices.Equal(assignments(a), assignments(b))
	if !sameMembers || len(a.Offsets) != len(b.Offsets) {
		return true
	}
	before := make(map[Partition]*Offsets, len(a.Offsets))
	for i := range a.Offsets {
		before[a.Offsets[i].Partition] = &a.Offsets[i]
	}
	return slices.ContainsFunc(b.Offsets, func(row Offsets) bool {
		earlier := before[row.Partition]
		return earlier == nil || earlier.Member != row.Member || row.Committed.Value < earlier.Committed.Value
	})
}

func assignments(snapshot *Snapshot) []string {
	var all []string
	for _, member := range snapshot.Members {
		all = append(all, fmt.Sprint(member.ID, member.PartitionCount, member.Partitions))
	}
	slices.Sort(all)
	return all
}

func deadlocksDiffer(a, b *ThreadDump) bool { return len(a.Deadlocks) != len(b.Deadlocks) }

// longPause is long enough to matter to a heartbeat, alone or in a row.
const longPause = 100 * time.Millisecond

func endsInLongPause(_, b *GCPause) bool { return b.Full || b.Duration >= longPause }

func pausedBetween(a, b *GCCounter) bool { return a.Full != b.Full || b.Time < a.Time }
