package hosttools

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/lagmortem/lagmortem/ingest/internal/read/cells"
	"github.com/lagmortem/lagmortem/ingest/internal/read/format"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// Sar reads sar -n DEV.
var Sar = format.Format{
	Name: "sar -n DEV", Kind: evidence.KindNetwork,
	Detect: format.Matching(sarHeader, "rxpck/s"), Parse: parseSar,
}

var (
	sarHeader = regexp.MustCompile(`(?i)\bIFACE\s+rxpck/s\s+txpck/s\s+rx(?:kB|byt)/s`)
	// Linux 6.1.0 (app-1) 	12/25/26 	_x86_64_	(2 CPU)
	sarBanner = regexp.MustCompile(`^Linux\s+\S+\s+\((\S+)\)\s+(.*?)(?:\s+_\w+_\s+\((\d+)\s+CPU\))?$`)
	sarRow    = regexp.MustCompile(`^(\d\d?)[:时時](\d\d)[:分](\d\d)秒?(\s+[AaPp][Mm]\b)?\s+(.*)`)
)

type sarReader struct {
	part      format.Part
	result    format.Result
	days      *dayCounter // nil while the date is unknown
	rough     bool
	hostGiven bool     // else the banner names it
	columns   []string // nil under the header of another report
	samples   []evidence.NetworkSample
	hosts     []evidence.Host
}

func parseSar(part format.Part, into *evidence.Set) (format.Result, error) {
	r := &sarReader{part: part, rough: part.Stamp.Rough, hostGiven: part.Host != ""}
	if !part.Stamp.At.IsZero() {
		r.days = newDayCounter(part)
	}
	for index, line := range cells.Lines(part.Text) {
		line = strings.TrimSpace(line)
		if match := sarBanner.FindStringSubmatch(line); match != nil {
			r.readBanner(index, match)
		} else if match := sarRow.FindStringSubmatch(line); match != nil {
			r.readRow(index, match)
		}
	}
	if len(r.samples) == 0 {
		return r.result.Refuse("sar's header without timed rows")
	}
	into.Network, into.Hosts = append(into.Network, r.samples...), append(into.Hosts, r.hosts...)
	for _, sample := range r.samples {
		if sample.Interface == r.samples[0].Interface {
			r.result.Records++
		}
	}
	r.result.Unit, r.result.AssumedZone = "sample", r.days != nil
	r.result.Summary = describeInterfaces(r.samples, describeRates)
	return r.result, nil
}

func (r *sarReader) readBanner(index int, match []string) {
	if !r.hostGiven {
		r.part.Host = match[1]
	}
	cores, _ := cells.Int(match[3])
	r.hosts = append(r.hosts, evidence.Host{Origin: r.part.Origin(index, match[0]), Name: r.part.Host, Cores: int(cores)})
	date, err := r.bannerDate(match[2])
	if err != nil {
		r.result.Warn(err.Error())
		return
	}
	r.days, r.rough = &dayCounter{zone: r.part.Zone, earliest: cells.On(date, 0, r.part.Zone)}, false
}

// bannerDate reads a date in the locale's order. Where both orders are possible,
// it takes the one within a week of the part's own time, as the two lie about a month apart or more.
func (r *sarReader) bannerDate(text string) (time.Time, error) {
	date, err := (&cells.Clock{}).Date(text)
	if err == nil {
		return date, nil
	}
	for _, order := range []cells.DateOrder{cells.MonthFirst, cells.DayFirst} {
		if date, err := (&cells.Clock{Order: order}).Date(text); err == nil && date.Sub(r.part.Stamp.At).Abs() < 7*day {
			return date, nil
		}
	}
	return time.Time{}, fmt.Errorf("sar's date was not used: %w (S_TIME_FORMAT=ISO)", err)
}

func (r *sarReader) readRow(index int, match []string) {
	values := strings.Fields(match[5])
	namesShares := strings.Contains(match[5], "%") && !strings.ContainsAny(match[5], "0123456789")
	if isHeader := strings.Contains(match[5], "/s") || namesShares; isHeader {
		r.columns = nil
		if sarHeader.MatchString(match[5]) {
			r.columns = strings.Fields(strings.ToLower(match[5]))
		}
		return
	}
	if r.columns == nil || strings.Contains(match[5], "RESTART") {
		return
	}
	sinceMidnight, timed := cells.TimeOfDay(strings.Join(match[1:4], ":") + match[4])
	sample := evidence.NetworkSample{Origin: r.part.Origin(index, match[0])}
	if timed && len(values) == len(r.columns) {
		sample.Interface = values[max(0, slices.Index(r.columns, "iface"))]
		sample.ReceiveRate, sample.SendRate = r.rate(values, "rx"), r.rate(values, "tx")
	}
	if !sample.ReceiveRate.Known || !sample.SendRate.Known {
		r.result.Skip(r.part, index, match[0], "it does not fit sar's header")
		return
	}
	if r.days != nil {
		sample.Stamp = evidence.Stamp{At: r.days.next(sinceMidnight), Rough: r.rough}
	}
	if sample.Exact() {
		r.result.Cover(sample.At)
	}
	r.samples = append(r.samples, sample)
}

// rate is in bytes a second. sar's kB is 1024 bytes.
func (r *sarReader) rate(values []string, direction string) evidence.Maybe[float64] {
	column, unit := slices.Index(r.columns, direction+"kb/s"), 1024.0
	if column < 0 {
		column, unit = slices.Index(r.columns, direction+"byt/s"), 1
	}
	if column < 0 {
		return evidence.Maybe[float64]{}
	}
	text := values[column]
	if power := strings.IndexByte("BkMG", text[len(text)-1]); power >= 0 { // --human
		text, unit = text[:len(text)-1], float64(int64(1)<<(10*power))
	}
	value, known := cells.Float(text)
	return evidence.Maybe[float64]{Value: value * unit, Known: known}
}
