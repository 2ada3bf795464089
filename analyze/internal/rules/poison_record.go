package rules

import (
	"cmp"
	"regexp"
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/causal"
	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/stacks"
	"github.com/lagmortem/lagmortem/analyze/internal/tuning"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

var _ = register(Rule{
	Explanation: diagnosis.Explanation{
		Cause: diagnosis.PoisonRecord,
		Title: "One record fails again and again",
		What: "The deserializer or the handler throws on one record, a retry or a restart goes back to it, " +
			"and its partition's committed offset never gets past it.",
		How: "One offset fails repeatedly while other records pass, or one error ends the process after every restart " +
			"while a committed offset stands still. If the error is about a service or a pool, any record would fail.",
		Do: "Look at the record, then fix the code or skip the record. Limit retries and send what still fails to a " +
			"dead-letter topic. A record that is too large needs a higher size limit. No poll setting helps.",
		GivesWayTo: causes(diagnosis.Stalled, diagnosis.ConsumerDied, diagnosis.MemberChurn),
	},
	Harm:   causal.Standstill,
	Brings: effects(holdsHandler, overrunsBatch, stopsConsumer, burnsCPU),
	Shows:  effects(failsRecords),
	Remedy: tuning.WontFix("the same record fails at any batch size. Limit the retries, and send it " +
		"to a dead-letter topic.").AtAnySpeed(),
	Stopgap: Stopgap{Text: "Find the record in the error, and filter it out or send it to a dead-letter topic. Then restart the consumers."},
	Detect:  detectPoisonRecord,
})

// detectPoisonRecord tries each way in which such a record shows, those that say the most about it first.
func detectPoisonRecord(g *episode.Episode) Result {
	failed := len(recordFailures(g))+len(frequentErrors(g))+len(oversized(g)) > 0
	died := g.Logged(evidence.ConsumerDied)
	switch {
	case !failed && !died && !g.Logged(evidence.Sought):
		return silentLog(g, "failed record")
	case commitsMove(g) && (g.Incident == nil || isOngoing(g) && !died):
		return ruledOut("Every partition's committed offset moves, so no record holds one up.")
	case g.Incident == nil:
		return cannotTell(needOffsets)
	}
	for _, find := range []func(*episode.Episode) *Finding{recordTooLarge, recordRetried, recordCrashes, recordUnnamed} {
		if f := find(g); f != nil {
			if !g.HasOffsetSeries() {
				return found(f, needOffsets)
			}
			return found(f)
		}
	}
	if _, errors := commonDetail(recordFailures(g)); len(errors) > 0 && blamesDependency(errors[0]) {
		return ruledOut("Records fail on something that the handler depends on" + inBrackets(errors[0].Detail) +
			", as any record would.")
	}
	return cannotTell(needOffsets)
}

func recordFailures(g *episode.Episode) []*clientlog.Event {
	failures := g.EventsOf(evidence.BadRecord, evidence.HandlerFailed)
	return lists.Filter(failures, func(e *clientlog.Event) bool { return !e.ServesOthers() })
}

// refusesValue matches the errors with which a working database turns one row down.
var refusesValue = regexp.MustCompile(`(?i)violat(es|ion).*constraint|constraint ?(violat|fail)|integrity(error|constraint)|` +
	`duplicate (key|entry)|data(error|truncation)|(value|data) too l(ong|arge)|invalid (input syntax|byte sequence)|` +
	`numeric field overflow|out of range (for|value)|cannot be null`)

// blamesDependency reports whether an error is about what the handler calls, so that any record would have met it.
func blamesDependency(e *clientlog.Event) bool {
	if e.Reason != "" {
		return e.Reason != evidence.RecordTooLarge
	}
	return e.Is(evidence.DownstreamError) || e.WaitsOn.Kind != "" && !refusesValue.MatchString(e.Detail)
}

func isUnreadable(e *clientlog.Event) bool { return e.Is(evidence.BadRecord) && !blamesDependency(e) }

// committedDuring returns the partitions, other than the suspects, on which the group got on within a span.
func committedDuring(g *episode.Episode, span timespan.Span, suspects []evidence.Partition) []*lag.Track {
	return g.TracksWhere(func(t *lag.Track) bool {
		points := t.During(span)
		return span.Known() && len(points) > 1 && !slices.Contains(suspects, t.Partition) &&
			points[len(points)-1].Committed().Value-points[0].Committed().Value > evidence.MarkerLag
	})
}

func (f *Finding) claimOthersPass(passing []*lag.Track) {
	if len(passing) > 0 {
		f.claim(supports, "Meanwhile the group kept committing on "+trackNames(passing)+".", passing[0].Last.Quote())
	}
}

func newPoisonFinding(errors []*clientlog.Event) *Finding {
	return &Finding{Step: "A record fails again and again", Place: Place{Frame: firstFrame(errors)}}
}

// thrownWords is " in Orders.save (the error)", as far as that is known.
func thrownWords(frame, detail string) string {
	return prefixed(" in ", stacks.ShortFrame(frame)) + inBrackets(detail)
}

// outlast makes the finding go on for as long as its partition stands still, whatever else its owner gets done.
func (f *Finding) outlast(g *episode.Episode, track *lag.Track) {
	f.Over, f.ActsWithin = time.Time{}, 0
	if track != nil && g.StoodStill(track) && !f.Onset.Earliest.IsZero() {
		// Some frameworks log a failure only after several silent retries.
		f.Onset.Earliest = timespan.Earlier(f.Onset.Earliest, stillTiming(g, track).Onset.Latest)
	}
}

func (f *Finding) adviseOnPoison() {
	f.advise(diagnosis.Fix, "Make "+cmp.Or(stacks.ShortFrame(f.Frame), "the consumer")+
		" cope with such a record, or stop its producer from writing one.")
	f.advise(diagnosis.Prevent,
		"Limit the retries, and send a record that still fails, or can't be deserialized, to a dead-letter topic.")
}
