package host

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/prometheus/procfs"

	"github.com/lagmortem/lagmortem/ingest/internal/live/wire"
)

// cgroup returns the totals of the CPU quota that applies, or nil if there is
// none. The quota may be an ancestor's, such as a pod's or a slice's.
func (p *Process) cgroup() *wire.Cgroup {
	groups, _ := p.proc.Cgroups()
	mounts, _ := p.fs.GetMounts()
	for _, group := range groups {
		for _, mount := range mounts {
			within, isWithin := strings.CutPrefix(group.Path+"/", strings.TrimSuffix(mount.Root, "/")+"/")
			if !controlsCPU(group, mount) || !isWithin || strings.HasPrefix(within, "..") {
				continue
			}
			for folder := path.Join("/", within); ; folder = path.Dir(folder) {
				if totals := readThrottling(filepath.Join(p.root, mount.MountPoint, folder, "cpu.stat")); totals.Periods > 0 {
					return &totals
				}
				if folder == "/" {
					break
				}
			}
		}
	}
	return nil
}

func controlsCPU(group procfs.Cgroup, mount *procfs.MountInfo) bool {
	if group.HierarchyID == 0 {
		return mount.FSType == "cgroup2"
	}
	_, hasCPU := mount.SuperOptions["cpu"]
	return mount.FSType == "cgroup" && hasCPU && slices.Contains(group.Controllers, "cpu")
}

func readThrottling(file string) (totals wire.Cgroup) {
	text, _ := os.ReadFile(file) // A cgroup without the file has no quota.
	for line := range strings.Lines(string(text)) {
		key, digits, _ := strings.Cut(strings.TrimSpace(line), " ")
		value, _ := strconv.ParseInt(digits, 10, 64)
		switch key {
		case "nr_periods":
			totals.Periods = value
		case "nr_throttled":
			totals.Throttled = value
		case "throttled_usec": // cgroup v2
			totals.ThrottledMicros = value
		case "throttled_time": // cgroup v1, in nanoseconds
			totals.ThrottledMicros = value / 1000
		}
	}
	return totals
}
