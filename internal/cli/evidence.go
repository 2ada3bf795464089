package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/lagmortem/lagmortem/ingest"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/nearest"
)

// readingOptions are those of a command that needs at least one path.
func readingOptions(hints *hintFlags, streams Streams, paths []string) (ingest.Options, error) {
	if len(paths) == 0 {
		return ingest.Options{}, usagef("give at least one PATH: a bundle, a folder or a file")
	}
	return hints.parse(streams)
}

func collect(ctx context.Context, status *progress, options ingest.Options, paths []string) (*ingest.Bundle, error) {
	options.Progress = status.reading
	return ingest.Collect(ctx, options, paths...)
}

func load(ctx context.Context, status *progress, options ingest.Options, paths []string) (ingest.Evidence, error) {
	collected, err := collect(ctx, status, options, paths)
	if err != nil {
		return ingest.Evidence{}, err
	}
	return status.parse(collected), nil
}

func addGroupFlag(flags *pflag.FlagSet, group *string) {
	flags.StringVar(group, "group", "", "explain only this consumer `GROUP`")
}

// pickGroup narrows the analysis to one group, unless name is empty. It fails if the evidence does not have that group.
func pickGroup(observed ingest.Evidence, name string) error {
	if name == "" {
		return nil
	}
	set := evidence.Open(observed)
	groups := set.Groups()
	switch {
	case slices.Contains(groups, name):
		set.Hints.Group = name
		return nil
	case len(groups) == 0:
		return fmt.Errorf("--group %s: the evidence names no group; leave --group out", name)
	}
	const mostListed = 20
	listed := strings.Join(groups, ", ")
	if more := len(groups) - mostListed; more > 0 {
		listed = fmt.Sprintf("%s and %d more", strings.Join(nearest.Ranked(name, groups)[:mostListed], ", "), more)
	}
	return fmt.Errorf("--group %s: the evidence has no such group. It has %s.%s", name, listed, didYouMean(name, groups))
}

// pickGroupIfNamed also accepts evidence that names no group, which is taken to be about this one.
func pickGroupIfNamed(observed ingest.Evidence, name string) error {
	if name == "" || len(evidence.Open(observed).Groups()) == 0 {
		return nil
	}
	return pickGroup(observed, name)
}
