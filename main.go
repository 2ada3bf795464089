// Lagmortem explains why a Kafka consumer group fell behind.
package main

import (
	"context"
	"os"
	"runtime/debug"

	"github.com/lagmortem/lagmortem/internal/cli"
)

// softMemoryLimit makes the collector work harder, on the largest clusters, instead of letting the heap double.
const softMemoryLimit = 800 << 20

func main() {
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(softMemoryLimit)
	}
	os.Exit(cli.Run(context.Background(), os.Args[1:], cli.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}))
}
