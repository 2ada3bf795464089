package rules

import (
	"cmp"
	"fmt"
	"math"
	"strings"
	"time"

	"al.essio.dev/pkg/shellescape"

	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// Commands are printed for people to run, so every name from the evidence is quoted.

func groupArgument(g *episode.Episode) string {
	if g.Name == "" {
		return "--group GROUP"
	}
	if strings.HasPrefix(g.Name, "-") {
		return "--group=" + shellescape.Quote(g.Name)
	}
	return "--group " + shellescape.Quote(g.Name)
}

func groupsTool(g *episode.Episode, arguments string) string {
	return "kafka-consumer-groups.sh --bootstrap-server BROKER:9092 " + groupArgument(g) + " " + arguments
}

// captureCommand watches for long enough to see an evicted member come back,
// or, where none was evicted, several commits of the slowest clients.
func captureCommand(g *episode.Episode) string {
	watch := 3 * time.Minute
	if g.Settings.HasPollLimit() && (len(g.Evictions) > 0 || len(g.Frozen) > 0) {
		watch = min(max(3*g.Settings.PollInterval.Duration(), time.Minute), time.Hour)
	}
	source := "--bootstrap-server BROKER:9092"
	if g.Settings.Protocol == evidence.ProtocolZooKeeper {
		source = "--zookeeper HOST:2181/CHROOT"
	}
	return fmt.Sprintf("lagmortem ingest %s %s --duration %.0fm -o capture.zip", source, groupArgument(g), math.Ceil(watch.Minutes()))
}

// readCommand prints records without joining the group or committing.
func readCommand(partition evidence.Partition, offset, count int64) string {
	return fmt.Sprintf("kafka-console-consumer.sh --bootstrap-server BROKER:9092 --topic %s --partition %d --offset %d "+
		"--max-messages %d --property print.offset=true",
		shellescape.Quote(cmp.Or(partition.Topic, "TOPIC")), partition.Number, offset, count)
}

// moveCommand shows, as a dry run, how to put the group at an offset.
func moveCommand(g *episode.Episode, partition evidence.Partition, offset int64) string {
	target := shellescape.Quote(fmt.Sprintf("%s:%d", cmp.Or(partition.Topic, "TOPIC"), partition.Number))
	return groupsTool(g, fmt.Sprintf("--reset-offsets --topic %s --to-offset %d --dry-run", target, offset))
}
