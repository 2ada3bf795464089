package grouptable

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/read/cells"
	"github.com/lagmortem/lagmortem/ingest/internal/read/format"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// TopicOffsets reads GetOffsetShell and kafka-get-offsets.
var TopicOffsets = format.Format{Name: "topic offsets", Kind: evidence.KindGroupTable, Detect: detectTopicOffsets, Parse: parseTopicOffsets}

var (
	isoTime    = regexp.MustCompile(`^\s*\d{4}-\d\d-\d\dT`)
	offsetLine = regexp.MustCompile(`^\s*([\w.-]*[A-Za-z][\w.-]*):(\d{1,9}):(\d*)[\d,]*\s*$`)
)

func detectTopicOffsets(text string) bool {
	lines := cells.Lines(text)
	all := len(lines)
	lines = slices.DeleteFunc(lines, func(line string) bool {
		return strings.Count(line, ":") == 2 && offsetLine.MatchString(line) && !isoTime.MatchString(line)
	})
	rows := all - len(lines)
	return rows > 0 && rows >= len(slices.DeleteFunc(lines, func(line string) bool { return cells.Decoration(line) || chatter.MatchString(line) }))
}

func parseTopicOffsets(part format.Part, into *evidence.Set) (format.Result, error) {
	var result format.Result
	when := part.Option("--time")
	isTool := strings.Contains(part.Command, "GetOffsetShell") || strings.Contains(part.Command, "get-offsets")
	earliest := when == "-2" || when == "earliest"
	latest := when == "-1" || when == "latest" || !strings.Contains(part.Command, "--time")
	if !isTool || !earliest && !latest {
		return result, errors.New("topic offsets that could be the earliest or the latest; " +
			"keep the command line above them, with --time -1 or -2")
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
