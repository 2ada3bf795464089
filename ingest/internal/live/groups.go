package live

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/lagmortem/lagmortem/ingest/internal/live/kafka"
	"github.com/lagmortem/lagmortem/ingest/internal/live/kafkaauth"
	"github.com/lagmortem/lagmortem/ingest/internal/live/wire"
	"github.com/lagmortem/lagmortem/ingest/internal/live/zookeeper"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// A store is one of the two places where a group may keep its offsets.
type store struct {
	*track
	groups    []string
	brokers   *brokerLink
	zookeeper *zookeeper.Client // nil for the brokers' own store
	taken     int

	mu        sync.Mutex
	catalogue catalogue
	unsettled bool // the brokers are there, and may yet give what the last sample lacked
}

// groupSources are the stores that a capture reads.
type groupSources struct {
	named    []string
	stores   []*store
	security kafkaauth.Applied // to be closed once the stores are
}

func newGroupSources(options Options, meter *meter) (groupSources, error) {
	all := groupSources{named: options.Groups}
	if len(options.Bootstrap) == 0 && options.ZooKeeper == "" {
		return all, nil
	}
	config, err := kafka.NewConfig(options.KafkaVersion)
	if err != nil {
		return all, err
	}
	var ensemble zookeeper.Options
	if options.ZooKeeper != "" {
		if ensemble, err = zookeeper.Parse(options.ZooKeeper, options.ZooKeeperAuth); err != nil {
			return all, err
		}
		ensemble.Timeout = options.Timeout
	}
	if options.CommandConfig != "" {
		if all.security, err = kafkaauth.Apply(options.CommandConfig, options.Bootstrap, config); err != nil {
			return all, err
		}
	}
	add := func(source, name string, kind evidence.SourceKind) *store {
		t := &track{source: source, meter: meter, entry: Entry{Name: name, Kind: kind}}
		link := &brokerLink{ensemble: ensemble, options: kafka.Options{
			Bootstrap: options.Bootstrap, Config: config, Timeout: options.Timeout, Warn: t.warn,
		}}
		all.stores = append(all.stores, &store{track: t, groups: options.Groups, brokers: link})
		return all.stores[len(all.stores)-1]
	}
	add("Kafka", "kafka.jsonl", evidence.KindKafkaSnapshot)
	if options.ZooKeeper != "" {
		old := add("ZooKeeper", "zookeeper.jsonl", evidence.KindZooKeeper)
		old.zookeeper = zookeeper.New(ensemble, old.warn)
	}
	return all, nil
}

func (g groupSources) sources() []source {
	var sources []source
	for _, store := range g.stores {
		sources = append(sources, store)
	}
	return sources
}

// mayRecover reports whether it is worth going on after a first round that gave nothing.
func (g groupSources) mayRecover() bool {
	return slices.ContainsFunc(g.stores, func(s *store) bool {
		s.mu.Lock()
		defer s.mu.Unlock()
		return s.unsettled
	})
}

func (s *store) schedule(options Options) schedule { return sampleSchedule(options) }

func (s *store) sample(ctx context.Context) {
	read := s.readKafka
	if s.zookeeper != nil {
		read = s.readZooKeeper
	}
	sample, err := read(ctx)
	if errors.Is(err, errZooKeeperUnread) {
		return // The other store reports why.
	}
	if err != nil {
		s.miss(ctx, err)
		return
	}
	if len(sample.Cluster.Groups) == 0 {
		if s.taken > 0 {
			s.miss(ctx, errors.New("no group could be read"))
		}
		return
	}
	s.add(ctx, sample)
	s.taken++
	s.meter.update(func(p *Progress) { p.Samples = max(p.Samples, s.taken) }) // Two stores make one sample.
}

func (s *store) readKafka(ctx context.Context) (wire.Sample, error) {
	client, err := s.brokers.client(ctx)
	if err != nil {
		return wire.Sample{}, err
	}
	sample, err := client.Sample(ctx, s.groups)
	if err == nil && ctx.Err() == nil {
		s.note(sample, client.GroupNames(), client.Absent)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.unsettled = client.Unsettled()
	return sample, err
}

// readZooKeeper adds the high watermarks, which only the brokers know, to what ZooKeeper holds.
func (s *store) readZooKeeper(ctx context.Context) (wire.Sample, error) {
	var sample wire.Sample
	var failure error
	readGroups := func(ctx context.Context) ([]wire.Group, error) {
		var names []string
		if sample, names, failure = s.zookeeper.Sample(ctx, s.groups); failure != nil {
			return nil, failure
		}
		s.note(sample, names, func(name string) bool { return !slices.Contains(names, name) })
		return slices.Clone(sample.Cluster.Groups), nil
	}
	if s.taken == 0 { // The brokers are left alone until ZooKeeper is known to hold a group.
		if groups, err := readGroups(ctx); len(groups) == 0 {
			return sample, err
		}
	}
	withBrokers, err := s.brokers.sampleWith(ctx, readGroups)
	if err != nil && failure == nil {
		_, failure = readGroups(ctx) // The brokers may have failed before it was called, or long after.
	}
	if failure != nil {
		return wire.Sample{}, failure
	}
	if err != nil {
		s.zookeeper.AddLeaders(ctx, sample.Cluster.Topics)
		if ctx.Err() == nil {
			s.warn(fmt.Sprintf("lag is unknown where the brokers gave no high watermarks: %v", err))
		}
		return sample, nil
	}
	for _, topic := range sample.Cluster.Topics {
		if !slices.ContainsFunc(withBrokers.Cluster.Topics, func(t wire.Topic) bool { return t.Name == topic.Name }) {
			withBrokers.Cluster.Topics = append(withBrokers.Cluster.Topics, topic)
		}
	}
	return withBrokers, nil
}

func (s *store) close() {
	s.brokers.close()
	if s.zookeeper != nil {
		s.zookeeper.Close()
	}
}
