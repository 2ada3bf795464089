package logs

import (
	"math/rand/v2"
	"testing"
)

func TestPackedPlacesLeadToEachQuotedLine(t *testing.T) {
	const lines = 1000
	random := rand.New(rand.NewPCG(1, 2))
	var all PlaceList
	inFile := []int{lines}
	for range lines {
		next := inFile[len(inFile)-1] - 1
		if random.IntN(3) == 0 {
			next = lines + random.IntN(lines)
		}
		all.Add(next)
		inFile = append(inFile, next)
	}
	spans := []lineSpan{{500, 520}, {1, 1}, {505, 506}, {77, 77}, {lines, lines}}
	places := all.over(spans)
	for _, span := range spans {
		for line := span.first; line <= span.last; line++ {
			if got := places.InFile(line); got != inFile[line] {
				t.Errorf("line %d is said to be on %d, not %d", line, got, inFile[line])
			}
		}
	}
	if len(places) > 24 {
		t.Errorf("%d runs were unpacked for 24 lines", len(places))
	}
}
