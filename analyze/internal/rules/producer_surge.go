package rules

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/causal"
	"github.com/lagmortem/lagmortem/analyze/internal/cite"
	"github.com/lagmortem/lagmortem/analyze/internal/cluster"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/internal/human"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

var _ = register(Rule{
	Explanation: diagnosis.Explanation{
		Cause: diagnosis.ProducerSurge,
		Title: "The producers sped up",
		What:  "The produce rate rose before the trouble began. It is a trigger and never the verdict: it brings out a limit that was already there.",
		How:   "The high watermarks advance at least twice as fast as they did before the incident.",
		Do:    "Find out whether the new rate is here to stay, and size the group for the peak.",
	},
	Nature: causal.Trigger,
	Detect: detectProducerSurge,
})

// surge is the rise that counts; rates taken from whole-second stamps wobble by a third.
const surge = 1.8

func detectProducerSurge(g *episode.Episode) Result {
	windows := g.ProduceRates()
	if g.Incident == nil || len(windows) < 3 {
		return cannotTell(needOffsets)
	}
	latest := g.Worsening().From.Add(max(g.Settings.PollInterval.Duration()/10, 15*time.Second))
	var before, after float64
	var since time.Time
	for k := 1; k < len(windows) && !windows[k].From.After(latest); k++ {
		// The window in which the rate changed belongs to neither side.
		b := meanRate(windows[max(k-10, 0):max(k-1, 1)])
		a := max(meanRate(windows[k:min(k+3, len(windows))]), windows[k].PerSecond/2)
		if b > 0 && a >= surge*b && a-b > after-before && g.Worsening().From.Sub(windows[k].From) < 30*time.Minute {
			before, after, since = b, a, windows[k].From
		}
	}
	if since.IsZero() {
		whole := meanRate(windows)
		if slices.ContainsFunc(windows, func(w lag.Rate) bool { return w.PerSecond > surge*whole }) {
			return cannotTell()
		}
		return ruledOut(fmt.Sprintf("The producers wrote about %s throughout the %s that were watched.",
			human.Rate(whole), human.Duration(windows[len(windows)-1].To.Sub(windows[0].From))))
	}
	// Producers send what they held back once the broker answers again.
	afterOutage := func(o *cluster.Outage) bool { return o.Widen(windows[0].Duration(), promptly).Holds(since) }
	if slices.ContainsFunc(g.Outages, afterOutage) {
		return cannotTell()
	}
	f := &Finding{}
	f.Onset = causal.Interval{Earliest: since.Add(-windows[0].Duration()), Latest: since.Add(windows[0].Duration())}
	f.addMoment(halfwayUp(windows, timespan.Later(g.Window().To, since)), false, cite.Quote{}, "The produce rate rises.")
	f.Step = fmt.Sprintf("The produce rate rises from %s to %s", human.Decimal(before), human.Rate(after))
	f.Summary = fmt.Sprintf("The produce rate rose from %s to %s at about %s.", human.Decimal(before), human.Rate(after), human.Clock(since))
	if records, over := burst(windows, since, before); over {
		f.Step = "A burst of about " + human.Count(records, "record") + " arrives"
		f.Summary = fmt.Sprintf("A burst of about %s arrived at about %s, on top of the usual %s.",
			human.Count(records, "record"), human.Clock(since), human.Rate(before))
	}
	var quotes []cite.Quote
	if len(g.Tracks) > 0 {
		if points := worst(g, g.Tracks).During(timespan.Span{From: since, To: g.Span.To}); len(points) > 0 {
			quotes = []cite.Quote{points[0].Quote(), points[min(len(points)-1, 5)].Quote()}
		}
	}
	f.claim(proves, f.Summary, quotes...)
	f.advise(diagnosis.Prevent, "Size the group for the peak rate, and test it with a backlog: only then are batches full.")
	return found(f)
}

func meanRate(windows []lag.Rate) float64 {
	var records, seconds float64
	for _, window := range windows {
		records, seconds = records+window.PerSecond*window.Duration().Seconds(), seconds+window.Duration().Seconds()
	}
	return records / seconds
}

// burst counts the extra records of a surge that was over within a few windows.
func burst(windows []lag.Rate, since time.Time, usual float64) (records int64, over bool) {
	const shortest = 4
	after := lists.Filter(windows, func(w lag.Rate) bool { return !w.From.Before(since) })
	if len(after) <= shortest || meanRate(after[shortest:]) >= surge*usual {
		return 0, false
	}
	span := after[shortest].From.Sub(since)
	return int64((meanRate(after[:shortest]) - usual) * span.Seconds()), true
}

// halfwayUp is when the produce rate was first halfway to the peak that it reached by some time.
func halfwayUp(windows []lag.Rate, until time.Time) time.Time {
	rates := lists.Filter(windows, func(r lag.Rate) bool { return !r.From.After(until) })
	byRate := func(a, b lag.Rate) int { return cmp.Compare(a.PerSecond, b.PerSecond) }
	top := slices.Index(rates, slices.MaxFunc(rates, byRate))
	halfway := (slices.MinFunc(rates[:top+1], byRate).PerSecond + rates[top].PerSecond) / 2
	for top > 0 && rates[top-1].PerSecond > halfway {
		top--
	}
	return rates[top].From
}
