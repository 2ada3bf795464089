//go:build unix

package main

import (
	"context"
	"fmt"
	"regexp"
	"strconv"
)

var (
	ourSeconds  = regexp.MustCompile(`([\d.]+) lagmortem-s`)
	toolSeconds = regexp.MustCompile(`([\d.]+) tool-s`)
)

// snapshot runs the lab's benchmark, which starts a real broker and so needs Java and Maven.
func (b *bench) snapshot(ctx context.Context) ([]row, error) {
	const speedup = 10
	r, err := b.once(ctx, command{expect: regexp.MustCompile(ourSeconds.String() + `.*\s` + toolSeconds.String()), args: []string{
		"go", "test", "-tags", "lab", "-run", "^$", "-bench", "^BenchmarkSnapshot$", "-benchtime", fmt.Sprint(b.runs, "x"), "./fixtures/lab/capture",
	}})
	if err != nil {
		return nil, err
	}
	ours, _ := strconv.ParseFloat(ourSeconds.FindStringSubmatch(r.output)[1], 64)
	tool, _ := strconv.ParseFloat(toolSeconds.FindStringSubmatch(r.output)[1], 64)
	return []row{{
		work: "`ingest`, one snapshot of 50 groups and 2,000 partitions on a real broker", ours: fmt.Sprintf("%.3f s", ours),
		beside: fmt.Sprintf("`kafka-consumer-groups --all-groups` %.2f s", tool), ratio: fmt.Sprintf("%.0f× faster", tool/ours),
		target: fmt.Sprintf("at least %d× faster", speedup), met: tool/ours >= speedup,
	}}, nil
}
