package chart

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
)

// lineOf has a point each minute from 03:00.
func lineOf(values ...float64) diagnosis.Chart {
	points := make([]diagnosis.Point, len(values))
	for i, value := range values {
		points[i] = diagnosis.Point{At: time.Date(2026, 3, 14, 3, i, 0, 0, time.UTC), Value: value}
	}
	return diagnosis.Chart{Unit: diagnosis.Records, Series: []diagnosis.Series{{Runs: [][]diagnosis.Point{points}}}}
}

func svgOf(t *testing.T, c diagnosis.Chart) string {
	t.Helper()
	svg, err := New(c, Axis{}, Narrow).SVG(func(Spot) string { return "" })
	if err != nil {
		t.Fatal(err)
	}
	return svg
}

func labelsOf(svg string) []string {
	var labels []string
	for _, match := range regexp.MustCompile(`>([^<]+)</text>`).FindAllStringSubmatch(svg, -1) {
		labels = append(labels, match[1])
	}
	return labels
}

func TestTicksAreRound(t *testing.T) {
	got := labelsOf(svgOf(t, lineOf(2e6, 2.1e6, 2.25e6, 2.2e6)))
	want := []string{"Records", "0", "500k", "1M", "1.5M", "2M", "2.5M", "03:00", "03:01", "03:02", "03:03", "14 Mar 2026, UTC"}
	if !slices.Equal(got, want) {
		t.Errorf("labels are %q, want %q", got, want)
	}
}

func TestUnknownValueBreaksTheLine(t *testing.T) {
	if lines := strings.Count(svgOf(t, lineOf(1, 2, math.NaN(), 4, 5)), "stroke:var(--ink-blue)"); lines != 2 {
		t.Errorf("%d lines, want 2", lines)
	}
}

func TestOddValuesDraw(t *testing.T) {
	bars := func(count int, value float64) diagnosis.Chart {
		return diagnosis.Chart{Bars: slices.Repeat([]diagnosis.Bar{{Value: value}}, count)}
	}
	for _, c := range []diagnosis.Chart{lineOf(0), lineOf(0, 0), lineOf(-5, 3), lineOf(9.2e18, 9.2e18), lineOf(1, math.Inf(1)), bars(1, 0), bars(50, 0), bars(50, -1)} {
		if svg := svgOf(t, c); strings.Contains(svg, "NaN") || strings.Contains(svg, "Inf") || strings.Contains(svg, ":#") {
			t.Errorf("%v has a bad number, or a colour that won't follow the page:\n%s", c, svg)
		}
		if _, err := New(c, Axis{}, Narrow).PNG(); err != nil {
			t.Errorf("%v: %v", c, err)
		}
	}
	for _, c := range []diagnosis.Chart{{}, lineOf(), lineOf(math.NaN()), bars(2, math.NaN()), {Lanes: []diagnosis.Lane{{Name: "empty"}}}} {
		if New(c, Axis{}, Wide) != nil {
			t.Errorf("%v was drawn", c)
		}
	}
}

func TestNamesThatCannotBeDrawnAreNumbered(t *testing.T) {
	var l labels
	long := strings.Repeat("consumer-", 9) + "end"
	got := []string{l.fit("café-1", 100), l.fit("订单-3", 100), l.fit("订单", 100), l.fit(long, 60)}
	if want := []string{"café-1", "[1] …-3", "[2]", "[3] …r-end"}; !slices.Equal(got, want) {
		t.Errorf("labels are %q, want %q", got, want)
	}
	if len(l.key) != 3 || l.key[0] != "[1] 订单-3" {
		t.Errorf("the key is %q", l.key)
	}
}
