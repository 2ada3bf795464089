package host

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/live/wire"
)

// NetworkNamespace is equal for processes that share their interfaces.
func (p *Process) NetworkNamespace() string {
	return cmp.Or(p.namespace("net"), strings.Join(p.addresses(), " "))
}

// Interfaces returns the totals of the interfaces that have carried traffic, without loopback.
func (p *Process) Interfaces() ([]wire.Interface, error) {
	devices, err := p.proc.NetDev()
	if err != nil {
		return nil, err
	}
	var interfaces []wire.Interface
	for _, name := range slices.Sorted(maps.Keys(devices)) {
		if device := devices[name]; name != "lo" && device.RxBytes+device.TxBytes > 0 {
			interfaces = append(interfaces, wire.Interface{
				Name: name, Received: int64(device.RxBytes), Sent: int64(device.TxBytes),
				Dropped: int64(device.RxDropped + device.TxDropped), Megabits: p.linkSpeed(name),
			})
		}
	}
	return interfaces, nil
}

// linkSpeed is 0 where the driver does not say, as in most virtual machines.
func (p *Process) linkSpeed(name string) int64 {
	root := p.Path("root")
	if p.namespace("net") == "" || p.shares("net") {
		root = p.root
	}
	text, _ := os.ReadFile(filepath.Join(root, "sys/class/net", name, "speed"))
	megabits, _ := strconv.ParseInt(strings.TrimSpace(string(text)), 10, 64)
	return max(0, megabits)
}
