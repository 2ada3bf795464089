package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

// A poison record that only the committed offsets can place. They give its batch's start, so no command skips it.

// recordCrashes blames a record for a crash loop, or for one death on a record that can't be read.
func recordCrashes(g *episode.Episode) *Finding {
	detail, deaths := commonDetail(deathsOf(g))
	if detail == "" || blamesDependency(deaths[0]) || alsoLoggedAs(g, deaths, notAboutARecord...) || len(g.Evictions) > 0 {
		return nil
	}
	unreadable, loops := alsoLoggedAs(g, deaths, evidence.BadRecord), clientlog.IsCrashLoop(deaths)
	place := locateRecord(g, deaths)
	gotPast := g.HasOffsetSeries() && len(g.Still) > 0 && len(place.suspects) == 0 || commitsMove(g)
	consuming := loops && (len(place.passing) > 0 || diedWhileConsuming(g, deaths))
	if gotPast || !unreadable && !consuming {
		return nil
	}
	f := newPoisonFinding(deaths)
	f.Step, f.Timing = "A record stops every consumer that reads it", deathTiming(g, deaths)
	f.addEvents(deaths)
	held := slices.ContainsFunc(place.suspects, g.StoodStill)
	f.claim(provesIf(unreadable || held), "One error stopped a consumer "+timesBetween(deaths)+
		inBrackets(detail)+frameWords(deaths[0])+".", ends(deaths)...)
	f.claimPlace(g, place)
	does, again := "crashes the consumer", "Every restart meets it again"
	if unreadable {
		does = "can't be read, and stops the consumer"
	}
	if !loops {
		again = "A restart would meet it again"
	}
	f.Summary = fmt.Sprintf("A record%s %s%s. %s, and tuning will not fix this.",
		place, does, thrownWords(f.Frame, detail), again)
	f.adviseOnPoison()
	return f
}

// notAboutARecord are the errors that a consumer dies of whatever it reads.
var notAboutARecord = append([]evidence.EventKind{
	evidence.OutOfMemory, evidence.AccessDenied, evidence.BrokerUnreachable, evidence.InstanceFenced,
	evidence.OutOfRange, evidence.NoCommittedOffset, evidence.DownstreamError,
}, lostMembership...)

// diedWhileConsuming tells a crash on a record from one at start-up, such as on a missing setting.
func diedWhileConsuming(g *episode.Episode, deaths []*clientlog.Event) bool {
	first, span := deaths[0], clientlog.SpanOf(deaths)
	if !span.Known() {
		return false
	}
	between := timespan.Of(first.At.Add(time.Second), span.To)
	assigned := slices.ContainsFunc(g.EventsOf(evidence.Assigned, evidence.Resumed), func(e *clientlog.Event) bool {
		return e.Stream == first.Stream && between.Holds(e.At)
	})
	handled := g.WorkOf(first.Consumer, between).Records > clientlog.Occurrences(deaths)
	return assigned || handled || struckARunningProcess(g, first)
}

// struckARunningProcess reports whether a death ended a run in which the group committed, and so came with no deploy.
func struckARunningProcess(g *episode.Episode, death *clientlog.Event) bool {
	run := timespan.Of(g.LogStart(death.Stream), death.At)
	if death.Consumer != nil {
		for _, start := range lists.Filter(death.Consumer.Starts, run.Holds) {
			run.From = start
		}
	}
	return len(committedDuring(g, run, nil)) > 0
}

// recordUnnamed is for one error that comes again and again, with no offset, while a partition stands still.
func recordUnnamed(g *episode.Episode) *Finding {
	unplaced := lists.Filter(recordFailures(g), func(e *clientlog.Event) bool { return !e.NamesRecord() })
	detail, errors := commonDetail(append(unplaced, frequentErrors(g)...))
	if detail == "" || blamesDependency(errors[0]) {
		return nil
	}
	slices.SortStableFunc(errors, clientlog.InOrder)
	place := locateRecord(g, errors)
	place.suspects = lists.Filter(laggingOf(g, errors), func(t *lag.Track) bool {
		return g.StoodStill(t) && slices.Contains(place.suspects, t)
	})
	// One consumer that retries in place holds up all of its partitions.
	byOneHandler := !errors[0].Is(evidence.OtherError) && len(lists.Distinct(errors, (*clientlog.Event).Subject)) <= 1
	holdsUp := clientlog.Occurrences(errors) >= retries && len(place.suspects) > 0 && (byOneHandler || len(place.passing) > 0)
	if !holdsUp && (!isUnreadable(errors[0]) || commitsMove(g)) {
		return nil
	}
	f := newPoisonFinding(errors)
	f.addEvents(errors)
	f.claim(supports, "The same error was logged "+timesBetween(errors)+inBrackets(detail)+".", ends(errors)...)
	f.claimPlace(g, place)
	f.Timing = errorTiming(g, errors) // errors that came late or ended early are not stretched to fit the stall
	f.Summary = fmt.Sprintf("A record%s fails again and again%s; the log does not give its offset. Tuning will not fix this.",
		place, thrownWords(f.Frame, detail))
	f.adviseOnPoison()
	return f
}

// frequentErrors returns the application's errors that may be its handler's, if there are as many as a retry loop logs.
func frequentErrors(g *episode.Episode) []*clientlog.Event {
	const retryLoop = 10
	errors := lists.Filter(ownErrors(g, evidence.OtherError), func(e *clientlog.Event) bool {
		return e.Frame != "" && !e.EndedProcess
	})
	_, same := commonDetail(errors)
	if clientlog.Occurrences(same) >= retryLoop && !alsoLoggedAs(g, same, evidence.ConsumerDied) {
		return same
	}
	return nil
}

// recordPlace is what the offsets say about a record that the log does not name.
type recordPlace struct {
	suspects []*lag.Track // one of which holds it
	passing  []*lag.Track // on which records were handled while it failed
	// written is a time by which it was in the log; zero if unknown.
	written time.Time
}

// locateRecord finds the partitions that froze first. The others froze when their owner left, if at all.
func locateRecord(g *episode.Episode, failures []*clientlog.Event) recordPlace {
	place := recordPlace{written: failures[0].At}
	if failures[0].Rough { // it came after that time, and before the next failure's
		place.written = failures[min(1, len(failures)-1)].End().Add(promptly / 2)
	}
	if !g.HasOffsetSeries() {
		place.suspects = g.Lagging
		return place
	}
	for _, t := range g.Still {
		phase, _ := g.StillPhase(t)
		switch {
		case place.readPast(g, t):
			place.passing = append(place.passing, t)
		case phase.Last.Committed == t.Last.Committed:
			place.suspects = append(place.suspects, t)
		}
	}
	place.suspects = firstToFreeze(g, place.suspects, failures[0].At)
	failing := timespan.Of(place.written, clientlog.SpanOf(failures).To)
	if failing.Duration() > 0 {
		judged := lag.Partitions(slices.Concat(place.suspects, place.passing))
		place.passing = append(place.passing, committedDuring(g, failing, judged)...)
	}
	return place
}

// end is the offset before which the record lies, if it is on this partition.
func (p recordPlace) end(t *lag.Track) evidence.Maybe[int64] {
	if later := t.During(timespan.Of(p.written, t.Last.At)); !p.written.IsZero() && len(later) > 0 {
		return later[0].HighWatermark()
	}
	return evidence.Maybe[int64]{}
}

// readPast reports whether a record line names an offset of the partition that was written after the record first failed.
func (p recordPlace) readPast(g *episode.Episode, t *lag.Track) bool {
	end, handled := p.end(t), g.HighestHandled(t.Partition)
	oneTopic := g.Tracks[0].Topic == g.Tracks[len(g.Tracks)-1].Topic // lines seldom name theirs
	return end.Known && handled.Known && oneTopic && handled.Value >= end.Value
}

// firstToFreeze drops the partitions that committed after the first failure,
// and after another had stopped with records waiting.
func firstToFreeze(g *episode.Episode, still []*lag.Track, failed time.Time) []*lag.Track {
	var stopped time.Time
	for _, t := range still {
		phase, _ := g.StillPhase(t)
		points := t.During(timespan.Of(timespan.Later(phase.Since, failed.Add(-timespan.ClockSkew)), phase.Last.At))
		if at := slices.IndexFunc(points, func(p lag.Sample) bool { return p.Lag().Value > 0 }); at >= 0 {
			if stopped.IsZero() || points[at].At().Before(stopped) {
				stopped = points[at].At()
			}
		}
	}
	return lists.Filter(still, func(t *lag.Track) bool {
		phase, _ := g.StillPhase(t)
		return stopped.IsZero() || !phase.Since.After(stopped)
	})
}

// mostSuspects is the number of partitions that a sentence can offer a choice of.
const mostSuspects = 2

// String completes "A record".
func (p recordPlace) String() string {
	if len(p.suspects) > mostSuspects {
		return " in one of " + trackNames(p.suspects)
	}
	var starts []string
	for _, t := range p.suspects {
		starts = append(starts, fmt.Sprintf("offset %d of %s", t.Last.Committed.Value, t))
	}
	return prefixed(" at or soon after ", strings.Join(starts, " or "))
}

func (f *Finding) claimPlace(g *episode.Episode, place recordPlace) {
	f.addPartitions(lag.Partitions(place.suspects)...)
	f.claimStill(supports, g, place.suspects)
	f.claimOthersPass(place.passing)
	for i, t := range lists.First(place.suspects, mostSuspects) {
		f.outlast(g, t)
		from := t.Last.Committed.Value
		count := max(cmp.Or(place.end(t).Value, t.Last.HighWatermark.Value)-from, 1)
		if !place.end(t).Known {
			count = min(count, g.Settings.PollRecords.Value)
		}
		f.adviseFindingRecord(i == 0, fmt.Sprintf("among the first %s of %s", human.Count(count, "uncommitted record"), t),
			readCommand(g, t.Partition, from, count))
	}
}
