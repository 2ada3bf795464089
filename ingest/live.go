package ingest

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"
	"time"

	"al.essio.dev/pkg/shellescape"

	"github.com/lagmortem/lagmortem/ingest/internal/live"
	"github.com/lagmortem/lagmortem/ingest/internal/live/kafka"
	"github.com/lagmortem/lagmortem/ingest/internal/live/pprof"
	"github.com/lagmortem/lagmortem/ingest/internal/live/zookeeper"
)

const (
	// Less would load brokers that may be struggling, and show nothing more.
	shortestInterval = 100 * time.Millisecond
	// Samples are held in memory until the bundle is written.
	mostSamples = 10_000
)

// Live says which running systems to sample. They are only read from. The zero
// value samples nothing.
type Live struct {
	BootstrapServers []string // "host:port"
	// Groups names the consumer groups to read, unless AllGroups is set.
	Groups    []string
	AllGroups bool
	// CommandConfig is the path of the client properties file that Kafka's tools take.
	CommandConfig string
	// KafkaVersion is needed only for brokers that can't be asked, such as "0.9.0.1".
	KafkaVersion string

	ZooKeeper     string // "zk1:2181,zk2:2181/chroot"
	ZooKeeperAuth string // "user:password", for the digest scheme

	// PIDs are consumer processes on this machine, which must run Linux.
	PIDs []int
	// SignalEmbeddedJVM allows the SIGQUIT that thread dumps need to a program that embeds a JVM, which that may end.
	SignalEmbeddedJVM bool
	// Pprof holds the addresses at which Go consumers serve net/http/pprof, such as "localhost:6060".
	Pprof []string

	Duration time.Duration // 0 takes one snapshot
	Interval time.Duration // between samples; 0 suits it to the duration

	// Progress, if set, is called about twice a second, never concurrently.
	Progress func(LiveProgress)
}

// LiveProgress says how far a capture has come.
type LiveProgress struct {
	Elapsed, Duration time.Duration
	Samples, Dumps    int
	// Problem is set once for each thing that fails while the capture goes on.
	Problem string
	// Done is set on the last call.
	Done bool
}

func (l Live) requested() bool { return l.readsGroups() || len(l.PIDs) > 0 || len(l.Pprof) > 0 }

func (l Live) readsGroups() bool { return len(l.BootstrapServers) > 0 || l.ZooKeeper != "" }

// validate checks that the options fit together. It opens no file or connection.
func (l Live) validate() error {
	namesGroups := len(l.Groups) > 0 || l.AllGroups
	switch {
	case l.readsGroups() && !namesGroups:
		return errors.New("name a group with --group, or give --all-groups")
	case len(l.Groups) > 0 && l.AllGroups:
		return errors.New("give --group or --all-groups, not both")
	case slices.Contains(l.Groups, ""):
		return errors.New("--group is empty")
	case !l.readsGroups() && (namesGroups || l.CommandConfig != "" || l.KafkaVersion != ""):
		return errors.New("--group, --all-groups, --command-config and --kafka-version need --bootstrap-server or --zookeeper")
	case l.ZooKeeper == "" && l.ZooKeeperAuth != "":
		return errors.New("--zookeeper-auth needs --zookeeper")
	case slices.ContainsFunc(l.PIDs, func(pid int) bool { return pid <= 0 }):
		return errors.New("--pid must be a positive number")
	case l.Duration < 0:
		return errors.New("--duration must not be negative")
	case l.Interval != 0 && l.Interval < shortestInterval:
		return fmt.Errorf("--interval must be at least %v", shortestInterval)
	case l.Interval != 0 && l.Duration/l.Interval > mostSamples:
		return fmt.Errorf("--duration and --interval make over %d samples, which is the limit", mostSamples)
	}
	return l.validateServers()
}

func (l Live) validateServers() error {
	for _, server := range l.BootstrapServers {
		host, port, _ := net.SplitHostPort(server)
		if _, err := strconv.ParseUint(port, 10, 16); err != nil || host == "" {
			return fmt.Errorf("--bootstrap-server %q is not HOST:PORT, such as kafka:9092", server)
		}
	}
	if _, err := kafka.NewConfig(l.KafkaVersion); err != nil {
		return fmt.Errorf("--kafka-version %w", err)
	}
	if _, err := l.pprofEndpoints(); err != nil {
		return err
	}
	if l.ZooKeeper == "" {
		return nil
	}
	_, err := zookeeper.Parse(l.ZooKeeper, l.ZooKeeperAuth)
	return err
}

func (l Live) pprofEndpoints() ([]pprof.Endpoint, error) {
	var endpoints []pprof.Endpoint
	for _, address := range l.Pprof {
		endpoint, err := pprof.Parse(address)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(endpoints, endpoint) {
			endpoints = append(endpoints, endpoint)
		}
	}
	return endpoints, nil
}

// capture samples until the window or the context ends.
func (l Live) capture(ctx context.Context) (live.Result, error) {
	options, err := l.sources()
	if err != nil {
		return live.Result{}, err
	}
	captured, err := live.Capture(ctx, options)
	captured.Flags = l.connectionFlags()
	return captured, err
}

func (l Live) sources() (live.Options, error) {
	endpoints, err := l.pprofEndpoints()
	if err != nil {
		return live.Options{}, err
	}
	options := live.Options{
		Bootstrap: l.BootstrapServers, Groups: slices.Compact(slices.Sorted(slices.Values(l.Groups))),
		CommandConfig: l.CommandConfig, KafkaVersion: l.KafkaVersion, ZooKeeper: l.ZooKeeper, ZooKeeperAuth: l.ZooKeeperAuth,
		PIDs: slices.Compact(slices.Sorted(slices.Values(l.PIDs))), Pprof: endpoints, Duration: l.Duration, Interval: l.Interval,
		SignalEmbeddedJVM: l.SignalEmbeddedJVM,
	}
	if l.Progress != nil {
		options.Progress = func(progress live.Progress) { l.Progress(LiveProgress(progress)) }
	}
	return options, nil
}

// connectionFlags are kept so that the commands in a report reach the cluster in the same way.
func (l Live) connectionFlags() string {
	var words []string
	for _, flag := range [][]string{
		{"--bootstrap-server", strings.Join(l.BootstrapServers, ",")}, {"--zookeeper", l.ZooKeeper}, {"--command-config", l.CommandConfig},
	} {
		if flag[1] != "" {
			words = append(words, flag...)
		}
	}
	return shellescape.QuoteCommand(words)
}
