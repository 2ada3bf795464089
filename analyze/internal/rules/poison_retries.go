package rules

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

// A poison record whose offset the log gives.

// retried is one record, with its failures or the seeks back to it.
type retried struct {
	partition evidence.Partition
	offset    int64
	tries     []*clientlog.Event
}

func (r retried) String() string {
	if r.partition.Topic == "" {
		return fmt.Sprintf("offset %d of partition %d", r.offset, r.partition.Number)
	}
	return fmt.Sprintf("offset %d of %s", r.offset, r.partition)
}

func (r retried) count() int { return clientlog.Occurrences(r.tries) }

func (r retried) span() timespan.Span { return clientlog.SpanOf(r.tries) }

// onlySought is true of Spring, which names no record as it retries, but seeks back to it each time.
func (r retried) onlySought() bool { return r.tries[0].Is(evidence.Sought) }

// recordRetried blames a record that the group keeps going back to.
func recordRetried(g *episode.Episode) *Finding {
	blocking := blockingRecords(g)
	if len(blocking) == 0 {
		return nil
	}
	record := blocking[0]
	detail, errors := commonDetail(errorsOf(g, record))
	passing := committedDuring(g, record.span(), []evidence.Partition{record.partition})
	if detail == "" && looksLikeOutage(g, blocking, passing) {
		return nil
	}
	unreadable := slices.ContainsFunc(errors, isUnreadable)
	track := g.Track(record.partition)
	held := track != nil && g.StoodStill(track)
	lasting := record.count() >= retries || held || g.Logged(evidence.ConsumerDied)
	alone := unreadable || len(passing) > 0 || len(blocking) == 1 && othersHandled(g, record)
	proved := lasting && alone && len(errors) > 0 && !isCommitted(g, record)

	f := newPoisonFinding(errors)
	f.Timing = errorTiming(g, record.tries)
	f.outlast(g, track)
	f.addEvents(record.tries)
	f.events = append(f.events, errors...)
	f.addPartitions(record.partition)
	logged, fails := "A failure at ", "makes the handler throw"
	if record.onlySought() {
		logged = "A seek back to "
	}
	if unreadable {
		fails = "can't be read"
	} else if detail == "" {
		fails = "is retried again and again"
	}
	quotes := ends(record.tries)
	for _, e := range lists.First(errors, 1) {
		quotes = append(quotes, e.Quote())
	}
	logged += record.String() + " was logged " + timesBetween(record.tries)
	f.claim(provesIf(proved), logged+inBrackets(detail)+".", quotes...)
	if held {
		f.claimStill(supports, g, []*lag.Track{track})
	}
	f.claimOthersPass(passing)
	f.Summary = fmt.Sprintf("The record at %s %s%s, and holds up everything behind it. Tuning will not fix this.",
		record, fails, thrownWords(f.Frame, detail))
	f.claimOtherBlocked(blocking[1:])
	if proved && isOngoing(g) && !record.onlySought() {
		f.adviseSkipping(g, record)
	} else {
		f.adviseLooking(g, diagnosis.Investigate, record)
	}
	f.adviseOnPoison()
	return f
}

// blockingRecords returns the record that holds up each partition, the first to fail first.
func blockingRecords(g *episode.Episode) []retried {
	failed := lists.Filter(byRecord(g, recordFailures(g)), func(r retried) bool {
		return r.count() > 1 || r.tries[0].Is(evidence.BadRecord)
	})
	// After a failure Spring seeks on all of the batch's partitions, so where records are named, seeks add none.
	for _, records := range [][]retried{failed, soughtAgain(g)} {
		most := map[evidence.Partition]retried{}
		for _, r := range records {
			if r.count() > most[r.partition].count() && blocks(g, r) && !failsOnDependency(g, r) {
				most[r.partition] = r
			}
		}
		if len(most) > 0 {
			return slices.SortedFunc(maps.Values(most), func(a, b retried) int {
				return cmp.Or(a.tries[0].At.Compare(b.tries[0].At), b.count()-a.count(), a.partition.Compare(b.partition))
			})
		}
	}
	return nil
}

func soughtAgain(g *episode.Episode) []retried {
	return lists.Filter(byRecord(g, g.EventsOf(evidence.Sought)), func(r retried) bool { return r.count() >= retries })
}

// byRecord gathers the events that name each record, in the order of the first of them.
func byRecord(g *episode.Episode, events []*clientlog.Event) []retried {
	type position struct {
		evidence.Partition
		offset int64
	}
	var records []retried
	index := map[position]int{}
	for _, e := range lists.Filter(events, (*clientlog.Event).NamesRecord) {
		at := position{withTopic(g, e.Partitions[0]), e.Offset.Value}
		if _, seen := index[at]; !seen {
			index[at], records = len(records), append(records, retried{partition: at.Partition, offset: at.offset})
		}
		records[index[at]].tries = append(records[index[at]].tries, e)
	}
	return records
}

// withTopic completes a partition that an application logs by its number, if the group has only one such.
func withTopic(g *episode.Episode, partition evidence.Partition) evidence.Partition {
	if partition.Topic != "" {
		return partition
	}
	numbered := g.TracksWhere(func(t *lag.Track) bool { return t.Number == partition.Number })
	if len(numbered) > 1 {
		numbered = lists.Filter(numbered, g.StoodStill)
	}
	if len(numbered) == 1 {
		return numbered[0].Partition
	}
	return partition
}

// blocks reports whether the group stayed before a record, or got past it only once somebody stepped in.
func blocks(g *episode.Episode, r retried) bool {
	track := g.Track(r.partition)
	if track == nil || len(track.During(nearEpisode(g))) < 2 {
		return !isCommitted(g, r) && !logMovesPast(g, r)
	}
	phase, still := g.StillPhase(track)
	stoodBefore := still && phase.Last.Committed.Value <= r.offset
	if isCommitted(g, r) {
		return stoodBefore && restartedAfter(r.tries[len(r.tries)-1])
	}
	return (stoodBefore || track.Last.Lag.Value <= evidence.MarkerLag) && !logMovesPast(g, r)
}

func isCommitted(g *episode.Episode, r retried) bool {
	track := g.Track(r.partition)
	return track != nil && track.Last.Committed.Value > r.offset
}

// logMovesPast reports whether, after a record's last try, it was given up or its partition was read further on.
func logMovesPast(g *episode.Episode, r retried) bool {
	last := r.span().To
	return slices.ContainsFunc(g.Events, func(e *clientlog.Event) bool {
		switch {
		case e.At.Before(last), len(e.Partitions) > 0 && withTopic(g, e.Partitions[0]) != r.partition:
			return false
		case e.Is(evidence.RecordSkipped):
			return !e.Offset.Known || e.Offset.Value >= r.offset
		}
		return e.Is(evidence.Sought, evidence.Resumed, evidence.Committed) && e.NamesRecord() && e.Offset.Value > r.offset
	})
}

// restartedAfter reports whether the failures ended with a restart, as they do when a fix is deployed or the record is skipped.
func restartedAfter(last *clientlog.Event) bool {
	soon := timespan.At(last.End()).Widen(0, clientlog.RestartGap)
	return last.Consumer != nil && slices.ContainsFunc(last.Consumer.Starts, soon.Holds)
}

// errorsOf returns what was thrown as a record was tried. Tries that don't say take their consumer's errors of that time.
func errorsOf(g *episode.Episode, r retried) []*clientlog.Event {
	if slices.ContainsFunc(r.tries, func(e *clientlog.Event) bool { return !r.onlySought() && e.Detail != "" }) {
		return r.tries
	}
	during, consumer := r.span().Widen(timespan.ClockSkew, timespan.ClockSkew), r.tries[0].Consumer
	errors := g.EventsOf(evidence.BadRecord, evidence.HandlerFailed, evidence.DownstreamError)
	return lists.Filter(errors, func(e *clientlog.Event) bool {
		its := consumer == nil || e.Consumer == nil || e.Consumer == consumer
		return its && during.Overlaps(e.Span()) && !e.ServesOthers() && (!e.Is(evidence.DownstreamError) || !e.Elsewhere())
	})
}

func failsOnDependency(g *episode.Episode, r retried) bool {
	detail, errors := commonDetail(errorsOf(g, r))
	return detail != "" && blamesDependency(errors[0])
}

// looksLikeOutage reports whether whatever record comes next is retried, when no error says why.
func looksLikeOutage(g *episode.Episode, blocking []retried, passing []*lag.Track) bool {
	const manyPartitions = 3
	records := slices.Concat(blocking, soughtAgain(g))
	partitions := lists.Distinct(records, func(r retried) string { return r.partition.String() })
	return len(partitions) >= manyPartitions || len(partitions) > 1 && len(passing) == 0
}

// othersHandled reports whether record lines go on while a record fails, with more than its retries would log.
func othersHandled(g *episode.Episode, r retried) bool {
	const linesPerTry = 2
	span := r.span()
	return span.Duration() > 0 && g.WorkOf(nil, span).Records > linesPerTry*r.count()
}

func (f *Finding) claimOtherBlocked(others []retried) {
	if len(others) == 0 {
		return
	}
	var records []string
	for _, r := range others {
		f.addPartitions(r.partition)
		records = append(records, r.String())
	}
	f.claim(supports, "The same goes for "+human.List(records)+".", others[0].tries[0].Quote())
	f.Summary += " A record holds up " + human.Count(len(others), "other partition") + " too."
}

func (f *Finding) adviseLooking(g *episode.Episode, kind diagnosis.ActionKind, r retried) {
	f.adviseCommand(kind, "Look at "+r.String()+". This only reads.", readCommand(g, r.partition, r.offset, 1))
}

func (f *Finding) adviseSkipping(g *episode.Episode, r retried) {
	f.adviseLooking(g, diagnosis.Mitigate, r) // so that it comes before the step that loses the record
	loses := "that record"
	if track := g.Track(r.partition); track != nil && track.Last.Committed.Known && track.Last.Committed.Value < r.offset {
		loses = fmt.Sprintf("it and any of the %s before it that were not yet handled",
			human.Count(r.offset-track.Last.Committed.Value, "uncommitted record"))
	}
	f.adviseCommand(diagnosis.Mitigate,
		"To skip "+r.String()+", stop the group and move its offset, which loses "+loses+". "+dryRunWarning,
		moveCommand(g, map[evidence.Partition]int64{r.partition: r.offset + 1}))
}
