//go:build unix

package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"
)

// command is a process to time.
type command struct {
	args  []string
	stdin io.Reader
	// expect must match its output, so that a run that did no work can't count.
	expect *regexp.Regexp
}

type result struct {
	wall   time.Duration
	memory int64 // peak resident bytes
	output string
}

// once runs a command with its output going to a file: grep stops at the first
// match when it writes to the null device.
func (b *bench) once(ctx context.Context, c command) (result, error) {
	out, err := os.Create(b.path("output.txt"))
	if err != nil {
		return result{}, err
	}
	defer out.Close()
	var complaints strings.Builder
	process := exec.CommandContext(ctx, c.args[0], c.args[1:]...)
	process.Stdin, process.Stdout, process.Stderr = c.stdin, out, &complaints
	process.Cancel = func() error { return process.Process.Signal(os.Interrupt) }
	began := time.Now()
	err = process.Run()
	wall := time.Since(began)
	output, readErr := os.ReadFile(out.Name())
	if err = errors.Join(err, readErr); err == nil && c.expect != nil && !c.expect.Match(output) {
		err = fmt.Errorf("its output does not match %s", c.expect)
	}
	if err != nil {
		return result{}, fmt.Errorf("%s: %w\n%s%.2000s", strings.Join(c.args, " "), err, complaints.String(), output)
	}
	return result{wall: wall, memory: peakMemory(process.ProcessState), output: string(output)}, nil
}

func peakMemory(state *os.ProcessState) int64 {
	usage, ok := state.SysUsage().(*syscall.Rusage)
	if !ok {
		return 0
	}
	unit := int64(1024)
	if runtime.GOOS == "darwin" {
		unit = 1
	}
	return unit * int64(usage.Maxrss) //nolint:unconvert // it has 32 bits on some systems
}

// sideBySide runs the commands in turns, and returns each one's median time and highest memory.
func (b *bench) sideBySide(ctx context.Context, commands ...command) ([]result, error) {
	all := make([][]result, len(commands))
	for range b.runs {
		for i, c := range commands {
			r, err := b.once(ctx, c)
			if err != nil {
				return nil, err
			}
			all[i] = append(all[i], r)
		}
	}
	medians := make([]result, len(commands))
	for i, results := range all {
		slices.SortFunc(results, func(a, b result) int { return cmp.Compare(a.wall, b.wall) })
		medians[i] = results[b.runs/2]
		for _, r := range results {
			medians[i].memory = max(medians[i].memory, r.memory)
		}
	}
	return medians, nil
}

// create writes a file through to the disk, so that no write-back runs beside the timings.
func create(path string, write func(io.Writer) error) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriterSize(file, 1<<20)
	return errors.Join(write(buffered), buffered.Flush(), file.Sync(), file.Close())
}
