// Package kubectl fetches a workload's objects, events and logs with the user's own kubectl, so that
// its contexts, logins and proxies apply. It runs only get and logs, and exec where dumps are asked for.
package kubectl

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/lagmortem/lagmortem/ingest/internal/source/input"
	"github.com/lagmortem/lagmortem/internal/human"
)

// Options say where a workload is, and what to take.
type Options struct {
	Namespace, Context string // kubectl's own choice if empty
	Dumps              bool
	DumpInterval       time.Duration
	Run                Runner
}

type fetcher struct {
	Options
	workload Workload

	mutex   sync.Mutex
	deliver func(input.Fetched)
}

// Fetch hands over what it gets, and each failure, never two at once. It returns the namespace, if that became known.
func Fetch(ctx context.Context, workload Workload, options Options, deliver func(input.Fetched)) (namespace string) {
	f := &fetcher{Options: options, workload: workload, deliver: deliver}
	containers := f.fetchObjects(ctx)
	// Dumps come first, as some are printed into the logs.
	if f.Dumps {
		f.fetchDumps(ctx, containers)
	}
	f.fetchLogs(ctx, containers)
	return f.Namespace
}

func (f *fetcher) hand(fetched input.Fetched) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.deliver(fetched)
}

func (f *fetcher) fail(what string, err error) {
	f.hand(input.Fetched{Name: path.Join(f.workload.name, what), Err: err})
}

// podsAtOnce spares an API server that may be struggling too.
const podsAtOnce = 4

// forEach works on a few containers at a time, and returns the errors in their order. It stops at a missing permission.
func forEach(ctx context.Context, containers []container, work func(context.Context, int) error) []error {
	errs := make([]error, len(containers))
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var workers errgroup.Group
	workers.SetLimit(podsAtOnce)
	for i := range containers {
		workers.Go(func() error {
			if errs[i] = errInterrupted; ctx.Err() == nil {
				errs[i] = work(ctx, i)
			}
			if _, refused := errors.AsType[refusal](errs[i]); refused {
				stop(errs[i])
			}
			return nil
		})
	}
	_ = workers.Wait() // the errors are in errs
	if denied, refused := errors.AsType[refusal](context.Cause(ctx)); refused {
		return slices.Repeat([]error{denied}, len(containers))
	}
	return errs
}

// failEach reports each reason once, however many containers it holds for.
func (f *fetcher) failEach(what string, containers []container, errs []error) {
	byReason := map[string][]string{}
	for i, err := range errs {
		if err != nil {
			reason := strings.ReplaceAll(err.Error(), containers[i].pod, "POD")
			byReason[reason] = append(byReason[reason], containers[i].String())
		}
	}
	for _, reason := range slices.Sorted(maps.Keys(byReason)) {
		f.fail(what, fmt.Errorf("%s (%s)", reason, human.List(byReason[reason])))
	}
}
