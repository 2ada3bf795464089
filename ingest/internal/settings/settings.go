// Package settings reads a consumer's configuration files. It keeps only the
// settings that bear on lag, under Kafka's own keys, and so never a secret.
package settings

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/cells"
	"github.com/lagmortem/lagmortem/ingest/internal/format"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// File reads properties, environment files and YAML.
var File = format.Format{Name: "settings file", Kind: evidence.KindSettings, Detect: detect, Parse: parse}

// Parse reads one file that the user says holds settings, which may be none.
// The text is as in format.Part.
func Parse(file, text string) (found evidence.Settings, warnings []string, err error) {
	var result format.Result
	found, err = read(format.Part{File: file, Text: text, FirstLine: 1}, &result)
	return found, result.Warnings, err
}

func parse(part format.Part, into *evidence.Set) (format.Result, error) {
	result := format.Result{Unit: "setting"}
	found, err := read(part, &result)
	if err != nil {
		return result, err
	}
	into.Settings = append(into.Settings, found)
	result.Records, result.Summary = len(found.Values), describe(found)
	return result, nil
}

// entry is one key and value as written. YAML's nested keys are joined by dots.
type entry struct {
	key, value string
	index      int
}

// document is a file, or one of the sections that Spring picks from by profile.
type document []entry

func read(part format.Part, result *format.Result) (evidence.Settings, error) {
	documents, isYAML, err := split(part)
	if err != nil {
		return evidence.Settings{}, err
	}
	found := resolve(part, activeEntries(documents, result), isYAML, result)
	found.Origin = part.Origin(0, "")
	return found, nil
}

var (
	yamlSection = regexp.MustCompile(`(?m)^[ \t]*[\w.-]+:[ \t]*(?:\|[-+]?[ \t]*)?(?:#.*)?$`)
	assignment  = regexp.MustCompile(`(?m)^[\w.\[\]-]+[ \t]*=`)
)

func split(part format.Part) (documents []document, isYAML bool, err error) {
	lines := cells.Lines(part.Text)
	extension := strings.ToLower(path.Ext(part.File))
	named := part.Command == "" && (extension == ".yml" || extension == ".yaml")
	if named || strings.HasPrefix(strings.TrimSpace(part.Text), "{") || yamlSection.MatchString(part.Text) && !assignment.MatchString(part.Text) {
		documents, err = splitYAML(lines)
		return documents, true, err
	}
	return splitProperties(lines, 0), false, nil
}

var (
	keyLine    = regexp.MustCompile(`^(?:export\s+|-\s+)?["']?([A-Za-z_][\w.\[\]/-]*)["']?\s*[=:]\s*(.*)`)
	spacedLine = regexp.MustCompile(`^([a-z]+(?:\.[a-z]+)+)\s+(\S+)$`)
	otherLine  = regexp.MustCompile(`^(?:$|[#!;]|---|- |\[[\w.-]+\]$|[\]}],?$|\{$|` + "```)")
)

// detect wants a key of Kafka's among lines that are nearly all keys.
func detect(text string) bool {
	if strings.Contains(text, "Config values:") {
		return false // a client's log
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
	return kafka && others <= 1+keys/5
}

func concernsKafka(key, value string) bool {
	if key == "name" { // a container's variable
		key = strings.Trim(value, `"'`)
	}
	_, known := interpret(key)
	return known || key == "kafka" && value == "" || key == "bootstrap.servers" || key == "connector.class" || strings.HasPrefix(squash(key), "springkafka")
}

func describe(found evidence.Settings) string {
	var facts []string
	for _, key := range []string{"group.id", "max.poll.records", "max.poll.interval.ms", "session.timeout.ms", evidence.ListenerConcurrency} {
		if setting, set := found.Values[key]; set {
			facts = append(facts, key+"="+setting.Value)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(found.Ignored)) {
		facts = append(facts, key+" misspelt")
	}
	if len(found.Values) > 0 {
		return strings.Join(facts, ", ")
	}
	return cmp.Or(strings.Join(facts, ", "), "none of a consumer's")
}
