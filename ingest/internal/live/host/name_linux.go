package host

import (
	"os"
	"runtime"

	"golang.org/x/sys/unix"
)

// hostNameIn returns the name that a UTS namespace has, which only root may ask.
func hostNameIn(namespace string) (name string, err error) {
	file, err := os.Open(namespace)
	if err != nil {
		return "", err
	}
	defer file.Close()
	done := make(chan struct{})
	go func() {
		defer close(done)
		runtime.LockOSThread() // Never unlocked, so that nothing else runs in the other namespace.
		if err = unix.Setns(int(file.Fd()), unix.CLONE_NEWUTS); err == nil {
			name, err = os.Hostname()
		}
	}()
	<-done
	return name, err
}
