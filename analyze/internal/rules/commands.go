package rules

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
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

// captureTime is long enough to see an evicted member come back or, where none was evicted, several commits of the slowest clients.
func captureTime(g *episode.Episode) time.Duration {
	if g.Settings.HasPollLimit() && len(g.Evictions)+len(g.Frozen) > 0 {
		return min(max(missedIntervals*g.Settings.PollInterval.Duration(), time.Minute), time.Hour)
	}
	return 3 * time.Minute
}

func captureCommand(g *episode.Episode) string {
	source := "--bootstrap-server BROKER:9092"
	if g.Settings.Protocol == evidence.ProtocolZooKeeper {
		source = "--zookeeper HOST:2181/CHROOT"
	}
	return fmt.Sprintf("lagmortem ingest %s %s --duration %.0fm -o capture.zip", source, groupArgument(g), math.Ceil(captureTime(g).Minutes()))
}

// readCommand prints records without joining the group or committing.
func readCommand(partition evidence.Partition, offset, count int64) string {
	return fmt.Sprintf("kafka-console-consumer.sh --bootstrap-server BROKER:9092 --topic %s --partition %d --offset %d "+
		"--max-messages %d --property print.offset=true",
		shellescape.Quote(cmp.Or(partition.Topic, "TOPIC")), partition.Number, offset, count)
}

// dryRunWarning goes with every moveCommand.
const dryRunWarning = "This is a dry run. --execute does it, and what is then skipped or handled twice can't be undone."

// moveCommand shows, as a dry run, how to put the group at some offsets.
func moveCommand(g *episode.Episode, offsets map[evidence.Partition]int64) string {
	partitions := slices.SortedFunc(maps.Keys(offsets), evidence.Partition.Compare)
	if len(partitions) == 1 {
		only := partitions[0]
		target := shellescape.Quote(fmt.Sprintf("%s:%d", cmp.Or(only.Topic, "TOPIC"), only.Number))
		return groupsTool(g, fmt.Sprintf("--reset-offsets --topic %s --to-offset %d --dry-run", target, offsets[only]))
	}
	var rows []string
	for _, partition := range partitions {
		rows = append(rows, fmt.Sprintf("%s,%d,%d", cmp.Or(partition.Topic, "TOPIC"), partition.Number, offsets[partition]))
	}
	return `printf '%s\n' ` + shellescape.QuoteCommand(rows) + " > lagmortem-offsets.csv && " +
		groupsTool(g, "--reset-offsets --from-file lagmortem-offsets.csv --dry-run")
}

func describeTopic(topic string) string {
	return "kafka-topics.sh --bootstrap-server BROKER:9092 --describe --topic " + shellescape.Quote(cmp.Or(topic, "TOPIC"))
}

// aclCommand lists the literal and the prefixed ACLs that apply to the group and to a topic.
func aclCommand(g *episode.Episode, topic string) string {
	return "kafka-acls.sh --bootstrap-server BROKER:9092 --list " + groupArgument(g) +
		" --topic " + shellescape.Quote(cmp.Or(topic, "TOPIC")) + " --resource-pattern-type match"
}

// quotaCommand makes three calls, as the tool lists the quotas of clients, of users and of a user's clients apart.
const (
	describeQuotas = "kafka-configs.sh --bootstrap-server BROKER:9092 --describe --entity-type "
	quotaCommand   = describeQuotas + "clients; " + describeQuotas + "users; " + describeQuotas + "users --entity-type clients"
)
