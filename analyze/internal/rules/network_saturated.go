package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/causal"
	"github.com/lagmortem/lagmortem/analyze/internal/charts"
	"github.com/lagmortem/lagmortem/analyze/internal/cite"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/resources"
	"github.com/lagmortem/lagmortem/analyze/internal/tuning"
	"github.com/lagmortem/lagmortem/internal/human"
)

var _ = register(Rule{
	Explanation: diagnosis.Explanation{
		Cause: diagnosis.NetworkSaturated,
		Title: "The host's network link is full",
		What:  "The consumers on one host need more data than its link can carry, so they wait for records while their partitions pile up.",
		How: "The lagging partitions share a host, its threads wait in poll, and its traffic is flat although it has a backlog. " +
			"Traffic that is flat on every host only shows a steady producer. " +
			"An advertised link speed never rules it out; --link-speed states the real one, and confirms it.",
		Do: "Move a process to another host, or give this one more bandwidth. Compression at the producer helps too. " +
			"The poll settings are not the problem.",
		GivesWayTo: causes(diagnosis.FetchStarved),
	},
	Harm:   causal.FallsBehind,
	Brings: effects(starvesFetches, stopsCommits),
	Shows:  effects(capsTraffic),
	Remedy: tuning.NotThePollSettings("the host's link is full, and no setting makes it carry more. Move a " +
		"process to another host, or compress the records."),
	Charts: []charts.ID{charts.Network, charts.Threads},
	Detect: detectNetworkSaturated,
})

const (
	// Shares of a stated link speed. Overheads and other traffic keep a full link well below 100%.
	nearCapacity = 0.5
	farBelow     = 0.3
	atCapacity   = 0.85
)

func troubledLinks(g *episode.Episode) []resources.Link {
	return onTroubledHosts(g, g.Links, func(link resources.Link) string { return link.Host })
}

func detectNetworkSaturated(g *episode.Episode) Result {
	lagging := g.TracksThat(lag.Growing, lag.Standing, lag.Rising, lag.Paused)
	if len(lagging) == 0 && g.Now() == lag.Unknown {
		lagging = g.Lagging
	}
	if keptBusy(g) {
		return ruledOut("The consumer threads are busy in the handler, not waiting for data.")
	}
	links := troubledLinks(g)
	if len(links) == 0 || len(lagging) == 0 {
		return cannotTell(needNetwork, needOffsets)
	}
	for _, link := range links {
		if outcome := detectLink(g, link, lagging); outcome.Findings != nil {
			return outcome
		}
	}
	busiest := lists.Most(links, func(link resources.Link) float64 { return link.Receiving })
	if load := loadOf(g, busiest); g.Hints.LinkSpeed > 0 && load < farBelow {
		return ruledOut(fmt.Sprintf("The link%s carries %s, %s of the stated speed.",
			prefixed(" of ", busiest.Host), human.ByteRate(busiest.Receiving), human.Percent(load)))
	}
	return cannotTell(needLinkSpeed, needDumps)
}

func loadOf(g *episode.Episode, link resources.Link) float64 {
	if g.Hints.LinkSpeed == 0 {
		return 0
	}
	return 8 * max(link.Receiving, link.Sending) / g.Hints.LinkSpeed
}

func detectLink(g *episode.Episode, link resources.Link, lagging []*lag.Track) Result {
	there := ownedOn(lagging, link.Host)
	load := loadOf(g, link)
	if len(there) == 0 || g.Hints.LinkSpeed > 0 && load < farBelow {
		return cannotTell()
	}
	threads := g.ThreadsOf(there)
	waiting := g.Starved(there)
	full := isFull(link, load)
	if !full && !isPlateau(g, link, there, waiting) {
		return cannotTell()
	}

	f := &Finding{Step: "The network link" + prefixed(" of ", link.Host) + " is full"}
	f.timeAsStanding(g, there)
	f.addTracks(there)
	host := cmp.Or(link.Host, human.List(f.Hosts), "the consumer's host")
	f.claimSharedHost(g, there)
	text := fmt.Sprintf("%s of %s receives %s", link.Interface, host, human.ByteRate(link.Receiving))
	if link.Flat {
		text = fmt.Sprintf("%s of %s stays flat at %s although there is a backlog to fetch", link.Interface, host, human.ByteRate(link.Receiving))
	}
	if load > 0 {
		text += ", which is " + human.Percent(load) + " of the stated link speed"
	}
	quotes := []cite.Quote{link.First, link.Last}
	if measured := load >= nearCapacity && len(g.Still) < len(lagging); waiting && !measured {
		// A plateau proves nothing without the waiting threads, so they are no second witness.
		_, idle := waitingInPoll(threads)
		quotes = []cite.Quote{link.First, idle, link.Last}
	}
	f.claim(provesIf(full || waiting), "Interface "+text+".", quotes...)
	if waiting {
		f.addThreads(threads)
		words, idle := waitingInPoll(threads)
		f.claim(supports, words, idle)
	}
	f.claimLag(g, there)
	f.Summary = fmt.Sprintf("The network link of %s is full at %s, so its consumers%s wait for data while lag builds up on %s. "+
		"The poll settings are not the problem.",
		host, human.ByteRate(link.Receiving), processCount(f.Processes), trackNames(there))
	if len(f.Processes) > 1 {
		f.advise(diagnosis.Mitigate, fmt.Sprintf("Move one of the %d processes on %s to a host with bandwidth to spare: %s.",
			len(f.Processes), host, strings.Join(lists.First(f.Processes, 3), " or ")))
	} else {
		f.advise(diagnosis.Mitigate, "Move the consumer on "+host+
			" to a host with bandwidth to spare, or add hosts so that it owns fewer partitions.")
	}
	f.advise(diagnosis.Prevent, "Place consumers by the traffic that they pull, and alert on each host's link. "+
		"Compression at the producer cuts that traffic.")
	return found(f, needLinkSpeed)
}

// isFull judges a link by the speed that was stated, or else advertised.
func isFull(link resources.Link, load float64) bool {
	advertised := link.AdvertisedSpeed.Value
	return load >= atCapacity || link.Flat && load >= nearCapacity || advertised > 0 && 8*link.Receiving >= atCapacity*advertised
}

// isPlateau judges a link of unknown speed by its flat traffic, on the one host that lags.
func isPlateau(g *episode.Episode, link resources.Link, lagging []*lag.Track, waiting bool) bool {
	others := lists.Filter(g.Links, func(other resources.Link) bool { return other.Host != link.Host })
	flat := lists.Filter(others, func(other resources.Link) bool { return other.Flat })
	// Others that are flat too follow a steady producer. This link is then at a limit only if none of them carries more.
	carriesMore := func(other resources.Link) bool { return other.Receiving > 1.25*link.Receiving }
	steadyProducer := len(flat) == len(others) && slices.ContainsFunc(others, carriesMore)
	standsOut := len(others) > 0 && len(flat) == 0
	return link.Flat && !steadyProducer && confinedToOneHost(g, lagging) && (waiting || standsOut)
}

func processCount(processes []string) string {
	if len(processes) < 2 {
		return ""
	}
	return " (" + human.Count(len(processes), "process") + ")"
}
