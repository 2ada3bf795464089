package zone

import (
	"testing"
	"time"
)

func TestParse(t *testing.T) {
	summer := time.Date(2026, time.July, 1, 0, 0, 0, 0, time.UTC)
	for name, want := range map[string]string{
		"UTC": "+00:00", "utc": "+00:00", "Europe/Berlin": "+02:00", "Asia/Kolkata": "+05:30", "jst": "+09:00",
		"+08:00": "+08:00", "-0330": "-03:30", "+8": "+08:00", "UTC+8": "+08:00", "GMT-5": "-05:00", "+10": "+10:00", "+5:30": "+05:30",
	} {
		if got, ok := Parse(name); !ok || summer.In(got).Format("-07:00") != want {
			t.Errorf("%s: got %v, want %s", name, got, want)
		}
	}
	for _, name := range []string{"", "Local", "localtime", "CST", "Mars/Olympus", "+25:00", "x+01"} {
		if got, ok := Parse(name); ok {
			t.Errorf("%q was taken for %v", name, got)
		}
	}
}

func TestAnOffsetHasNoSixtiethMinute(t *testing.T) {
	if got := Fixed("+0175"); got != nil {
		t.Errorf("it was taken for %v", got)
	}
}
