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
	saysOffset = regexp.MustCompile(`(?i)offset|water.?mark`)
)

// unnamedIsLag judges a series that has lost its metric's name, as a sum does. It
// is taken for lag unless its values, its file's name or its query speak against that.
func (h *history) unnamedIsLag(s series) bool {
	legend, file := s.labels[legendLabel], path.Base(h.part.File)
	hint := legend + " " + file + " " + h.part.Command
	named := saysLag.MatchString(hint)
	fractional := slices.ContainsFunc(s.points, func(p point) bool { return !math.IsNaN(p.value) && p.value != math.Round(p.value) })
	if saysOther.MatchString(legend+" "+file) || !named && (fractional || saysOffset.MatchString(hint)) {
		h.result.Warn("series without a metric's name were not used, as they do not look like lag in records; " +
			"if they are, name the file lag" + path.Ext(file))
		return false
	}
	if !named {
		h.result.Warn("series without a metric's name were taken to be lag in records")
	}
	return true
}
