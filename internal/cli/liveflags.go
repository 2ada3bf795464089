package cli

import (
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/lagmortem/lagmortem/ingest"
)

// zookeeperAuthVariable keeps the password out of the process list.
const zookeeperAuthVariable = "LAGMORTEM_ZOOKEEPER_AUTH"

// liveFlags are the flags that make ingest sample running systems.
type liveFlags struct {
	flags *pflag.FlagSet
	live  ingest.Live
}

func addLiveFlags(flags *pflag.FlagSet) *liveFlags {
	f := &liveFlags{flags: flags, live: ingest.Live{Duration: time.Minute}}
	flags.StringSliceVar(&f.live.BootstrapServers, "bootstrap-server", nil, "read groups and offsets from the brokers at `HOST:PORT`")
	flags.StringArrayVar(&f.live.Groups, "group", nil, "the consumer group's `NAME`; repeat it for several")
	flags.BoolVar(&f.live.AllGroups, "all-groups", false, "read every consumer group")
	flags.StringVar(&f.live.CommandConfig, "command-config", "", "TLS and SASL settings: the `FILE` that Kafka's tools take")
	flags.StringVar(&f.live.KafkaVersion, "kafka-version", "", "the brokers' `VERSION`, needed only before 0.10, or 1.0 with SASL")
	flags.StringVar(&f.live.ZooKeeper, "zookeeper", "", "read old-style groups from ZooKeeper at `HOST:PORT/chroot`")
	flags.StringVar(&f.live.ZooKeeperAuth, "zookeeper-auth", "", "digest `USER:PASSWORD`; or set "+zookeeperAuthVariable)
	flags.IntSliceVar(&f.live.PIDs, "pid", nil,
		"take host counters, and a JVM's or Python's stacks, from process `PID`; repeat it for several")
	flags.BoolVar(&f.live.SignalEmbeddedJVM, "signal-embedded-jvm", false,
		"dump a JVM that another program embeds; the SIGQUIT may end it")
	flags.StringArrayVar(&f.live.Pprof, "pprof", nil,
		"take a Go program's goroutines from its net/http/pprof `URL`; repeat it for several")
	flags.Var((*seconds)(&f.live.Duration), "duration", "sample for this `TIME`; 0 takes one snapshot")
	flags.Var((*seconds)(&f.live.Interval), "interval", "the `TIME` between samples (default 5s, or what suits the duration)")
	return f
}

// given reports whether any running system is to be sampled.
func (f *liveFlags) given() bool {
	return slices.ContainsFunc([]string{"bootstrap-server", "zookeeper", "pid", "pprof"}, f.flags.Changed)
}

// options returns what the flags ask for. An error is wrong usage.
func (f *liveFlags) options() (ingest.Live, error) {
	live := f.live
	live.BootstrapServers = nil
	for _, server := range f.live.BootstrapServers {
		// Addresses get pasted from listener settings: "SASL_SSL://kafka:9093".
		parts := strings.Split(strings.TrimSpace(server), "://")
		live.BootstrapServers = append(live.BootstrapServers, parts[len(parts)-1])
	}
	if live.ZooKeeper != "" && live.ZooKeeperAuth == "" {
		live.ZooKeeperAuth = os.Getenv(zookeeperAuthVariable)
	}
	return live, ingest.Options{Live: live}.Validate()
}
