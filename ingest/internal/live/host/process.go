// Package host reads a Linux machine's counters from /proc and /sys, as one
// process sees them: in a container, its own interfaces, name and CPU quota.
package host

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strconv"

	"github.com/prometheus/procfs"
)

// ErrEnded means that the process is gone, even if another now has its id.
var ErrEnded = errors.New("the process has ended")

// A Process is a running process.
type Process struct {
	PID      int
	InnerPID int // its id inside its container
	UID, GID int // effective
	Name     string

	root    string // of the file system that holds proc and sys
	fs      procfs.FS
	proc    procfs.Proc
	started uint64
	threads map[int]int // each thread's id inside the container
}

// Open finds a process.
func Open(pid int) (*Process, error) {
	if runtime.GOOS != "linux" {
		return nil, fmt.Errorf("thread dumps, GC counters, CPU and network are skipped, as they are read only on Linux; "+
			"save a few of `jcmd %d Thread.print -l` and `jstat -gc -t %d 5s 12` to files and give those", pid, pid)
	}
	return openAt("/", pid)
}

func openAt(root string, pid int) (*Process, error) {
	system, err := procfs.NewFS(filepath.Join(root, "proc"))
	if err != nil {
		return nil, err
	}
	proc, err := system.Proc(pid)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errors.New("there is no such process here; in a container, run lagmortem inside it, or give the id that the host shows")
	}
	if err != nil {
		return nil, err
	}
	stat, statErr := proc.Stat()
	status, statusErr := proc.NewStatus()
	if err := cmp.Or(statErr, statusErr); err != nil {
		return nil, err
	}
	if status.TGID != pid {
		return nil, fmt.Errorf("it is a thread of process %d: give --pid %d", status.TGID, status.TGID)
	}
	return &Process{
		PID: pid, InnerPID: innerID(pid, status), UID: int(status.UIDs[1]), GID: int(status.GIDs[1]), Name: status.Name,
		root: root, fs: system, proc: proc, started: stat.Starttime, threads: map[int]int{},
	}, nil
}

func innerID(id int, status procfs.ProcStatus) int {
	if len(status.NSpids) == 0 {
		return id
	}
	return int(status.NSpids[len(status.NSpids)-1])
}

// Stat returns the process's present state, or ErrEnded.
func (p *Process) Stat() (procfs.ProcStat, error) {
	stat, err := p.proc.Stat()
	if err != nil || stat.Starttime != p.started || stat.State == "Z" && stat.NumThreads <= 1 {
		return stat, ErrEnded
	}
	return stat, nil
}

// Path names a file in the process's folder in /proc. Its own files are below "root".
func (p *Process) Path(elements ...string) string {
	return filepath.Join(p.root, "proc", strconv.Itoa(p.PID), filepath.Join(elements...))
}

// Children lists the ids of the process's children that have the given name.
func (p *Process) Children(name string) []int {
	var children []int
	all, _ := p.fs.AllProcs() // This only serves a hint.
	for _, other := range all {
		if stat, err := other.Stat(); err == nil && stat.PPID == p.PID && stat.Comm == name {
			children = append(children, other.PID)
		}
	}
	return children
}

// namespace identifies one of the process's namespaces. It is "" if we may not look.
func (p *Process) namespace(kind string) string {
	link, _ := os.Readlink(p.Path("ns", kind))
	return link
}

// shares reports whether the process is known to be in the same namespace as we are.
func (p *Process) shares(kind string) bool {
	ours, err := os.Readlink(filepath.Join(p.root, "proc/self/ns", kind))
	return err == nil && ours == p.namespace(kind)
}
