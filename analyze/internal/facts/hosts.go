package facts

import (
	"net/netip"
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

// hostNames turns the addresses that a broker sees into the names that people use.
type hostNames struct {
	byAddress map[string]string
	named     []string // the hosts that evidence was taken on
}

func newHostNames(set *evidence.Set) hostNames {
	h := hostNames{byAddress: map[string]string{}}
	shared := map[string]bool{}
	for _, host := range set.Hosts {
		name := host.Name
		if name == "" {
			name = host.Origin.Host
		}
		for _, address := range host.Addresses {
			if known, seen := h.byAddress[address]; name != "" && !isLoopback(address) {
				shared[address] = shared[address] || seen && known != name // a bridge's address is the same everywhere
				h.byAddress[address] = name
			}
		}
	}
	for address, ambiguous := range shared {
		if ambiguous {
			delete(h.byAddress, address)
		}
	}
	h.named = Distinct(Filter(set.Sources, func(s evidence.Source) bool {
		return slices.Contains([]evidence.SourceKind{evidence.KindThreadDump, evidence.KindCPU, evidence.KindNetwork, evidence.KindGC}, s.Kind)
	}), func(s evidence.Source) string { return s.Host })
	return h
}

func isLoopback(address string) bool {
	ip, err := netip.ParseAddr(address)
	return err == nil && ip.IsLoopback()
}

// IsAddress tells an IP address from a name.
func IsAddress(host string) bool {
	_, err := netip.ParseAddr(host)
	return err == nil
}

func (h hostNames) name(address string) string {
	if name, found := h.byAddress[address]; found {
		return name
	}
	if isLoopback(address) && len(h.named) == 1 {
		return h.named[0]
	}
	for _, name := range h.named {
		if SameHost(name, address) {
			return name
		}
	}
	return address
}

// SameHost reports whether two names are one machine's, with or without its domain.
func SameHost(a, b string) bool {
	if IsAddress(a) || IsAddress(b) {
		return a == b
	}
	a, _, _ = strings.Cut(a, ".")
	b, _, _ = strings.Cut(b, ".")
	return a != "" && strings.EqualFold(a, b)
}

// MayBeAmong reports whether evidence from host may be about one of the hosts.
// It may where either side is unknown, or one is an address with no known name.
func MayBeAmong(host string, hosts []string) bool {
	return host == "" || len(hosts) == 0 || slices.ContainsFunc(hosts, func(other string) bool {
		return SameHost(host, other) || IsAddress(host) != IsAddress(other)
	})
}

// TroubledHosts names the hosts whose members lag or dropped out; none if that is not known.
func (g *Group) TroubledHosts() []string {
	hosts := Distinct(g.Lagging, func(t *Track) string { return t.Owner.Host })
	for _, e := range g.Events {
		if e.weight() == major && e.Consumer != nil && e.Consumer.Host != "" {
			hosts = withName(hosts, e.Consumer.Host)
		}
	}
	return hosts
}
