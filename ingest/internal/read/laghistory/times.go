package laghistory

import (
	"math"
	"time"

	"github.com/lagmortem/lagmortem/ingest/internal/read/cells"
)

// appendDated adds a point whose time is text, or counts it as unread.
func (h *history) appendDated(points []point, stamp string, value float64, index int) []point {
	clock := cells.Clock{Zone: h.part.Zone}
	at, err := clock.Read(stamp)
	if err != nil {
		h.result.Skip(h.part, index, stamp, err.Error())
		return points
	}
	h.result.AssumedZone = h.result.AssumedZone || clock.AssumedZone
	return append(points, point{at: at.UTC(), value: value, index: index})
}

func isEpochTime(seconds float64) bool {
	const latest = 1e10 // the year 2286
	return seconds > 0 && seconds < latest
}

func sinceEpoch(seconds float64) (time.Time, bool) {
	return time.UnixMilli(int64(math.Round(seconds * 1000))).UTC(), isEpochTime(seconds)
}
