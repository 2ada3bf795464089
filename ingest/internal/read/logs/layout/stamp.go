package layout

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// Clock says how much of an instant a stamp gives. More is greater.
type Clock uint8

// The kinds of stamp.
const (
	NoTime Clock = iota
	NoDate       // Micros counts from the midnight before the log's first line
	NoYear       // the log's first year is the year 0
	NoZone       // Micros reads the wall clock as if it were UTC
	Zoned
)

// Stamp is a time as a log wrote it, before anything is assumed.
type Stamp struct {
	Micros int64 // since 1970
	Offset int32 // of a Zoned stamp, in seconds east of UTC
	Clock  Clock
}

// Lengths of time in a Stamp's unit.
const (
	Second = int64(1e6)
	Minute = 60 * Second
	Hour   = 60 * Minute
	Day    = 24 * Hour
)

const wallLayout = "2006-01-02T15:04:05.999999"

// IsZero reports whether there is no stamp.
func (s Stamp) IsZero() bool { return s.Clock == NoTime }

// Time reads the stamp as UTC.
func (s Stamp) Time() time.Time { return time.UnixMicro(s.Micros).UTC() }

// MarshalText writes only what the log gave: "day 0 10:00:00", a date in the
// year 0, a wall clock, or RFC 3339.
func (s Stamp) MarshalText() ([]byte, error) {
	switch s.Clock {
	case NoTime:
		return nil, nil
	case NoDate:
		return fmt.Appendf(nil, "day %d %s", s.Micros/Day, s.Time().Format("15:04:05.999999")), nil
	case Zoned:
		return s.Time().In(time.FixedZone("", int(s.Offset))).AppendFormat(nil, time.RFC3339Nano), nil
	default:
		return s.Time().AppendFormat(nil, wallLayout), nil
	}
}

// UnmarshalText reads what MarshalText wrote.
func (s *Stamp) UnmarshalText(data []byte) error {
	text := string(data)
	if rest, found := strings.CutPrefix(text, "day "); found {
		number, clock, _ := strings.Cut(rest, " ")
		days, err := strconv.ParseInt(number, 10, 64)
		if micros, n := timeOfDay(clock); err == nil && n > 0 && n == len(clock) {
			*s = Stamp{Micros: days*Day + micros, Clock: NoDate}
			return nil
		}
	}
	if t, err := time.Parse(wallLayout, text); err == nil {
		*s = Stamp{Micros: t.UnixMicro(), Clock: NoZone}
		if t.Year() < firstYear {
			s.Clock = NoYear
		}
		return nil
	}
	t, err := time.Parse(time.RFC3339Nano, text)
	if err != nil {
		return fmt.Errorf("%q is not a time", text)
	}
	_, offset := t.Zone()
	*s = Stamp{Micros: t.UnixMicro(), Offset: int32(offset), Clock: Zoned}
	return nil
}

// OffsetFrom returns the UTC offset that makes a wall clock agree with the true
// instant. Zones are whole quarters of an hour, and the rest is delay.
func (s Stamp) OffsetFrom(trueMicros int64) (seconds int32, ok bool) {
	const quarter, tolerance, widest = 15 * Minute, 3 * Minute, 14 * Hour
	ahead := s.Micros - trueMicros
	rounded := (ahead+widest+quarter/2)/quarter*quarter - widest
	if rounded < -widest || rounded > widest || max(ahead-rounded, rounded-ahead) > tolerance {
		return 0, false
	}
	return int32(rounded / Second), true
}

// combine joins a collector's stamp with the application's own, which is the
// more exact, as lines may be collected late.
func combine(outer, inner Stamp) Stamp {
	if outer.Clock == Zoned && inner.Clock == NoZone {
		if offset, ok := inner.OffsetFrom(outer.Micros); ok {
			return Stamp{Micros: inner.Micros - int64(offset)*Second, Offset: offset, Clock: Zoned}
		}
	}
	if outer.Clock > inner.Clock {
		return outer
	}
	return inner
}
