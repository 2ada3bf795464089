package host

import (
	"fmt"

	"golang.org/x/sys/unix"
)

// An ExitWatch learns how a process ended without being its parent, which Linux allows from 6.15 on.
type ExitWatch struct{ pidfd int }

// WatchExit must be called while the process runs.
func (p *Process) WatchExit() ExitWatch {
	pidfd, _ := unix.PidfdOpen(p.PID, 0) // -1 if it fails, and then no status is ever known
	return ExitWatch{pidfd}
}

// Status says how the process ended, once its parent has been told.
func (w ExitWatch) Status() (how string, abnormal, known bool) {
	info := unix.PidfdInfo{Mask: unix.PIDFD_INFO_EXIT}
	if unix.IoctlPidfdInfo(w.pidfd, &info) != nil || info.Mask&unix.PIDFD_INFO_EXIT == 0 {
		return "", false, false
	}
	// A JVM or a shell that is asked to stop exits with this much more than the signal's number.
	const bySignal = 128
	asksToStop := func(signal unix.Signal) bool {
		return signal == unix.SIGTERM || signal == unix.SIGINT || signal == unix.SIGHUP
	}
	status := unix.WaitStatus(info.Exit_code)
	if status.Signaled() {
		return "was killed by " + unix.SignalName(status.Signal()), !asksToStop(status.Signal()), true
	}
	code := status.ExitStatus()
	return fmt.Sprint("exited with status ", code), code != 0 && !asksToStop(unix.Signal(code-bySignal)), true
}

// Close releases the watch.
func (w ExitWatch) Close() { _ = unix.Close(w.pidfd) }
