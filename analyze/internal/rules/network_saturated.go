package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/facts"
	"github.com/lagmortem/lagmortem/internal/human"
)

var networkSaturated = Rule{
	Explanation: diagnosis.Explanation{
		Cause: diagnosis.NetworkSaturated,
		Title: "The host's network link is full",
		What:  "The consumers on one host need more data than its link can carry, so they wait for records while their partitions pile up.",
		How: "The lagging partitions share a host, its threads wait in poll, and its traffic is flat although it has a backlog. Traffic that is flat on every " +
			"host only shows a steady producer. An advertised link speed never rules it out; --link-speed states the real one, and confirms it.",
		Do:         "Move a process to another host, or give this one more bandwidth. Compression at the producer helps too. The poll settings are not the problem.",
		GivesWayTo: causes(diagnosis.FetchStarved),
	},
	Explains: causes(diagnosis.FetchStarved, diagnosis.UnderProvisioned, diagnosis.UnevenAssignment, diagnosis.TooFewPartitions, diagnosis.Stalled, diagnosis.RetentionLoss),
	Judge:    judgeNetworkSaturated,
}

const (
	// Shares of a stated link speed. Overheads and other traffic keep a full link well below 100%.
	nearCapacity = 0.5
	farBelow     = 0.3
	atCapacity   = 0.85
)

func troubledLinks(g *facts.Group) []facts.Link {
	hosts := g.TroubledHosts()
	return facts.Filter(g.Links, func(link facts.Link) bool { return facts.MayBeAmong(link.Host, hosts) })
}

func judgeNetworkSaturated(g *facts.Group) Outcome {
	lagging := g.TracksThat(facts.Growing, facts.Standing, facts.Rising, facts.Paused)
	if len(lagging) == 0 && g.Now() == facts.Unsure {
		lagging = g.Lagging()
	}
	if keptBusy(g) {
		return ruledOut("The consumer threads are busy in the handler, not waiting for data.")
	}
	links := troubledLinks(g)
	if len(links) == 0 || len(lagging) == 0 {
		return cannotTell(needNetwork, needOffsets)
	}
	for _, link := range links {
		if outcome := judgeLink(g, link, lagging); outcome.Finding != nil {
			return outcome
		}
	}
	busiest := slices.MaxFunc(links, func(a, b facts.Link) int { return cmp.Compare(a.Receiving, b.Receiving) })
	if load := loadOf(g, busiest); g.Hints.LinkSpeed > 0 && load < farBelow {
		return ruledOut(fmt.Sprintf("The link%s carries %s, %s of the stated speed.", prefixed(" of ", busiest.Host), human.ByteRate(busiest.Receiving), human.Percent(load)))
	}
	return cannotTell(needLinkSpeed, needDumps)
}

func loadOf(g *facts.Group, link facts.Link) float64 {
	if g.Hints.LinkSpeed == 0 {
		return 0
	}
	return 8 * max(link.Receiving, link.Sending) / g.Hints.LinkSpeed
}

func judgeLink(g *facts.Group, link facts.Link, lagging []*facts.Track) Outcome {
	there := facts.Filter(lagging, func(t *facts.Track) bool {
		return t.Owner.Host == "" || facts.MayBeAmong(link.Host, []string{t.Owner.Host})
	})
	load := loadOf(g, link)
	if len(there) == 0 || g.Hints.LinkSpeed > 0 && load < farBelow {
		return cannotTell()
	}
	threads := g.ThreadsOf(there)
	waiting := g.Starved(there)
	full := load >= atCapacity || link.Flat && load >= nearCapacity || link.AdvertisedSpeed.Value > 0 && 8*link.Receiving >= atCapacity*link.AdvertisedSpeed.Value
	others := facts.Filter(g.Links, func(other facts.Link) bool { return other.Host != link.Host })
	// Others that are flat too follow a steady producer. This link is then at a limit only if none of them carries more.
	steadyProducer := len(others) > 0 && !slices.ContainsFunc(others, func(o facts.Link) bool { return !o.Flat }) &&
		slices.ContainsFunc(others, func(o facts.Link) bool { return o.Receiving > 1.25*link.Receiving })
	plateau := link.Flat && !steadyProducer && confinedToOneHost(g, there) && (waiting || len(others) > 0 && !slices.ContainsFunc(others, func(o facts.Link) bool { return o.Flat }))
	if !full && !plateau {
		return cannotTell()
	}

	f := Finding{Confidence: likelyIf(full || waiting), Step: "The network link" + prefixed(" of ", link.Host) + " is full"}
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
	f.claim("Interface "+text+".", link.First, link.Last)
	if waiting {
		f.addThreads(threads)
		f.claim(waitingInPoll(threads))
	}
	f.claimLag(g, there)
	f.Summary = fmt.Sprintf("The network link of %s is full at %s, so its consumers%s wait for data while lag builds up on %s. The poll settings are not the problem.",
		host, human.ByteRate(link.Receiving), processCount(f.Processes), trackNames(there))
	if len(f.Processes) > 1 {
		f.advise(diagnosis.Mitigate, fmt.Sprintf("Move one of the %d processes on %s to a host with bandwidth to spare: %s.", len(f.Processes), host, strings.Join(f.Processes[:min(len(f.Processes), 3)], " or ")))
	} else {
		f.advise(diagnosis.Mitigate, "Move the consumer on "+host+" to a host with bandwidth to spare, or add hosts so that it owns fewer partitions.")
	}
	f.advise(diagnosis.Prevent, "Place consumers by the traffic that they pull, and alert on each host's link. Compression at the producer cuts that traffic.")
	if load >= nearCapacity && len(standingStill(g)) < len(lagging) {
		return f.corroborated()
	}
	return Outcome{Finding: &f, Needs: []Need{needLinkSpeed}}
}

func processCount(processes []string) string {
	if len(processes) < 2 {
		return ""
	}
	return " (" + human.Count(len(processes), "process") + ")"
}

// confinedToOneHost reports whether the tracks share a host while other hosts keep up.
func confinedToOneHost(g *facts.Group, tracks []*facts.Track) bool {
	hosts := facts.Distinct(tracks, func(t *facts.Track) string { return t.Owner.Host })
	return len(hosts) == 1 && slices.ContainsFunc(g.Tracks, func(t *facts.Track) bool {
		return t.Owner.Host != "" && t.Owner.Host != hosts[0] && (t.Now == facts.CaughtUp || t.Now == facts.Unsure && facts.StandOut*t.Last.Lag.Value < tracks[0].Last.Lag.Value)
	})
}

func (f *Finding) claimSharedHost(g *facts.Group, tracks []*facts.Track) {
	if !confinedToOneHost(g, tracks) {
		return
	}
	host := tracks[0].Owner.Host
	text := fmt.Sprintf("%d of the %d lagging partitions belong to %s", len(tracks), len(g.Lagging()), host)
	if len(tracks) >= len(g.Lagging()) {
		text = fmt.Sprintf("The lag is in %d of %s, and all of those belong to %s", len(tracks), human.Count(len(g.Tracks), "partition"), host)
	}
	if processes := facts.Distinct(tracks, func(t *facts.Track) string { return t.Owner.Process }); len(processes) > 1 {
		text += ", in processes " + human.List(processes)
	}
	f.claim(text+".", worst(g, tracks).Last.Quote())
}
