package host

import (
	"encoding/hex"
	"net/netip"
	"os"
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/live/wire"
)

// Machine returns the host's name and addresses, by which a group's member is
// joined to this process. What can't be read is left empty.
func (p *Process) Machine() wire.Machine {
	machine := wire.Machine{Name: p.hostName(), Addresses: p.addresses()}
	if stat, err := p.fs.Stat(); err == nil {
		machine.Cores = len(stat.CPU)
	}
	return machine
}

func (p *Process) hostName() string {
	if !p.shares("uts") {
		if name, err := hostNameIn(p.Path("ns", "uts")); err == nil {
			return name
		}
		if name, err := os.ReadFile(p.Path("root", "etc", "hostname")); err == nil {
			return strings.TrimSpace(string(name))
		}
	}
	name, _ := os.Hostname()
	return name
}

// addresses lists those that another host could see. It reads the routing
// tables, which unlike the usual calls can be read for another namespace.
func (p *Process) addresses() []string {
	var found []string
	add := func(address netip.Addr) {
		if address.IsGlobalUnicast() && !slices.Contains(found, address.String()) {
			found = append(found, address.String())
		}
	}
	// |-- 192.0.2.11
	//    /32 host LOCAL
	routes, _ := os.ReadFile(p.Path("net", "fib_trie"))
	var leaf netip.Addr
	for line := range strings.Lines(string(routes)) {
		line = strings.TrimSpace(line)
		if text, isLeaf := strings.CutPrefix(line, "|-- "); isLeaf {
			leaf, _ = netip.ParseAddr(text)
		} else if line == "/32 host LOCAL" {
			add(leaf)
		}
	}
	// 20010db8000000000000000000000001 02 40 00 80 eth0
	table, _ := os.ReadFile(p.Path("net", "if_inet6"))
	for line := range strings.Lines(string(table)) {
		digits, _, _ := strings.Cut(line, " ")
		raw, _ := hex.DecodeString(digits)
		if address, ok := netip.AddrFromSlice(raw); ok {
			add(address)
		}
	}
	return found
}
