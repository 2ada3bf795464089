package subjects

import (
	"slices"

	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// HostNames turns the addresses that a broker sees into the names that people use.
type HostNames struct {
	byAddress map[string]string
	named     []string // the hosts that the group's dumps and figures were taken on
}

// NewHostNames takes one group's share of the evidence.
func NewHostNames(share *evidence.Set) HostNames {
	var named set
	share.EachOrigin(func(kind evidence.Kind, origin *evidence.Origin) {
		if kind.Fewest > 0 && kind.About != evidence.AboutGroup {
			named.add(origin.Host)
		}
	})
	return HostNames{byAddress: hostsByAddress(share), named: lists.SortedKeys(named)}
}

func hostsByAddress(all *evidence.Set) map[string]string {
	hosts := map[string]string{}
	for _, alias := range all.Aliases {
		if alias.Kind == evidence.AddressOfHost {
			hosts[alias.Name] = alias.Of
		}
	}
	return hosts
}

// Name returns the host's name, or the address if it has none.
func (h HostNames) Name(address string) string {
	if name, found := h.byAddress[address]; found {
		return name
	}
	if evidence.IsLoopback(address) && len(h.named) == 1 {
		return h.named[0]
	}
	for _, name := range h.named {
		if evidence.SameHost(name, address) {
			return name
		}
	}
	return address
}

// IsAmong reports whether a host is known to be one of the hosts. An unknown host is none of them.
func IsAmong(host string, hosts []string) bool {
	return slices.ContainsFunc(hosts, func(other string) bool { return evidence.SameHost(host, other) })
}

// MayBeAmong reports whether nothing tells a host of the group apart from some others: it is one of them, either
// side is unknown, or one is an address without a name. It is for what has another tie to its member, as a thread has.
func MayBeAmong(host string, hosts []string) bool {
	return host == "" || len(hosts) == 0 || slices.ContainsFunc(hosts, func(other string) bool {
		return evidence.SameHost(host, other) || evidence.IsAddress(host) != evidence.IsAddress(other)
	})
}
