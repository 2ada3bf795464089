package cli

import (
	"fmt"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/lagmortem/lagmortem/ingest"
)

func parseLiveFlags(line string) (ingest.Live, error) {
	flags := pflag.NewFlagSet("ingest", pflag.ContinueOnError)
	live := addLiveFlags(flags)
	if err := flags.Parse(strings.Fields(line)); err != nil {
		return ingest.Live{}, err
	}
	return live.options()
}

func TestLiveFlags(t *testing.T) {
	t.Setenv(zookeeperAuthVariable, "ann:pw")
	live, err := parseLiveFlags("--bootstrap-server a:1,SSL://b:2 --zookeeper zk --group x,y --group z --pid 1 --pid 2,3 --interval 2")
	got := fmt.Sprint(live.BootstrapServers, live.Groups, live.PIDs, live.Duration, live.Interval, " ", live.ZooKeeperAuth)
	if want := "[a:1 b:2] [x,y z] [1 2 3] 1m0s 2s ann:pw"; err != nil || got != want {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
}

func TestLiveFlagsThatDoNotFit(t *testing.T) {
	for line, want := range map[string]string{
		"--bootstrap-server a:1":                             "name a group",
		"--bootstrap-server a --group g":                     "not HOST:PORT",
		"--bootstrap-server a:1 --group g --all-groups":      "not both",
		"--bootstrap-server a:1 --group g --kafka-version x": "not a Kafka version",
		"--zookeeper a/k,b/k --all-groups":                   "chroot goes once",
		"--group g":                                          "need --bootstrap-server",
		"--pid 0":                                            "positive",
		"--pid 1 --duration soon":                            "such as 30s",
		"--pid 1 --duration -1s":                             "negative",
		"--pid 1 --interval 1ms":                             "at least",
		"--pid 1 --duration 24h --interval 1s":               "limit",
	} {
		if _, err := parseLiveFlags(line); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: error = %v, want %q", line, err, want)
		}
	}
}
