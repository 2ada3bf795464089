package kafka

import (
	"context"
	"errors"
	"strconv"

	"github.com/IBM/sarama"

	"github.com/lagmortem/lagmortem/ingest/internal/live/wire"
)

const (
	retentionMillis = "retention.ms"
	retentionBytes  = "retention.bytes"
	cleanupPolicy   = "cleanup.policy"
)

// readRetention asks once for each watched topic's settings. Its problems are told
// at once: the attempt may be discarded, and no later one would meet them again.
func (c *Client) readRetention(ctx context.Context) {
	request := &sarama.DescribeConfigsRequest{Version: c.versionOf(describeConfigsVersions)}
	for _, name := range c.watched {
		if _, asked := c.retention[name]; !asked && c.topics[name] != nil {
			c.retention[name] = nil
			request.Resources = append(request.Resources, &sarama.ConfigResource{
				Type: sarama.TopicResource, Name: name, ConfigNames: []string{retentionMillis, retentionBytes, cleanupPolicy},
			})
		}
	}
	if len(request.Resources) == 0 {
		return
	}
	// Nothing waits for this answer, so a broker that withholds it is not backed off from.
	reply, err := send(ctx, c.pool, c.answered, func(conn *connection) (*sarama.DescribeConfigsResponse, error) {
		return conn.broker.DescribeConfigs(request)
	})
	if errors.Is(err, sarama.ErrUnsupportedVersion) {
		c.tell("retention settings were not read: brokers before 0.11 don't give them")
		return
	}
	if err != nil {
		if ctx.Err() == nil {
			c.tell("retention settings were not read: " + err.Error())
		}
		return
	}
	for _, topic := range reply.Resources {
		switch code := sarama.KError(topic.ErrorCode); code {
		case sarama.ErrNoError:
			c.retention[topic.Name] = retentionOf(topic.Configs)
		case sarama.ErrTopicAuthorizationFailed, sarama.ErrClusterAuthorizationFailed:
			c.tell("retention settings were not read: that takes the DescribeConfigs ACL on the topic")
		default:
			c.tell("retention settings were not read: " + whyRefused(code))
		}
	}
}

func retentionOf(settings []*sarama.ConfigEntry) *wire.Retention {
	var retention wire.Retention
	for _, setting := range settings {
		number, err := strconv.ParseInt(setting.Value, 10, 64)
		switch {
		case setting.Name == cleanupPolicy:
			retention.Policy = setting.Value
		case setting.Name == retentionMillis && err == nil:
			retention.Millis = &number
		case setting.Name == retentionBytes && err == nil:
			retention.Bytes = &number
		}
	}
	return &retention
}
