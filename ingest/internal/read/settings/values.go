package settings

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

var (
	placeholder = regexp.MustCompile(`\$\{([^${}:]*)(:[^${}]*)?\}`)
	// A placeholder must not carry a password into a setting that is kept.
	secretName = regexp.MustCompile(`(?i)pass|secret|token|jaas|credential|key`)
)

// expand fills in ${name} from the file's own keys, and else from ${name:default}.
func expand(value string, written map[string]string) (expanded string, resolved bool) {
	// Placeholders may name each other, in a circle too, and multiply as they are filled in.
	const rounds, longest = 8, 1000
	for range rounds {
		if len(value) > longest {
			return "", false
		}
		value = placeholder.ReplaceAllStringFunc(value, func(text string) string {
			match := placeholder.FindStringSubmatch(text)
			if own, set := written[match[1]]; set && len(own) <= longest && !secretName.MatchString(match[1]) {
				return own
			}
			if match[2] != "" {
				return shellDefault.ReplaceAllString(match[2][1:], "$1")
			}
			return text
		})
	}
	return value, !strings.Contains(value, "${") && !strings.HasPrefix(value, "@")
}

// shellDefault drops the dash of ${NAME:-50}, and leaves Spring's ${name:-1}.
var shellDefault = regexp.MustCompile(`^-([^1].*|1.+)$`)

func isNumeric(key string) bool {
	for _, suffix := range []string{".ms", "bytes", ".records", ".threads", evidence.ListenerConcurrency} {
		if strings.HasSuffix(key, suffix) {
			return true
		}
	}
	return false
}

var (
	dataSize = regexp.MustCompile(`^(\d{1,9})\s*([KMG]?)B$`)
	days     = regexp.MustCompile(`^p?(\d{1,4})d$`)
)

// convert turns a value in Spring's notation into Kafka's. What it does not
// understand it leaves as it is.
func convert(key, value string) string {
	switch {
	case strings.HasSuffix(key, ".ms"):
		text := strings.ToLower(value)
		if match := days.FindStringSubmatch(text); match != nil {
			count, _ := strconv.ParseInt(match[1], 10, 64)
			return strconv.FormatInt(count*(24*time.Hour).Milliseconds(), 10)
		}
		if length, err := time.ParseDuration(strings.TrimPrefix(text, "pt")); err == nil {
			return strconv.FormatInt(length.Milliseconds(), 10)
		}
	case strings.HasSuffix(key, ".bytes"):
		if match := dataSize.FindStringSubmatch(strings.ToUpper(value)); match != nil {
			count, _ := strconv.ParseInt(match[1], 10, 64)
			return strconv.FormatInt(count<<(10*strings.Index("BKMG", (match[2] + "B")[:1])), 10)
		}
	case key == "isolation.level", key == "enable.auto.commit":
		return strings.ReplaceAll(strings.ToLower(value), "-", "_")
	}
	return value
}
