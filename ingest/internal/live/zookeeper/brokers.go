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
	if errors.Is(err, errDenied) { // Reading the groups meets any other error too, and reports it.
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
