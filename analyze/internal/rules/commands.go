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

// connection is the flags that reach the group's brokers, with placeholders in capitals for what the evidence does not show.
func connection(g *episode.Episode, configFlag string) string {
	cluster := g.ClusterAccess()
	flags := "--bootstrap-server " + shellescape.Quote(cmp.Or(strings.Join(cluster.Brokers, ","), "BROKER:9092"))
	if !cluster.Secured {
		return flags
	}
	path, inHome := strings.CutPrefix(cmp.Or(cluster.CommandConfig, "CLIENT_PROPERTIES"), "~/")
	if inHome {
		return flags + " " + configFlag + " ~/" + shellescape.Quote(path)
	}
	return flags + " " + configFlag + " " + shellescape.Quote(path)
}

// kafkaTool calls one of Kafka's admin tools, such as "topics".
func kafkaTool(g *episode.Episode, name, arguments string) string {
	return "kafka-" + name + ".sh " + connection(g, "--command-config") + " " + arguments
}

func groupsTool(g *episode.Episode, arguments string) string {
	return kafkaTool(g, "consumer-groups", groupArgument(g)+" "+arguments)
}

func topicArgument(topic string) string { return shellescape.Quote(cmp.Or(topic, "TOPIC")) }

// captureTime is long enough to see an evicted member come back or, where none was evicted, several commits of the slowest clients.
func captureTime(g *episode.Episode) time.Duration {
	if g.Settings.HasPollLimit() && len(g.Evictions)+len(g.Frozen) > 0 {
		return min(max(missedIntervals*g.Settings.PollInterval.Duration(), time.Minute), time.Hour)
	}
	return 3 * time.Minute
}

func captureCommand(g *episode.Episode) string {
	source := connection(g, "--command-config")
	if g.Settings.Protocol == evidence.ProtocolZooKeeper {
		source = "--zookeeper " + cmp.Or(g.ClusterAccess().ZooKeeper, "HOST:2181/CHROOT")
	}
	return fmt.Sprintf("lagmortem ingest %s %s --duration %.0fm -o capture.zip", source, groupArgument(g), math.Ceil(captureTime(g).Minutes()))
}

// readCommand prints records without joining the group or committing. Its flags are those that all versions of the tool take.
func readCommand(g *episode.Episode, partition evidence.Partition, offset, count int64) string {
	return fmt.Sprintf("kafka-console-consumer.sh %s --topic %s --partition %d --offset %d --max-messages %d --property print.offset=true",
		connection(g, "--consumer.config"), topicArgument(partition.Topic), partition.Number, offset, count)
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

func describeTopic(g *episode.Episode, topic string) string {
	return kafkaTool(g, "topics", "--describe --topic "+topicArgument(topic))
}

// aclCommand lists the literal and the prefixed ACLs that apply to the group and to a topic.
func aclCommand(g *episode.Episode, topic string) string {
	return kafkaTool(g, "acls", "--list "+groupArgument(g)+" --topic "+topicArgument(topic)+" --resource-pattern-type match")
}

// quotaCommand makes three calls, as the tool lists the quotas of clients, of users and of a user's clients apart.
func quotaCommand(g *episode.Episode) string {
	describe := kafkaTool(g, "configs", "--describe --entity-type ")
	return describe + "clients; " + describe + "users; " + describe + "users --entity-type clients"
}
