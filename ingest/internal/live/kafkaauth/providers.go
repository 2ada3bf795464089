package kafkaauth

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// ${provider:key} or ${provider:path:key}
var reference = regexp.MustCompile(`\$\{([^}:]*):(?:([^}]*):)?([^}]*)\}`)

// resolveProviders fills in the references to the providers that config.providers declares.
func (s settings) resolveProviders() error {
	declared := strings.Split(strings.ReplaceAll(s["config.providers"], " ", ""), ",")
	for _, key := range slices.Sorted(maps.Keys(s)) {
		var failure error
		s[key] = reference.ReplaceAllStringFunc(s[key], func(text string) string {
			parts := reference.FindStringSubmatch(text)
			if parts[1] == "" || !slices.Contains(declared, parts[1]) {
				return text
			}
			value, err := provide(s["config.providers."+parts[1]+".class"], parts[2], parts[3])
			failure = cmp.Or(failure, err)
			return value
		})
		if failure != nil {
			return fmt.Errorf("%s: %w", key, failure)
		}
	}
	return nil
}

func provide(class, path, key string) (string, error) {
	switch strings.TrimPrefix(class, "org.apache.kafka.common.config.provider.") {
	case "EnvVarConfigProvider":
		if value, isSet := os.LookupEnv(key); isSet {
			return value, nil
		}
		return "", fmt.Errorf("the environment variable %s is not set", key)
	case "DirectoryConfigProvider":
		value, err := os.ReadFile(filepath.Join(path, key))
		return strings.TrimSpace(string(value)), err
	case "FileConfigProvider":
		values, err := load(path)
		if _, exists := values[key]; err == nil && !exists {
			err = fmt.Errorf("%s has no %s", path, key)
		}
		return values[key], err
	}
	return "", errors.New("of config providers, only Kafka's own for files, directories and environment variables are supported")
}
