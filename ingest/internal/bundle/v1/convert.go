package v1

import "github.com/lagmortem/lagmortem/internal/evidence"

func (m maybe[T]) today() evidence.Maybe[T] { return evidence.Maybe[T](m) }

func (o origin) today() evidence.Origin {
	return evidence.Origin{File: o.File, Line: o.Line, Text: o.Text, Subject: evidence.Subject{Host: o.Host, PID: o.PID}}
}

func (s stamp) today() evidence.Stamp { return evidence.Stamp{At: s.At, Rough: s.Rough} }

func (s source) today() evidence.Source {
	return evidence.Source{
		File: s.File, Kind: sourceKinds[s.Kind], Host: s.Host, Records: s.Records, BadLines: s.BadLines,
		Summary: s.Summary, TimeFrom: s.TimeFrom, From: s.From, To: s.To, Warnings: s.Warnings, Failed: s.Failed,
	}
}

func (p partition) today() evidence.Partition {
	return evidence.Partition{Topic: p.Topic, Number: p.Number}
}

func (s snapshot) today() evidence.Snapshot {
	return evidence.Snapshot{
		Origin: s.origin.today(), Stamp: s.stamp.today(),
		Group: s.Group, State: groupStates[s.State], Protocol: protocols[s.Protocol], Assignor: s.Assignor,
		Rows: evidence.RowsOf(each(s.Offsets)...), OwnersHidden: s.OwnersHidden,
		MemberCount: s.MemberCount.today(), Members: each(s.Members), Sampled: s.Sampled,
	}
}

func (o offsets) today() evidence.Offsets {
	row := evidence.Offsets{
		Partition: o.partition.today(), Line: o.Line, Text: o.Text,
		Committed: o.Committed.today(), HighWatermark: o.HighWatermark.today(), Lag: o.Lag.today(),
		Member: o.Member, ClientID: o.ClientID, Address: o.Address,
	}
	if d := o.Detail; d != nil {
		row.Detail = &evidence.OffsetsDetail{
			LogStart: d.LogStart.today(), LastStable: d.LastStable.today(), Leader: d.Leader.today(),
			Replicas: d.Replicas, InSync: d.InSync, CommittedAt: d.CommittedAt, Age: d.Age.today(),
		}
	}
	return row
}

func (m member) today() evidence.Member {
	return evidence.Member{
		ID: m.ID, ClientID: m.ClientID, InstanceID: m.InstanceID, Address: m.Address, Line: m.Line, Text: m.Text,
		PartitionCount: m.PartitionCount.today(), Partitions: each(m.Partitions),
		Started: m.Started, Threads: m.Threads, Rank: m.Rank,
	}
}

func (t total) today() evidence.LagTotal {
	return evidence.LagTotal{Origin: t.origin.today(), At: t.At, Group: t.Group, Topic: t.Topic, Lag: t.Lag}
}

func (t topic) today() evidence.Topic {
	return evidence.Topic{
		Origin: t.origin.today(), Name: t.Name, Partitions: t.Partitions,
		Retention: t.Retention.today(), RetentionBytes: t.RetentionBytes.today(), Compacted: t.Compacted,
		Leaderless: t.Leaderless, HighWatermarks: t.HighWatermarks, LogStarts: t.LogStarts, Stamp: t.Stamp.today(),
	}
}

func (e event) today() evidence.Event {
	return evidence.Event{
		Origin: e.origin.today(), Kind: eventKinds[e.Kind],
		At: e.At, Count: e.Count, Last: e.Last, Varied: e.Varied, Rough: e.Rough,
		Stream: e.Stream, Thread: e.Thread, Client: clients[e.Client], Framework: frameworks[e.Framework],
		Group: e.Group, ClientID: e.ClientID, InstanceID: e.InstanceID, Member: e.Member,
		Topics: e.Topics, Partitions: each(e.Partitions),
		Offset: e.Offset.today(), Generation: e.Generation.today(), Members: e.Members.today(),
		Limit: e.Limit, Duration: e.Duration, Detail: e.Detail, Frame: e.Frame,
	}
}

func (a activity) today() evidence.Activity {
	return evidence.Activity{
		Origin: a.origin.today(), Stream: a.Stream, Thread: a.Thread, Shape: a.Shape, From: a.From, To: a.To,
		Lines: a.Lines, Stated: a.Stated.today(), Records: a.Records, Gaps: a.Gaps.today(), Identical: a.Identical,
		FirstOffset: a.FirstOffset.today(), LastOffset: a.LastOffset.today(),
		LastPartition: evidence.Maybe[evidence.Partition]{Value: a.LastPartition.Value.today(), Known: a.LastPartition.Known},
	}
}

func (h histogram) today() evidence.Histogram {
	return evidence.Histogram{Count: h.Count, Sum: h.Sum, Min: h.Min, Max: h.Max, Bins: each(h.Bins)}
}

func (b bin) today() evidence.Bin { return evidence.Bin{Index: b.Index, Count: b.Count} }

func (s settings) today() evidence.Settings {
	return evidence.Settings{
		Origin: s.origin.today(), At: s.At, Stream: s.Stream, Form: settingsForms[s.Form],
		Values: eachSetting(s.Values), Ignored: eachSetting(s.Ignored),
	}
}

func eachSetting(stored map[string]setting) map[string]evidence.Setting {
	if stored == nil {
		return nil
	}
	all := make(map[string]evidence.Setting, len(stored))
	for key, s := range stored {
		all[key] = evidence.Setting{Value: s.Value, Line: s.Line, Text: s.Text}
	}
	return all
}

func (d dump) today() evidence.ThreadDump {
	return evidence.ThreadDump{
		Origin: d.origin.today(), Stamp: d.stamp.today(),
		Threads: each(d.Threads), Deadlocks: d.Deadlocks, Partial: d.Partial, NoLocks: d.NoLocks,
	}
}

func (t thread) today() evidence.Thread {
	return evidence.Thread{
		Name: t.Name, ID: t.ID, NativeID: t.NativeID, Line: t.Line, State: threadStates[t.State], Virtual: t.Virtual,
		CPU: t.CPU.today(), Elapsed: t.Elapsed.today(), CPUShare: t.CPUShare.today(), WaitsFor: t.WaitsFor.today(),
	}
}

func (f frame) today() evidence.Frame { return evidence.Frame{Method: f.Method, Location: f.Location} }

func (p gcPause) today() evidence.GCPause {
	return evidence.GCPause{
		Origin: p.origin.today(), Start: p.Start, Uptime: p.Uptime.today(), Duration: p.Duration,
		Full: p.Full, Stall: p.Stall, CPUTime: p.CPUTime.today(), HeapAfter: p.HeapAfter, HeapSize: p.HeapSize,
	}
}

func (c gcCounter) today() evidence.GCCounter {
	return evidence.GCCounter{
		Origin: c.origin.today(), Stamp: c.stamp.today(), Uptime: c.Uptime.today(), Interval: c.Interval,
		Young: c.Young.today(), Full: c.Full.today(), Time: c.Time, OldUsed: c.OldUsed.today(),
	}
}

func (h host) today() evidence.Host {
	return evidence.Host{Origin: h.origin.today(), Name: h.Name, Addresses: h.Addresses, Cores: h.Cores}
}

func (c cpu) today() evidence.CPUSample {
	return evidence.CPUSample{
		Origin: c.origin.today(), Stamp: c.stamp.today(), FirstFrame: c.FirstFrame, Tasks: each(c.Tasks),
		Busy: c.Busy.today(), Stolen: c.Stolen.today(), MemoryUsed: c.MemoryUsed.today(), Load: c.Load.today(),
	}
}

func (t task) today() evidence.Task {
	return evidence.Task{ID: t.ID, Name: t.Name, Thread: t.Thread, Share: t.Share, Starved: t.Starved.today()}
}

func (t throttle) today() evidence.ThrottleSample {
	return evidence.ThrottleSample{
		Origin: t.origin.today(), Stamp: t.stamp.today(),
		Periods: t.Periods, ThrottledPeriods: t.ThrottledPeriods, ThrottledTime: t.ThrottledTime,
	}
}

func (n network) today() evidence.NetworkSample {
	return evidence.NetworkSample{
		Origin: n.origin.today(), Stamp: n.stamp.today(), Interface: n.Interface,
		Received: n.Received.today(), Sent: n.Sent.today(), Dropped: n.Dropped.today(),
		ReceiveRate: n.ReceiveRate.today(), SendRate: n.SendRate.today(), AdvertisedSpeed: n.AdvertisedSpeed.today(),
	}
}
