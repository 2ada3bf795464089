package rules

import (
	"fmt"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/membership"
	"github.com/lagmortem/lagmortem/analyze/internal/tuning"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

// Inconclusive describes the verdict for evidence that shows neither a cause nor health.
var Inconclusive = &Rule{
	Explanation: diagnosis.Explanation{
		Cause: diagnosis.Inconclusive,
		Title: "The evidence does not say",
		What:  "The evidence shows neither a cause nor that the group keeps up. A guess at this point would do more harm than no answer.",
		How: "It is what remains when no rule finds its cause: a single table, a log without a telling line, " +
			"or a capture shorter than the commit interval.",
		Do: "Collect what the report lists as missing, first things first, and run lagmortem on all of it together.",
	},
	Remedy: tuning.NotYet("the evidence shows no cause."),
}

// FirstNeeds are what to collect when nothing is known.
var FirstNeeds = []Need{needOffsets, needLog, needDumps}

// NoVerdict words an inconclusive verdict: what was seen, and why it is not enough.
// hasLeads means that the report goes on to show risks or unexplained errors.
func NoVerdict(g *episode.Episode, hasLeads bool) *Finding {
	f := &Finding{}
	if lagging := g.Lagging; len(lagging) > 0 && !f.claimLag(g, lagging) {
		track := worst(g, lagging)
		f.claim(showsImpact, fmt.Sprintf("%d of %s are behind; the worst is %s, by %s.", len(lagging), human.Count(len(g.Tracks), "partition"),
			track, human.Count(track.PeakLag(g.Window()), "record")), track.Last.Quote())
	}
	f.claimHotFrame(showsImpact, g.Threads)
	if excluded := g.Excluded(); excluded.Known() {
		f.Summary = fmt.Sprintf("--since and --until leave out all of the evidence, which runs from %s to %s UTC.",
			excluded.From.UTC().Format(time.DateTime), excluded.To.UTC().Format(time.DateTime))
		return f
	}
	// Where there is no other trouble, what matters is why the group is not called healthy.
	if gaps := g.HealthGaps(); len(gaps) > 0 && lag.Sum(g.Tracks).Known {
		if g.Incident == nil || gaps[0].Kind == lag.BurrowObjects {
			f.Summary = f.claimGap(g, gaps[0])
			return f
		}
	}
	f.Summary = f.claimLoggedSigns(g)
	if f.Summary == "" {
		f.Summary = f.claimOffsetsFallShort(g)
	}
	switch {
	case f.Summary != "":
	case len(g.Metrics) > 0 && !hasLeads:
		f.Summary = "Metrics are judged by what changes as the lag grows, and the group's lag is not among the files."
	case hasLeads:
		f.Summary = "Something went wrong, as shown below. Without the group's offsets, nothing shows whether it holds the group up."
	default:
		f.Summary = "Nothing here shows a fault, and without the group's offsets nothing shows that it keeps up."
	}
	return f
}

// claimLoggedSigns returns why what the log tells of is no verdict, or "" if it tells of nothing.
func (f *Finding) claimLoggedSigns(g *episode.Episode) string {
	failed, skipped := g.EventsOf(evidence.CommitFailed), g.EventsOf(evidence.RecordSkipped)
	errors := ownErrors(g, evidence.HandlerFailed, evidence.DownstreamError, evidence.UnstableOffsets)
	switch {
	case len(skipped) > 0 && len(failed) == 0:
		f.claim(showsImpact, "A record was given up on "+timesBetween(skipped)+".", ends(skipped)...)
		return "Records that fail are skipped after their retries. That loses them, but nothing shows that they hold the group up."
	case len(failed) > 0:
		f.claim(showsImpact, "A commit failed "+timesBetween(failed)+".", ends(failed)...)
		return "A commit failed because the member had been removed from the group. " +
			"The exception's text blames the poll interval whatever happened, and nothing else here shows why."
	case len(errors) > 0 && len(g.Tracks) == 0:
		return "The application logs errors, but nothing shows that they hold the group up."
	}
	return ""
}

// claimOffsetsFallShort returns why the offsets are no verdict, or "" if there are none.
func (f *Finding) claimOffsetsFallShort(g *episode.Episode) string {
	total, oneSample := g.TotalLag(), len(g.Lag) < 2
	behind := "The group is " + human.Count(total.Value, "record") + " behind"
	var last membership.Sample
	if len(g.MemberSamples) > 0 {
		last = g.MemberSamples[len(g.MemberSamples)-1]
	}
	switch {
	case len(g.Still) > 0:
		return "No commit was seen, but the capture is too short to call that a stall: a batch may be long, " +
			"and some clients commit only once a minute."
	case oneSample && last.State == evidence.StateRebalancing:
		f.claim(showsImpact, "The group was rebalancing.", last.Quote)
		return "The group was rebalancing when it was looked at. One sample can't show whether that passes or keeps happening."
	case !total.Known && len(g.Tracks) > 0:
		return "The group has committed no offset, so its lag is not known. Either it does not commit, or it has not yet finished a batch."
	case !total.Known:
		return ""
	case oneSample && g.UntimedViews() > 1:
		return behind + ". The tables have no times, so they show no rate and no stall: put a `date` line above each."
	case oneSample:
		return behind + ". One sample can't show whether that grows, shrinks or stands still."
	case !g.HasOffsetSeries():
		peak := lag.Peak(g.Lag)
		return fmt.Sprintf("The lag peaked at %s%s. A history of lag alone can't show whether the consumers stopped or were outrun.",
			human.Count(peak.Lag, "record"), at(peak.At))
	case g.Incident != nil && g.Incident.Status == diagnosis.Resolved && len(g.TotalsIn(g.Window())) > 0:
		peak := lag.Peak(g.TotalsIn(g.Window()))
		return fmt.Sprintf("The lag peaked at %s%s, and the group has caught up since. The samples do not show why.",
			human.Count(peak.Lag, "record"), at(peak.At))
	}
	return behind + ", and was not watched for long enough to see which way that goes."
}

// claimGap says what keeps calm offsets from proving the group healthy, and returns a summary of it.
func (f *Finding) claimGap(g *episode.Episode, gap lag.Gap) string {
	if gap.Kind == lag.OffsetsEndEarly {
		return fmt.Sprintf("The offsets show no trouble up to %s, and nothing about the %s of evidence after that.",
			human.Clock(g.LagAsOf()), human.Duration(g.Span.To.Sub(g.LagAsOf())))
	}
	names, first := trackNames(gap.Tracks), gap.Tracks[0]
	waiting := human.Count(lag.Sum(gap.Tracks).Value, "record")
	f.addTracks(gap.Tracks)
	switch gap.Kind {
	case lag.BurrowObjects:
		f.claim(showsImpact, fmt.Sprintf("Burrow's status for %s is %s.", first, first.Last.Detail().Status), first.Last.Quote())
		return "Burrow finds fault with " + names + ", with " + waiting + " waiting. Its few commits do not show why."
	case lag.TopicUnread:
		f.claim(showsImpact, "No member owns "+names+".", first.Last.Quote())
		f.advise(diagnosis.Investigate, "Find out whether the group is meant to read "+first.Topic+". If so, restart its listener.")
		return "No member reads " + first.Topic + ", which has " + waiting + " waiting. Either its listener has stopped, " +
			"or the group is no longer meant to read it; the consumers' logs from their start would show which."
	case lag.NoCommitSeen:
		f.claim(showsImpact, "The committed offset of "+names+" did not move.", first.Samples[0].Quote(), first.Last.Quote())
		return "No commit was seen on " + names + ", with " + waiting + " waiting. The capture is too short to call that a stall."
	case lag.NeverCommitted:
		f.claim(showsImpact, "No offset is committed for "+names+".", first.Last.Quote())
		return "The lag of " + names + " is not known, as nothing was committed there. The other partitions show no trouble."
	}
	f.claim(showsImpact, "The end offset of "+names+" is missing from the latest samples.", first.Last.Quote())
	if leader := first.Last.Detail().Leader; leader.Known && leader.Value >= 0 {
		f.advise(diagnosis.Investigate, fmt.Sprintf("Check that broker %d, which leads %s, answers.", leader.Value, first))
	}
	return "The lag of " + names + " is not known, as its end offset was not seen. The other partitions show no trouble."
}
