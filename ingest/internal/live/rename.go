package live

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	"github.com/lagmortem/lagmortem/ingest/internal/live/wire"
)

// NameKind says what a name in an entry stands for.
type NameKind int

// The kinds of name.
const (
	HostName NameKind = iota
	Address
	GroupName
	TopicName
	ClientID
	// MemberID is a whole member, instance, consumer or thread id, which may hold other names.
	MemberID
)

// Name is a name that occurs in an entry.
type Name struct {
	Kind  NameKind
	Value string
}

// Names lists an entry's names, each once and in order.
func Names(entry Entry) ([]Name, error) {
	found := map[Name]bool{}
	_, err := Rename(entry, func(kind NameKind, value string) string {
		found[Name{kind, value}] = true
		return value
	})
	return slices.SortedFunc(maps.Keys(found), func(a, b Name) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Value, b.Value))
	}), err
}

// Rename replaces every name in an entry. It drops the warnings, and the names
// of processes and threads, which the system cuts too short to be recognised.
func Rename(entry Entry, standIn func(NameKind, string) string) (Entry, error) {
	rename := renamer(standIn)
	var data []byte
	err := eachSample(entry, func(_ int, _ []byte, sample *wire.Sample) error {
		rename.sample(sample)
		line, err := json.Marshal(sample)
		data = append(append(data, line...), '\n')
		return err
	})
	rename.one(HostName, &entry.Host)
	entry.Data, entry.Warnings = data, nil
	return entry, err
}

type renamer func(NameKind, string) string

func (r renamer) one(kind NameKind, name *string) {
	if *name != "" {
		*name = r(kind, *name)
	}
}

func (r renamer) all(kind NameKind, names []string) {
	for i := range names {
		r.one(kind, &names[i])
	}
}

func (r renamer) sample(sample *wire.Sample) {
	if machine := sample.Machine; machine != nil {
		r.one(HostName, &machine.Name)
		r.all(Address, machine.Addresses)
	}
	if cpu := sample.CPU; cpu != nil {
		cpu.Process.Name = ""
		for i := range cpu.Threads {
			cpu.Threads[i].Name = ""
		}
	}
	if cluster := sample.Cluster; cluster != nil {
		for i := range cluster.Topics {
			r.one(TopicName, &cluster.Topics[i].Name)
		}
		for i := range cluster.Groups {
			r.group(&cluster.Groups[i])
		}
	}
}

func (r renamer) group(group *wire.Group) {
	r.one(GroupName, &group.Name)
	addressKind := Address
	if group.Protocol == wire.ZooKeeper {
		addressKind = HostName
		rank(group.Members)
	}
	for i := range group.Members {
		member := &group.Members[i]
		r.one(MemberID, &member.ID)
		r.one(MemberID, &member.InstanceID)
		r.one(ClientID, &member.ClientID)
		r.one(addressKind, &member.Address)
		r.all(TopicName, member.Topics)
		member.Assigned, member.Threads = renameTopics(r, member.Assigned), renameTopics(r, member.Threads)
	}
	for i := range group.Positions {
		position := &group.Positions[i]
		r.one(TopicName, &position.Topic)
		for _, partition := range slices.Sorted(maps.Keys(position.Owners)) {
			position.Owners[partition] = r(MemberID, position.Owners[partition])
		}
	}
}

// rank records the order of the ids, from which their partitions follow.
func rank(members []wire.Member) {
	if len(members) == 0 || members[0].Rank > 0 {
		return
	}
	slices.SortFunc(members, func(a, b wire.Member) int { return cmp.Compare(a.ID, b.ID) })
	for i := range members {
		members[i].Rank = i + 1
	}
}

func renameTopics[V any](r renamer, byTopic map[string]V) map[string]V {
	if byTopic == nil {
		return nil
	}
	renamed := make(map[string]V, len(byTopic))
	for _, topic := range slices.Sorted(maps.Keys(byTopic)) {
		renamed[r(TopicName, topic)] = byTopic[topic]
	}
	return renamed
}
