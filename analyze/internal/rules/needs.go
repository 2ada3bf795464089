package rules

import (
	"slices"

	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/membership"
	"github.com/lagmortem/lagmortem/analyze/internal/stacks"
	"github.com/lagmortem/lagmortem/internal/runtimes"
)

// Need is evidence that would settle a question.
type Need struct {
	Evidence string
	Command  func(*episode.Episode) string
	// Met reports whether the evidence is there already, and so did not settle it.
	Met func(*episode.Episode) bool
	// Specific marks evidence that is only worth the effort once a symptom points to it.
	Specific bool
}

var (
	needLog = Need{
		Evidence: "the consumers' log",
		Command:  func(*episode.Episode) string { return "lagmortem analyze EVIDENCE... /path/to/application/logs" },
		Met:      func(g *episode.Episode) bool { return len(g.Consumers) > 0 },
	}
	needOffsets = Need{
		Evidence: "offsets and members over time",
		Command:  captureCommand,
		Met: func(g *episode.Episode) bool {
			return g.HasOffsetSeries() && g.Now() != lag.Unknown && (g.Incident == nil || !g.Incident.Tentative)
		},
	}
	needLongerWatch = Need{
		Evidence: "a longer capture, to see whether the handler ever returns",
		Command: func(g *episode.Episode) string {
			if !g.Settings.OnJVM() {
				return captureCommand(g) + " /path/to/application/logs"
			}
			return captureCommand(g) + " --pid PID /path/to/application/logs"
		},
		Met: func(g *episode.Episode) bool {
			return len(g.Evictions) == 0 && len(g.Still) == 0
		},
	}
	needMembers = Need{
		Specific: true,
		Evidence: "the list of members, idle ones too",
		Command:  func(g *episode.Episode) string { return groupsTool(g, "--describe --members") },
		Met: func(g *episode.Episode) bool {
			return slices.ContainsFunc(g.MemberSamples, func(c membership.Sample) bool { return c.Count.Value > 0 })
		},
	}
	needLiveCapture = Need{
		Specific: true,
		Evidence: "log start and last stable offsets, from a live capture",
		Command:  captureCommand,
		Met: func(g *episode.Episode) bool {
			return len(g.TracksWhere(func(t *lag.Track) bool { return t.Last.Detail().LastStable.Known })) > 0
		},
	}
	needDumps = Need{
		Evidence: "thread dumps",
		Command:  func(*episode.Episode) string { return runtimes.JVM.Dump.Command },
		Met: func(g *episode.Episode) bool {
			watched := func(t *stacks.Thread) bool { return len(t.Stacks) >= 2 }
			return !g.Settings.OnJVM() || slices.ContainsFunc(g.ThreadsOf(g.Lagging), watched)
		},
	}
	needGC = Need{
		Specific: true,
		Evidence: "GC figures",
		Command:  func(*episode.Episode) string { return runtimes.GCCommand },
		Met:      func(g *episode.Episode) bool { return len(troubledGC(g)) > 0 || !g.Settings.OnJVM() },
	}
	needCPU = Need{
		Specific: true,
		Evidence: "CPU figures",
		Command: func(*episode.Episode) string {
			return "top -b -d 5 -n 6 > top.txt; cat /sys/fs/cgroup/cpu.stat > cpu.stat"
		},
		Met: func(g *episode.Episode) bool { return len(troubledCPU(g)) > 0 },
	}
	needNetwork = Need{
		Specific: true,
		Evidence: "network counters of every consumer host",
		Command: func(*episode.Episode) string {
			return `for i in 1 2 3 4 5 6 7; do date; ifconfig; sleep 10; done > "network-$(hostname).txt"`
		},
		Met: func(g *episode.Episode) bool { return len(troubledLinks(g)) > 0 },
	}
	needLinkSpeed = Need{
		Specific: true,
		Evidence: "what the host's network link can carry",
		Command:  func(*episode.Episode) string { return "lagmortem analyze EVIDENCE... --link-speed 1Gbit" },
		Met:      func(g *episode.Episode) bool { return g.Hints.LinkSpeed > 0 || len(troubledLinks(g)) == 0 },
	}
	needQuotas = Need{
		Specific: true,
		Evidence: "the broker's client quotas",
		Command: func(*episode.Episode) string {
			return "kafka-configs.sh --bootstrap-server BROKER:9092 --describe --entity-type clients"
		},
		Met: func(*episode.Episode) bool { return false },
	}
)
