package rules

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/causal"
	"github.com/lagmortem/lagmortem/analyze/internal/charts"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/membership"
	"github.com/lagmortem/lagmortem/analyze/internal/resources"
	"github.com/lagmortem/lagmortem/analyze/internal/stacks"
	"github.com/lagmortem/lagmortem/analyze/internal/tuning"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

var _ = register(Rule{
	Explanation: diagnosis.Explanation{
		Cause: diagnosis.CPUSaturated,
		Title: "The consumer is short of CPU",
		What: "The consumer's threads are ready to run and get no core: the host is full, the container is at its quota, " +
			"or the hypervisor takes the time.",
		How: "The host or the cgroup is at its limit, and the consumer's threads are computing while they get well under a core each. " +
			"A full host does not matter to a thread that waits on a socket, and one thread at 100% is only a slow handler.",
		Do: "Raise the container's CPU limit, move the consumer or its neighbours, or spread the group over more hosts. " +
			"No consumer setting helps.",
		GivesWayTo: causes(diagnosis.SessionTimeout, diagnosis.PollTimeout, diagnosis.HandlerSlowdown),
	},
	Brings: effects(slowsHandler),
	Shows:  effects(burnsCPU),
	Remedy: tuning.WontFix("the process is short of CPU. Give it more, or move other work off its host."),
	Charts: []charts.ID{charts.CPU, charts.Threads},
	Detect: detectCPUSaturated,
})

const (
	fullHost = 0.9
	// heavyThrottling spares containers that hit their quota in short bursts, as most do.
	heavyThrottling = 0.4
	heavySteal      = 0.25
	// wholeCore is the share above which a computing thread is not being held back.
	wholeCore = 0.75
)

func troubledCPU(g *episode.Episode) []resources.CPU {
	return onTroubledHosts(g, g.CPU, func(cpu resources.CPU) string { return cpu.Host })
}

// shortage words a host's or container's limit, if it has been reached.
func shortage(cpu resources.CPU) string {
	switch {
	case cpu.Throttled.Value >= heavyThrottling:
		return "its container hit the CPU quota in " + human.Percent(cpu.Throttled.Value) + " of scheduler periods"
	case cpu.Stolen.Value >= heavySteal:
		return "the hypervisor took " + human.Percent(cpu.Stolen.Value) + " of the CPU"
	case cpu.Starved.Value >= heavyThrottling:
		return "a consumer thread waited for a core " + human.Percent(cpu.Starved.Value) + " of the time"
	case cpu.Busy.Value >= fullHost:
		return "the CPU was " + human.Percent(cpu.Busy.Value) + " busy"
	}
	return ""
}

// handlerWork is what the dumps show of the lagging members' threads.
type handlerWork struct {
	all, computing []stacks.Stack
	// coreShare is the usual part of a core that a thread got while it computed.
	coreShare evidence.Maybe[float64]
}

func handlerWorkOf(g *episode.Episode) handlerWork {
	threads := g.ThreadsOf(g.Lagging)
	work := handlerWork{all: stacks.Of(threads), coreShare: threadShare(threads)}
	if len(g.Evictions) > 0 {
		work.all = stacks.Busy(work.all) // the others wait for a rebalance, which says nothing of their batches
	}
	work.computing = lists.Filter(stacks.Busy(work.all), func(s stacks.Stack) bool { return s.Wait == stacks.Computing })
	return work
}

// mostlyWaits reports whether the threads hardly need a core.
func (w handlerWork) mostlyWaits() bool {
	// A thread that is short of CPU is caught computing in more of its stacks than these, of all and of the busy ones.
	const ofAll, ofBusy = 1.0 / 4, 1.0 / 2
	computing := float64(len(w.computing))
	return len(w.all) >= 2 && computing < ofAll*float64(len(w.all)) && computing <= ofBusy*float64(len(stacks.Busy(w.all)))
}

func detectCPUSaturated(g *episode.Episode) Result {
	readings, work := troubledCPU(g), handlerWorkOf(g)
	short := lists.Filter(readings, func(cpu resources.CPU) bool { return shortage(cpu) != "" })
	// An idle host says nothing of a container's quota, which matters only to threads that compute.
	quotaSeen := slices.ContainsFunc(readings, func(cpu resources.CPU) bool { return cpu.Throttled.Known })
	quotaOpen := !quotaSeen && len(work.computing) > 0 && !work.mostlyWaits()
	measured := slices.IndexFunc(readings, func(cpu resources.CPU) bool { return cpu.Busy.Known })
	switch {
	case len(short) == 0 && !quotaOpen && measured >= 0:
		cpu := readings[measured]
		return ruledOut(fmt.Sprintf("The CPU%s was %s busy.", prefixed(" of ", cpu.Host), human.Percent(cpu.Busy.Value)))
	case work.mostlyWaits() && !g.Logged(evidence.SessionExpired):
		return ruledOut("The consumer threads spend their time waiting, not computing.")
	case len(work.computing) > 0 && work.coreShare.Value >= wholeCore:
		return ruledOut("The busy consumer threads get " + human.Percent(work.coreShare.Value) + " of a core each.")
	case len(short) == 0 || !inTrouble(g):
		return cannotTell(needCPU)
	}
	return found(shortOfCPU(g, short, work))
}

func shortOfCPU(g *episode.Episode, short []resources.CPU, work handlerWork) *Finding {
	cpu := lists.Most(short, func(cpu resources.CPU) float64 { return cpu.Throttled.Value })
	throttledNow := cpu.Throttled.Value >= heavyThrottling && !cpu.Lifetime
	ownLimit := throttledNow || cpu.Starved.Value >= heavyThrottling
	// An endless loop computes too, so a thread that is only guessed to be the consumer's proves nothing unless commits go on.
	known := slices.ContainsFunc(g.ThreadsOf(g.Lagging), func(t *stacks.Thread) bool { return !t.Guessed })
	proved := ownLimit || len(work.computing) >= 2 && (known || len(g.Losing) > 0)

	f := &Finding{Step: "The consumer gets too little CPU"}
	onlyStops := !proved && len(g.Losing) == 0 && !g.Logged(evidence.SessionExpired)
	tooSlowAnyway := !ownLimit && work.coreShare.Known && overrunsOnAWholeCore(g, work.coreShare.Value)
	if tooSlowAnyway || loopPassesOn(g, suspectsOf(g)) != nil {
		f.is(causal.Circumstance)
	}
	f.timeAsStanding(g, g.Lagging)
	f.Hosts = lists.Distinct(short, func(cpu resources.CPU) string { return cpu.Host })
	for _, each := range short {
		f.addPartitions(lag.Partitions(ownedOn(g.Lagging, each.Host))...)
	}
	f.claim(provesIf(proved), fmt.Sprintf("On %s, %s.", cmp.Or(cpu.Host, "the consumer's host"), shortage(cpu)), cpu.Quote)
	if onlyStops {
		f.claim(contradicts, "A busy host slows a consumer down, and here commits stop altogether.")
	}
	f.claimComputing(work)
	f.claimLag(g, ownedOn(g.Lagging, cpu.Host))
	f.Summary = fmt.Sprintf("The consumer%s is short of CPU: %s. Tuning will not fix this.",
		prefixed(" on ", human.List(f.Hosts)), shortage(cpu))
	if cpu.Throttled.Value >= heavyThrottling {
		f.advise(diagnosis.Mitigate, "Raise the container's CPU limit.")
	} else {
		f.advise(diagnosis.Mitigate, "Move the consumer, or what else runs"+cmp.Or(prefixed(" on ", cpu.Host), " on its host")+
			", to a host with cores to spare.")
	}
	f.advise(diagnosis.Prevent, "Reserve CPU for the consumers, and alert on throttling and on a full host.")
	return f
}

func (f *Finding) claimComputing(work handlerWork) {
	if len(work.computing) == 0 {
		return
	}
	text := fmt.Sprintf("The consumer threads were computing in %d of %d stacks", len(work.computing), len(work.all))
	if work.coreShare.Known {
		text += ", yet got only " + human.Percent(work.coreShare.Value) + " of a core each"
	}
	f.claim(supports, text+".", work.computing[0].Quote())
	frame, _ := stacks.HotFrame(work.computing)
	f.Frame = frame.Method
}

// overrunsOnAWholeCore reports whether the batch that was too long would still be with all the CPU that it can use.
func overrunsOnAWholeCore(g *episode.Episode, share float64) bool {
	return slices.ContainsFunc(g.Evictions, func(e *membership.Eviction) bool {
		return e.Return != nil && share*e.Batch().Duration().Seconds() > e.Limit.Seconds()
	})
}

// threadShare is the usual part of a core that the threads got while they stayed in their handlers.
func threadShare(threads []*stacks.Thread) evidence.Maybe[float64] {
	var shares []float64
	for _, thread := range threads {
		if stay := thread.LastStay(); len(stay) > 0 && stacks.UsualWait(stay) == stacks.Computing && stacks.CPUShare(stay).Known {
			shares = append(shares, stacks.CPUShare(stay).Value)
		}
	}
	return evidence.Maybe[float64]{Value: lists.Median(shares), Known: len(shares) > 0}
}
