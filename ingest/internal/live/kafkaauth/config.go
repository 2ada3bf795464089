// Package kafkaauth turns the file that Kafka's tools take as --command-config
// into sarama's TLS and SASL settings. No error of it quotes a secret.
package kafkaauth

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/IBM/sarama"
	"github.com/magiconair/properties"
)

// settings are a file's properties.
type settings map[string]string

// first returns the first of the keys that has a value: Java's name, then librdkafka's.
func (s settings) first(keys ...string) string {
	for _, key := range keys {
		if s[key] != "" {
			return s[key]
		}
	}
	return ""
}

// Applied holds what a config needs for as long as it is in use.
type Applied struct {
	temporary string // a file
}

// Close removes it.
func (a Applied) Close() {
	if a.temporary != "" {
		_ = os.Remove(a.temporary) // A cleaner may have been first.
	}
}

// Apply reads a client properties file into the config. The brokers' addresses may tell an AWS region.
func Apply(file string, brokers []string, config *sarama.Config) (applied Applied, err error) {
	s, err := load(file)
	if err != nil {
		return applied, fmt.Errorf("--command-config: %w", err)
	}
	if err = s.resolveProviders(); err == nil {
		err = s.apply(config, brokers, &applied)
	}
	if err != nil {
		applied.Close()
		return Applied{}, fmt.Errorf("%s: %w", file, err)
	}
	return applied, nil
}

// Protocol names the security protocol that a config uses, as Kafka does.
func Protocol(config *sarama.Config) string {
	protocol := "PLAINTEXT"
	if config.Net.TLS.Enable {
		protocol = "SSL"
	}
	if config.Net.SASL.Enable {
		return "SASL_" + protocol
	}
	return protocol
}

func load(file string) (settings, error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	// Expansion would turn the password a${b}c into ac.
	loader := properties.Loader{Encoding: properties.ISO_8859_1, DisableExpansion: true}
	data = bytes.ReplaceAll(bytes.TrimPrefix(data, []byte("\uFEFF")), []byte("\r\n"), []byte("\n"))
	parsed, err := loader.LoadBytes(data)
	if err != nil {
		return nil, fmt.Errorf("%s is not a Java properties file: check its backslashes", file)
	}
	s := settings(parsed.Map())
	for key, value := range s {
		s[key] = strings.TrimSpace(value)
	}
	return s, nil
}

func (s settings) apply(config *sarama.Config, brokers []string, applied *Applied) (err error) {
	switch strings.ToUpper(s["security.protocol"]) {
	case "":
		if s.first("sasl.jaas.config", "sasl.mechanism", "sasl.username", "ssl.truststore.location", "ssl.keystore.location") != "" {
			return errors.New("it has TLS or SASL settings and no security.protocol; " +
				"add SSL, SASL_PLAINTEXT or SASL_SSL, or PLAINTEXT to ignore them")
		}
	case "PLAINTEXT":
	case "SSL":
		config.Net.TLS.Enable = true
	case "SASL_PLAINTEXT":
		config.Net.SASL.Enable = true
	case "SASL_SSL":
		config.Net.TLS.Enable, config.Net.SASL.Enable = true, true
	default:
		return errors.New("security.protocol must be PLAINTEXT, SSL, SASL_PLAINTEXT or SASL_SSL")
	}
	if config.Net.TLS.Enable {
		if config.Net.TLS.Config, err = s.tlsConfig(); err != nil {
			return err
		}
	}
	if config.Net.SASL.Enable {
		if err := s.applySASL(config, brokers, applied); err != nil {
			return err
		}
	}
	return config.Validate()
}
