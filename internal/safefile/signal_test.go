//go:build unix

package safefile

import (
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"
)

// TestASignalLeavesNoTemporaryFile runs itself as a process that is signalled in the middle of its second file.
func TestASignalLeavesNoTemporaryFile(t *testing.T) {
	if folder := os.Getenv("SAFEFILE_FOLDER"); folder != "" {
		_ = Write(Bytes(filepath.Join(folder, "a"), nil), Output{Path: filepath.Join(folder, "b"), Content: func(io.Writer) error {
			defer time.Sleep(time.Minute)
			return syscall.Kill(os.Getpid(), syscall.SIGTERM)
		}})
		return
	}
	folder := t.TempDir()
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run", t.Name())
	child.Env = append(os.Environ(), "SAFEFILE_FOLDER="+folder)
	err := child.Run()
	if left, _ := os.ReadDir(folder); len(left) > 0 || child.ProcessState.ExitCode() != 143 {
		t.Errorf("it ended with %v and left %v", err, left)
	}
}

func TestTheSignalThatEndsACaptureLetsAWriteFinish(t *testing.T) {
	ctx, release := UntilSignal(context.Background())
	defer release()
	path := filepath.Join(t.TempDir(), "a")
	err := Write(Output{Path: path, Content: func(io.Writer) error {
		defer func() { <-ctx.Done() }()
		return syscall.Kill(os.Getpid(), syscall.SIGTERM)
	}})
	if _, missing := os.Stat(path); err != nil || missing != nil {
		t.Error(err, missing)
	}
}
