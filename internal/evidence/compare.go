package evidence

import (
	"fmt"
	"slices"
	"time"
)

// How Kinds compares two samples.

func sameSnapshot(a, b *Snapshot) bool {
	sameRow := func(a, b Row) bool {
		return a.Partition() == b.Partition() && a.numbers() == b.numbers() && a.known == b.known && a.Member() == b.Member()
	}
	sameMember := func(a, b Member) bool { return a.ID == b.ID && a.PartitionCount == b.PartitionCount }
	return len(a.Rows)+len(a.Members) > 0 && a.State == b.State && a.MemberCount == b.MemberCount &&
		slices.EqualFunc(a.Rows, b.Rows, sameRow) && slices.EqualFunc(a.Members, b.Members, sameMember)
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
	if !sameMembers || len(a.Rows) != len(b.Rows) {
		return true
	}
	before := make(map[Partition]*Row, len(a.Rows))
	for i := range a.Rows {
		before[a.Rows[i].Partition()] = &a.Rows[i]
	}
	return slices.ContainsFunc(b.Rows, func(row Row) bool {
		earlier := before[row.Partition()]
		return earlier == nil || earlier.Member() != row.Member() || row.Committed().Value < earlier.Committed().Value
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
