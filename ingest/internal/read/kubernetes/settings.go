package kubernetes

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/lagmortem/lagmortem/ingest/internal/read/settings"
	"github.com/lagmortem/lagmortem/internal/clients"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// isSetting reports whether a variable is a consumer's setting that bears on lag. None of those is a secret.
func isSetting(name string) bool {
	_, known := clients.Interpret(name)
	namesGroup, _ := clients.GroupKey(map[string]string{name: name})
	return known || namesGroup == name
}

var writtenKey = regexp.MustCompile(`^(.*?)(?:=|: )`)

// settingsOfConfigMap returns the consumer's settings among a ConfigMap's values and files, as the file spells them.
func settingsOfConfigMap(data []byte) []variable {
	var configMap struct {
		Data     map[string]scalar `json:"data"`
		Settings []variable        `json:"settings" yaml:"-"`
	}
	if json.Unmarshal(data, &configMap) != nil || configMap.Data == nil {
		return configMap.Settings
	}
	text, err := yaml.Marshal(configMap)
	if err != nil {
		return nil
	}
	found, _, _ := settings.Parse("configmap.yaml", string(text)) // what is no settings file sets nothing
	var variables []variable
	for _, set := range []map[string]evidence.Setting{found.Values, found.Ignored} {
		for _, key := range slices.Sorted(maps.Keys(set)) {
			if written := writtenKey.FindStringSubmatch(set[key].Text); written != nil {
				variables = append(variables, variable{Name: written[1], Value: scalar(set[key].Value)})
			}
		}
	}
	return variables
}

// readSettings gives every setting the line of its object.
func (r *reader) readSettings(variables []variable, origin evidence.Origin) (found evidence.Settings, exist bool) {
	if len(variables) == 0 {
		return found, false
	}
	var text strings.Builder
	for _, v := range variables {
		if v.ValueFrom != nil || strings.Contains(string(v.Value), "$(") {
			r.result.Warn(v.Name + " is set from another object or variable, so its value is unknown")
		} else {
			text.WriteString(v.Name + "=" + firstLine(string(v.Value)) + "\n")
		}
	}
	found, _, _ = settings.Parse("", text.String()) // lines of this form always parse
	found.Origin = origin
	for _, set := range []map[string]evidence.Setting{found.Values, found.Ignored} {
		for key, setting := range set {
			setting.Line = origin.Line
			set[key] = setting
		}
	}
	return found, true
}

// addSettings counts once what a workload's template and each of its pods repeat.
func (r *reader) addSettings(found evidence.Settings) {
	repeats := slices.ContainsFunc(r.set.Settings, func(earlier evidence.Settings) bool {
		sameValue := func(a, b evidence.Setting) bool { return a.Value == b.Value }
		return earlier.File == found.File && earlier.Workload == found.Workload && maps.EqualFunc(earlier.Values, found.Values, sameValue)
	})
	if !repeats && len(found.Values)+len(found.Ignored) > 0 {
		r.set.Settings = append(r.set.Settings, found)
	}
}
