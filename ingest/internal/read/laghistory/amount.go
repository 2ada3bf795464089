package laghistory

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/read/cells"
)

var (
	// Grafana's formatted values: "1.2 K", "3.4 Mil".
	amount      = regexp.MustCompile(`^([-−]?\d[\d.,' ]*(?:[eE][-+]?\d+)?)\s*(|[kKMGB]|Mil|Bil|Tri)$`)
	multipliers = map[string]float64{"": 1, "k": 1e3, "K": 1e3, "M": 1e6, "Mil": 1e6, "G": 1e9, "B": 1e9, "Bil": 1e9, "Tri": 1e12}
	// A mark before exactly three digits may group thousands or start a fraction.
	eitherWay = regexp.MustCompile(`^-?[1-9]\d{0,2}[.,]\d{3}$`)
)

// readAmounts fills in a column's values. "1.234" is a whole number unless
// others in the column have a fraction after the same mark.
func (r *csvReader) readAmounts(c *column) (rounded bool) {
	hasFractions := func(mark string) bool {
		return slices.ContainsFunc(c.cells, func(cell string) bool {
			_, whole := cells.Int(cell)
			_, number := cells.Float(cell)
			return number && !whole && strings.Contains(cell, mark)
		})
	}
	fractions := map[byte]bool{'.': hasFractions("."), ',': hasFractions(",")}
	for i, cell := range c.cells {
		c.points[i].value = math.NaN()
		match := amount.FindStringSubmatch(cell)
		if match == nil {
			match = make([]string, 3)
		}
		number, unit := strings.TrimSpace(match[1]), match[2]
		fraction := eitherWay.MatchString(number) && (unit != "" || fractions[number[len(number)-4]])
		if value, ok := readNumber(number, fraction); ok {
			c.points[i].value = value * multipliers[unit]
			rounded = rounded || unit != "" || strings.Contains(number, "E")
		} else {
			r.result.Skip(r.part, c.points[i].index, cell, "it holds something other than a count")
		}
		if unit != "" {
			c.points[i].value = math.Round(c.points[i].value)
		}
	}
	return rounded
}

// readNumber reads a number in which the last mark may start a fraction.
func readNumber(text string, fraction bool) (float64, bool) {
	if whole, ok := cells.Int(text); ok && !fraction {
		return float64(whole), true
	}
	return cells.Float(text)
}
