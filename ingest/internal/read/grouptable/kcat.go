package grouptable

import (
	"errors"
	"regexp"
	"strconv"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/read/cells"
	"github.com/lagmortem/lagmortem/ingest/internal/read/format"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// What kcat prints for -L, for -L -J and for -Q.
var (
	KcatTopics = format.Format{
		Name: "kcat listing", Kind: evidence.KindGroupTable,
		Detect: format.Matching(kcatTopic, " partitions:"), Parse: parseKcatTopics,
	}
	KcatJSON    = format.Format{Name: "kcat listing in JSON", Kind: evidence.KindGroupTable, Detect: detectKcatJSON, Parse: parseKcatJSON}
	KcatOffsets = format.Format{
		Name: "kcat offsets", Kind: evidence.KindGroupTable,
		Detect: format.Matching(kcatOffset, "] offset "), Parse: parseKcatOffsets,
	}
)

var (
	// topic "orders" with 4 partitions:
	kcatTopic = regexp.MustCompile(`(?m)^\s*topic "([\w.-]+)" with (\d{1,9}) partitions:`)
	// partition 0, leader -1, replicas: 1, isrs: , Broker: Leader not available
	kcatPartition = regexp.MustCompile(`^\s*partition (\d{1,9}), leader (-?\d+),`)
	// orders [0] offset 74
	kcatOffset = regexp.MustCompile(`(?m)^[ \t]*([\w.-]+) \[(\d{1,9})\] offset (-?\d+)[ \t]*$`)
	// -t orders:0:-1
	kcatQuery = regexp.MustCompile(`([\w.-]+:\d+):(-?\d+)`)
)

func parseKcatTopics(part format.Part, into *evidence.Set) (format.Result, error) {
	var result format.Result
	var topic *evidence.Topic
	list := topicList{index: map[string]int{}}
	for index, line := range cells.Lines(part.Text) {
		text := strings.TrimSpace(line)
		if match := kcatTopic.FindStringSubmatch(line); match != nil {
			topic = list.get(match[1], part.Origin(index, text), true)
			topic.Partitions, _ = strconv.Atoi(match[2])
			topic.Stamp = part.Stamp
		} else if match := kcatPartition.FindStringSubmatch(line); match != nil && topic != nil {
			number, _ := cells.Int(match[1])
			noteLeader(topic, int32(number), match[2], line)
		} else if strings.HasPrefix(text, "topic ") {
			result.Skip(part, index, line, "it has no partition count")
			topic = nil
		} else if strings.HasPrefix(text, "partition ") {
			result.Skip(part, index, line, "it has no topic or no leader")
		}
	}
	return list.store(result, into)
}

func detectKcatJSON(text string) bool { return format.HasJSON(text, "originating_broker", "brokers") }

func parseKcatJSON(part format.Part, into *evidence.Set) (format.Result, error) {
	var result format.Result
	list := topicList{index: map[string]int{}}
	for _, document := range format.Documents(part, &result) {
		var listing struct {
			Topics []struct {
				Topic      string
				Partitions []struct {
					Partition, Leader int32
					Replicas          []struct{ ID int32 }
				}
			}
		}
		if !document.Decode(part, &listing, &result) {
			continue
		}
		for _, listed := range listing.Topics {
			topic := list.get(listed.Topic, part.Origin(document.Index, ""), true)
			topic.Partitions, topic.Stamp = len(listed.Partitions), part.Stamp
			for _, partition := range listed.Partitions {
				noteLeader(topic, partition.Partition, strconv.Itoa(int(partition.Leader)), "")
				if len(partition.Replicas) > 0 {
					setBroker(&topic.PreferredLeaders, partition.Partition, strconv.Itoa(int(partition.Replicas[0].ID)))
				}
			}
		}
	}
	return list.store(result, into)
}

// parseKcatOffsets needs the command, as only that says for each partition which end was asked for.
func parseKcatOffsets(part format.Part, into *evidence.Set) (format.Result, error) {
	var result format.Result
	asked := map[string]string{}
	for _, query := range kcatQuery.FindAllStringSubmatch(part.Command, -1) {
		asked[query[1]] = query[2]
	}
	if len(asked) == 0 {
		return result, errors.New("topic offsets that could be the earliest or the latest; keep the command line above them")
	}
	list := topicList{index: map[string]int{}}
	for index, line := range cells.Lines(part.Text) {
		match := kcatOffset.FindStringSubmatch(line)
		if match == nil {
			continue
		}
		number, _ := cells.Int(match[2])
		offset, known := cells.Int(match[3])
		end := asked[match[1]+":"+match[2]]
		if !known || offset < 0 || end != "-1" && end != "-2" {
			result.Skip(part, index, line, "it is neither the earliest nor the latest offset")
			continue
		}
		topic := list.get(match[1], part.Origin(index, strings.TrimSpace(line)), false)
		offsets := &topic.HighWatermarks
		if end == "-2" {
			offsets = &topic.LogStarts
		}
		if *offsets == nil {
			*offsets = map[int32]int64{}
		}
		(*offsets)[int32(number)], topic.Stamp = offset, part.Stamp
	}
	return list.store(result, into)
}
