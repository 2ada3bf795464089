package rules

import (
	"slices"

	"github.com/lagmortem/lagmortem/analyze/internal/facts"
	"github.com/lagmortem/lagmortem/internal/runtimes"
)

// Need is evidence that would settle a question.
type Need struct {
	Evidence string
	Command  func(*facts.Group) string
	// Met reports whether the evidence is there already, and so did not settle it.
	Met func(*facts.Group) bool
	// Specific marks evidence that is only worth the effort once a symptom points to it.
	Specific bool
}

var (
	needLog = Need{
		Evidence: "the consumers' log",
		Command:  func(*facts.Group) string { return "lagmortem analyze EVIDENCE... /path/to/application/logs" },
		Met:      func(g *facts.Group) bool { return len(g.Consumers) > 0 },
	}
	needOffsets = Need{
		Evidence: "offsets and members over time",
		Command:  captureCommand,
		Met: func(g *facts.Group) bool {
			return g.HasOffsetSeries() && g.Now() != facts.Unsure && (g.Episode == nil || !g.Episode.Tentative)
		},
	}
	needLongerWatch = Need{
		Evidence: "a longer capture, to see whether the handler ever returns",
		Command: func(g *facts.Group) string {
			if !g.Settings.OnJVM() {
				return captureCommand(g) + " /path/to/application/logs"
			}
			return captureCommand(g) + " --pid PID /path/to/application/logs"
		},
		Met: func(g *facts.Group) bool {
			return len(g.Evictions) == 0 && len(g.Still) == 0
		},
	}
	needMembers = Need{
		Specific: true,
		Evidence: "the list of members, idle ones too",
		Command:  func(g *facts.Group) string { return groupsTool(g, "--describe --members") },
		Met: func(g *facts.Group) bool {
			return slices.ContainsFunc(g.Censuses, func(c facts.Census) bool { return c.Count.Value > 0 })
		},
	}
	needLiveCapture = Need{
		Specific: true,
		Evidence: "log start and last stable offsets, from a live capture",
		Command:  captureCommand,
		Met: func(g *facts.Group) bool {
			return len(g.TracksWhere(func(t *facts.Track) bool { return t.Last.Detail().LastStable.Known })) > 0
		},
	}
	needDumps = Need{
		Evidence: "thread dumps",
		Command:  func(*facts.Group) string { return runtimes.JVM.Dump.Command },
		Met: func(g *facts.Group) bool {
			watched := func(t *facts.Thread) bool { return len(t.Sightings) >= 2 }
			return !g.Settings.OnJVM() || slices.ContainsFunc(g.ThreadsOf(g.Lagging), watched)
		},
	}
	needGC = Need{
		Specific: true,
		Evidence: "GC figures",
		Command:  func(*facts.Group) string { return runtimes.GCCommand },
		Met:      func(g *facts.Group) bool { return len(troubledGC(g)) > 0 || !g.Settings.OnJVM() },
	}
	needCPU = Need{
		Specific: true,
		Evidence: "CPU figures",
		Command:  func(*facts.Group) string { return "top -b -d 5 -n 6 > top.txt; cat /sys/fs/cgroup/cpu.stat > cpu.stat" },
		Met:      func(g *facts.Group) bool { return len(troubledCPU(g)) > 0 },
	}
	needNetwork = Need{
		Specific: true,
		Evidence: "network counters of every consumer host",
		Command: func(*facts.Group) string {
			return `for i in 1 2 3 4 5 6 7; do date; ifconfig; sleep 10; done > "network-$(hostname).txt"`
		},
		Met: func(g *facts.Group) bool { return len(troubledLinks(g)) > 0 },
	}
	needLinkSpeed = Need{
		Specific: true,
		Evidence: "what the host's network link can carry",
		Command:  func(*facts.Group) string { return "lagmortem analyze EVIDENCE... --link-speed 1Gbit" },
		Met:      func(g *facts.Group) bool { return g.Hints.LinkSpeed > 0 || len(troubledLinks(g)) == 0 },
	}
	needQuotas = Need{
		Specific: true,
		Evidence: "the broker's client quotas",
		Command: func(*facts.Group) string {
			return "kafka-configs.sh --bootstrap-server BROKER:9092 --describe --entity-type clients"
		},
		Met: func(*facts.Group) bool { return false },
	}
)
