// Package kafka observes consumer groups and their topics through the brokers.
// It only reads. It speaks to each broker directly, because sarama's Client and
// ClusterAdmin may create topics, call live KIP-848 groups dead and turn failed
// offsets into zeros.
package kafka

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/IBM/sarama"

	"github.com/lagmortem/lagmortem/ingest/internal/live/wire"
)

// Options say how to reach a cluster.
type Options struct {
	Bootstrap []string
	Config    *sarama.Config // from NewConfig, with any TLS and SASL settings
	Timeout   time.Duration  // for one request
	// Warn hears of each problem that leaves a sample incomplete.
	Warn func(problem string)
}

// A Client observes one cluster. Its methods must not be called concurrently.
type Client struct {
	pool      *pool
	version   sarama.KafkaVersion
	bootstrap []string
	warn      func(string)

	answered string           // the address that last gave metadata
	brokers  map[int32]string // as advertised
	// topics has a key for each topic that was looked up, and nil for those not found.
	topics    map[string]*sarama.TopicMetadata
	watched   []string // the last sample's topics
	retention map[string]*wire.Retention
	aged      bool // the ages are measured once, in the first sample with a lag

	listed     map[string]listing
	seen       map[string]bool     // groups that have existed during the capture
	absent     map[string]bool     // groups that the brokers know nothing of
	subscribed map[string][]string // by group: brokers hide subscriptions during a rebalance

	mu sync.Mutex // guards results that several brokers' answers go into
}

// New returns a client that has not connected yet.
func New(options Options) *Client {
	return &Client{
		pool: &pool{
			config:  options.Config,
			timeout: options.Timeout,
			open:    map[string]*connection{},
			failed:  map[string]error{},
		},
		version:    options.Config.Version,
		bootstrap:  options.Bootstrap,
		warn:       options.Warn,
		topics:     map[string]*sarama.TopicMetadata{},
		retention:  map[string]*wire.Retention{},
		listed:     map[string]listing{},
		seen:       map[string]bool{},
		absent:     map[string]bool{},
		subscribed: map[string][]string{},
	}
}

// Close ends the client's connections.
func (c *Client) Close() { c.pool.close() }

// Sample reads the named groups, or all if names is empty, and their topics.
// What could not be read is left out, so the sample may hold no group.
func (c *Client) Sample(ctx context.Context, names []string) (wire.Sample, error) {
	if err := c.begin(ctx); err != nil {
		return wire.Sample{}, err
	}
	groups, err := c.readGroups(ctx, names)
	if err != nil {
		return wire.Sample{}, err
	}
	return c.complete(ctx, groups), nil
}

// SampleTopics reads the topics of groups that keep their offsets elsewhere.
func (c *Client) SampleTopics(ctx context.Context, groups []wire.Group) (wire.Sample, error) {
	if err := c.begin(ctx); err != nil {
		return wire.Sample{}, err
	}
	return c.complete(ctx, groups), nil
}

func (c *Client) begin(ctx context.Context) error {
	c.pool.forgive()
	return c.refresh(ctx, c.watched)
}

// complete reads the topics' offsets after the commits, so that no lag is negative.
func (c *Client) complete(ctx context.Context, groups []wire.Group) wire.Sample {
	c.watch(ctx, wire.TopicNames(groups...))
	ends := c.readEnds(ctx, latest)
	sample := wire.Sample{At: time.Now()}
	sample.Cluster = &wire.Cluster{Groups: groups, Topics: c.readTopics(ctx, ends)}
	if !c.aged {
		c.aged = c.measureAges(ctx, sample)
	}
	return sample
}

// report passes on a broker's failure, unless the capture is being stopped.
func (c *Client) report(ctx context.Context, address string, err error) {
	if ctx.Err() == nil {
		c.warn(c.advertised(address, err).Error())
	}
}

// advertised adds that the address came from the cluster, where the user did not give it.
func (c *Client) advertised(address string, err error) error {
	if slices.Contains(c.bootstrap, address) {
		return err
	}
	return fmt.Errorf("%w. The cluster advertises this address (advertised.listeners), "+
		"and it must be reachable from here: one forwarded port is not enough", err)
}

// refuse reports an error code that a broker gave for a group.
func (c *Client) refuse(group string, code sarama.KError) {
	c.warn(fmt.Sprintf("group %q: %s", group, whyRefused(code)))
}
