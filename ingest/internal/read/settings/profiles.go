package settings

import (
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/read/format"
	"github.com/lagmortem/lagmortem/internal/clients"
)

var (
	profileKeys = []string{"spring.config.activate.on-profile", "spring.profiles"}
	activeKeys  = []string{"spring.profiles.active", "spring.profiles.include"}
)

func isAmong(written string, keys []string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return clients.Squash(key) == clients.Squash(written) })
}

func choosesProfile(key string) bool { return isAmong(key, profileKeys) || isAmong(key, activeKeys) }

func (d document) values(keys []string) []string {
	var values []string
	for _, e := range d {
		if isAmong(e.key, keys) {
			value, _ := expand(e.value, nil)
			values = append(values, strings.FieldsFunc(value, func(r rune) bool { return strings.ContainsRune(", |", r) })...)
		}
	}
	return values
}

func (d document) setsConsumer() bool {
	return slices.ContainsFunc(d, func(e entry) bool {
		_, known := clients.Interpret(e.key)
		return known
	})
}

// activeEntries joins the documents that apply. One for a profile does if the
// file activates that profile, or if no other has a consumer's settings.
func activeEntries(documents []document, result *format.Result) document {
	var active []string
	relevant := 0
	for _, d := range documents {
		active = append(active, d.values(activeKeys)...)
		if d.setsConsumer() {
			relevant++
		}
	}
	var entries document
	for _, d := range documents {
		profiles := d.values(profileKeys)
		applies := len(profiles) == 0 || slices.ContainsFunc(profiles, func(profile string) bool {
			name, negated := strings.CutPrefix(profile, "!")
			return slices.Contains(active, name) != negated || name == "default" && len(active) == 0
		})
		if applies || len(active) == 0 && relevant == 1 && d.setsConsumer() {
			entries = append(entries, d...)
		} else if d.setsConsumer() {
			result.Warn("the settings for profile " + format.Excerpt(strings.Join(profiles, ", ")) +
				" were left out, as spring.profiles.active does not name it")
		}
	}
	return entries
}
