// Package kafka observes consumer groups and their topics through the brokers.
// It only reads. It speaks to each broker directly, because sarama's Client and
// ClusterAdmin may create topics, call live KIP-848 groups dead and turn failed
// offsets into zeros.
package kafka

import (
	"cmp"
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
	tell      func(problem string) // the user; warn holds a problem back until its attempt is kept

	attempt *attempt // the one that is being made, or else the last
	sampled bool     // whether there has been a sample before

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
		pool:       newPool(options.Config, options.Timeout),
		version:    options.Config.Version,
		bootstrap:  options.Bootstrap,
		tell:       options.Warn,
		attempt:    &attempt{},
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
	return c.SampleWith(ctx, func(ctx context.Context) ([]wire.Group, error) { return c.readGroups(ctx, names) })
}

// A GroupReader reads groups with their commits. A sample may call it more than once.
type GroupReader func(context.Context) ([]wire.Group, error)

// SampleWith reads the topics of groups, which may keep their offsets elsewhere.
func (c *Client) SampleWith(ctx context.Context, readGroups GroupReader) (wire.Sample, error) {
	best := c.readWithRetries(ctx, readGroups)
	if best.err == nil && !c.aged {
		c.aged = c.measureAges(ctx, best.sample)
	}
	for _, problem := range best.problems {
		c.tell(problem)
	}
	return best.sample, best.err
}

// read takes log starts, then commits, then high watermarks. All three only grow, so in
// this order no delay between them can show records as lost, or a lag as negative.
func (c *Client) read(ctx context.Context, readGroups GroupReader) (wire.Sample, error) {
	if err := c.refresh(ctx, c.watched); err != nil {
		return wire.Sample{}, err
	}
	starts := c.readEnds(ctx, earliest)
	groups, err := readGroups(ctx)
	if len(groups) > 0 && c.watch(ctx, wire.TopicNames(groups...)) { // Only the groups can tell which topics to read.
		starts = c.readEnds(ctx, earliest)
		groups, err = readGroups(ctx)
	}
	if len(groups) == 0 {
		return wire.Sample{At: time.Now(), Cluster: &wire.Cluster{}}, err
	}
	groupsRead := time.Now()
	ends := c.readEnds(ctx, latest)
	c.nameUnknown(ctx, ends)
	sample := wire.Sample{At: ends.firstAnswered(), Cluster: &wire.Cluster{Groups: groups}}
	for i, group := range groups {
		groups[i].EarlyMillis = delayMillis(sample.At.Sub(cmp.Or(c.attempt.committed[group.Name], groupsRead)))
	}
	sample.Cluster.Topics = c.readTopics(ctx, starts, ends)
	return sample, nil
}

// delayMillis rounds down to whole seconds, as answers within a second of each other count as one moment.
func delayMillis(apart time.Duration) int64 { return apart.Truncate(time.Second).Milliseconds() }

// report passes on a broker's failure, unless the capture is being stopped.
func (c *Client) report(ctx context.Context, address string, err error) {
	if ctx.Err() == nil {
		c.attempt.note(func(a *attempt) { a.unanswered = true })
		c.warn(c.advertised(address, err).Error())
	}
}

// reachesAdvertised reports whether any broker answers at the address that the cluster gives for it.
func (c *Client) reachesAdvertised() bool {
	return slices.ContainsFunc(c.brokerAddresses(), c.pool.answers)
}

// advertised adds that the address came from the cluster, where the user did not give it and no other such works.
func (c *Client) advertised(address string, err error) error {
	if slices.Contains(c.bootstrap, address) || c.reachesAdvertised() {
		return err
	}
	return fmt.Errorf("%w. The cluster advertises this address (advertised.listeners), "+
		"and it must be reachable from here: one forwarded port is not enough", err)
}

// reportRefusal passes on an error code that a broker gave for a group.
func (c *Client) reportRefusal(group string, code sarama.KError) {
	c.retryIfTransient(code)
	c.warn(fmt.Sprintf("group %q: %s", group, whyRefused(code)))
}
