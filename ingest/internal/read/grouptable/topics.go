package grouptable

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/read/cells"
	"github.com/lagmortem/lagmortem/ingest/internal/read/format"
	"github.com/lagmortem/lagmortem/ingest/internal/read/kafkaterm"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

// Topics reads kafka-topics --describe.
var Topics = format.Format{
	Name: "topic description", Kind: evidence.KindGroupTable,
	Detect: format.Matching(topicLine, "topic:"), Parse: parseTopics,
}

var (
	// Tabs get lost in pastes, so only the labels count.
	topicLine = regexp.MustCompile(`(?mi)^[ \t]*Topic:\s*([\w.-]+)\s+(?:TopicId:\s*\S+\s+)?` +
		`(?:PartitionCount:\s*(\d+)|Partition:\s*(\d+)\s+Leader:\s*(\S+))`)
	replicaLists = regexp.MustCompile(`(?i)Replicas:\s*([\d,]+)\s+Isr:[ \t]*([\d,]*)`)
	topicSetting = regexp.MustCompile(`[\s:,](retention\.ms|retention\.bytes|cleanup\.policy)=(-?\d+|[a-z,]+)`)
)

// topicList keeps topics in the order in which they were met.
type topicList struct {
	topics []evidence.Topic
	index  map[string]int
}

func (l *topicList) get(name string, origin evidence.Origin, again bool) *evidence.Topic {
	if _, seen := l.index[name]; !seen || again {
		l.index[name] = len(l.topics)
		l.topics = append(l.topics, evidence.Topic{Origin: origin, Name: name})
	}
	return &l.topics[l.index[name]]
}

func (l *topicList) store(result format.Result, into *evidence.Set) (format.Result, error) {
	if len(l.topics) == 0 {
		return result.Refuse("no topic could be read")
	}
	var described []string
	for _, topic := range l.topics {
		text := topic.Name
		if count := max(topic.Partitions, len(topic.HighWatermarks), len(topic.LogStarts)); count > 0 {
			text += " with " + human.Count(count, "partition")
		}
		if len(topic.Leaderless) > 0 {
			text += " (" + human.Number(len(topic.Leaderless)) + " without a leader)"
		}
		described = append(described, text)
	}
	into.Topics = append(into.Topics, l.topics...)
	result.Records, result.Unit, result.Summary = len(l.topics), "topic", human.List(slices.Compact(described))
	return result, nil
}

func parseTopics(part format.Part, into *evidence.Set) (format.Result, error) {
	var result format.Result
	list := topicList{index: map[string]int{}}
	for index, line := range cells.Lines(part.Text) {
		match := topicLine.FindStringSubmatch(line)
		if match == nil {
			if strings.HasPrefix(strings.TrimSpace(line), "Topic:") {
				result.Skip(part, index, line, "it has neither a partition count nor a leader")
			}
			continue
		}
		topic := list.get(match[1], part.Origin(index, strings.TrimSpace(line)), match[2] != "")
		topic.Stamp = part.Stamp
		if count, err := strconv.ParseInt(match[2], 10, 32); err == nil {
			topic.Partitions = int(count)
			readTopicSettings(line, topic)
		} else if number, err := strconv.ParseInt(match[3], 10, 32); err == nil {
			noteLeader(topic, int32(number), match[4], line)
		}
		readReplicas(line, topic)
	}
	return list.store(result, into)
}

func readReplicas(line string, topic *evidence.Topic) {
	match := replicaLists.FindStringSubmatch(line)
	if match == nil {
		return
	}
	for replica := range strings.SplitSeq(match[1], ",") {
		id, err := strconv.ParseInt(replica, 10, 32)
		if err == nil && !slices.Contains(strings.Split(match[2], ","), replica) && !slices.Contains(topic.OutOfSync, int32(id)) {
			topic.OutOfSync = append(topic.OutOfSync, int32(id))
		}
	}
}

// firstReplica matches "Replicas: 3,1,2", and kcat's "replicas: 3,1,2".
var firstReplica = regexp.MustCompile(`(?i)\sReplicas:\s*(\d{1,9})\b`)

// noteLeader takes in a partition's row, whose leader is a broker's id, -1 or "none".
func noteLeader(topic *evidence.Topic, partition int32, leader, row string) {
	if leader == "-1" || cells.Missing(leader) {
		topic.Leaderless = append(topic.Leaderless, partition)
	}
	setBroker(&topic.Leaders, partition, leader)
	if match := firstReplica.FindStringSubmatch(row); match != nil {
		setBroker(&topic.PreferredLeaders, partition, match[1])
	}
}

func setBroker(byPartition *map[int32]int32, partition int32, digits string) {
	id, err := strconv.ParseInt(digits, 10, 32)
	if err != nil || id < 0 {
		return
	}
	if *byPartition == nil {
		*byPartition = map[int32]int32{}
	}
	(*byPartition)[partition] = int32(id)
}

func readTopicSettings(line string, topic *evidence.Topic) {
	// A value may end in the comma that the next key needs before it.
	for _, match := range topicSetting.FindAllStringSubmatch(strings.ReplaceAll(line, ",retention", " retention"), -1) {
		number, isNumber := cells.Int(match[2])
		switch {
		case match[1] == "cleanup.policy":
			topic.Compacted = slices.Contains(strings.Split(match[2], ","), "compact")
		case match[1] == "retention.bytes" && isNumber:
			topic.RetentionBytes = evidence.Known(number)
		case isNumber:
			topic.Retention = evidence.Known(kafkaterm.Retention(number))
		}
	}
}
