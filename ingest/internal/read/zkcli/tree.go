package zkcli

import (
	"cmp"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/read/cells"
	"github.com/lagmortem/lagmortem/ingest/internal/read/format"
	"github.com/lagmortem/lagmortem/ingest/internal/read/zkid"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/zone"
)

// Paths may start with any chroot.
var (
	groupPath = regexp.MustCompile(`/consumers/([^/]*)/(ids|owners|offsets)(?:/([^/]+))?(?:/(\d{1,9}))?$`)
	topicPath = regexp.MustCompile(`/brokers/topics/([^/]+)(/partitions)?(?:/(\d{1,9})(/state)?)?$`)
)

// tree is what a session showed of ZooKeeper's nodes.
type tree struct {
	part          format.Part
	result        format.Result
	groups        map[string]*group
	finished      []*group // earlier looks at a group that was then read again
	topics        map[string]*evidence.Topic
	registrations []registration
}

// registration waits for the end, when the topics that a wildcard could match are known.
type registration struct {
	member *evidence.Member
	index  int
	json   string
}

func newTree(part format.Part) *tree {
	return &tree{part: part, groups: map[string]*group{}, topics: map[string]*evidence.Topic{}}
}

func (t *tree) group(index int, name, text string) *group {
	if t.groups[name] == nil {
		t.groups[name] = &group{
			Snapshot: evidence.Snapshot{
				Origin: t.part.Origin(index, text), Stamp: t.part.Stamp, Group: name, Protocol: evidence.ProtocolZooKeeper,
			},
			members: map[string]*evidence.Member{}, rows: map[evidence.Partition]*evidence.Offsets{},
		}
	}
	return t.groups[name]
}

// again starts a later look at a group, at a time that the session does not give.
func (t *tree) again(index int, earlier *group, text string) *group {
	t.finished = append(t.finished, earlier)
	delete(t.groups, earlier.Group)
	later := t.group(index, earlier.Group, text)
	later.Rough = !later.At.IsZero()
	return later
}

func (t *tree) topic(index int, name, text string) *evidence.Topic {
	if t.topics[name] == nil {
		t.topics[name] = &evidence.Topic{Origin: t.part.Origin(index, text), Name: name, Stamp: t.part.Stamp}
	}
	return t.topics[name]
}

// list takes in the answer to ls.
func (t *tree) list(index int, path string, names []string) {
	if match := groupPath.FindStringSubmatch(path); match != nil && match[2] == "ids" && match[3] == "" {
		g := t.group(index, match[1], path)
		if g.listed && !slices.Equal(slices.Sorted(maps.Keys(g.members)), slices.Sorted(slices.Values(names))) {
			g = t.again(index, g, path)
		}
		g.listed = true
	}
	for _, name := range names {
		t.visit(index, path+"/"+name)
	}
}

// visit notes that a node exists.
func (t *tree) visit(index int, path string) {
	if match := groupPath.FindStringSubmatch(path); match != nil {
		if match[2] == "ids" && match[3] != "" {
			t.group(index, match[1], path).member(match[3], t.part.FirstLine+index)
		} else if match[4] != "" {
			t.notePartition(index, match[3], match[4], path)
		}
	} else if match := topicPath.FindStringSubmatch(path); match != nil && match[3] != "" {
		t.notePartition(index, match[1], match[3], path)
	}
}

// notePartition counts a topic's partitions by the highest in a listing.
func (t *tree) notePartition(index int, name, digits, path string) {
	topic := t.topic(index, name, path)
	topic.Partitions = max(topic.Partitions, int(partitionNumber(digits))+1)
}

func partitionNumber(digits string) int32 {
	number, _ := strconv.ParseInt(digits, 10, 32) // the patterns allow nine digits
	return int32(number)
}

// set takes in the answer to get, and returns the row if it was an offset.
func (t *tree) set(index int, path, value string) *evidence.Offsets {
	if match := topicPath.FindStringSubmatch(path); match != nil {
		t.setTopic(index, match, value)
	}
	match := groupPath.FindStringSubmatch(path)
	if match == nil || match[3] == "" {
		return nil
	}
	// A consumer's node has no partition below it; an owner's or an offset's is a partition's.
	if isConsumer, isPartition := match[2] == "ids", match[4] != ""; isConsumer == isPartition {
		return nil
	}
	g, origin := t.group(index, match[1], path), t.part.Origin(index, path+" "+value)
	partition := evidence.Partition{Topic: match[3], Number: partitionNumber(match[4])}
	switch match[2] {
	case "ids":
		t.registrations = append(t.registrations, registration{g.member(match[3], origin.Line), index, value})
	case "owners":
		if earlier := g.rows[partition]; earlier != nil && earlier.Member != "" && earlier.Member != value {
			g = t.again(index, g, path)
		}
		row := g.row(partition, origin)
		row.Member, row.Address = value, zkid.Member(g.Group, value).Address
	case "offsets":
		offset, ok := cells.Int(value)
		if !ok {
			t.result.Skip(t.part, index, value, "it is no offset")
			return nil
		}
		if earlier := g.rows[partition]; earlier != nil && earlier.Committed.Known {
			g = t.again(index, g, path)
		}
		row := g.row(partition, origin)
		row.Committed = evidence.Maybe[int64]{Value: max(0, offset), Known: offset >= 0}
		return row
	}
	return nil
}

// setTopic takes the path as topicPath matched it.
func (t *tree) setTopic(index int, path []string, value string) {
	var node struct {
		Partitions map[string]json.RawMessage
		Leader     int
	}
	if json.Unmarshal([]byte(value), &node) != nil {
		t.result.Skip(t.part, index, value, "its JSON is damaged or cut off")
		return
	}
	topic := t.topic(index, path[1], path[0])
	topic.Partitions = max(topic.Partitions, len(node.Partitions))
	isState, number := path[4] != "", partitionNumber(path[3])
	if isState && node.Leader < 0 && !slices.Contains(topic.Leaderless, number) {
		topic.Leaderless = append(topic.Leaderless, number)
	}
}

// dateCommit reads Java's "Fri Dec 25 07:47:08 UTC 2026". An abbreviation that
// names several zones is taken to be the one that the user gave.
func (t *tree) dateCommit(row *evidence.Offsets, text string) {
	const zoneField = 4
	fields := strings.Fields(text)
	if len(fields) != 6 {
		return
	}
	stated := zone.Fixed(fields[zoneField])
	clock := cells.Clock{Zone: cmp.Or(stated, t.part.Zone)}
	if at, err := clock.Read(strings.Join(slices.Delete(fields, zoneField, zoneField+1), " ")); err == nil {
		row.Detail = &evidence.OffsetsDetail{CommittedAt: at}
		t.result.AssumedZone = t.result.AssumedZone || stated == nil
	}
}

func (t *tree) store(into *evidence.Set) (format.Result, error) {
	names := slices.Sorted(maps.Keys(t.topics))
	for _, pending := range t.registrations {
		if err := zkid.Register(pending.member, []byte(pending.json), names); err != nil {
			t.result.Skip(t.part, pending.index, pending.json, "it is no consumer's registration")
		}
	}
	var snapshots []evidence.Snapshot
	for _, g := range slices.AppendSeq(t.finished, maps.Values(t.groups)) {
		snapshots = append(snapshots, g.snapshot())
	}
	if len(snapshots)+len(names) == 0 {
		return t.result.Refuse("a ZooKeeper session that shows no consumer or topic; run ls /consumers/GROUP/ids, and keep the commands")
	}
	slices.SortFunc(snapshots, func(a, b evidence.Snapshot) int { return cmp.Or(a.Line-b.Line, cmp.Compare(a.Group, b.Group)) })
	into.Snapshots = append(into.Snapshots, snapshots...)
	for _, name := range names {
		into.Topics = append(into.Topics, *t.topics[name])
	}
	t.result.Records, t.result.Unit, t.result.Summary = len(snapshots), "snapshot", format.DescribeGroups(snapshots)
	if len(snapshots) == 0 {
		t.result.Records, t.result.Unit = len(names), "topic"
	}
	return t.result, nil
}
