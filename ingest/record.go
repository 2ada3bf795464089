package ingest

import (
	"context"
	"io"

	"github.com/lagmortem/lagmortem/ingest/internal/bundle"
	"github.com/lagmortem/lagmortem/ingest/internal/record"
	"github.com/lagmortem/lagmortem/internal/recording"
)

// recordedSize is what a recorder's bundle is thinned to, as the ingest command's is by default.
const recordedSize = 10e6

// Record samples the live sources and follows the logs under the paths, until the recorder is closed.
// It serves the watch command, and is not for other programs: its types are internal, and may change.
func Record(ctx context.Context, options Options, plan recording.Plan, paths ...string) (recording.Recorder, error) {
	reading, err := options.reading()
	if err != nil {
		return nil, err
	}
	sources, err := options.Live.sources()
	if err != nil {
		return nil, err
	}
	return record.Start(ctx, record.Options{
		Plan: plan, Paths: paths, Live: sources, Reading: reading, ConsumerConfig: options.ConsumerConfig,
		Flags: options.Live.connectionFlags(),
		Finish: func(gathered *bundle.Bundle) (Evidence, func(io.Writer) error, error) {
			finished, err := finish(gathered, options, nil)
			if err != nil {
				return Evidence{}, nil, err
			}
			return finished.Evidence(), func(w io.Writer) error {
				_, err := finished.Write(w, WriteOptions{MaxSize: recordedSize})
				return err
			}, nil
		},
	})
}
