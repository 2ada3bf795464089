package diagnosis

import "time"

// Chart is the data of one picture. It holds Series, Bars or Lanes, never two of them.
type Chart struct {
	Name    string // stable and fit for a file name: "lag", "batch-time"
	Title   string // what it shows about this incident
	Caption string // the same in words, for readers without the picture
	Unit    Unit   // of the values in Series, Bars and Limits
	Elapsed bool   // its times are spans since the Unix epoch, so that two runs share an axis

	Series  []Series
	Markers []Marker // over Series or Lanes
	Bars    []Bar
	Lanes   []Lane
	Limits  []Limit // across Series or Bars
}

// Unit is what a chart's values measure.
type Unit string

// The units of a chart.
const (
	Records          Unit = "records"
	RecordsPerSecond Unit = "records/s"
	BytesPerSecond   Unit = "B/s"
	Seconds          Unit = "s"
	Percent          Unit = "%"
)

// Tone is what a colour should say.
type Tone int

// The tones.
const (
	Neutral Tone = iota
	Good
	Warning
	Bad
	Muted
)

// Series is a line over time. Between its runs lie gaps in the evidence.
type Series struct {
	Name string
	Tone Tone
	Runs [][]Point
}

// Point is a value at a time.
type Point struct {
	At    time.Time
	Value float64
}

// Marker is an event on a time axis. Markers with one label share a legend entry.
type Marker struct {
	At    time.Time
	Label string
	Tone  Tone
	// Evidence is the line that tells of it, if there is one.
	Evidence *Evidence
}

// Limit is a threshold that values are judged against.
type Limit struct {
	Label string
	Value float64
}

// Bar is one value. Neighbours with the same Group are drawn together.
type Bar struct {
	Label, Group string
	Value        float64
	Tone         Tone
}

// Lane shows what one member or thread did over time.
type Lane struct {
	Name  string
	Spans []Span
}

// Span is a state in a lane, or an instant if From equals To. Spans with one
// label share a legend entry.
type Span struct {
	From, To time.Time
	Label    string
	Tone     Tone
	Evidence *Evidence // of an instant, if there is any
}
