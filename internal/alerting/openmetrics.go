package alerting

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/internal/exporters"
)

var openMetricsEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

func quoteOpenMetrics(text string) string { return `"` + openMetricsEscapes.Replace(text) + `"` }

// HasSeries reports whether WriteSeries would write any sample.
func HasSeries(incidents []Incident, names exporters.Names) bool {
	return slices.ContainsFunc(incidents, func(i Incident) bool { return len(view{i, names}.published()) > 0 })
}

// WriteSeries writes every sample at its own time, as OpenMetrics in an exporter's names.
func WriteSeries(w io.Writer, incidents []Incident, names exporters.Names) error {
	// Groups that read one topic share its end offsets, and the format wants each series in one piece.
	families := map[string]map[string][]Point{}
	for _, incident := range incidents {
		for _, s := range (view{incident, names}).published() {
			if families[s.metric] == nil {
				families[s.metric] = map[string][]Point{}
			}
			name := s.labels.format(s.metric, quoteOpenMetrics)
			families[s.metric][name] = append(families[s.metric][name], s.points...)
		}
	}
	out := bufio.NewWriter(w)
	for _, metric := range slices.Sorted(maps.Keys(families)) {
		fmt.Fprintf(out, "# TYPE %s gauge\n", metric)
		for _, name := range slices.Sorted(maps.Keys(families[metric])) {
			for _, p := range oneEachMillisecond(families[metric][name]) {
				fmt.Fprintf(out, "%s %d %d.%03d\n", name, p.Value, p.At.Unix(), p.At.Nanosecond()/1e6)
			}
		}
	}
	fmt.Fprintln(out, "# EOF")
	return out.Flush()
}

func oneEachMillisecond(points []Point) []Point {
	slices.SortStableFunc(points, func(a, b Point) int { return cmp.Compare(a.At.UnixMilli(), b.At.UnixMilli()) })
	return slices.CompactFunc(points, func(a, b Point) bool { return a.At.UnixMilli() == b.At.UnixMilli() })
}
