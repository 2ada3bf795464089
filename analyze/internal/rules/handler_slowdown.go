package rules

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/causal"
	"github.com/lagmortem/lagmortem/analyze/internal/charts"
	"github.com/lagmortem/lagmortem/analyze/internal/cite"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/membership"
	"github.com/lagmortem/lagmortem/analyze/internal/stacks"
	"github.com/lagmortem/lagmortem/analyze/internal/tuning"
	"github.com/lagmortem/lagmortem/internal/human"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

var _ = register(Rule{
	Explanation: diagnosis.Explanation{
		Cause: diagnosis.HandlerSlowdown,
		Title: "The handler has become slower",
		What: "Records take longer than they did, most often because a query or a service has slowed. The group falls behind, " +
			"and nobody is evicted yet.",
		How: "Timing lines rise, or the same members commit clearly less than they did while dumps show them busy in the handler. " +
			"In under-provisioned they do as much as ever, and more arrives.",
		Do:         "Look at what the handler waits on, and what changed there. More consumers add load to it.",
		GivesWayTo: causes(diagnosis.UnderProvisioned, diagnosis.Stalled),
	},
	Harm:    causal.FallsBehind,
	Brings:  effects(overloadsMember, stopsCommits),
	Shows:   effects(slowsHandler),
	Remedy:  tuning.NotThePollSettings("they add no throughput. Make the slow call as fast as it was.").ByCapacity(),
	Charts:  []charts.ID{charts.Threads},
	Stopgap: Stopgap{Text: "Undo the latest change to the handler, or to what it calls."},
	Detect:  withMetrics(detectHandlerSlowdown, slowdownInMetrics),
})

const (
	// clearlySlower is beyond what load alone does to a call's time.
	clearlySlower = 2
	// clearlyLess leaves room for rates that are taken from a few whole-second samples.
	clearlyLess = 0.75
	// shortestBaseline is enough calm for a rate.
	shortestBaseline = 10 * time.Second
)

func detectHandlerSlowdown(g *episode.Episode) Result {
	if !inTrouble(g) || len(g.Lagging) == 0 || len(g.Evictions) > 0 || g.Rejoins() > 0 || !g.Worsening().Known() {
		return cannotTell(needOffsets)
	}
	slowed := lists.Filter(g.Lagging, g.LostGround)
	if len(slowed) == 0 { // commits that come ever further apart
		slowed = g.Lagging
	}
	f := &Finding{Step: "Each record takes longer than it did"}
	f.timeByOffsets(g, slowed)
	// The baseline may hold the trouble's first moments, which only understates the change.
	before := timespan.Of(timespan.Later(g.Span.From, g.Worsening().From.Add(-time.Hour)), g.Worsening().From)
	during := timespan.Of(f.Onset.Latest, g.Worsening().To)
	crawling := len(g.Losing) == 0 && crawls(g)
	if crawling { // a batch goes to some of a member's partitions, and the others wait their turn
		during.To = g.LagSpan().To
		slowed = g.TracksWhere(func(t *lag.Track) bool {
			return slices.ContainsFunc(g.Lagging, func(late *lag.Track) bool { return late.Owner.Member == t.Owner.Member })
		})
	}
	change := f.claimTimingRise(g, slowed, before, during)
	if change == "" && (len(g.Losing) > 0 || crawling) && keptBusy(g) {
		change = f.claimPaceDrop(g, slowed, before, during)
	}
	if change == "" {
		return cannotTell(needDumps, needLog)
	}
	f.timings = nil
	f.addTracks(slowed)
	f.claimHotFrame(supports, g.Doers(g.ThreadsOf(slowed)))
	f.claimLag(g, slowed)
	f.Summary = "The handler has slowed: " + change + ", so the group falls behind."
	if f.Frame == "" {
		f.is(causal.General)
		f.Unknown = "Where the time goes is not shown."
	} else {
		f.Settled = f.WaitsOn.Name != ""
		f.Summary += " The time goes to " + f.frameWords() + prefixed(", waiting on ", dependencyWords(f.WaitsOn)) + "."
	}
	f.adviseLookingInto(diagnosis.Mitigate)
	f.advise(diagnosis.Fix, "Find what changed"+prefixed(" at about ", strings.TrimPrefix(at(f.Onset.Latest), " at "))+" for "+
		f.handlerName()+": a deploy, the data, or what it calls. More consumers help only if that can take more load.")
	f.advise(diagnosis.Prevent, "Alert on the handler's time for a record, which rises before the lag does.")
	return found(f, needDumps)
}

// crawls reports whether what looks like a stall is one long batch after another: a commit came at last,
// the lag grew on, and the handler is where it was. After a call that hung, the group would catch up.
func crawls(g *episode.Episode) bool {
	return isOngoing(g) && slices.ContainsFunc(g.Frozen, func(t *lag.Track) bool {
		still := longestStill(g, t)
		after := lists.Filter(t.During(timespan.Of(still.Last.At, t.Last.At)), func(p lag.Sample) bool {
			return p.Committed().Value > still.Last.Committed.Value
		})
		if len(after) < 2 || t.Last.Lag.Value <= max(after[0].Lag().Value, still.Last.Lag.Value) {
			return false
		}
		_, inFrame := stacks.HotFrame(handlerStacksOf(g, []*lag.Track{t}))
		return slices.ContainsFunc(inFrame, func(s stacks.Stack) bool { return still.Span().Holds(s.Dump.At) }) &&
			slices.ContainsFunc(inFrame, func(s stacks.Stack) bool {
				return timespan.Of(after[0].At(), t.Last.At).Widen(0, timespan.ClockSkew).Holds(s.Dump.At)
			})
	})
}

// claimTimingRise words the change that the log's timing lines show, or returns "".
func (f *Finding) claimTimingRise(g *episode.Episode, slowed []*lag.Track, before, during timespan.Span) string {
	was, is := g.StatedTime(timespan.Of(before.From, f.Onset.Earliest)), g.StatedTime(during)
	if !was.Known() {
		was = g.StatedTime(before)
	}
	if !was.Known() || !is.Known() || is.Mean < clearlySlower*was.Mean {
		return ""
	}
	// A step that has slowed and still takes little of the time is not what holds the group back.
	if g.HasTimeToSpare(slowed) && !keptBusy(g) {
		return ""
	}
	change := fmt.Sprintf("a record took %s, and now takes %s", human.Duration(was.Mean), human.Duration(is.Mean))
	f.claim(proves, "By the log's timing lines, "+change+".", slices.Concat(was.Quotes, is.Quotes)...)
	return change
}

// claimPaceDrop words how much less the same members get done, or returns "".
func (f *Finding) claimPaceDrop(g *episode.Episode, slowed []*lag.Track, before, during timespan.Span) string {
	if before.Duration() < shortestBaseline {
		return ""
	}
	was, is := lag.CommitRate(slowed, before), lag.CommitRate(slowed, during)
	track := worst(g, slowed)
	var quotes []cite.Quote
	if points := track.During(before); was.Known && len(points) > 0 {
		quotes = []cite.Quote{points[0].Quote(), track.Last.Quote()}
	}
	if len(quotes) == 0 || is.Value <= 0 || is.Value > clearlyLess*was.Value || membersLeft(g, before, during) {
		return ""
	}
	change := fmt.Sprintf("the same members handled %s before, and now manage %s", human.Rate(was.Value), human.Rate(is.Value))
	f.claim(proves, human.Capital(change)+" although they are busy all the time.", quotes...)
	return change
}

func membersLeft(g *episode.Episode, before, during timespan.Span) bool {
	most := func(span timespan.Span) (count int) {
		for _, sample := range lists.Filter(g.MemberSamples, func(s membership.Sample) bool { return span.Holds(s.At) }) {
			count = max(count, len(sample.Members))
		}
		return count
	}
	return most(during) < most(before)
}
