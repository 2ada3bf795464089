package zookeeper

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net"
	"slices"
	"strconv"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/live/wire"
)

// Brokers are the registered brokers.
type Brokers struct {
	Addresses []string
	// OldVersion is set if a broker is too old to be asked which requests it knows.
	OldVersion string
}

// oldVersions gives the release that wrote each early form of registration.
var oldVersions = map[int]string{1: "0.8.2.0", 2: "0.9.0.0"}

type registration struct {
	Version   int               `json:"version"`
	Host      string            `json:"host"`
	Port      int               `json:"port"`
	Endpoints []string          `json:"endpoints"`
	Protocols map[string]string `json:"listener_security_protocol_map"`
}

// Brokers finds the brokers' listeners that use the security protocol, such as PLAINTEXT.
func (c *Client) Brokers(ctx context.Context, protocol string) (Brokers, error) {
	var brokers Brokers
	if err := c.begin(ctx); err != nil {
		return brokers, err
	}
	nodes, err := c.childValues(ctx, "brokers", "ids")
	if errors.Is(err, errDenied) {
		c.warn(fmt.Sprintf("%s: %v", c.path("brokers", "ids"), err))
	}
	for _, id := range slices.Sorted(maps.Keys(nodes)) {
		var broker registration
		if err := json.Unmarshal(nodes[id].data, &broker); err != nil {
			c.warn(fmt.Sprintf("%s is not a broker's registration: %v", c.path("brokers", "ids", id), err))
			continue
		}
		brokers.Addresses = append(brokers.Addresses, broker.addresses(protocol)...)
		brokers.OldVersion = cmp.Or(brokers.OldVersion, oldVersions[broker.Version])
	}
	return brokers, err
}

func (r registration) addresses(protocol string) []string {
	if len(r.Endpoints) == 0 && r.Host != "" && r.Port > 0 {
		return []string{net.JoinHostPort(r.Host, strconv.Itoa(r.Port))}
	}
	var addresses []string
	for _, endpoint := range r.Endpoints {
		if listener, address, _ := strings.Cut(endpoint, "://"); cmp.Or(r.Protocols[listener], listener) == protocol {
			addresses = append(addresses, address)
		}
	}
	return addresses
}

// readTopics returns the sizes of those topics that exist.
func (c *Client) readTopics(ctx context.Context, names []string) []wire.Topic {
	nodes, err := c.values(ctx, names, "brokers", "topics")
	if err != nil && ctx.Err() == nil {
		c.warn(fmt.Sprintf("%s: %v", c.path("brokers", "topics"), err))
	}
	var topics []wire.Topic
	for _, name := range names {
		var stored struct {
			Replicas map[int32][]int32 `json:"partitions"`
		}
		if json.Unmarshal(nodes[name].data, &stored) != nil {
			continue // A deleted topic's offsets stay behind for ever.
		}
		topic := wire.Topic{Name: name, Partitions: len(stored.Replicas)}
		for partition, replicas := range stored.Replicas {
			topic.Replicas.Set(partition, int64(len(replicas)))
		}
		topics = append(topics, topic)
	}
	return topics
}

// AddLeaders fills in the partitions' leaders, for when no broker can be asked.
func (c *Client) AddLeaders(ctx context.Context, topics []wire.Topic) {
	for i := range topics {
		topic := &topics[i]
		names := make([]string, topic.Partitions)
		for partition := range names {
			names[partition] = fmt.Sprintf("%d/state", partition)
		}
		nodes, _ := c.values(ctx, names, "brokers", "topics", topic.Name, "partitions") // What is not read stays unknown.
		for partition, name := range names {
			var state struct {
				Leader *int64  `json:"leader"`
				InSync []int32 `json:"isr"`
			}
			if json.Unmarshal(nodes[name].data, &state) != nil || state.Leader == nil {
				continue
			}
			topic.Leader.Set(int32(partition), *state.Leader)
			topic.InSync.Set(int32(partition), int64(len(state.InSync)))
			if *state.Leader < 0 {
				topic.Leaderless = append(topic.Leaderless, int32(partition))
			}
		}
	}
}
