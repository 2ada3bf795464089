package rules

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"al.essio.dev/pkg/shellescape"

	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/workloads"
	"github.com/lagmortem/lagmortem/internal/human"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

// The logs of pods that are gone can only be had from a log platform.

// An export reaches back far enough to show what was usual, and on far enough to show a recovery.
const exportBefore, exportAfter = 15 * time.Minute, 5 * time.Minute

// logExport is what to ask a log platform for. The zero value means that none would help, or none is likely to be there.
type logExport struct{ evidence, command string }

func logExportFor(g *episode.Episode) logExport {
	site, trouble := g.Pods.Site(), g.Span
	if g.Incident != nil {
		trouble = g.Incident.Span
	}
	if len(site.Workloads) == 0 || !trouble.Known() || site.Cloud == workloads.OtherCloud {
		return logExport{}
	}
	what := "the consumers' log"
	switch {
	case mixesReplicas(g):
		what = "each replica's log"
	case logsBeginLate(g, trouble.From):
		what += " from when the trouble began, at " + human.Clock(trouble.From)
	case len(g.Consumers) > 0, g.HasApplicationLog(), g.Pods.NeverRestarted(trouble.From):
		return logExport{}
	}
	window := exportWindow(trouble)
	if site.Cloud == workloads.AWS {
		return logExport{what + ", if CloudWatch has it (fill in CLUSTER)", awsLogsCommand(site, window)}
	}
	return logExport{what + ", if Loki has it", logcliCommand(site, window)}
}

func exportWindow(trouble timespan.Span) timespan.Span {
	wholeMinutes := timespan.Of(trouble.From.Truncate(time.Minute), trouble.To.Truncate(time.Minute).Add(time.Minute))
	return wholeMinutes.Widen(exportBefore, exportAfter)
}

// historyCommand fetches the lag of an incident that is over.
func historyCommand(g *episode.Episode) string {
	command := "lagmortem ingest EVIDENCE... --prometheus URL " + groupArgument(g)
	if window := exportWindow(g.Incident.Span); g.Incident.Known() {
		command += " --since " + window.From.UTC().Format(time.RFC3339) + " --until " + window.To.UTC().Format(time.RFC3339)
	}
	return command + " -o incident.zip"
}

// logsBeginLate reports whether there are logs, and all begin well after a time.
func logsBeginLate(g *episode.Episode, began time.Time) bool {
	const startUp = time.Minute // a rollout's trouble begins as the old pods leave, just before the new ones log
	return len(g.Consumers) > 0 && !slices.ContainsFunc(g.Consumers, func(c *clientlog.Consumer) bool {
		return !g.LogStart(c.Stream).After(began.Add(startUp))
	})
}

// logcliCommand overrides logcli's defaults: 30 lines, newest first, and no label that all lines share.
func logcliCommand(site workloads.Site, window timespan.Span) string {
	var pods []string
	for _, workload := range site.Workloads {
		pods = append(pods, regexp.QuoteMeta(workload)+"-.+")
	}
	query := fmt.Sprintf("pod=~%q", strings.Join(pods, "|"))
	if site.Namespace != "" {
		query = fmt.Sprintf("namespace=%q,%s", site.Namespace, query)
	}
	return fmt.Sprintf("logcli query %s --from=%s --to=%s --forward --limit=0 --include-label=pod --include-label=container "+
		"--output=jsonl > logs.jsonl", shellescape.Quote("{"+query+"}"),
		window.From.UTC().Format(time.RFC3339), window.To.UTC().Format(time.RFC3339))
}

// awsLogsCommand reads Container Insights' log group. The tool fetches every page, oldest first.
func awsLogsCommand(site workloads.Site, window timespan.Span) string {
	var pods []string
	for _, workload := range site.Workloads {
		pods = append(pods, fmt.Sprintf("$.kubernetes.pod_name = %q", workload+"-*"))
	}
	pattern := strings.Join(pods, " || ")
	if site.Namespace != "" {
		pattern = fmt.Sprintf("($.kubernetes.namespace_name = %q) && (%s)", site.Namespace, pattern)
	}
	return fmt.Sprintf("aws logs filter-log-events --log-group-name /aws/containerinsights/CLUSTER/application "+
		"--start-time %d --end-time %d --filter-pattern %s --output json > logs.json",
		window.From.UnixMilli(), window.To.UnixMilli(), shellescape.Quote("{ "+pattern+" }"))
}

// orFromLogPlatform asks for an export in place of the log, where the pods no longer have it.
func orFromLogPlatform(need Need) Need {
	either := need
	either.Evidence = func(g *episode.Episode) string { return cmp.Or(logExportFor(g).evidence, need.Evidence(g)) }
	either.Command = func(g *episode.Episode) string { return cmp.Or(logExportFor(g).command, need.Command(g)) }
	either.Met = func(g *episode.Episode) bool { return need.Met(g) && logExportFor(g) == logExport{} }
	return either
}
