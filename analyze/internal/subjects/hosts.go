package subjects

import (
	"net/netip"
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

var takenOnHost = []evidence.SourceKind{evidence.KindThreadDump, evidence.KindCPU, evidence.KindNetwork, evidence.KindGC}

// HostNames turns the addresses that a broker sees into the names that people use.
type HostNames struct {
	byAddress map[string]string
	named     []string // the hosts that evidence was taken on
}

// NewHostNames gathers what the evidence says about hosts and their addresses.
func NewHostNames(set *evidence.Set) HostNames {
	h := HostNames{byAddress: map[string]string{}}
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
	h.named = lists.Distinct(lists.Filter(set.Sources, func(s evidence.Source) bool {
		return slices.Contains(takenOnHost, s.Kind)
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

// Name returns the host's name, or the address if it has none.
func (h HostNames) Name(address string) string {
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
