package rules

import (
	"fmt"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

// Inconclusive describes the verdict for evidence that shows neither a cause nor health.
var Inconclusive = diagnosis.Explanation{
	Cause: diagnosis.Inconclusive,
	Title: "The evidence does not say",
	What:  "The evidence shows neither a cause nor that the group keeps up. A guess at this point would do more harm than no answer.",
	How: "It is what remains when no rule finds its cause: a single table, a log without a telling line, " +
		"or a capture shorter than the commit interval.",
	Do: "Collect what the report lists as missing, first things first, and run lagmortem on all of it together.",
}

// FirstNeeds are what to collect when nothing is known.
var FirstNeeds = []Need{needOffsets, needLog, needDumps}

// Doubt words an inconclusive verdict: what was seen, and why it is not enough.
func Doubt(g *episode.Episode) *Finding {
	f := &Finding{Confidence: diagnosis.Possible}
	backlog, failed := g.TotalLag(), g.EventsOf(evidence.CommitFailed)
	errors := g.EventsOf(evidence.HandlerFailed, evidence.DownstreamError, evidence.UnstableOffsets)
	if lagging := g.Lagging; len(lagging) > 0 && !f.claimLag(g, lagging) {
		track := worst(g, lagging)
		f.claim(fmt.Sprintf("%d of %s are behind; the worst is %s, by %s.",
			len(lagging), human.Count(len(g.Tracks), "partition"), track,
			human.Count(track.PeakLag(g.Window()), "record")), track.Last.Quote())
	}
	f.claimHotFrame(g.Threads)
	skipped := g.EventsOf(evidence.RecordSkipped)
	switch excluded := g.Excluded(); {
	case excluded.Known():
		f.Summary = fmt.Sprintf("--since and --until leave out all of the evidence, which runs from %s to %s UTC.",
			excluded.From.UTC().Format(time.DateTime), excluded.To.UTC().Format(time.DateTime))
	case len(skipped) > 0 && len(failed) == 0:
		f.claim("A record was given up on "+timesBetween(skipped)+".", ends(skipped)...)
		f.Summary = "Records that fail are skipped after their retries. That loses them, but nothing shows that they hold the group up."
	case g.Logged(evidence.Restoring):
		f.claim("Streams was restoring its state stores.", ends(g.EventsOf(evidence.Restoring))...)
		f.Summary = "Kafka Streams is restoring state, and processes nothing on those tasks until it is done. " +
			"Nothing here shows whether that is all of the lag."
	case len(failed) > 0:
		f.claim("A commit failed "+timesBetween(failed)+".", ends(failed)...)
		f.Summary = "A commit failed because the member had lost its place in the group. " +
			"The exception's text blames the poll interval whatever happened, and nothing else here shows why."
	case len(errors) > 0:
		f.claim("The application logged an error "+timesBetween(errors)+".", ends(errors)...)
		f.Summary = "The application logs errors, but nothing shows that they hold the group up."
	case len(g.Still) > 0:
		f.Summary = "No commit was seen, but the capture is too short to call that a stall: a batch may be long, " +
			"and some clients commit only once a minute."
	case len(g.Lag) < 2 && len(g.MemberSamples) > 0 && g.MemberSamples[len(g.MemberSamples)-1].State == evidence.StateRebalancing:
		f.claim("The group was rebalancing.", g.MemberSamples[len(g.MemberSamples)-1].Quote)
		f.Summary = "The group was rebalancing when it was looked at. One view can't show whether that passes or keeps happening."
	case backlog.Known && len(g.Lag) < 2 && g.UntimedViews() > 1:
		f.Summary = "The group is " + human.Count(backlog.Value, "record") +
			" behind. The tables have no times, so they show no rate and no stall: put a `date` line above each."
	case backlog.Known && len(g.Lag) < 2:
		f.Summary = "The group is " + human.Count(backlog.Value, "record") + " behind. One view can't show whether that grows, shrinks or stands still."
	case backlog.Known && !g.HasOffsetSeries():
		peak := lag.Peak(g.Lag)
		f.Summary = fmt.Sprintf("The lag peaked at %s%s. A history of lag alone can't show whether the consumers stopped or were outrun.",
			human.Count(peak.Lag, "record"), at(peak.At))
	case backlog.Known:
		f.Summary = "The group is " + human.Count(backlog.Value, "record") + " behind, and was not watched for long enough to see which way that goes."
	case len(g.Tracks) > 0:
		f.Summary = "The group has committed no offset, so its lag is not known. Either it does not commit, or it has not yet finished a batch."
	default:
		f.Summary = "Nothing here shows a fault, and without the group's offsets nothing shows that it keeps up."
	}
	return f
}
