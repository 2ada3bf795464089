// Package record joins live samples and followed logs into a recorder, which can make a bundle of them at any time.
package record

import (
	"bytes"
	"context"
	"errors"
	"io"
	"time"

	"github.com/lagmortem/lagmortem/ingest/internal/bundle"
	"github.com/lagmortem/lagmortem/ingest/internal/bundle/gather"
	"github.com/lagmortem/lagmortem/ingest/internal/live"
	"github.com/lagmortem/lagmortem/ingest/internal/source/follow"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/recording"
)

const (
	// listingGap is how often folders are searched for new logs.
	listingGap = 5 * time.Second
	// coarseSamples show any trend, at a third of the memory that the usual 15 minutes take to analyze.
	coarseSamples = 60
)

// Options say what to record.
type Options struct {
	recording.Plan
	Paths          []string
	Live           live.Options
	Reading        gather.Options
	ConsumerConfig string
	Flags          string // as in live.Result
	// Finish parses a bundle, and returns the function that writes it.
	Finish func(*bundle.Bundle) (evidence.Sealed, func(io.Writer) error, error)
}

type recorder struct {
	*live.Recorder
	logs    *follow.Logs
	listed  time.Time
	options Options
}

// Start fails only for options that can't be used. A source that is down is reported, and tried again.
func Start(ctx context.Context, options Options) (recording.Recorder, error) {
	if options.ConsumerConfig != "" {
		if err := gather.New(options.Reading).AddSettings(ctx, options.ConsumerConfig); err != nil {
			return nil, err
		}
	}
	logs, err := follow.New(options.Paths, follow.Options{Plan: options.Plan, Encoding: options.Reading.Encoding})
	if err != nil {
		return nil, err
	}
	samples, err := live.Record(options.Live, options.Plan)
	if err != nil {
		return nil, err
	}
	return &recorder{Recorder: samples, logs: logs, options: options}, nil
}

func (r *recorder) Poll() recording.News {
	news := recording.News{Work: map[string]int64{}}
	r.Recorder.Poll(&news) // before the logs, which then hold the last words of a process that has ended
	if time.Since(r.listed) >= listingGap || len(news.Exits) > 0 {
		r.logs.Discover()
		r.listed = time.Now()
	}
	r.logs.Poll(&news)
	return news
}

func (r *recorder) Forget(before time.Time) {
	r.Recorder.Forget(before)
	r.logs.Forget(before)
}

func (r *recorder) Glance(ctx context.Context, coarse bool) (evidence.Sealed, error) {
	groups := r.Result(false)
	for i, entry := range groups.Entries {
		if samples := bytes.Count(entry.Data, []byte("\n")); coarse && samples > coarseSamples {
			groups.Entries[i], _, _ = live.Thin(entry, (samples+coarseSamples/2)/coarseSamples) // If it fails, the entry stays whole.
		}
	}
	observed, _, err := r.gather(ctx, groups, false)
	return observed, err
}

func (r *recorder) Gather(ctx context.Context) (evidence.Sealed, func(io.Writer) error, error) {
	return r.gather(ctx, r.Result(true), true)
}

func (r *recorder) gather(ctx context.Context, captured live.Result, whole bool) (evidence.Sealed, func(io.Writer) error, error) {
	if len(captured.Entries)+len(captured.Dumps)+len(captured.Failures)+len(r.logs.All()) == 0 {
		return evidence.Sealed{}, nil, errors.New("no group, process or log has been seen")
	}
	gatherer := gather.New(r.options.Reading)
	if path := r.options.ConsumerConfig; path != "" {
		if err := gatherer.AddSettings(ctx, path); err != nil {
			gatherer.AddFailure("--consumer-config", err)
		}
	}
	captured.Flags = r.options.Flags
	gatherer.AddCapture(captured)
	for _, log := range r.logs.All() {
		if err := addLog(gatherer, log, whole); err != nil {
			gatherer.AddFailure(log.Name, err)
		}
	}
	return r.options.Finish(gatherer.Bundle())
}

// addLog reads a GC log as one only for a bundle, as that is slow and finds no episode.
func addLog(gatherer *gather.Gatherer, log *follow.Log, whole bool) error {
	if whole {
		if text := log.GCText(); text != nil {
			return gatherer.AddText(log.File, text)
		}
	}
	if reduced := log.Reduced(); reduced != nil {
		gatherer.AddReduced(log.File, reduced, log.Warnings())
	}
	return nil
}

func (r *recorder) Close() {
	r.Recorder.Close()
	r.logs.Close()
}
