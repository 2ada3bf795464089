package page

import (
	"cmp"
	"regexp"
	"strings"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/internal/zone"
)

const (
	dayLayout   = "2 Jan 2006"
	stampLayout = dayLayout + " " + time.TimeOnly
)

// Zone is the zone in which a page shows times.
type Zone struct {
	Name string // "UTC", "Europe/Berlin (CEST)"
}

// Sentence says it to readers.
func (z Zone) Sentence() string {
	if z.Name == "UTC" {
		return "Times are UTC."
	}
	return "Times are in " + z.Name + ", except in quoted lines."
}

// clock words times in the display zone.
type clock struct {
	location *time.Location
	around   time.Time // gives the day of a sentence's time, and so its offset
	quoted   string    // lines of others that hold a time in UTC, which a sentence may quote
}

func clockOf(d *diagnosis.Diagnosis) clock {
	c := clock{location: time.UTC}
	if location, known := zone.Parse(d.DisplayZone); known {
		c.location = location
	}
	for _, s := range d.Sources {
		c.around = cmp.Or(c.around, middle(s.Window))
	}
	if len(d.Groups) > 0 {
		c.around = cmp.Or(middle(d.Groups[0].Verdict.Window), c.around)
	}
	return c
}

func middle(w diagnosis.Window) time.Time {
	if w.From == nil || w.To == nil {
		return time.Time{}
	}
	return w.From.Add(w.To.Sub(*w.From) / 2)
}

// ourRemark is how the analysis labels a row of offsets that it quotes.
var ourRemark = regexp.MustCompile(`(?m)^\(?\S+ at [\d:]{8} UTC( or later)?: .*`)

// about returns a builder for what is said of g.
func (b builder) about(g diagnosis.Group) builder {
	b.around, b.quoted = cmp.Or(middle(g.Verdict.Window), b.around), ""
	keep := func(text string) {
		if b.location != time.UTC && strings.Contains(text, " UTC") {
			b.quoted += ourRemark.ReplaceAllString(text, "") + "\n"
		}
	}
	for _, f := range g.Findings {
		for _, e := range f.Evidence {
			keep(e.Text)
		}
	}
	for _, m := range g.Timeline {
		if m.Note > 0 {
			keep(m.Text)
		} else if m.Evidence != nil {
			keep(m.Evidence.Text)
		}
	}
	return b
}

func (c clock) shownZone() Zone {
	name, label := c.location.String(), zone.Label(c.around.In(c.location))
	switch {
	case !strings.Contains(name, "/"):
		name = label
	case !c.around.IsZero():
		name += " (" + label + ")"
	}
	return Zone{name}
}

func (c clock) format(t time.Time, layout string) string { return t.In(c.location).Format(layout) }

func (c clock) label(t time.Time) string { return zone.Label(t.In(c.location)) }

func (c clock) sameDay(a, b time.Time) bool { return c.format(a, dayLayout) == c.format(b, dayLayout) }

// between joins two times, and names their zone once unless the clocks changed between them.
func (c clock) between(from time.Time, fromLayout, joint string, to time.Time, toLayout string) string {
	text := c.format(from, fromLayout)
	if c.label(from) != c.label(to) {
		text += " " + c.label(from)
	}
	return text + joint + c.format(to, toLayout) + " " + c.label(to)
}

// window is "25 Dec 2026 03:12:45 to 03:31:02 UTC".
func (c clock) window(w diagnosis.Window) string {
	if w.From == nil && w.To == nil {
		return ""
	}
	from, to := *cmp.Or(w.From, w.To), *cmp.Or(w.To, w.From)
	switch {
	case from.Unix() == to.Unix():
		return c.format(from, stampLayout) + " " + c.label(from)
	case c.sameDay(from, to):
		return c.between(from, stampLayout, " to ", to, time.TimeOnly)
	}
	return c.between(from, stampLayout, " to ", to, stampLayout)
}

// onset is "began 03:12:45 to 03:12:50 UTC", with the day.
func (c clock) onset(w *diagnosis.Window) string {
	switch {
	case w == nil:
		return ""
	case w.From == nil:
		return "began by " + c.window(*w)
	}
	return "began " + c.window(*w)
}

const writtenTime = `((?:\d{4}-\d\d-\d\d )?\d\d:\d\d:\d\d)`

// timesInSentence matches the ways in which the analysis writes a time, or two: "03:10:00 and 03:20:00 UTC".
var timesInSentence = regexp.MustCompile(`\b(?:` + writtenTime + `( and | to ))?` + writtenTime + ` UTC\b`)

// withoutOpening takes away our words before a quotation.
var withoutOpening = regexp.MustCompile(`^.*([(“]|: )`)

// localized gives a sentence's times in the display zone, except those in words that it quotes.
func (c clock) localized(sentence string) string {
	if c.location == time.UTC {
		return sentence
	}
	const context = 12 // characters before a time, which tell a quoted one from ours of the same second
	var text strings.Builder
	done := 0
	for _, match := range timesInSentence.FindAllStringIndex(sentence, -1) {
		lead := sentence[max(match[0]-context, 0):match[1]]
		if !strings.Contains(c.quoted, withoutOpening.ReplaceAllString(lead, "")) {
			text.WriteString(sentence[done:match[0]] + c.inZone(sentence[match[0]:match[1]]))
			done = match[1]
		}
	}
	return text.String() + sentence[done:]
}

func (c clock) inZone(times string) string {
	parts := timesInSentence.FindStringSubmatch(times)
	to, toLayout, known := c.read(parts[3])
	if !known {
		return times
	}
	if from, fromLayout, known := c.read(parts[1]); known {
		return c.between(from, fromLayout, parts[2], to, toLayout)
	}
	return parts[1] + parts[2] + c.format(to, toLayout) + " " + c.label(to)
}

func (c clock) read(text string) (t time.Time, layout string, known bool) {
	if t, err := time.Parse(time.DateTime, text); err == nil {
		return t, time.DateTime, true
	}
	t, err := time.Parse(time.TimeOnly, text)
	return zone.Nearest(t, c.around), time.TimeOnly, err == nil && !c.around.IsZero()
}
