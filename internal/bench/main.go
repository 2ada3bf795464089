//go:build unix

// Command bench measures lagmortem beside its peers on inputs that it makes, and
// prints a Markdown table. Run it from the repository's root:
//
//	go run ./internal/bench [--write] [--only logs,pipe,report,snapshot]
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/spf13/pflag"

	"github.com/lagmortem/lagmortem/internal/docblock"
)

const document = "docs/performance.md"

// bench is one run of the benchmarks.
type bench struct {
	dir       string // scratch space
	lagmortem string
	size      int64 // of each log, in bytes
	runs      int
}

type section struct {
	name    string
	measure func(*bench, context.Context) ([]row, error)
}

var sections = []section{
	{"logs", (*bench).logs},
	{"pipe", (*bench).pipe},
	{"report", (*bench).report},
	{"snapshot", (*bench).snapshot},
}

func main() {
	log.SetFlags(log.Ltime)
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	megabytes := pflag.Int64("megabytes", 1000, "size of each log")
	runs := pflag.Int("runs", 3, "timed runs of each command; the median counts")
	only := pflag.StringSlice("only", nil, "sections to run, of logs, pipe, report and snapshot")
	write := pflag.Bool("write", false, "replace the table in "+document)
	keep := pflag.String("keep", "", "make the inputs in this folder, and leave them there")
	pflag.Parse()
	chosen := slices.DeleteFunc(slices.Clone(sections), func(s section) bool { return len(*only) > 0 && !slices.Contains(*only, s.name) })
	if len(chosen) < len(*only) || *runs < 1 || *megabytes < 1 {
		return errors.New("an unknown section, or a count below 1; see --help")
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	b := &bench{dir: *keep, size: *megabytes * 1e6, runs: *runs}
	if b.dir == "" {
		var err error
		if b.dir, err = os.MkdirTemp("", "lagmortem-bench-"); err != nil {
			return err
		}
		defer os.RemoveAll(b.dir)
	}
	load := loadAverage()
	rows, err := b.measure(ctx, chosen)
	table := markdown(rows, b.runs, load)
	fmt.Print(table)
	if err != nil || !*write {
		return err
	}
	return docblock.Replace(document, "bench", table)
}

// measure goes on after a section fails, as the snapshot needs Java and the others don't.
func (b *bench) measure(ctx context.Context, chosen []section) ([]row, error) {
	b.lagmortem = b.path("lagmortem")
	if _, err := b.once(ctx, command{args: []string{"go", "build", "-o", b.lagmortem, "."}}); err != nil {
		return nil, err
	}
	var all []row
	var failures error
	for _, s := range chosen {
		log.Print("measuring ", s.name)
		rows, err := s.measure(b, ctx)
		if all = append(all, rows...); err != nil {
			failures = errors.Join(failures, fmt.Errorf("%s: %w", s.name, err))
		}
	}
	return all, failures
}

func (b *bench) path(name string) string { return filepath.Join(b.dir, name) }
