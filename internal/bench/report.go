//go:build unix

package main

import (
	"context"
	"fmt"
	"os"
)

// report compares a large incident with a tenth of it.
func (b *bench) report(ctx context.Context) ([]row, error) {
	const ratioLimit, memoryLimit, htmlLimit = 12, 1e9, 3e6
	var commands []command
	for _, scale := range []int{10, 1} {
		folder := b.path(fmt.Sprint("incident-", scale))
		if err := writeIncident(folder, 1000*scale, 10*scale); err != nil {
			return nil, err
		}
		commands = append(commands, command{args: []string{b.lagmortem, "report", folder, "-o", folder + ".html"}})
	}
	results, err := b.sideBySide(ctx, commands...)
	if err != nil {
		return nil, err
	}
	html, err := os.Stat(b.path("incident-10.html"))
	if err != nil {
		return nil, err
	}
	large, small := results[0], results[1]
	ratio := large.wall.Seconds() / small.wall.Seconds()
	return []row{{
		work: fmt.Sprintf("`report`, 10,000 partitions × %d samples, 100 dumps of 1,000 threads; its HTML is %s", samples, sizeOf(html.Size())),
		ours: seconds(large.wall), beside: "a tenth of that " + seconds(small.wall), ratio: times(ratio), memory: megabytes(large.memory),
		target: "at most 12×; under 1 GB; HTML under 3 MB",
		met:    ratio <= ratioLimit && large.memory < memoryLimit && html.Size() < htmlLimit,
	}}, nil
}
