package laghistory

import (
	"math"
	"path"
	"regexp"
	"slices"
)

var (
	saysLag = regexp.MustCompile(`(?i)(?:^|[^a-z]|consumer|offset|kafka)lag|backlog|积压|堆积`)
	// Panels and queries that sit beside lag on a dashboard.
	saysOther = regexp.MustCompile(`(?i)(?:^|[^a-z])(?:i?rate|delta|increase|deriv|cpu|throttl\w+|memory|heap|bytes|` +
		`seconds?|secs?|ms|latency|duration|per|throughput|members)(?:[^a-z]|$)|/s\b`)
	metricName = regexp.MustCompile(`[a-z]+(?:_[a-z]+){2,}`)
	saysOffset = regexp.MustCompile(`(?i)offset|water.?mark`)
)

// unnamedIsLag judges a series that has lost its metric's name, as a sum does. It
// is taken for lag unless its values, its file's name or its query speak against that.
func (h *history) unnamedIsLag(s curve) bool {
	legend, file := s.labels[legendLabel], path.Base(h.part.File)
	hint := legend + " " + file + " " + h.part.Command
	namedLag := saysLag.MatchString(hint)
	if isOfOtherMetric(s.labels, hint, namedLag) {
		h.result.Warn("series without a metric's name were not used, as they seem to be about pods or clients and no lag. " +
			"rate(), sum() and arithmetic drop the name: export the metric as it is. If they are lag, name the file lag" + path.Ext(file))
		return false
	}
	fractional := slices.ContainsFunc(s.values, func(value float64) bool { return !math.IsNaN(value) && value != math.Round(value) })
	if saysOther.MatchString(legend+" "+file) || !namedLag && (fractional || saysOffset.MatchString(hint)) {
		h.result.Warn("series without a metric's name were not used, as they do not look like lag in records; " +
			"if they are, name the file lag" + path.Ext(file) + ". For another metric, export it without rate() or sum(), which drop the name")
		return false
	}
	if !namedLag {
		h.result.Warn("series without a metric's name were taken to be lag in records")
	}
	return true
}

// isOfOtherMetric goes by a known name in the query or the file's name, or else by labels that only a process has.
func isOfOtherMetric(l labels, hint string, namedLag bool) bool {
	if slices.ContainsFunc(metricName.FindAllString(hint, -1), func(name string) bool { return quantityOf(name).isBesideLag() }) {
		return true
	}
	_, pod := l.pod()
	ofProcess := pod != "" || l.first("container", "pool", "client_id", "application") != ""
	return ofProcess && !namedLag && l.first(subjectLabels...) == ""
}
