package rules

import (
	"slices"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/membership"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/runtimes"
)

// Need is evidence that would settle a question.
type Need struct {
	Evidence, Command func(*episode.Episode) string
	// Met reports whether the evidence is there already, and so did not settle it.
	Met func(*episode.Episode) bool
	// Specific marks evidence that is only worth the effort once a symptom points to it.
	Specific bool
	// Fleeting marks evidence that can only be taken while the trouble lasts.
	Fleeting bool
}

// Wanted reports whether the evidence is absent, and can still be had.
func (n Need) Wanted(g *episode.Episode) bool { return !n.Met(g) && (!n.Fleeting || !isPast(g)) }

func isPast(g *episode.Episode) bool {
	return g.Incident != nil && g.Incident.Status != diagnosis.Ongoing
}

// processesAreGone reports whether every consumer that the logs show has ended, so that nothing is left to look into.
func processesAreGone(g *episode.Episode) bool {
	return len(g.Consumers) > 0 && !slices.ContainsFunc(g.Consumers, func(c *clientlog.Consumer) bool {
		return !slices.ContainsFunc(c.Events, func(e *clientlog.Event) bool { return e.EndedProcess && c.StartAfter(e.At).IsZero() })
	})
}

func mixesReplicas(g *episode.Episode) bool {
	return slices.ContainsFunc(g.History, func(e *clientlog.Event) bool { return e.Mixed })
}

func fixed(text string) func(*episode.Episode) string {
	return func(*episode.Episode) string { return text }
}

var (
	needLog = orFromLogPlatform(Need{
		Evidence: func(g *episode.Episode) string {
			if mixesReplicas(g) {
				return "each replica's log on its own"
			}
			if g.HasApplicationLog() {
				return "the Kafka client's own log lines, at INFO"
			}
			return "the consumers' log"
		},
		Command: fixed("lagmortem analyze EVIDENCE... /path/to/application/logs"),
		Met:     func(g *episode.Episode) bool { return len(g.Consumers) > 0 && !mixesReplicas(g) },
	})
	needOffsets = Need{
		Evidence: func(g *episode.Episode) string {
			switch {
			case isPast(g):
				return "the group's offsets for that time, from your monitoring"
			case g.HasOffsetSeries():
				return "a longer capture of the offsets"
			}
			return "offsets and members over time"
		},
		Command: func(g *episode.Episode) string {
			if isPast(g) {
				return historyCommand(g)
			}
			return captureCommand(g)
		},
		Met: func(g *episode.Episode) bool {
			undecided := g.Now() == lag.Unknown || g.Incident != nil && g.Incident.Tentative
			return g.HasOffsetSeries() && (isPast(g) || !undecided)
		},
	}
	needLongerWatch = Need{
		Fleeting: true,
		Evidence: fixed("a longer capture, to see whether the handler ever returns"),
		Command: func(g *episode.Episode) string {
			if !g.Settings.OnJVM() {
				return captureCommand(g) + " /path/to/application/logs"
			}
			return captureCommand(g) + " --pid " + pidOf(g.TroubledProcess()) + " /path/to/application/logs"
		},
		Met: func(g *episode.Episode) bool {
			noSuspect := len(g.Evictions) == 0 && len(g.Still) == 0
			return noSuspect || g.Worsening().Duration() >= captureTime(g) || processesAreGone(g)
		},
	}
	needMembers = Need{
		Fleeting: true,
		Specific: true,
		Evidence: fixed("the list of members, idle ones too"),
		Command:  func(g *episode.Episode) string { return groupsTool(g, "--describe --members") },
		Met: func(g *episode.Episode) bool {
			return slices.ContainsFunc(g.MemberSamples, func(c membership.Sample) bool { return c.Count.Value > 0 })
		},
	}
	needLiveCapture = Need{
		Fleeting: true,
		Specific: true,
		Evidence: fixed("log start and last stable offsets, from a live capture"),
		Command:  captureCommand,
		Met: func(g *episode.Episode) bool {
			return len(g.TracksWhere(func(t *lag.Track) bool { return t.Last.Detail().LastStable.Known })) > 0
		},
	}
	needDumps = Need{
		Fleeting: true,
		Evidence: func(g *episode.Episode) string { return onTroubledHost(g.Settings.Runtime().Dump.Text)(g) },
		Command:  func(g *episode.Episode) string { return runIn(g.TroubledProcess(), g.Settings.Runtime().Dump) },
		Met: func(g *episode.Episode) bool {
			taken := onTroubledHosts(g, g.Dumps, func(d *evidence.ThreadDump) string { return d.Host })
			return len(taken) >= 2 || processesAreGone(g)
		},
	}
	needGC = Need{
		Fleeting: true,
		Specific: true,
		Evidence: onTroubledHost("GC figures"),
		Command:  inTroubledProcess(runtimes.GCFigures),
		Met:      func(g *episode.Episode) bool { return len(troubledGC(g)) > 0 || !g.Settings.OnJVM() },
	}
	needCPU = Need{
		Fleeting: true,
		Specific: true,
		Evidence: onTroubledHost("CPU figures"),
		Command: inTroubledProcess(
			runtimes.Advice{Command: "top -b -d 5 -n 6", SaveAs: "top.txt"},
			runtimes.Advice{Command: "(cat /sys/fs/cgroup/cpu.stat || cat /sys/fs/cgroup/cpu/cpu.stat) 2>/dev/null", SaveAs: "cpu.stat"}),
		Met: func(g *episode.Episode) bool { return len(troubledCPU(g)) > 0 },
	}
	needNetwork = Need{
		Fleeting: true,
		Specific: true,
		Evidence: fixed("network counters of every consumer host"),
		Command:  fixed(`for i in 1 2 3 4 5 6 7; do date; ifconfig; sleep 10; done > "network-$(hostname).txt"`),
		Met:      func(g *episode.Episode) bool { return len(troubledLinks(g)) > 0 },
	}
	needLinkSpeed = Need{
		Specific: true,
		Evidence: fixed("what the host's network link can carry"),
		Command:  fixed("lagmortem analyze EVIDENCE... --link-speed 1Gbit"),
		Met:      func(g *episode.Episode) bool { return g.Hints.LinkSpeed > 0 || len(troubledLinks(g)) == 0 },
	}
	needLeaders = Need{
		Specific: true,
		Evidence: fixed("the partitions' leaders"),
		Command:  func(g *episode.Episode) string { return describeTopic(g, worst(g, g.Losing).Topic) },
		// A slow broker holds up a part of the partitions, and leaves their owners waiting in poll.
		Met: func(g *episode.Episode) bool {
			return len(g.Losing) == 0 || len(g.Losing) == len(g.Tracks) || keptBusy(g)
		},
	}
	needQuotas = Need{
		Specific: true,
		Evidence: fixed("the broker's quotas for clients and users"),
		Command:  quotaCommand,
		Met: func(g *episode.Episode) bool {
			// A quota slows a member that waits in poll, and stops none.
			return len(g.Losing) == 0 || len(g.Threads) > 0 && !g.Starved(g.Lagging)
		},
	}
)
