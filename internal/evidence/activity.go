package evidence

import "time"

// Activity sums up the application's own log lines of one shape, on one thread,
// over a short span: timing lines on any thread, and all lines on a thread that
// is known to be a consumer's.
type Activity struct {
	Origin          // a sample line
	Stream   string // as in Event
	Thread   string
	Shape    string    // the message with its numbers and ids masked
	From, To time.Time // of the first and the last line
	Lines    int

	// Stated holds the times that the lines give ("took 700 ms").
	Stated Histogram
	// Records is the sum of the counts in lines that time a whole batch
	// ("500 records took 9 s"), and 0 for all others.
	Records int64
	// Gaps holds, for each line, the time since the previous one of this shape and thread.
	Gaps Histogram

	// The first and last line's offset, where the lines name one.
	FirstOffset, LastOffset Maybe[int64]
	LastPartition           Maybe[Partition] // Topic may be empty
	// Identical counts the lines whose whole message equals the previous one's.
	Identical int
}
