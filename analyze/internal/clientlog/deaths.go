package clientlog

import (
	"cmp"
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// Frameworks say that a consumer died. Elsewhere it shows only in what follows an error.

const (
	// closesWithin is how soon after its error a loop or a stream closes its consumer.
	closesWithin = time.Second
	// exitsWithin allows for leaving the group and flushing, between an error and the exit that a supervisor sees.
	exitsWithin = 5 * time.Second
	// livesOn is longer than a shutdown takes once the consumer is closed.
	livesOn = 15 * time.Second
	// CrashLoopDeaths is the number of deaths from one error that chance does not explain.
	CrashLoopDeaths = 3
)

var errorKinds = []evidence.EventKind{
	evidence.OtherError, evidence.HandlerFailed, evidence.BadRecord, evidence.DownstreamError, evidence.ProducerFailed,
}

// withDeaths adds a ConsumerDied after each error that is shown to have been fatal, where the log has none.
func (l *Log) withDeaths() *Log {
	endings := l.fatalErrors()
	if len(endings) == 0 {
		return l
	}
	var history []*Event
	for _, e := range l.History {
		history = append(history, e)
		if ending, fatal := endings[e]; fatal {
			death := *e
			death.Kind, death.Ending = evidence.ConsumerDied, ending
			history = append(history, &death)
		}
	}
	return l.WithHistory(history)
}

// fatalErrors gives each fatal error the event that shows it to be one; nil where the error says so itself.
func (l *Log) fatalErrors() map[*Event]*Event {
	endings := map[*Event]*Event{}
	told := map[Record]bool{}
	for _, e := range OfKind(l.History, evidence.ConsumerDied) {
		told[e.Record()] = true
	}
	for _, e := range l.History {
		if e.EndedProcess && !told[e.Record()] {
			endings[e], told[e.Record()] = nil, true
		}
	}
	own := lists.Filter(l.History, func(e *Event) bool { return e.Consumer != nil && !e.At.IsZero() })
	for _, events := range lists.Series(own, func(e *Event) string { return e.Stream }, InOrder) {
		for failure, ending := range lastWords(events) {
			if !told[failure.Record()] {
				endings[failure] = ending
			}
		}
	}
	return endings
}

// lastWords finds, in one process's log, the errors that a failed exit, a close or a new start follows.
func lastWords(events []*Event) map[*Event]*Event {
	endings := map[*Event]*Event{}
	restarts, logged := map[string]map[*Event]*Event{}, map[string][]*Event{}
	var last, lastClose *Event // the latest error of a run that has not ended, and the close that followed it at once
	var died time.Time
	for _, e := range events {
		switch {
		case e.Is(evidence.ConsumerDied), e.EndedProcess:
			last, lastClose, died = nil, nil, e.At
		case e.Is(errorKinds...):
			if !e.ServesOthers() && e.At.Sub(died) > closesWithin && (last == nil || last.Record() != e.Record()) {
				logged[e.errorSite()] = append(logged[e.errorSite()], e)
				if lastClose == nil {
					last = e
				}
			}
		case last == nil:
		case e.Is(evidence.Closed):
			if lastClose == nil && e.At.Sub(last.End()) <= closesWithin {
				lastClose = e
			}
		case e.Is(evidence.ProcessExited):
			if e.Reason == evidence.FailedExit && e.At.Sub(last.End()) <= exitsWithin && !last.Bystander() {
				endings[last] = e
			}
			last, lastClose = nil, nil
		case e.Is(evidence.ClientStarted, evidence.Subscribed, evidence.ProcessStarted):
			if site := last.errorSite(); !last.Bystander() {
				if restarts[site] == nil {
					restarts[site] = map[*Event]*Event{}
				}
				restarts[site][last] = e
			}
			last, lastClose = nil, nil
		case e.Is(evidence.Assigned, evidence.Committed):
			if lastClose == nil || e.Consumer == lastClose.Consumer {
				last, lastClose = nil, nil
			}
		}
	}
	for site, restarted := range restarts {
		// An error that a process lives with is also its last now and then.
		if len(restarted) >= CrashLoopDeaths && Occurrences(logged[site]) <= len(restarted)+1 {
			for failure, start := range restarted {
				endings[failure] = start
			}
		}
	}
	if lastClose != nil && outlivedBy(lastClose, logged[last.errorSite()]) {
		endings[last] = lastClose
	}
	return endings
}

// outlivedBy reports whether a process went on without its consumer, as it does not in a shutdown,
// and the errors ended with the consumer, as those of other work do not.
func outlivedBy(closed *Event, errors []*Event) bool {
	return closed.Consumer.LogEnd.Sub(closed.At) >= livesOn && SpanOf(errors).To.Sub(closed.At) <= closesWithin
}

// errorSite is the same for the repeats of one error.
func (e *Event) errorSite() string { return e.Thread + " " + cmp.Or(e.Frame, e.Detail) }

// OnePerDeath keeps the most telling of the lines that a client, its framework and its runtime log about one death.
func OnePerDeath(lines []*Event) []*Event {
	type death struct {
		first, best *Event
		over        bool // the process has ended, so the next line is another's
	}
	var deaths []*death
	latest := map[string][]*death{}
	for _, e := range lines {
		recent := slices.DeleteFunc(latest[e.Stream], func(d *death) bool {
			return d.over || e.At.Sub(d.first.At) > exitsWithin
		})
		at := slices.IndexFunc(recent, func(d *death) bool {
			return d.first.Consumer == e.Consumer || d.first.Consumer == nil || e.Consumer == nil
		})
		if at < 0 {
			at, recent = len(recent), append(recent, &death{first: e, best: e})
			deaths = append(deaths, recent[at])
		}
		if e.tells() > recent[at].best.tells() {
			recent[at].best = e
		}
		recent[at].over, latest[e.Stream] = e.EndedProcess || e.Ending != nil, recent
	}
	kept := make([]*Event, len(deaths))
	for i, d := range deaths {
		kept[i] = d.best
	}
	slices.SortStableFunc(kept, InOrder)
	return kept
}

// tells ranks a line by what it says of an error.
func (e *Event) tells() int {
	switch {
	case e.Frame != "":
		return 3
	case e.Runtime != "" && e.Detail != "":
		return 2
	case e.Detail != "":
		return 1
	}
	return 0
}

// IsCrashLoop reports whether deaths, one line each, are those of a consumer that is started again each time.
func IsCrashLoop(deaths []*Event) bool {
	count := map[*Consumer]int{}
	return Occurrences(deaths) >= CrashLoopDeaths && slices.ContainsFunc(deaths, func(e *Event) bool {
		count[e.Consumer] += e.Times()
		return count[e.Consumer] > 1
	})
}
