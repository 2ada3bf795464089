package kafka

import (
	"fmt"
	"strings"

	"github.com/IBM/sarama"
)

// NewConfig returns settings for a broker of the given version. An empty
// version lets each broker say what it supports, which works from 0.10.
func NewConfig(version string) (*sarama.Config, error) {
	config := sarama.NewConfig()
	config.ClientID = "lagmortem"
	config.Metadata.AllowAutoTopicCreation = false
	config.Version = sarama.MaxVersion
	if version == "" {
		return config, nil
	}
	return config, Pin(config, version)
}

// Pin keeps to the requests that a broker of the given version knows.
func Pin(config *sarama.Config, version string) error {
	parts := 3
	if strings.HasPrefix(version, "0.") {
		parts = 4
	}
	padded := version + strings.Repeat(".0", max(0, parts-1-strings.Count(version, ".")))
	parsed, err := sarama.ParseKafkaVersion(padded)
	if err != nil {
		return fmt.Errorf("%q is not a Kafka version, such as 0.9.0.1 or 2.8", version)
	}
	config.Version = parsed
	if !parsed.IsAtLeast(sarama.V1_0_0_0) {
		config.ApiVersionsRequest = false
		config.Net.SASL.Version = sarama.SASLHandshakeV0
	}
	return nil
}

// The release that brought each version of the requests that sarama has no
// constructor for. Version 0 would get the connection closed by a 4.x broker.
var (
	listGroupsVersions      = []sarama.KafkaVersion{1: sarama.V0_11_0_0, sarama.V2_0_0_0, sarama.V2_4_0_0, sarama.V2_6_0_0, sarama.V3_8_0_0}
	describeGroupsVersions  = []sarama.KafkaVersion{1: sarama.V1_1_0_0, sarama.V2_0_0_0, sarama.V2_3_0_0, sarama.V2_4_0_0, sarama.V2_4_0_0}
	findCoordinatorVersions = []sarama.KafkaVersion{1: sarama.V0_11_0_0, sarama.V2_0_0_0}
	describeConfigsVersions = []sarama.KafkaVersion{1: sarama.V1_1_0_0, sarama.V2_0_0_0}
)

// versionOf picks the newest version that the client may use. sarama lowers it to the broker's.
func (c *Client) versionOf(releases []sarama.KafkaVersion) int16 {
	version := len(releases) - 1
	for version > 0 && !c.version.IsAtLeast(releases[version]) {
		version--
	}
	return int16(version)
}
