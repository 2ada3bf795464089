package tuning

import (
	"fmt"
	"strings"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/client"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// A form is one way to write settings down.
type form struct {
	title, language string
	head, foot      string
	line            string            // takes the key and the value
	separator       string            // between lines, before the line break
	special         map[string]string // whole lines, which take the value, for keys that are spelt otherwise
}

var (
	propertiesForm = form{title: "consumer.properties", language: "properties", line: "%s=%d"}
	// Spring Boot's own max-poll-interval is recent, and older releases ignore it in silence.
	// Everything but the records therefore goes under "properties", which works in all of them.
	springPropertiesForm = form{
		title: "application.properties", language: "properties", line: "spring.kafka.consumer.properties.%s=%d",
		special: map[string]string{client.MaxPollRecords: "spring.kafka.consumer.max-poll-records=%d"},
	}
	springYAMLForm = form{
		title: "application.yml", language: "yaml", head: "spring:\n  kafka:\n    consumer:\n", line: "        %s: %d",
		special: map[string]string{client.MaxPollRecords: "      max-poll-records: %d"},
	}
	streamsForm = form{title: "Streams properties", language: "properties", line: "consumer.%s=%d"}
	connectForm = form{
		title: "connector configuration", language: "json", head: "{\n", foot: "}\n",
		line: `  "consumer.override.%s": "%d"`, separator: ",",
	}
)

var clientForms = map[evidence.Client]form{
	evidence.Librdkafka: {title: "librdkafka configuration", language: "properties", line: "%s=%d"},
	evidence.KafkaPython: {title: "KafkaConsumer arguments", language: "python", special: map[string]string{
		client.MaxPollRecords: "max_poll_records=%d,", client.MaxPollInterval: "max_poll_interval_ms=%d,",
		client.SessionTimeout: "session_timeout_ms=%d,", client.HeartbeatInterval: "heartbeat_interval_ms=%d,",
	}},
	evidence.KafkaJS: {title: "kafka.consumer() options", language: "javascript", special: map[string]string{
		client.SessionTimeout: "sessionTimeout: %d,", client.HeartbeatInterval: "heartbeatInterval: %d,",
	}},
	evidence.Sarama: {title: "sarama.Config", language: "go", special: map[string]string{
		client.SessionTimeout:    "config.Consumer.Group.Session.Timeout = %d * time.Millisecond",
		client.HeartbeatInterval: "config.Consumer.Group.Heartbeat.Interval = %d * time.Millisecond",
	}},
	evidence.FranzGo: {title: "kgo.NewClient options", language: "go", special: map[string]string{
		client.SessionTimeout:    "kgo.SessionTimeout(%d * time.Millisecond),",
		client.HeartbeatInterval: "kgo.HeartbeatInterval(%d * time.Millisecond),",
	}},
}

// formOf is the way that the evidence shows an application to be configured.
func formOf(c client.Profile) form {
	if f, ok := clientForms[c.Family]; ok {
		return f
	}
	switch {
	case c.Framework == evidence.Streams:
		return streamsForm
	case c.Framework == evidence.Connect:
		return connectForm
	case c.Form == evidence.SpringProperties:
		return springPropertiesForm
	case c.Form == evidence.SpringYAML, c.Framework == evidence.Spring && c.Form != evidence.Properties:
		return springYAMLForm
	}
	return propertiesForm
}

func snippet(profile client.Profile, values map[string]int64) *diagnosis.Snippet {
	f := formOf(profile)
	var lines []string
	nested := false
	for _, key := range client.Keys {
		value, ok := values[key]
		if !ok {
			continue
		}
		if line, ok := f.special[key]; ok {
			lines = append(lines, fmt.Sprintf(line, value))
			continue
		}
		if f.language == "yaml" && !nested {
			lines, nested = append(lines, "      properties:"), true
		}
		lines = append(lines, fmt.Sprintf(f.line, key, value))
	}
	text := f.head + strings.Join(lines, f.separator+"\n") + "\n" + f.foot
	return &diagnosis.Snippet{Title: f.title, Language: f.language, Text: text}
}

// cautionSnippet names the ways in which pasted settings fail to take effect.
func (a *advice) cautionSnippet() {
	switch formOf(a.Client).title {
	case connectForm.title:
		a.caveat("The worker needs connector.client.config.override.policy=All, the default from 3.0. " +
			"Otherwise put these in the worker's own properties, prefixed with \"consumer.\".")
	case springYAMLForm.title, springPropertiesForm.title:
		a.caveat("A ConsumerFactory built by hand can bypass Spring's properties. After the restart, check the ConsumerConfig values in the log.")
	}
}
