package host

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/lagmortem/lagmortem/ingest/internal/live/wire"
)

func stat(name string, started int) string {
	return fmt.Sprintf("4242 (%s) S 1 1 1 0 -1 0 0 0 0 0 150 50 0 0 20 0 2 0 %d 0 0%s\n", name, started, strings.Repeat(" 0", 28))
}

// container is a constructed /proc and /sys in which process 4242 is process 1 of a container.
var container = map[string]string{
	"proc/stat":                     "cpu  100 0 50 800 20 0 10 20 0 0\ncpu0 0 0 0 0 0 0 0 0 0 0\ncpu1 0 0 0 0 0 0 0 0 0 0\n",
	"proc/loadavg":                  "1.50 1.00 0.50 1/100 99\n",
	"proc/meminfo":                  "MemTotal: 4 kB\nMemAvailable: 1 kB\n",
	"proc/4242/stat":                stat("java", 7),
	"proc/4242/status":              "Name:\tjava\nTgid:\t4242\nUid:\t1\t1001\t1\t1\nGid:\t2\t1002\t2\t2\nNSpid:\t4242\t1\n",
	"proc/4242/task/4300/stat":      stat("pool (1) x", 8),
	"proc/4242/task/4300/status":    "NSpid:\t4300\t23\n",
	"proc/4242/task/4300/schedstat": "2500000000 900000000 12\n",
	"proc/4242/root/etc/hostname":   "billing-7d9f\n",
	"proc/4242/net/fib_trie": "Main:\n  +-- 0.0.0.0/0 3 0 5\n     |-- 127.0.0.1\n        /32 host LOCAL\n     |-- 192.0.2.0\n        /24 link UNICAST\n" +
		"     |-- 192.0.2.11\n        /32 host LOCAL\nLocal:\n     |-- 192.0.2.11\n        /32 host LOCAL\n",
	"proc/4242/net/if_inet6": "fe800000000000000000000000000001 02 40 20 80 eth0\n20010db8000000000000000000000001 02 40 00 80 eth0\n",
	"proc/4242/net/dev": "Inter-|\n face |\n    lo: 9 0 0 0 0 0 0 0 9 0 0 0 0 0 0 0\n  eth0:5000 0 0 2 0 0 0 0 700 0 0 1 0 0 0 0\n" +
		"  eth1: 1 0 0 0 0 0 0 0 1 0 0 0 0 0 0 0\n tunl0: 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0\n",
	"proc/4242/root/sys/class/net/eth0/speed": "1000\n",
	"proc/4242/root/sys/class/net/eth1/speed": "-1\n",
}

func build(t *testing.T, extra map[string]string) *Process {
	t.Helper()
	root, files := t.TempDir(), maps.Clone(container)
	maps.Copy(files, extra)
	for name, text := range files {
		path := filepath.Join(root, name)
		check(t, errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)))
	}
	check(t, errors.Join(os.Mkdir(filepath.Join(root, "proc/4242/ns"), 0o700), os.Symlink("net:[2]", filepath.Join(root, "proc/4242/ns/net"))))
	process, err := openAt(root, 4242)
	check(t, err)
	return process
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func same[T any](t *testing.T, got, want T) {
	t.Helper()
	if difference := cmp.Diff(want, got); difference != "" {
		t.Errorf("-want +got:\n%s", difference)
	}
}

func TestContainerSeesItself(t *testing.T) {
	process := build(t, nil)
	same(t, []int{process.InnerPID, process.UID, process.GID}, []int{1, 1001, 1002})
	same(t, process.Machine(), wire.Machine{Name: "billing-7d9f", Addresses: []string{"192.0.2.11", "2001:db8::1"}, Cores: 2})
	interfaces, err := process.Interfaces()
	check(t, err)
	same(t, interfaces, []wire.Interface{{Name: "eth0", Received: 5000, Sent: 700, Dropped: 3, Megabits: 1000}, {Name: "eth1", Received: 1, Sent: 1}})
	cpu, err := process.CPU()
	check(t, err)
	same(t, cpu, wire.CPU{
		BusyMillis: 1600, StolenMillis: 200, TotalMillis: 10000, Load: new(1.5), MemoryTotal: 4096, MemoryAvailable: 1024,
		Process: wire.Task{ID: 4242, Name: "java", RunMillis: 2000},
		Threads: []wire.Task{{ID: 23, Name: "pool (1) x", RunMillis: 2500, WaitMillis: new(int64(900))}},
	})
}

func TestThrottling(t *testing.T) {
	const v2 = "30 20 0:26 / /sys/fs/cgroup rw - cgroup2 cgroup2 rw\n"
	want := &wire.Cgroup{Periods: 100, Throttled: 40, ThrottledMicros: 3000}
	same(t, build(t, map[string]string{
		"proc/self/mountinfo": v2, "proc/4242/cgroup": "0::/pods/a/app\n",
		"sys/fs/cgroup/pods/a/app/cpu.stat": "usage_usec 5\n",
		"sys/fs/cgroup/pods/a/cpu.stat":     "nr_periods 100\nnr_throttled 40\nthrottled_usec 3000\n",
	}).cgroup(), want)
	same(t, build(t, map[string]string{
		"proc/self/mountinfo":        "31 20 0:27 /docker/a /sys/fs/cgroup/cpu rw - cgroup cgroup rw,cpu,cpuacct\n",
		"proc/4242/cgroup":           "3:cpuset:/\n2:cpu,cpuacct:/docker/a\n",
		"sys/fs/cgroup/cpu/cpu.stat": "nr_periods 100\nnr_throttled 40\nthrottled_time 3000000\n",
	}).cgroup(), want)
	same(t, build(t, map[string]string{
		"proc/self/mountinfo": strings.Replace(v2, " / ", " /pods/a ", 1), "proc/4242/cgroup": "0::/pods/ab\n",
		"sys/fs/cgroup/cpu.stat": "nr_periods 100\n",
	}).cgroup(), nil)
	// Seen from a sidecar, the quota at our own root is not the process's.
	same(t, build(t, map[string]string{
		"proc/self/mountinfo": v2, "proc/4242/cgroup": "0::/../app\n", "sys/fs/cgroup/cpu.stat": "nr_periods 100\n",
	}).cgroup(), nil)
}

func TestReusedIDIsAnotherProcess(t *testing.T) {
	process := build(t, nil)
	check(t, os.WriteFile(process.Path("stat"), []byte(stat("java", 9000)), 0o600))
	if _, err := process.CPU(); !errors.Is(err, ErrEnded) {
		t.Errorf("error = %v", err)
	}
}
