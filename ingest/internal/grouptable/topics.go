package grouptable

import (
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/cells"
	"github.com/lagmortem/lagmortem/ingest/internal/format"
	"github.com/lagmortem/lagmortem/ingest/internal/kafkaterm"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

// Topics reads kafka-topics --describe.
var Topics = format.Format{Name: "topic description", Kind: evidence.KindGroupTable, Detect: topicLine.MatchString, Parse: parseTopics}

// TopicOffsets reads GetOffsetShell and kafka-get-offsets.
var TopicOffsets = format.Format{Name: "topic offsets", Kind: evidence.KindGroupTable, Detect: detectTopicOffsets, Parse: parseTopicOffsets}

var (
	// Tabs get lost in pastes, so only the labels count.
	topicLine    = regexp.MustCompile(`(?mi)^[ \t]*Topic:\s*([\w.-]+)\s+(?:TopicId:\s*\S+\s+)?(?:PartitionCount:\s*(\d+)|Partition:\s*(\d+)\s+Leader:\s*(\S+))`)
	topicSetting = regexp.MustCompile(`[\s:,](retention\.ms|retention\.bytes|cleanup\.policy)=(-?\d+|[a-z,]+)`)
	isoTime      = regexp.MustCompile(`^\s*\d{4}-\d\d-\d\dT`)
	offsetLine   = regexp.MustCompile(`^\s*([\w.-]*[A-Za-z][\w.-]*):(\d{1,9}):(\d*)[\d,]*\s*$`)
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
		} else if number, err := strconv.ParseInt(match[3], 10, 32); err == nil && (match[4] == "-1" || cells.Missing(match[4])) {
			topic.Leaderless = append(topic.Leaderless, int32(number))
		}
	}
	return list.store(result, into)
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

func detectTopicOffsets(text string) bool {
	rows, others := 0, 0
	for _, line := range cells.Lines(text) {
		if offsetLine.MatchString(line) && !isoTime.MatchString(line) {
			rows++
		} else if !cells.Decoration(line) && !chatter.MatchString(line) {
			others++
		}
	}
	return rows > 0 && rows >= others
}

func parseTopicOffsets(part format.Part, into *evidence.Set) (format.Result, error) {
	var result format.Result
	when := part.Option("--time")
	isTool := strings.Contains(part.Command, "GetOffsetShell") || strings.Contains(part.Command, "get-offsets")
	earliest := when == "-2" || when == "earliest"
	if latest := when == "-1" || when == "latest" || !strings.Contains(part.Command, "--time"); !isTool || !earliest && !latest {
		return result, errors.New("topic offsets that could be the earliest or the latest; keep the command line above them, with --time -1 or -2")
	}
	list, runs := topicList{index: map[string]int{}}, format.Part{Stamp: part.Stamp}.Runs()
	offsets := map[string]map[int32]int64{}
	for index, line := range cells.Lines(part.Text) {
		match := offsetLine.FindStringSubmatch(line)
		if match == nil {
			continue
		}
		number, _ := cells.Int(match[2])
		offset, known := cells.Int(match[3])
		if !known {
			result.Skip(part, index, line, "it has no offset")
			continue
		}
		name := match[1]
		if _, again := offsets[name][int32(number)]; again || offsets[name] == nil {
			offsets[name] = map[int32]int64{}
			topic := list.get(name, part.Origin(index, strings.TrimSpace(line)), true)
			if topic.Stamp = runs.Next(name); earliest {
				topic.LogStarts = offsets[name]
			} else {
				topic.HighWatermarks = offsets[name]
			}
		}
		offsets[name][int32(number)] = offset
	}
	runs.Warn(&result)
	return list.store(result, into)
}
