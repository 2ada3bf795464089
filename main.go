// Lagmortem explains why a Kafka consumer group fell behind.
package main

import (
	"context"
	"os"

	"github.com/lagmortem/lagmortem/internal/cli"
)

func main() {
	os.Exit(cli.Run(context.Background(), os.Args[1:], cli.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}))
}
