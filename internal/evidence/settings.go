package evidence

import "time"

// Settings are a consumer's configuration, under Kafka's own key names
// whatever form they were written in, with durations in milliseconds.
type Settings struct {
	Origin
	At     time.Time
	Stream string
	Form   SettingsForm
	Values map[string]Setting
	// Ignored lists keys that look like consumer settings but are spelt in a way
	// that the framework ignores, by the Kafka key that they seem to mean.
	Ignored map[string]Setting
}

// Setting is one value and the line that gave it.
type Setting struct {
	Value string
	Line  int
	Text  string
}

// SettingsForm says how settings were written.
type SettingsForm string

// The forms of settings.
const (
	ConfigDump       SettingsForm = "config-dump" // what the client logged that it runs with
	Properties       SettingsForm = "properties"
	SpringProperties SettingsForm = "spring-properties"
	SpringYAML       SettingsForm = "spring-yaml"
)

// ListenerConcurrency is the key under which Spring's listener concurrency is kept.
const ListenerConcurrency = "listener.concurrency"

// Group is the group that the settings are for; empty if they don't say.
func (s *Settings) Group() string {
	if name := s.Values["group.id"].Value; name != "null" {
		return name
	}
	return ""
}
