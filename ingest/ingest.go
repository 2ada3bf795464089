// Package ingest gathers evidence about a Kafka consumer group from files,
// folders, archives, bundles and live sources.
//
// Load is all that most programs need. Collect takes options, and its Bundle
// can be written as a zip file that is fit for a ticket. Either way the
// evidence is reduced and redacted first, so loose files and their bundle get
// the same verdict.
package ingest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/bundle"
	"github.com/lagmortem/lagmortem/ingest/internal/bundle/gather"
	"github.com/lagmortem/lagmortem/ingest/internal/read/parse"
	"github.com/lagmortem/lagmortem/ingest/internal/source/input"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

// Evidence is what was observed. It is opaque: pass it to analyze.Run.
type Evidence = evidence.Sealed

// Load reads the evidence under the paths. Each is a file, a folder, an archive,
// a bundle or "-" for standard input, and HOST=PATH says which machine it is from.
// A file that can't be used is listed in the evidence's sources; it is an error
// if none can, or if a path is missing or names a damaged bundle.
func Load(paths ...string) (Evidence, error) {
	collected, err := Collect(context.Background(), Options{}, paths...)
	if err != nil {
		return Evidence{}, err
	}
	return collected.Evidence(), nil
}

// Collect is Load with options. It samples live sources first, then fetches, and reads
// files last, so that the logs cover the capture. If ctx ends during a capture or a
// fetch, that only ends it early: what it gathered is kept, and the rest is read.
func Collect(ctx context.Context, options Options, paths ...string) (*Bundle, error) {
	reading, err := options.reading()
	if err != nil {
		return nil, err
	}
	if len(paths) == 0 && !options.Live.requested() && !options.fetches() && options.ConsumerConfig == "" {
		return nil, errors.New("no path or live source was given")
	}
	if err := input.Check(paths); err != nil {
		return nil, err
	}
	gatherer := gather.New(reading)
	if options.ConsumerConfig != "" {
		if err := gatherer.AddSettings(ctx, options.ConsumerConfig); err != nil {
			return nil, err
		}
	}
	if options.Live.requested() || options.fetches() {
		err = captureAndRead(ctx, gatherer, options, paths)
	} else {
		err = gatherer.AddPaths(ctx, paths)
	}
	if err != nil {
		return nil, err
	}
	return finish(gatherer.Bundle(), options, paths)
}

func captureAndRead(ctx context.Context, gatherer *gather.Gatherer, options Options, paths []string) error {
	if options.Live.requested() {
		captured, err := options.Live.capture(ctx)
		if err != nil {
			return err
		}
		gatherer.AddCapture(captured)
		if ctx.Err() != nil {
			ctx = context.WithoutCancel(ctx)
		}
	}
	if err := options.fetch(ctx, gatherer); err != nil {
		gatherer.AddFailure("fetching", err)
	}
	// A capture can't be taken again, so no trouble with a file may cost it.
	if err := gatherer.AddPaths(context.WithoutCancel(ctx), paths); err != nil {
		gatherer.AddFailure("files", err)
	}
	return nil
}

func finish(gathered *bundle.Bundle, options Options, paths []string) (*Bundle, error) {
	options.override(&gathered.Hints)
	set, err := parse.Bundle(gathered)
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(set.Sources, func(source evidence.Source) bool { return !source.Failed }) {
		return nil, nothingUsable(paths, set.Sources)
	}
	return &Bundle{content: gathered, set: set}, nil
}

// nothingUsable says in one line why each source failed.
func nothingUsable(paths []string, failed []evidence.Source) error {
	const shown = 3
	var reasons []string
	for _, source := range failed[:min(len(failed), shown)] {
		reasons = append(reasons, source.File+": "+strings.TrimPrefix(strings.Join(source.Warnings, "; "), gather.NotRead))
	}
	if len(failed) > shown {
		reasons = append(reasons, fmt.Sprintf("and %d more", len(failed)-shown))
	}
	oneFile := len(paths) == 1 && len(failed) == 1 && (strings.HasSuffix(paths[0], failed[0].File) || paths[0] == input.StandardInput)
	switch {
	case len(failed) == 0:
		return fmt.Errorf("%s: no usable evidence: there is no file in it", human.List(paths))
	case len(paths) == 0 || oneFile:
		return errors.New(strings.Join(reasons, "; "))
	}
	return fmt.Errorf("%s: no usable evidence (%s)", human.List(paths), strings.Join(reasons, "; "))
}
