//go:build !linux

package host

// An ExitWatch learns how a process ended, which only Linux tells.
type ExitWatch struct{}

// WatchExit must be called while the process runs.
func (*Process) WatchExit() ExitWatch { return ExitWatch{} }

// Status is never known.
func (ExitWatch) Status() (how string, abnormal, known bool) { return "", false, false }

// Close releases the watch.
func (ExitWatch) Close() {}
