package cli

import (
	"context"
	"fmt"
	"runtime"

	"github.com/spf13/pflag"

	"github.com/lagmortem/lagmortem/internal/version"
)

func versionCommand() command {
	return command{
		name:     "version",
		summary:  "Print the version",
		examples: []example{{"For a bug report", "version"}},
		define:   func(*pflag.FlagSet) action { return runVersion },
	}
}

func runVersion(_ context.Context, streams Streams, operands []string) error {
	if len(operands) > 0 {
		return usagef("version takes no operands")
	}
	_, err := fmt.Fprintf(streams.Out, "lagmortem %s %s %s/%s\n", version.String(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
	return err
}
