// Package settings reads a consumer's configuration files. It keeps only the
// settings that bear on lag, under Kafka's own keys, and so never a secret.
package settings

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/read/cells"
	"github.com/lagmortem/lagmortem/ingest/internal/read/format"
	"github.com/lagmortem/lagmortem/internal/clients"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// File reads properties, environment files and YAML.
var File = format.Format{Name: "settings file", Kind: evidence.KindSettings, Detect: detect, Trim: trim, Parse: parse}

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
	index      int // of its line, from 0
}

// document is a file, or one of the sections that Spring picks from by profile.
type document []entry

func read(part format.Part, result *format.Result) (evidence.Settings, error) {
	documents, isYAML, err := split(part, result)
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

func split(part format.Part, result *format.Result) (documents []document, isYAML bool, err error) {
	lines := cells.Lines(part.Text)
	named := part.Command == "" && hasYAMLName(part.File)
	isJSON := strings.HasPrefix(strings.TrimSpace(part.Text), "{")
	if named || isJSON || trimmedYAML.MatchString(part.Text) || yamlSection.MatchString(part.Text) && !assignment.MatchString(part.Text) {
		documents, err = splitYAML(lines, result)
		return documents, true, err
	}
	return splitProperties(lines, 0), false, nil
}

// mainKeys are the settings that a file's summary shows.
var mainKeys = []string{"group.id", clients.MaxPollRecords, clients.MaxPollInterval, clients.SessionTimeout, evidence.ListenerConcurrency}

func describe(found evidence.Settings) string {
	var facts []string
	for _, key := range mainKeys {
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
