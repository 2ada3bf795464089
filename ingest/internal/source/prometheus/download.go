package prometheus

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	v1 "github.com/prometheus/client_golang/api/prometheus/v1"
	"github.com/prometheus/common/model"

	"github.com/lagmortem/lagmortem/internal/human"
)

var steps = []time.Duration{
	5 * time.Second, 10 * time.Second, 15 * time.Second, 30 * time.Second, time.Minute, 2 * time.Minute, 5 * time.Minute,
}

const (
	// The finest step is taken that stays within both of these, which keep a bundle to a few megabytes.
	usualSteps, usualPoints = 3000, 1_000_000
	// mostPoints is what may be held in memory.
	mostPoints = 10_000_000
	// A request has at most longestPart steps, well under Prometheus's limit of 11,000. One that is
	// refused is cut to a quarter, down to shortestPart.
	longestPart, shortestPart = 1000, 15
)

func stepFor(span time.Duration, series int) (time.Duration, error) {
	for _, step := range steps {
		if count := int(span / step); count <= usualSteps && count*series <= usualPoints {
			return step, nil
		}
	}
	coarsest := steps[len(steps)-1]
	if int(span/coarsest)*series > mostPoints {
		return 0, fmt.Errorf("%s series over that time are more than the limit of %s points; narrow it with --since and --until",
			human.Number(series), human.Number(mostPoints))
	}
	return coarsest, nil
}

// download returns the text of a file. What could not be had is a warning in it.
func (f *fetcher) download(ctx context.Context, found selection) (string, error) {
	step, err := stepFor(f.To.Sub(f.From), len(found.series))
	if err != nil {
		return "", err
	}
	var all model.Matrix
	var failures []string
	for _, name := range slices.Sorted(maps.Keys(found.selectors)) {
		matrix, err := f.queryInParts(ctx, queryFor(found.selectors[name], step), step)
		all = append(all, matrix...)
		if err != nil {
			failures = append(failures, name+": "+f.explain(err).Error())
		}
		if err != nil && !asksTooMuch(err) { // the rest would fail alike
			failures[len(failures)-1] += ", so no more was asked for"
			break
		}
	}
	if len(all) == 0 && len(failures) > 0 {
		return "", errors.New(failures[0])
	}
	if len(all) == 0 {
		return "", fmt.Errorf("its series have no samples from %s", f.window())
	}
	return asAnswers(all, append(f.takeWarnings(), failures...))
}

// queryFor takes only the samples of each step. A bare selector would repeat the last one for five minutes,
// and offsets that are merely not scraped would seem to stand still.
func queryFor(selectors []string, step time.Duration) string {
	var parts []string
	for _, selector := range selectors {
		parts = append(parts, fmt.Sprintf("last_over_time(%s[%s])", selector, model.Duration(step)))
	}
	return strings.Join(parts, " or ")
}

// queryInParts returns what it has when it fails.
func (f *fetcher) queryInParts(ctx context.Context, query string, step time.Duration) (matrix model.Matrix, _ error) {
	joined := map[model.Fingerprint]*model.SampleStream{}
	// Steps are counted back from the end, so that the last one has the latest samples.
	// They miss the whole second, as Prometheus 2 counts a sample on the edge of two steps in both.
	last := f.To.Add(time.Millisecond)
	start := last.Add(-f.To.Sub(f.From).Truncate(step))
	for size := min(longestPart, int(last.Sub(start)/step)+1); !start.After(last); {
		end := start.Add(min(time.Duration(size-1)*step, last.Sub(start)))
		value, warnings, _, err := f.api.QueryRange(ctx, query, v1.Range{Start: start, End: end, Step: step})
		if asksTooMuch(err) && size > shortestPart {
			size /= 4
			continue
		}
		if f.warn(warnings); err != nil {
			return matrix, err
		}
		part, _ := value.(model.Matrix) // a range query gives nothing else
		for _, series := range part {
			if earlier := joined[series.Metric.Fingerprint()]; earlier != nil {
				earlier.Values = append(earlier.Values, series.Values...)
			} else {
				joined[series.Metric.Fingerprint()], matrix = series, append(matrix, series)
			}
		}
		start = end.Add(step)
	}
	return matrix, nil
}

// asAnswers writes a series to a line, as an answer of its own, so that a report can point to it.
func asAnswers(all model.Matrix, warnings []string) (string, error) {
	type data struct {
		ResultType model.ValueType `json:"resultType"`
		Result     model.Matrix    `json:"result"`
	}
	type answer struct {
		Status   string   `json:"status"`
		Data     data     `json:"data"`
		Warnings []string `json:"warnings,omitempty"`
	}
	var file strings.Builder
	for i := range all {
		if err := json.NewEncoder(&file).Encode(answer{"success", data{model.ValMatrix, all[i : i+1]}, warnings}); err != nil {
			return "", err
		}
		warnings = nil
	}
	return file.String(), nil
}

func (f *fetcher) warn(warnings v1.Warnings) {
	for _, warning := range warnings {
		if warning = f.withoutSecrets(warning); !slices.Contains(f.warnings, warning) {
			f.warnings = append(f.warnings, warning)
		}
	}
}

func (f *fetcher) takeWarnings() (taken []string) {
	taken, f.warnings = f.warnings, nil
	return taken
}
