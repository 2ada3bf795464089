package kafkaauth

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
)

const jaasQuoted = `"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'`

var (
	jaasOption  = regexp.MustCompile(`([\w.-]+)\s*=\s*(` + jaasQuoted + `|[^\s;"']+)`)
	jaasComment = regexp.MustCompile(jaasQuoted + `|(?m:(?:^|\s)//.*$)|(?s:/\*.*?\*/)`)
	jaasClient  = regexp.MustCompile(`\bKafkaClient\s*\{((?:` + jaasQuoted + `|[^"'}])*)\}`)
	jaasEscape  = regexp.MustCompile(`\\(.)`)
)

// loginOptions returns the options of the JAAS login module: from the file, or
// else from the JAAS file that KAFKA_OPTS names, where Kafka's tools look too.
func (s settings) loginOptions() (settings, error) {
	entry := withoutComments(s["sasl.jaas.config"])
	if file := javaProperty("java.security.auth.login.config"); entry == "" && file != "" {
		text, err := os.ReadFile(file)
		if err != nil {
			return nil, fmt.Errorf("the JAAS file in KAFKA_OPTS: %w", err)
		}
		section := jaasClient.FindStringSubmatch(withoutComments(string(text)))
		if section == nil {
			return nil, errors.New(file + " has no KafkaClient section")
		}
		entry = section[1]
	}
	options := settings{}
	for _, option := range jaasOption.FindAllStringSubmatch(entry, -1) {
		value := option[2]
		if isQuoted(value) {
			value = jaasEscape.ReplaceAllString(value[1:len(value)-1], "$1")
		}
		options[option[1]] = value
	}
	return options, nil
}

func withoutComments(text string) string {
	return jaasComment.ReplaceAllStringFunc(text, func(match string) string {
		if isQuoted(match) {
			return match
		}
		return " "
	})
}

func isQuoted(text string) bool { return text[0] == '"' || text[0] == '\'' }

// javaProperty returns a system property from the variable that Kafka's scripts pass to Java.
func javaProperty(name string) string {
	for _, option := range strings.Fields(os.Getenv("KAFKA_OPTS")) {
		if value, found := strings.CutPrefix(option, "-D"+name+"="); found {
			return value
		}
	}
	return ""
}
