// Package pyspy takes a Python process's stacks with py-spy, which reads them out of its memory.
// The process is not paused and gets no signal.
package pyspy

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/lagmortem/lagmortem/ingest/internal/live/host"
	"github.com/lagmortem/lagmortem/ingest/internal/live/unreachable"
)

// attempts allows for a stack that changes while it is read, which makes py-spy give up.
const attempts = 3

// interpreter matches a line of /proc/PID/maps that holds CPython, as the program or as a library:
//
//	7f2a1c0f5000-7f2a1c331000 r-xp 000f5000 fe:01 3415 /usr/local/lib/libpython3.11.so.1.0
var interpreter = regexp.MustCompile(`(?m) r-xp .*/(lib)?python[\d.]*[a-z]?(\.so[\d.]*)?( \(deleted\))?$`)

// IsPython reports whether the process runs CPython.
func IsPython(process *host.Process) bool {
	maps, err := os.ReadFile(process.Path("maps"))
	return err == nil && interpreter.Match(maps)
}

// A Spy dumps one process.
type Spy struct {
	program string
	process *host.Process
	timeout time.Duration
}

// Open finds py-spy on the PATH.
func Open(process *host.Process, timeout time.Duration) (*Spy, error) {
	program, err := exec.LookPath("py-spy")
	if err != nil {
		return nil, errors.New("it runs Python, whose stacks are read with py-spy, and that is not on the PATH; " +
			"run `pip install py-spy` and capture again (under sudo, with `sudo env \"PATH=$PATH\" lagmortem ...`)")
	}
	return &Spy{program: program, process: process, timeout: timeout}, nil
}

// Dump returns what py-spy dump prints, which holds no variable's value.
func (s *Spy) Dump(ctx context.Context) (text string, err error) {
	ctx, cancel := context.WithTimeout(ctx, s.timeout)
	defer cancel()
	for range attempts {
		if text, err = s.run(ctx); err == nil {
			return text, nil
		}
		if _, ended := s.process.Stat(); ended != nil {
			return "", ended
		}
		if ctx.Err() != nil {
			return "", fmt.Errorf("py-spy gave %s", unreachable.Silence(s.timeout))
		}
	}
	return "", err
}

func (s *Spy) run(ctx context.Context) (string, error) {
	// Full names tell the application's files from those in site-packages.
	command := exec.CommandContext(ctx, s.program, "dump", "--nonblocking", "--full-filenames", "--pid", strconv.Itoa(s.process.PID))
	command.WaitDelay = time.Second
	var complaint bytes.Buffer
	command.Stderr = &complaint
	text, err := command.Output()
	if err == nil {
		return string(text), nil
	}
	reason, _, _ := strings.Cut(strings.TrimSpace(complaint.String()), "\n")
	switch {
	case strings.Contains(strings.ToLower(complaint.String()), "permission denied"):
		return "", errors.New("py-spy may not read its memory; run lagmortem as root, and in a container with the SYS_PTRACE capability")
	case reason == "":
		return "", fmt.Errorf("py-spy: %w", err)
	}
	return "", fmt.Errorf("py-spy: %s", strings.TrimPrefix(reason, "Error: "))
}
