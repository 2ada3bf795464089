package format

import (
	"strconv"
	"strings"
	"time"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

// Runs dates the outputs of a quick command that ran again and again with no
// time printed in between.
type Runs struct {
	first evidence.Stamp
	pause time.Duration
	count map[string]int
	// Undated is set once a run had to be given a rough time.
	Undated bool
}

// Runs starts counting. Only a sleep in the command says how far apart runs are.
func (p Part) Runs() *Runs {
	runs := &Runs{first: p.Stamp, count: map[string]int{}}
	const longestSleep = 1e6 // seconds; rules out "sleep infinity"
	seconds, err := strconv.ParseFloat(strings.TrimSuffix(p.Option("sleep"), "s"), 64)
	if err == nil && seconds > 0 && seconds < longestSleep {
		runs.pause = time.Duration(seconds * float64(time.Second))
	}
	return runs
}

// Next is the time of the next reading of something, such as an interface.
func (r *Runs) Next(subject string) evidence.Stamp {
	earlier := r.count[subject]
	r.count[subject]++
	switch {
	case earlier == 0:
		return r.first
	case r.first.Exact() && r.pause > 0:
		return evidence.Stamp{At: r.first.At.Add(time.Duration(earlier) * r.pause)}
	}
	r.Undated = true
	return evidence.Stamp{At: r.first.At, Rough: !r.first.At.IsZero()}
}

// Warn adds the warning for undated runs, if there were any.
func (r *Runs) Warn(result *Result) {
	if r.Undated {
		result.Warn("several readings have no time between them, so they give no rate; run date before each")
	}
}
