package cli

import (
	"errors"
	"strconv"
	"time"

	"github.com/spf13/pflag"

	"github.com/lagmortem/lagmortem/internal/zone"
)

// displayZone is a flag's value that names a time zone.
type displayZone string

func addDisplayZoneFlag(flags *pflag.FlagSet, value *displayZone) {
	flags.Var(value, "display-timezone", "show times in this `ZONE`: Europe/Berlin, +08:00 (default UTC)")
}

func (z *displayZone) String() string { return string(*z) }

func (z *displayZone) Type() string { return "string" }

func (z *displayZone) Set(name string) error {
	if _, known := zone.Parse(name); !known {
		return errors.New("give a time zone's name such as Europe/Berlin, or an offset such as +02:00")
	}
	*z = displayZone(name)
	return nil
}

// seconds is a duration flag that reads a bare number as seconds.
type seconds time.Duration

func (s *seconds) Set(text string) error {
	if _, err := strconv.Atoi(text); err == nil {
		text += "s"
	}
	duration, err := time.ParseDuration(text)
	if err != nil {
		return errors.New("want a time such as 30s or 5m")
	}
	*s = seconds(duration)
	return nil
}

func (s *seconds) String() string {
	if *s == 0 {
		return "0"
	}
	return time.Duration(*s).String()
}

func (*seconds) Type() string { return "duration" }
