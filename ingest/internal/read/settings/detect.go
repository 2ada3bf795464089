package settings

import (
	"regexp"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/read/cells"
	"github.com/lagmortem/lagmortem/ingest/internal/read/rdstats"
	"github.com/lagmortem/lagmortem/internal/clients"
)

var (
	keyLine    = regexp.MustCompile(`^(?:export\s+|-\s+)?(?:["']\[?)?([A-Za-z_][\w.\[\]/-]*)["']?\s*[=:]\s*(.*)`)
	spacedLine = regexp.MustCompile(`^([a-z]+(?:\.[a-z]+)+)\s+(\S+)$`)
	otherLine  = regexp.MustCompile(`^(?:$|[#!;]|---|- |\[[\w.-]+\]$|[\]}],?$|\{$|` + "```)")
)

// detect wants a key of Kafka's among lines that are nearly all keys.
func detect(text string) bool {
	if strings.Contains(text, "Config values:") || strings.Contains(text, rdstats.Mark) {
		return false // a client's log, or its statistics
	}
	if strings.Contains(text, `"metric.consumer_group_id"`) {
		return false // a label of Confluent Cloud's metrics, which reads like group.id
	}
	if trimmedYAML.MatchString(text) {
		text = strings.NewReplacer("- {", "- ", `", "`, "\"\n\"").Replace(text) // a line may hold several keys
	}
	kafka, keys, others, continued := false, 0, 0, false
	for _, line := range cells.Lines(text) {
		line = strings.TrimSpace(line)
		match := keyLine.FindStringSubmatch(line)
		if match == nil {
			match = spacedLine.FindStringSubmatch(line)
		}
		switch {
		case continued:
		case match != nil:
			keys++
			kafka = kafka || concernsKafka(match[1], match[2])
		case !otherLine.MatchString(line):
			others++
		}
		continued = strings.HasSuffix(line, `\`)
	}
	// A title and a few stray lines come with a paste, while a log that has some keys is mostly other lines.
	return kafka && others <= 1+keys/5
}

func concernsKafka(key, value string) bool {
	if key == "name" { // a container's variable
		key = strings.Trim(value, `"'`)
	}
	_, known := clients.Interpret(key)
	isSection := key == "kafka" && value == ""
	return known || isSection || key == "connector.class" || strings.HasPrefix(clients.Squash(key), "springkafka")
}
