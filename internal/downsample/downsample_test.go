package downsample

import (
	"slices"
	"testing"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
)

func jagged(count int) []diagnosis.Point {
	points := make([]diagnosis.Point, count)
	for i := range points {
		points[i] = diagnosis.Point{At: time.Unix(int64(i), 0), Value: float64(100 + i%7)}
	}
	return points
}

func TestKeepsExtremesEndsAndGaps(t *testing.T) {
	points := jagged(100_000)
	points[12_345].Value, points[77_777].Value = 9_000, 0
	runs := Runs([][]diagnosis.Point{points[:40_000], nil, points[60_000:]}, 500)
	kept := slices.Concat(runs...)
	if len(runs) != 2 || len(kept) > 520 {
		t.Fatalf("%d runs of %d points, want 2 of about 500", len(runs), len(kept))
	}
	for _, i := range []int{0, 12_345, 39_999, 60_000, 77_777, 99_999} {
		if !slices.Contains(kept, points[i]) {
			t.Errorf("point %d was dropped", i)
		}
	}
	if !slices.IsSortedFunc(kept, func(a, b diagnosis.Point) int { return a.At.Compare(b.At) }) {
		t.Error("points are out of order")
	}
}

func TestManyRunsStayBounded(t *testing.T) {
	runs := Runs(slices.Collect(slices.Chunk(jagged(100_000), 1)), 500)
	if kept := len(slices.Concat(runs...)); kept > 1500 {
		t.Errorf("kept %d points", kept)
	}
}
