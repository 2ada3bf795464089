package prometheus

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	v1 "github.com/prometheus/client_golang/api/prometheus/v1"
	"github.com/prometheus/common/model"

	"github.com/lagmortem/lagmortem/ingest/internal/read/laghistory"
	"github.com/lagmortem/lagmortem/internal/human"
)

// metric is a name on the server, with what the readers know of it.
type metric struct {
	name string
	laghistory.Series
}

// findMetrics matches names here, as some servers take no regular expression for them.
func (f *fetcher) findMetrics(ctx context.Context) error {
	names, warnings, _, err := f.api.LabelValues(ctx, model.MetricNameLabel, nil, f.From, f.To)
	f.warn(warnings)
	for _, known := range laghistory.KnownSeries() {
		pattern := regexp.MustCompile("^" + known.Name + "$")
		names = slices.DeleteFunc(names, func(name model.LabelValue) bool {
			// A name with a colon is a recording rule's, which may be a rate or a sum.
			fits := plainName.MatchString(string(name)) && pattern.MatchString(string(name))
			if fits {
				f.metrics = append(f.metrics, metric{string(name), known})
			}
			return fits
		})
	}
	return err
}

var plainName = regexp.MustCompile(`^[a-zA-Z_]\w*$`)

// CheckLabel fails for what can't be the name of a label.
func CheckLabel(name string) error {
	if !plainName.MatchString(name) {
		return fmt.Errorf("--prometheus-label: %q is not the name of a label", name)
	}
	return nil
}

// selection is the series that were found, and the selectors that give them, by metric.
type selection struct {
	series    []model.LabelSet
	selectors map[string][]string
}

func (s selection) with(other selection) selection {
	all := selection{slices.Concat(s.series, other.series), map[string][]string{}}
	maps.Copy(all.selectors, s.selectors)
	maps.Copy(all.selectors, other.selectors)
	return all
}

// values returns what the series have under any of those labels.
func (s selection) values(labels ...string) []string {
	seen := map[string]bool{}
	for _, series := range s.series {
		for _, label := range labels {
			seen[string(series[model.LabelName(label)])] = true
		}
	}
	delete(seen, "")
	return slices.Sorted(maps.Keys(seen))
}

// filter picks series by one label, which has several spellings, and by the values that others must have if they are there.
type filter struct {
	spellings []string
	pattern   string
	others    map[string][]string
}

func anyOf(values []string) string {
	var quoted []string
	for _, value := range values {
		quoted = append(quoted, regexp.QuoteMeta(value))
	}
	return strings.Join(quoted, "|")
}

func (f *fetcher) selector(m metric, spelling string, by filter) string {
	var matchers []string
	if spelling != "" {
		matchers = append(matchers, fmt.Sprintf("%s=~%q", spelling, by.pattern))
	}
	for label, value := range m.Only {
		matchers = append(matchers, fmt.Sprintf("%s=%q", label, value))
	}
	// The empty alternative lets through a series that lacks the label.
	for label, values := range by.others {
		if len(values) > 0 {
			matchers = append(matchers, fmt.Sprintf("%s=~%q", label, anyOf(values)+"|"))
		}
	}
	for label, value := range f.Labels {
		matchers = append(matchers, fmt.Sprintf("%s=~%q", label, regexp.QuoteMeta(value)+"|"))
	}
	slices.Sort(matchers)
	return m.name + "{" + strings.Join(matchers, ",") + "}"
}

// mostSeries is far more than a group of a thousand partitions has.
const mostSeries = 20_000

// find asks which series exist, and keeps the spellings that they have.
func (f *fetcher) find(ctx context.Context, metrics []metric, by filter) (selection, error) {
	found := selection{selectors: map[string][]string{}}
	if by.spellings == nil {
		by.spellings = []string{""}
	} else if by.pattern == "" {
		return found, nil
	}
	for _, m := range metrics {
		var selectors []string
		for _, spelling := range by.spellings {
			selectors = append(selectors, f.selector(m, spelling, by))
		}
		series, warnings, _, err := f.api.Series(ctx, selectors, f.From, f.To, v1.WithLimit(mostSeries+1))
		if f.warn(warnings); err != nil {
			return found, err
		}
		if found.series = append(found.series, series...); len(found.series) > mostSeries {
			return found, fmt.Errorf("over the limit of %s series; narrow it with --group or --prometheus-label", human.Number(mostSeries))
		}
		for i, spelling := range by.spellings {
			if slices.ContainsFunc(series, func(s model.LabelSet) bool { return spelling == "" || s[model.LabelName(spelling)] != "" }) {
				found.selectors[m.name] = append(found.selectors[m.name], selectors[i])
			}
		}
	}
	return found, nil
}

// selected returns the server's metrics of those kinds, and what they share: the spellings of their labels.
func (f *fetcher) selected(by ...laghistory.Selection) (metrics []metric, shared laghistory.Series) {
	for _, m := range f.metrics {
		if slices.Contains(by, m.By) {
			metrics, shared = append(metrics, m), m.Series
		}
	}
	return metrics, shared
}
