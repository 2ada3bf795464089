package live

import (
	"context"
	"errors"
	"fmt"

	"github.com/IBM/sarama"

	"github.com/lagmortem/lagmortem/ingest/internal/live/kafka"
	"github.com/lagmortem/lagmortem/ingest/internal/live/kafkaauth"
	"github.com/lagmortem/lagmortem/ingest/internal/live/wire"
	"github.com/lagmortem/lagmortem/ingest/internal/live/zookeeper"
)

var errZooKeeperUnread = errors.New("the brokers could not be looked up in ZooKeeper")

// A brokerLink reaches the brokers, which it finds in ZooKeeper if none was named.
type brokerLink struct {
	options  kafka.Options
	ensemble zookeeper.Options
	kafka    *kafka.Client
}

func (l *brokerLink) client(ctx context.Context) (*kafka.Client, error) {
	if l.kafka != nil {
		return l.kafka, nil
	}
	if len(l.options.Bootstrap) == 0 {
		if err := l.discover(ctx); err != nil {
			return nil, err
		}
	}
	l.kafka = kafka.New(l.options)
	return l.kafka, nil
}

func (l *brokerLink) discover(ctx context.Context) error {
	registry := zookeeper.New(l.ensemble, l.options.Warn)
	defer registry.Close()
	protocol := kafkaauth.Protocol(l.options.Config)
	brokers, err := registry.Brokers(ctx, protocol)
	if err != nil {
		return fmt.Errorf("%w: %w", errZooKeeperUnread, err)
	}
	if len(brokers.Addresses) == 0 {
		return fmt.Errorf("no broker is registered in ZooKeeper with a %s listener; "+
			"give --bootstrap-server, or --command-config for another protocol", protocol)
	}
	l.options.Bootstrap = brokers.Addresses
	if brokers.OldVersion != "" && l.options.Config.Version == sarama.MaxVersion {
		pinned := *l.options.Config
		l.options.Config = &pinned
		return kafka.Pin(&pinned, brokers.OldVersion)
	}
	return nil
}

func (l *brokerLink) sampleWith(ctx context.Context, readGroups kafka.GroupReader) (wire.Sample, error) {
	client, err := l.client(ctx)
	if err != nil {
		return wire.Sample{}, err
	}
	return client.SampleWith(ctx, readGroups)
}

func (l *brokerLink) close() {
	if l.kafka != nil {
		l.kafka.Close()
	}
}
