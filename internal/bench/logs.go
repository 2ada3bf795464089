//go:build unix

package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"

	"github.com/klauspost/compress/gzip"
)

const (
	pattern     = `CommitFailedException|poll timeout has expired|LeaveGroup|[Rr]ebalanc|joining group|Heartbeat|WARN|ERROR`
	memoryLimit = 200e6
)

var (
	someMatches = regexp.MustCompile(`^[1-9]\d*\n`)
	// Every log holds the same fault, and the timed one also shows how long a record takes.
	foundFault = regexp.MustCompile(`slow-processing`)
	foundTime  = regexp.MustCompile(`(?s)slow-processing.*max\.poll\.records=200`)
)

type logCase struct {
	name, work string
	fill       func(*page)
	gzipped    bool
	limit      float64 // on the ratio to the peer
	expect     *regexp.Regexp
}

var logCases = []logCase{
	{"plain.log", "of a service's log", businessLines(false), false, 1, foundFault},
	{"timed.log", "with timing lines", businessLines(true), false, 1.5, foundTime},
	{"timed.log.gz", "with timing lines, gzipped", businessLines(true), true, 1, foundTime},
	{"storm.log", "of a rebalance storm", rebalanceStorm, false, 5, foundFault},
	{"debug.log", "of the client at DEBUG", debugChatter, false, 5, foundFault},
}

func (b *bench) logs(ctx context.Context) ([]row, error) {
	var rows []row
	for _, c := range logCases {
		r, err := b.log(ctx, c)
		if err != nil {
			return rows, err
		}
		rows = append(rows, r)
	}
	return rows, nil
}

func (b *bench) log(ctx context.Context, c logCase) (row, error) {
	path := b.path(c.name)
	if err := create(path, func(w io.Writer) error { return c.write(w, b.size) }); err != nil {
		return row{}, err
	}
	peer := "grep"
	commands := []command{
		{args: []string{b.lagmortem, "analyze", path}, expect: c.expect},
		{args: []string{"grep", "-cE", pattern, path}, expect: someMatches},
	}
	if c.gzipped {
		peer = "zcat piped to grep"
		commands[1].args = []string{"sh", "-c", `zcat < "$0" | grep -cE "$1"`, path, pattern}
	} else if _, err := exec.LookPath("rg"); err == nil {
		commands = append(commands, command{args: []string{"rg", "-c", pattern, path}, expect: someMatches})
	}
	results, err := b.sideBySide(ctx, commands...)
	if err != nil {
		return row{}, err
	}
	ours := results[0]
	ratio := ours.wall.Seconds() / results[1].wall.Seconds()
	r := row{
		work: fmt.Sprintf("`analyze`, %s %s", sizeOf(b.size), c.work), ours: seconds(ours.wall),
		beside: peer + " " + seconds(results[1].wall), ratio: times(ratio), memory: megabytes(ours.memory),
		target: fmt.Sprintf("at most %g×; under %s", c.limit, megabytes(memoryLimit)), met: ratio <= c.limit && ours.memory < memoryLimit,
	}
	if len(results) > 2 {
		r.beside += "; `rg -c` " + seconds(results[2].wall)
		r.ratio += "; " + times(ours.wall.Seconds()/results[2].wall.Seconds())
	}
	return r, nil
}

func (c logCase) write(w io.Writer, size int64) error {
	if !c.gzipped {
		return writeLog(w, c.fill, size)
	}
	compressed := gzip.NewWriter(w)
	return errors.Join(writeLog(compressed, c.fill, size), compressed.Close())
}

// pipe compares memory on ten times the input, for the log that fills the
// histograms and for the one that fills the stores of records.
func (b *bench) pipe(ctx context.Context) ([]row, error) {
	const growthLimit = 1.25 // the garbage collector's timing alone moves the peak by a fifth
	var rows []row
	for _, c := range []logCase{logCases[1], logCases[3]} {
		small, err := b.piped(ctx, c, b.size)
		if err != nil {
			return rows, err
		}
		large, err := b.piped(ctx, c, 10*b.size)
		if err != nil {
			return rows, err
		}
		growth := float64(large.memory) / float64(small.memory)
		rows = append(rows, row{
			work: fmt.Sprintf("`analyze -`, %s %s, through a pipe", sizeOf(10*b.size), c.work), ours: seconds(large.wall),
			beside: fmt.Sprintf("memory on %s, %s", sizeOf(b.size), megabytes(small.memory)),
			ratio:  times(growth), memory: megabytes(large.memory),
			target: fmt.Sprintf("memory at most %g×; under %s", growthLimit, megabytes(memoryLimit)),
			met:    growth <= growthLimit && large.memory < memoryLimit,
		})
	}
	return rows, nil
}

func (b *bench) piped(ctx context.Context, c logCase, size int64) (result, error) {
	reader, writer, err := os.Pipe()
	if err != nil {
		return result{}, err
	}
	written := make(chan error)
	go func() { written <- errors.Join(c.write(writer, size), writer.Close()) }()
	r, err := b.once(ctx, command{args: []string{b.lagmortem, "analyze", "-"}, stdin: reader, expect: c.expect})
	return r, errors.Join(err, reader.Close(), <-written)
}
