// Package formats lists the readers of text evidence.
package formats

import (
	"github.com/lagmortem/lagmortem/ingest/internal/read/connectstatus"
	"github.com/lagmortem/lagmortem/ingest/internal/read/format"
	"github.com/lagmortem/lagmortem/ingest/internal/read/gc"
	"github.com/lagmortem/lagmortem/ingest/internal/read/grouptable"
	"github.com/lagmortem/lagmortem/ingest/internal/read/hosttools"
	"github.com/lagmortem/lagmortem/ingest/internal/read/kubernetes"
	"github.com/lagmortem/lagmortem/ingest/internal/read/laghistory"
	"github.com/lagmortem/lagmortem/ingest/internal/read/rdstats"
	"github.com/lagmortem/lagmortem/ingest/internal/read/settings"
	"github.com/lagmortem/lagmortem/ingest/internal/read/threaddump"
	"github.com/lagmortem/lagmortem/ingest/internal/read/zkcli"
)

// All is in the order in which to try them: the first to detect a part reads it.
var All = []format.Format{
	kubernetes.Objects,
	kubernetes.Description,
	kubernetes.Table,
	kubernetes.History,
	threaddump.JSON,
	threaddump.Javacore,
	threaddump.Text,
	threaddump.Goroutines,
	threaddump.GoProfile,
	threaddump.PySpy,
	threaddump.PySpyJSON,
	threaddump.Faulthandler,
	threaddump.NodeReport,
	zkcli.Transcript,
	grouptable.JSON,
	grouptable.Describe,
	grouptable.Topics,
	grouptable.TopicOffsets,
	grouptable.KcatTopics,
	grouptable.KcatJSON,
	grouptable.KcatOffsets,
	connectstatus.Status,
	rdstats.Statistics,
	gc.Jstat,
	gc.Log,
	hosttools.Top,
	hosttools.Sar,
	hosttools.Interfaces,
	hosttools.CPUStat,
	hosttools.Identity,
	laghistory.ContainerCPU,
	laghistory.Metrics,
	laghistory.Prometheus,
	laghistory.CloudWatch,
	laghistory.ConfluentCloud,
	laghistory.Datadog,
	laghistory.Burrow,
	laghistory.Page,
	laghistory.CSV,
	settings.File,
}

// OfCommand returns the format that only a command's name gives away, or nil.
// It is for output that no format detects.
func OfCommand(command string) *format.Format {
	for i := range All {
		if All[i].Command != nil && All[i].Command.MatchString(command) {
			return &All[i]
		}
	}
	return nil
}
