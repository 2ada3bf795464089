package laghistory

import (
	"errors"
	"regexp"
	"strconv"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/read/cells"
	"github.com/lagmortem/lagmortem/ingest/internal/read/format"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// Page reads what an exporter serves at /metrics, or some lines of it.
var Page = format.Format{Name: "/metrics page", Kind: evidence.KindLagHistory, Detect: detectPage, Parse: parsePage}

const quotedLabel = `(\w+)\s*=\s*"((?:[^"\\]|\\.)*)"`

var (
	// A name, labels, a value, and perhaps a time and an exemplar.
	pageLine = regexp.MustCompile(`^(?P<name>[a-zA-Z_:][\w:]*)(?:\s*\{(?P<labels>(?:\s*` + quotedLabel + `\s*,?)*)\s*\}\s*|\s+)` +
		`(?P<value>[-+]?(?:[\d.]+(?:[eE][-+]?\d+)?|Inf)|NaN)(?:\s+(?P<time>[\d.]+(?:e\+?\d+)?))?(?:\s+#.*)?$`)
	pageLabel   = regexp.MustCompile(quotedLabel)
	pageComment = regexp.MustCompile(`^# (?:HELP|TYPE) [\w:]+ `)
	unescape    = strings.NewReplacer(`\\`, `\`, `\"`, `"`, `\n`, " ")
)

// detectPage looks at the first lines only, of which most must be a page's: a log may quote one.
func detectPage(text string) bool {
	const enough = 40
	fit, others, telling := 0, 0, false
	for line := range strings.Lines(text) {
		switch line = strings.TrimSpace(line); {
		case line == "":
		case pageComment.MatchString(line):
			fit, telling = fit+1, true
		case pageLine.MatchString(line):
			fit, telling = fit+1, telling || strings.Contains(line, `="`)
		default:
			others++
		}
		if fit+others == enough {
			break
		}
	}
	return telling && fit > others
}

func parsePage(part format.Part, into *evidence.Set) (format.Result, error) {
	h, runs := newHistory(part), part.Runs()
	var all seriesList
	for index, line := range cells.Lines(part.Text) {
		if line = strings.TrimSpace(line); strings.HasPrefix(line, "#") || cells.Decoration(line) {
			continue
		}
		named, p, err := readPageLine(line)
		if err != nil {
			h.result.Skip(part, index, line, err.Error())
			continue
		}
		s := all.of(named)
		if p.index = index; p.at.IsZero() {
			stamp := runs.Next(named.key())
			p.at, p.rough = stamp.At, !stamp.Exact()
		}
		if p.rough && len(s.points) > 0 {
			h.result.Warn("only the first of several pages was used, as there is no time between them; run date before each")
			continue
		}
		s.points = append(s.points, p)
	}
	for _, s := range all.inOrder {
		h.add(*s)
	}
	return h.store(into)
}

func readPageLine(line string) (labels, point, error) {
	match := pageLine.FindStringSubmatch(line)
	if match == nil {
		return nil, point{}, errors.New("it is not a metric with a value")
	}
	field := func(name string) string { return match[pageLine.SubexpIndex(name)] }
	named := labels{nameLabel: field("name")}
	for _, pair := range pageLabel.FindAllStringSubmatch(field("labels"), -1) {
		named[pair[1]] = unescape.Replace(pair[2])
	}
	value, err := strconv.ParseFloat(field("value"), 64)
	if err != nil {
		return nil, point{}, errors.New("its value is not a number")
	}
	if field("time") == "" {
		return named, point{value: value}, nil
	}
	// OpenMetrics counts seconds, and Prometheus's own format milliseconds.
	count, _ := strconv.ParseFloat(field("time"), 64)
	for _, seconds := range []float64{count, count / 1000} {
		if at, ok := sinceEpoch(seconds); ok {
			return named, point{at: at, value: value}, nil
		}
	}
	return nil, point{}, errors.New("its time is out of range")
}
