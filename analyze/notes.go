package analyze

import (
	"fmt"
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/config"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/stacks"
	"github.com/lagmortem/lagmortem/internal/clients"
	"github.com/lagmortem/lagmortem/internal/human"
)

// notesOf states what was assumed, and what the figures leave out.
func notesOf(g *episode.Episode, j judgement) []string {
	notes := slices.Clone(g.Notes)
	if assumed := assumedLimits(g.Settings); len(assumed) > 0 && (len(g.Evictions) > 0 || j.remedy().SizesBatch()) {
		notes = append(notes, "No config was seen, so the client's defaults were assumed: "+human.List(assumed)+
			". --consumer-config gives the real values.")
	}
	if g.Incident != nil && len(g.Incident.Earlier) > 0 {
		last := g.Incident.Earlier[len(g.Incident.Earlier)-1]
		notes = append(notes, fmt.Sprintf("This is the latest incident. The evidence holds %s, the last from %s to %s UTC; --since "+
			"and --until pick one.",
			human.Count(len(g.Incident.Earlier), "earlier one"), last.From.UTC().Format(time.DateTime), last.To.UTC().Format(time.DateTime)))
	}
	if unknown := g.TracksWhere(func(t *lag.Track) bool { return !t.Last.Lag.Known }); len(unknown) > 0 && len(unknown) < len(g.Tracks) {
		notes = append(notes, "The total lag leaves out "+human.Count(len(unknown), "partition")+
			" whose lag is not known, as nothing was committed or no end offset was seen.")
	}
	if len(g.Abandoned) > 0 && j.cause() != diagnosis.Healthy {
		notes = append(notes, "The lag leaves out "+human.Count(len(g.Abandoned), "partition")+" of topics that no member reads.")
	}
	if slices.ContainsFunc(g.Threads, func(t *stacks.Thread) bool { return t.Guessed }) {
		notes = append(notes, "No frame or log line shows which threads are the consumers', so they were picked by name.")
	}
	return notes
}

// assumedLimits lists the defaults that stood in for the size of a batch and its limit, as far as the client has such settings.
func assumedLimits(s config.Settings) []string {
	var assumed []string
	for _, key := range []string{clients.MaxPollRecords, s.LimitKey()} {
		number := s.Numbers()[key]
		if value, known := s.Default(key); known && number.Assumed() && number.Value == value {
			assumed = append(assumed, fmt.Sprintf("%s=%d", s.Spelling(key), value))
		}
	}
	return assumed
}
