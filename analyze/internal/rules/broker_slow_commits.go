package rules

import (
	"fmt"
	"regexp"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/stacks"
	"github.com/lagmortem/lagmortem/analyze/internal/tuning"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

const (
	// slowCommit is more than a healthy broker takes, even in another region.
	slowCommit = 250 * time.Millisecond
	// fewestCommitStacks, and mostlyCommitting as their share, rule out that quick commits were caught by chance.
	fewestCommitStacks, mostlyCommitting = 3, 3.0 / 4
)

var tellsOfDelay = regexp.MustCompile(`(?i)\bslow\b`)

// slowCommits finds consumers whose time goes to waiting for the broker's answers to their commits; nil if it does not.
func slowCommits(g *episode.Episode) *Finding {
	threads := g.ThreadsOf(g.Losing)
	all := stacks.Of(threads)
	waiting := lists.Filter(all, func(s stacks.Stack) bool { return s.Doing == stacks.Committing })
	share, rate := stacks.Share(all, stacks.Committing), lag.CommitRate(g.Tracks, g.Worsening()).Value
	if len(waiting) < fewestCommitStacks || share < mostlyCommitting || rate <= 0 || len(g.Evictions) > 0 {
		return nil
	}
	// A commit is for one record at least. Quick commits after each record fill the dumps too, and get far more done.
	each := human.Seconds(share * float64(min(len(threads), max(len(g.Shares()), 1))) / rate)
	if each < slowCommit {
		return nil
	}
	f := &Finding{Title: "The broker is slow to answer commits", Step: "Each commit waits for the broker"}
	f.timeByOffsets(g, g.Losing)
	f.addTracks(g.Losing)
	f.addThreads(threads)
	delays := brokersDelays(g)
	f.claim(provesIf(len(delays) > 0), fmt.Sprintf("The consumer threads were waiting for a commit in %d of %d stacks, "+
		"and the group commits only %s.", len(waiting), len(all), human.Rate(rate)), waiting[0].Quote())
	f.Summary = "The consumers spend their time waiting for the broker to answer their commits, about " + human.Duration(each) +
		" or more for each. The handler is not the problem."
	if len(delays) > 0 {
		f.claim(showsImpact, "A broker logged that it was slow "+timesBetween(delays)+".", ends(delays)...)
	} else {
		f.Unknown = "Whether the broker or the network to it is slow is not shown."
	}
	f.claimGrowth(showsImpact, g, g.Losing)
	f.advise(diagnosis.Mitigate, "Look at the broker that coordinates the group: its GC pauses, CPU, disk and network, "+
		"and the replicas of __consumer_offsets.")
	f.advise(diagnosis.Fix, "Commit once for each batch, or asynchronously, so that a slow answer holds up less work.")
	f.Remedy = new(tuning.NotThePollSettings("the time goes to waiting for commits.").AtAnySpeed())
	return f
}

// brokersDelays returns the errors in which a broker says, during the episode, that it is slow.
func brokersDelays(g *episode.Episode) []*clientlog.Event {
	var delays []*clientlog.Event
	for _, e := range g.Others {
		if e.Role == evidence.RoleBroker && !e.At.IsZero() && nearEpisode(g).Holds(e.At) && tellsOfDelay.MatchString(e.Detail) {
			delays = append(delays, &clientlog.Event{Event: e})
		}
	}
	return delays
}
