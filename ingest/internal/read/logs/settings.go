package logs

import (
	"regexp"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/read/logs/message"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// readSettings reads the ConsumerConfig dumps. Every client logs its version
// just after its dump and on the same thread, so the dump also says whose that is.
func readSettings(records []parsed, options ReadOptions, c *clock) []evidence.Settings {
	var all []evidence.Settings
	building := map[[2]string]map[string]evidence.Setting{} // by stream and thread; nil if not a consumer
	for _, record := range records {
		kept := record.kept
		thread := [2]string{kept.Stream, record.Line.Thread}
		if record.Match.Kind() == evidence.ClientStarted {
			if values, seen := building[thread]; seen && values == nil {
				record.Match = message.Match{}
			} else {
				record.Who.Group, record.Who.ClientID = values["group.id"].Value, values["client.id"].Value
				record.Who.InstanceID = values["group.instance.id"].Value
			}
		}
		if !message.IsConfigDump(lineAt(record.Line.Message, 0)) {
			continue
		}
		values := consumerSettings(record, options)
		if building[thread] = values; len(values) > 0 {
			all = append(all, evidence.Settings{
				Origin: options.origin(kept.Line, quote(record, evidence.Event{})), At: c.resolve(kept.Time, kept.Line),
				Stream: options.stream(kept.Stream), Form: evidence.ConfigDump, Values: values,
			})
		}
	}
	return all
}

// settingKey also finds the keys of a dump that a collector put on one line.
var settingKey = regexp.MustCompile(`(?:^|\s|#011|\\t)([a-z][a-z0-9]*(?:\.[a-z0-9]+)+)\s*=`)

func consumerSettings(record parsed, options ReadOptions) map[string]evidence.Setting {
	if !strings.Contains(record.Line.Message, "ConsumerConfig values") {
		return nil
	}
	text, lineStep := record.kept.Text, 1
	if record.Line.Structured {
		text, lineStep = record.Line.Message, 0
	}
	values := map[string]evidence.Setting{}
	for index, line := range strings.Split(text, "\n") {
		keys := settingKey.FindAllStringSubmatchIndex(line, -1)
		for i, at := range keys {
			end := len(line)
			if i+1 < len(keys) {
				end = keys[i+1][0]
			}
			key, value := line[at[2]:at[3]], strings.TrimSpace(lineBreaks.Replace(line[at[1]:end]))
			if value != "" && value != "null" {
				values[key] = evidence.Setting{Value: value, Line: options.line(record.kept.Line + index*lineStep), Text: key + " = " + value}
			}
		}
	}
	client := values["client.id"].Value
	if strings.HasSuffix(client, "-restore-consumer") || strings.HasSuffix(client, "-global-consumer") {
		return nil
	}
	return values
}

var lineBreaks = strings.NewReplacer("#012", "", `\n`, "")
