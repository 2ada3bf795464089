package threaddump

import (
	"strconv"
	"strings"
	"time"

	"github.com/lagmortem/lagmortem/ingest/internal/read/cells"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// integer is 0 for anything but a decimal number, or a hexadecimal one with 0x.
func integer(text string) int64 {
	base := 10
	if digits, hexadecimal := strings.CutPrefix(text, "0x"); hexadecimal {
		text, base = digits, 16
	}
	value, err := strconv.ParseUint(text, base, 64)
	if err != nil {
		return 0
	}
	return int64(value)
}

func duration(text string) evidence.Maybe[time.Duration] {
	value, err := time.ParseDuration(strings.Replace(text, ",", ".", 1))
	if err != nil || value < 0 {
		return evidence.Maybe[time.Duration]{}
	}
	return evidence.Known(value)
}

// cpuShare reads a percentage.
func cpuShare(text string) evidence.Maybe[float64] {
	percent, known := cells.Float(strings.TrimSuffix(text, "%"))
	return evidence.Maybe[float64]{Value: percent / 100, Known: known}
}
