package lag

import (
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

// Records wait in a retry topic on purpose: its consumer holds each back until its delay has passed.

// retryTopic matches Spring's names, whose number is the delay in milliseconds or the index of the attempt.
var retryTopic = regexp.MustCompile(`(?i)^(.+)[-._]retry(?:[-._](\d{1,9}))?(?:-\d{1,2})?$`)

const (
	// assumedDelay is the longest that is taken to be planned where the topic's name gives none.
	assumedDelay = 5 * time.Minute
	// shortestDelay tells a delay in a topic's name from an index.
	shortestDelay = 100 * time.Millisecond
	// mostRetried is the share of a topic's records beyond which their failing is an incident, however short the wait.
	mostRetried = 0.5
)

// Delay is how long a retry topic holds its records back.
type Delay struct {
	time.Duration
	Assumed bool
}

// excusePlannedDelays takes a retry topic to keep up for as long as it has an owner, and no record is overdue.
func excusePlannedDelays(tracks []*Track) {
	if !slices.ContainsFunc(lists.Distinct(tracks, func(t *Track) string { return t.Topic }), retryTopic.MatchString) {
		return
	}
	inflow := map[string]float64{}
	for _, t := range tracks {
		inflow[t.Topic] += t.ProduceRate(timespan.Span{}).Value
	}
	for _, t := range tracks {
		name := retryTopic.FindStringSubmatch(t.Topic)
		if name == nil || !t.showsCommits() || !hasOwner(*t.Last.Row) {
			continue
		}
		if source, read := inflow[name[1]]; read && inflow[t.Topic] > mostRetried*source {
			continue
		}
		if delay := delayIn(name[2]); t.neverOverdue(delay.Duration) {
			t.Phases, t.Now, t.Delay = nil, CaughtUp, delay
		}
	}
}

func delayIn(digits string) Delay {
	millis, _ := strconv.Atoi(digits)
	if named := time.Duration(millis) * time.Millisecond; named >= shortestDelay {
		return Delay{Duration: named}
	}
	return Delay{Duration: assumedDelay, Assumed: true}
}

func (t *Track) neverOverdue(delay time.Duration) bool {
	for i, p := range t.positions {
		age := t.ageAt(i)
		if p.Lag().Value > evidence.MarkerLag && age.Duration > delay+ShortestStall {
			return false
		}
	}
	return t.Moved() || t.ProduceRate(timespan.Span{}).Value > 0 || t.Last.Lag.Value <= SmallLag
}
