package jvm

import (
	"fmt"
	"net"
	"os"
	"runtime"

	"golang.org/x/sys/unix"

	"github.com/lagmortem/lagmortem/ingest/internal/live/host"
)

// asOwnerOf acts as the process's user. JVMs before 11 answer nobody else, not
// even root, and root should not follow that user's links with its own rights.
func asOwnerOf(process *host.Process, action func() error) error {
	if os.Geteuid() != 0 || process.UID == 0 && process.GID == os.Getegid() {
		return action()
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	// Going back can't fail, as the real ids stay ours.
	defer func(gid int) { _, _ = setThreadID(unix.SYS_SETRESUID, 0), setThreadID(unix.SYS_SETRESGID, gid) }(os.Getegid())
	if err := setThreadID(unix.SYS_SETRESGID, process.GID); err != nil {
		return fmt.Errorf("act as group %d: %w", process.GID, err)
	}
	if err := setThreadID(unix.SYS_SETRESUID, process.UID); err != nil {
		return fmt.Errorf("act as user %d: %w", process.UID, err)
	}
	return action()
}

// setThreadID changes one thread's effective id. The usual wrappers change every thread's.
func setThreadID(call uintptr, id int) error {
	const unchanged = ^uintptr(0)
	if _, _, errno := unix.RawSyscall(call, unchanged, uintptr(id), unchanged); errno != 0 {
		return errno
	}
	return nil
}

// peerOf returns the id of the process that listens on a socket, or 0.
func peerOf(conn *net.UnixConn) (pid int) {
	raw, err := conn.SyscallConn()
	if err != nil {
		return 0
	}
	_ = raw.Control(func(fd uintptr) {
		if peer, err := unix.GetsockoptUcred(int(fd), unix.SOL_SOCKET, unix.SO_PEERCRED); err == nil {
			pid = int(peer.Pid)
		}
	})
	return pid
}
