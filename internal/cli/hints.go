package cli

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/lagmortem/lagmortem/ingest"
	"github.com/lagmortem/lagmortem/internal/zone"
)

// hintFlags are the flags of every command that reads evidence.
type hintFlags struct {
	flags                   *pflag.FlagSet
	options                 ingest.Options
	since, until, linkSpeed string
	redact                  []string
}

func addHintFlags(flags *pflag.FlagSet) *hintFlags {
	h := &hintFlags{flags: flags}
	flags.StringVar(&h.options.Timezone, "timezone", "", "the `ZONE` of times that name none: Europe/Berlin, +08:00 (default UTC)")
	flags.StringVar(&h.since, "since", "", "explain an incident after this `TIME`: 2026-03-14 09:30")
	flags.StringVar(&h.until, "until", "", "explain an incident before this `TIME`")
	flags.StringVar(&h.options.Encoding, "encoding", "", "the `NAME` of the files' encoding: gbk, shift_jis (default UTF-8)")
	flags.StringVar(&h.options.MessageColumn, "message-column", "", "the `NAME` of the column that holds the text of an exported log")
	flags.StringVar(&h.options.ConsumerConfig, "consumer-config", "", "the consumer's settings: a properties or Spring YAML `FILE`")
	flags.DurationVar(&h.options.RecordTime, "record-time", 0, "the `TIME` that the handler takes for one record: 700ms")
	flags.StringVar(&h.linkSpeed, "link-speed", "", "the `SPEED` that a consumer host's network can carry: 1Gbit, 70MB/s")
	flags.StringArrayVar(&h.redact, "redact", nil, "remove what `REGEX` matches, as well as the usual secrets; repeatable")
	return h
}

// parse fails only with a usageError.
func (h *hintFlags) parse(streams Streams) (ingest.Options, error) {
	options := h.options
	options.Stdin = streams.In
	location, known := zone.Parse(options.Timezone)
	if !known {
		location = time.UTC // Validate refuses a name that is not a zone
	}
	var err error
	if options.Since, _, err = parseTime("since", h.since, location); err != nil {
		return options, err
	}
	if _, options.Until, err = parseTime("until", h.until, location); err != nil {
		return options, err
	}
	if options.LinkSpeed, err = parseLinkSpeed(h.linkSpeed); err != nil {
		return options, err
	}
	if h.flags.Changed("record-time") && options.RecordTime <= 0 {
		return options, usagef("--record-time must be more than 0")
	}
	if !options.Until.IsZero() && !options.Since.Before(options.Until) {
		return options, usagef("--since must be before --until")
	}
	for _, text := range h.redact {
		pattern, err := regexp.Compile(text)
		if err != nil {
			return options, usagef("--redact: %v", err)
		}
		options.Redact = append(options.Redact, pattern)
	}
	if err := options.Validate(); err != nil {
		return options, usageError{err}
	}
	return options, nil
}

// parseTime returns the start and the end of what text names, which differ for a whole day.
func parseTime(flag, text string, location *time.Location) (start, end time.Time, err error) {
	if text == "" {
		return start, end, nil
	}
	if day, err := time.ParseInLocation(time.DateOnly, text, location); err == nil {
		return day, day.AddDate(0, 0, 1), nil
	}
	plain := strings.Replace(strings.Replace(strings.TrimSpace(text), " UTC", "Z", 1), " ", "T", 1)
	for _, clock := range []string{"15:04:05", "15:04"} {
		for _, offset := range []string{"", "Z07:00", "Z0700", " Z07:00", " Z0700"} {
			if at, err := time.ParseInLocation(time.DateOnly+"T"+clock+offset, plain, location); err == nil {
				return at, at, nil
			}
		}
	}
	return start, end, usagef("--%s: %q is not a time such as 2026-03-14, '2026-03-14 09:30' or 2026-03-14T09:30:00+01:00", flag, text)
}

var speedPattern = regexp.MustCompile(`^(\d+(?:\.\d+)?) ?([kKmMgG]?)(?:((?i:bit)s?(?:/s)?|b/s|bps)|(B/s|Bps))$`)

// parseLinkSpeed returns bits a second. The unit is required, as bits and bytes are easily mixed up.
func parseLinkSpeed(text string) (float64, error) {
	if text == "" {
		return 0, nil
	}
	var speed float64
	if match := speedPattern.FindStringSubmatch(text); match != nil {
		speed, _ = strconv.ParseFloat(match[1], 64)
		speed *= map[string]float64{"": 1, "k": 1e3, "m": 1e6, "g": 1e9}[strings.ToLower(match[2])]
		if match[4] != "" {
			speed *= 8
		}
	}
	if speed == 0 {
		return 0, usagef("--link-speed: %q is not a speed such as 1Gbit, 500Mbps or 70MB/s", text)
	}
	return speed, nil
}
