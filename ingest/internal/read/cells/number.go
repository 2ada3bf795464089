package cells

import (
	"math"
	"regexp"
	"strconv"
	"strings"
)

var (
	grouped   = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}(?:(?:,\d\d)*(?:,\d{3})+|(?:\.\d{3})+|(?: \d{3})+|(?:['’]\d{3})+)$`)
	zeroCents = regexp.MustCompile(`[.,]0{1,2}$`)
	ungroup   = strings.NewReplacer(",", "", ".", "", " ", "", "'", "", "’", "")
)

// Int reads a cell that holds a whole number, so that any mark before three
// digits groups thousands. It refuses "1.2E+08", whose digits are lost.
func Int(cell string) (int64, bool) {
	if value, ok := plainInt(cell); ok {
		return value, true
	}
	if !strings.ContainsAny(cell, "0123456789") {
		return 0, false
	}
	cell = zeroCents.ReplaceAllString(strings.Replace(cell, "−", "-", 1), "")
	if grouped.MatchString(cell) {
		cell = ungroup.Replace(cell)
	}
	value, err := strconv.ParseInt(cell, 10, 64)
	return value, err == nil
}

// plainInt reads digits alone, and too few of them to overflow, several times as fast as strconv.
func plainInt(cell string) (value int64, ok bool) {
	const mostDigits = 18
	for i := range len(cell) {
		if !isDigit(cell[i]) {
			return 0, false
		}
		value = value*10 + int64(cell[i]-'0')
	}
	return value, cell != "" && len(cell) <= mostDigits
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

// Float reads a finite number. Its last point or comma is the decimal mark, as
// the tools that print fractions never group thousands themselves.
func Float(cell string) (float64, bool) {
	if mark := strings.LastIndexAny(cell, ".,"); mark >= 0 {
		units := cell[:mark]
		if !strings.Contains(units, cell[mark:mark+1]) && strings.ContainsAny(units, ",. '’") && grouped.MatchString(units) {
			units = ungroup.Replace(units)
		}
		cell = units + "." + cell[mark+1:]
	}
	value, err := strconv.ParseFloat(cell, 64)
	if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
		return 0, false
	}
	return value, true
}

// Missing reports whether a cell is one of the ways to print no value.
func Missing(cell string) bool {
	return cell == "" || len(cell) <= len("unknown") && saysMissing(cell)
}

func saysMissing(cell string) bool {
	if isDigit(cell[0]) {
		return false
	}
	switch strings.ToLower(cell) {
	case "-", "–", "—", "unknown", "none", "null", "n/a", "na", "#n/a", "nan":
		return true
	}
	return false
}
