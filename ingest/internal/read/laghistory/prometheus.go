package laghistory

import (
	"bytes"
	"encoding/json"
	"errors"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/read/format"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// These read the answer to /api/v1/query_range or /api/v1/query. They differ only in what the source is listed as.
var (
	Prometheus   = prometheusFormat(evidence.KindLagHistory, detectPrometheus)
	ContainerCPU = prometheusFormat(evidence.KindCPU, holdsOnly(quantity.countsPeriods))
	Metrics      = prometheusFormat(evidence.KindMetrics, holdsOnly(quantity.isBesideLag))
)

func prometheusFormat(kind evidence.SourceKind, detect func(string) bool) format.Format {
	return format.Format{Name: "Prometheus query", Kind: kind, Detect: detect, Parse: parsePrometheus, Dated: true}
}

func detectPrometheus(text string) bool {
	return format.HasJSON(text, "resultType") || format.HasJSON(text, "metric", "values") || format.HasJSON(text, "status", "errorType", "error")
}

var nameInJSON = regexp.MustCompile(`"__name__"\s*:\s*"([^"]+)"`)

// holdsOnly detects an answer that has known series, and all of one sort.
func holdsOnly(sort func(quantity) bool) func(string) bool {
	return func(text string) bool {
		if !strings.Contains(text, nameLabel) || !detectPrometheus(text) {
			return false
		}
		var found []quantity
		for _, match := range nameInJSON.FindAllStringSubmatch(text, -1) {
			if q := quantityOf(match[1]); q != unusable {
				found = append(found, q)
			}
		}
		return len(found) > 0 && !slices.ContainsFunc(found, func(q quantity) bool { return !sort(q) })
	}
}

func parsePrometheus(part format.Part, into *evidence.Set) (format.Result, error) {
	h := newHistory(part)
	format.EachDocument(part, &h.result, func(document format.Document, decoder *json.Decoder) (func(), error) {
		a := &answer{decoder: decoder, index: document.Index}
		return func() { h.addAnswer(a) }, a.read(0)
	})
	return h.store(into)
}

func (h *history) addAnswer(a *answer) {
	if a.misshapen != nil {
		h.result.Skip(h.part, a.index, a.misshapen.Error(), "its JSON has an unexpected shape")
		return
	}
	if a.failure != "" {
		h.result.Warn("Prometheus reported: " + format.Excerpt(a.failure))
	}
	for _, warning := range a.warnings {
		h.warnIncomplete("Prometheus", warning)
	}
	for _, c := range a.curves {
		h.addCurve(c)
	}
}

// answer is one JSON value, read a series at a time. It may be the whole answer, what jq leaves of it, or promtool's list.
type answer struct {
	decoder   *json.Decoder
	index     int
	curves    []curve
	failure   string
	warnings  []string
	misshapen error
	points    pairs // of the series at hand
}

// read takes in an object or a list of them.
func (a *answer) read(depth int) error {
	const deepest = 4 // a list of answers, their data, its result, a series
	if depth > deepest {
		return errors.New("it is nested too deeply")
	}
	opening, err := a.decoder.Token()
	if _, nests := opening.(json.Delim); err != nil || !nests {
		if err == nil && opening != nil {
			a.misshapen = errors.New("a series or a list of them was expected")
		}
		return err
	}
	var named labels
	for err == nil && a.decoder.More() {
		if opening == json.Delim('[') {
			err = a.read(depth + 1)
		} else {
			err = a.readField(&named, depth)
		}
	}
	if err != nil {
		return err
	}
	a.endSeries(named)
	_, err = a.decoder.Token()
	return err
}

func (a *answer) readField(named *labels, depth int) error {
	token, err := a.decoder.Token()
	if err != nil {
		return err
	}
	switch key, _ := token.(string); strings.ToLower(key) {
	case "data", "result":
		return a.read(depth + 1)
	case "metric":
		err = a.decoder.Decode(named)
	case "values", "value":
		err = a.decoder.Decode(&a.points)
	case "error":
		err = a.decoder.Decode(&a.failure)
	case "warnings":
		err = a.decoder.Decode(&a.warnings)
	default:
		err = a.decoder.Decode(new(json.RawMessage))
	}
	if _, wrongType := errors.AsType[*json.UnmarshalTypeError](err); wrongType || errors.Is(err, errNoPair) {
		a.misshapen, err = err, nil
	}
	return err
}

func (a *answer) endSeries(named labels) {
	if len(a.points.times) == 0 {
		return
	}
	c := curve{labels: named, values: slices.Clone(a.points.values), places: []place{{index: int32(a.index)}}}
	if last := len(a.curves) - 1; last >= 0 && slices.Equal(a.curves[last].times, a.points.times) {
		c.times = a.curves[last].times
	} else {
		c.times = slices.Clone(a.points.times)
	}
	if !slices.IsSorted(c.times) {
		unsorted := series{labels: named}
		for i := range c.times {
			unsorted.points = append(unsorted.points, c.point(i))
		}
		c = curveOf(unsorted)
	}
	a.curves, a.points = append(a.curves, c), pairs{a.points.times[:0], a.points.values[:0]}
}

// pairs are [1767225600.5, "120"], alone or in a list. They are nearly all of an answer, so they are read without reflection.
type pairs struct {
	times  []int64
	values []float64
}

var errNoPair = errors.New("a point is not a time and a value")

func (p *pairs) UnmarshalJSON(text []byte) error {
	for len(text) > 0 && string(text) != "null" {
		var pair []byte
		pair, text, _ = bytes.Cut(text, []byte("]"))
		if pair = trimmed(pair); len(pair) == 0 {
			continue
		}
		stamp, reading, paired := bytes.Cut(pair, []byte(","))
		seconds, ok := number(trimmed(stamp))
		if !paired || !ok {
			return errNoPair
		}
		value, ok := number(trimmed(reading))
		if !ok {
			value = math.NaN()
		}
		if isEpochTime(seconds) {
			p.times, p.values = append(p.times, int64(math.Round(seconds*1000))), append(p.values, value)
		}
	}
	return nil
}

// trimmed is bytes.Trim for JSON's punctuation and space, without the cost of building the set each time.
func trimmed(text []byte) []byte {
	isAround := func(b byte) bool { return b <= ' ' || b == '"' || b == '[' || b == ',' }
	for len(text) > 0 && isAround(text[0]) {
		text = text[1:]
	}
	for len(text) > 0 && isAround(text[len(text)-1]) {
		text = text[:len(text)-1]
	}
	return text
}

func number(text []byte) (float64, bool) {
	value, err := strconv.ParseFloat(string(text), 64)
	return value, err == nil
}
