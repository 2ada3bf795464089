package host

import (
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/prometheus/procfs"
)

// CommandLine returns the process's arguments as `pgrep -f` sees them.
func (p *Process) CommandLine() string { return commandLine(p.proc) }

func commandLine(proc procfs.Proc) string {
	arguments, _ := proc.CmdLine() // none once it has ended
	return strings.Join(arguments, " ")
}

// Find lists the processes whose command lines match, and that may be consumers. That leaves out lagmortem itself,
// and what has opened no socket: a wrapper script, `tail -f orders.jar.log`, or a JVM that is still starting.
func Find(matches func(commandLine string) bool) []int {
	all, _ := procfs.AllProcs()
	ours := strings.Join(os.Args[1:], " ")
	var found []int
	for _, proc := range all {
		line := commandLine(proc)
		if line == "" || !matches(line) {
			continue
		}
		// sudo and its like carry our arguments, and so the pattern.
		isOurs := proc.PID == os.Getpid() || ours != "" && strings.HasSuffix(line, ours) || isWatcher(proc)
		if !isOurs && mayHaveSocket(proc) {
			found = append(found, proc.PID)
		}
	}
	return found
}

func isWatcher(proc procfs.Proc) bool {
	name, _ := proc.Comm()
	return strings.HasPrefix(name, "lagmortem")
}

// mayHaveSocket does not count the standard streams, which under systemd are sockets.
func mayHaveSocket(proc procfs.Proc) bool {
	descriptors, err := proc.FileDescriptors()
	if err != nil {
		return os.IsPermission(err)
	}
	return slices.ContainsFunc(descriptors, func(descriptor uintptr) bool {
		target, err := os.Readlink("/proc/" + strconv.Itoa(proc.PID) + "/fd/" + strconv.Itoa(int(descriptor)))
		return os.IsPermission(err) || descriptor > 2 && strings.HasPrefix(target, "socket:")
	})
}
