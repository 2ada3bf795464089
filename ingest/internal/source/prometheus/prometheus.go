// Package prometheus fetches the series that lagmortem reads, for some groups and their pods, from any server with Prometheus's API.
package prometheus

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	v1 "github.com/prometheus/client_golang/api/prometheus/v1"

	"github.com/lagmortem/lagmortem/ingest/internal/source/input"
	"github.com/lagmortem/lagmortem/internal/human"
	"github.com/lagmortem/lagmortem/internal/nearest"
)

// Options say what to fetch.
type Options struct {
	Server *url.URL
	Header http.Header
	Groups []string          // all if empty
	Labels map[string]string // a series that has one of these must have that value
	// Pods is a regular expression for the names of the consumers' pods, and Namespace is theirs. Either is empty if unknown.
	Pods, Namespace string
	From, To        time.Time
}

// docs/capturing.md states these.
const (
	// lead is fetched before --since and after --until, so that they can be moved later without another fetch.
	lead = 30 * time.Minute
	// usualRange reaches from the morning after back to the evening.
	usualRange   = 12 * time.Hour
	longestRange = 31 * 24 * time.Hour
)

// Window returns the range to fetch for an episode between since and until, either of which may be zero.
func Window(since, until, now time.Time) (from, to time.Time, _ error) {
	to = now
	if !until.IsZero() && until.Add(lead).Before(now) {
		to = until.Add(lead)
	}
	from = to.Add(-usualRange)
	if !since.IsZero() {
		from = since.Add(-lead)
	}
	switch {
	case since.After(now):
		return from, to, errors.New("--since is in the future; it is read as UTC unless --timezone says otherwise")
	case to.Sub(from) > longestRange+2*lead:
		return from, to, errors.New("--prometheus fetches at most 31 days; give --until, or a later --since")
	}
	return from.Truncate(time.Second), to.Truncate(time.Second), nil
}

type fetcher struct {
	Options
	api     v1.API
	metrics []metric  // those that the server has and the readers know
	lag     selection // the groups' own series
	deliver func(input.Fetched)
	// warnings are those that are not yet in a file.
	warnings []string
}

const folder = "prometheus"

// Fetch hands over a file each for the lag, the pods and the brokers, and each failure.
func Fetch(ctx context.Context, options Options, deliver func(input.Fetched)) {
	f := &fetcher{Options: options, deliver: deliver}
	var err error
	if f.api, err = connect(f.Server, f.Header); err == nil {
		err = f.findMetrics(ctx)
	}
	if err != nil {
		deliver(input.Fetched{Name: folder, Err: f.explain(err)})
		return
	}
	hasLag := f.fetchFile(ctx, "lag.json", f.findLag, f.noLag)
	hasPods := f.fetchFile(ctx, "consumers.json", f.findConsumers, f.noConsumers)
	if hasLag || hasPods {
		f.fetchFile(ctx, "brokers.json", f.findBrokers, nil)
	}
}

// fetchFile reports whether any series was found. whyNone is nil where none is expected.
func (f *fetcher) fetchFile(
	ctx context.Context, name string, find func(context.Context) (selection, error), whyNone func(context.Context) error,
) bool {
	file := input.Fetched{Name: folder + "/" + name}
	found, err := find(ctx)
	switch {
	case err != nil:
		file.Err = f.explain(err)
	case len(found.series) > 0:
		file.Content, file.Err = f.download(ctx, found)
	case whyNone == nil:
		return false
	default:
		file.Err = whyNone(ctx)
		if len(f.warnings) > 0 {
			file.Err = fmt.Errorf("%w; Prometheus warned: %s", file.Err, strings.Join(f.takeWarnings(), "; "))
		}
	}
	f.deliver(file)
	return len(found.series) > 0
}

func (f *fetcher) window() string {
	return f.From.UTC().Format(time.DateTime) + " to " + f.To.UTC().Format(time.DateTime) + " UTC"
}

func (f *fetcher) noLag(ctx context.Context) error {
	others := f.otherGroups(ctx)
	if len(others) == 0 || len(f.Groups) == 0 {
		return fmt.Errorf("it has no lag series that lagmortem knows, from %s", f.window())
	}
	reason := fmt.Sprintf("it has the lag of %s, but none of %s, from %s",
		human.Count(len(others), "group"), human.List(f.Groups), f.window())
	if meant, found := nearest.Name(f.Groups[0], others); found {
		reason += "; did you mean " + meant + "?"
	}
	return errors.New(reason)
}

func (f *fetcher) noConsumers(context.Context) error {
	if f.Pods != "" {
		return errors.New("it has no series that lagmortem knows for those pods")
	}
	return errors.New("no client id in it names the group, so the consumers' own series were not found; --kube would name their pods")
}
