package gather

import (
	"cmp"
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/ingest/internal/bundle"
	"github.com/lagmortem/lagmortem/ingest/internal/packed"
	"github.com/lagmortem/lagmortem/ingest/internal/read/format"
	"github.com/lagmortem/lagmortem/ingest/internal/read/gc"
	"github.com/lagmortem/lagmortem/ingest/internal/read/logs"
	"github.com/lagmortem/lagmortem/ingest/internal/read/sections"
	"github.com/lagmortem/lagmortem/ingest/internal/read/transcript"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

const offsetLayout = "-07:00"

// foundLog is a log in a file that is held whole.
type foundLog struct {
	transcript.Piece
	reduced *logs.Reduced
}

// logIn reduces an output if it is a log, or has log records among what the formats read.
func logIn(out output) (foundLog, bool) {
	head := sections.HeadOf(out.Text)
	tail := out.Text.Tail(len(head))
	var isLog bool
	switch {
	case len(out.sections) == 0:
		// What uptime and many other commands print passes for a bare log.
		isLog = logs.Detect(head) && (out.Command == "" || logs.HasRecords(head) || saysSomething(head)) || hasTellingRecords(tail)
	case !slices.ContainsFunc(out.sections, isZooKeeper):
		isLog = hasTellingRecords(head) || tail != head && hasTellingRecords(tail)
	}
	if !isLog {
		return foundLog{}, false
	}
	reduced, err := logs.Reduce(out.Text.Reader())
	return foundLog{out.Piece, reduced}, err == nil
}

// isZooKeeper matches zkCli's output, whose log lines are its own and no consumer's.
func isZooKeeper(section sections.Section) bool { return section.Format.Kind == evidence.KindZooKeeper }

// hasTellingRecords asks for more than stamped lines, as GC logs and sar have those too.
func hasTellingRecords(text string) bool { return logs.HasRecords(text) && saysSomething(text) }

func saysSomething(text string) bool {
	reduced := logs.ReduceWhole(text)
	var set evidence.Set
	logs.Read(reduced, logs.ReadOptions{}, &set)
	namesThread := func(a evidence.Activity) bool { return a.Thread != "" }
	datedByLog := func(dump logs.Excerpt) bool { return dump.Rough && !dump.Time.IsZero() }
	return len(set.Events)+len(set.Settings) > 0 || slices.ContainsFunc(set.Activities, namesThread) || slices.ContainsFunc(reduced.Dumps, datedByLog)
}

// covers takes from an output the thread dumps and GC lines that the log holds already, and returns them.
func (l foundLog) covers(out *output) (covered []transcript.Piece) {
	hasDumps, hasPauses := len(l.reduced.Dumps) > 0, len(l.reduced.GC) > 0
	out.sections = slices.DeleteFunc(out.sections, func(section sections.Section) bool {
		held := hasDumps && section.Format.Kind == evidence.KindThreadDump || hasPauses && section.Format.Name == gc.Log.Name
		if held {
			covered = append(covered, section.Piece)
		}
		return held
	})
	return covered
}

// startsAsLog decides from the first pieces of a large file whether to stream it.
func (s *source) startsAsLog(pieces []transcript.Piece, formats []*format.Format) bool {
	last := pieces[len(pieces)-1].Text.String()
	var other string
	for i, piece := range pieces {
		if known := formats[i]; known != nil && known.Kind == evidence.KindThreadDump {
			return logs.HasRecords(piece.Text.String())
		} else if known != nil && known.Sift != nil {
			return false
		} else if known != nil {
			other = known.Name
		}
	}
	if other == "" {
		return logs.Detect(last) || logs.Detect(pieces[0].Text.String())
	}
	if !hasTellingRecords(last) {
		return false
	}
	if other != gc.Log.Name {
		s.warnings = append(s.warnings, "read as a log; to have its "+other+" read too, save that in a file of its own")
	}
	return true
}

func (g *Gatherer) addFoundLogs(s *source, found []foundLog, zoneKnown bool) {
	for _, log := range found {
		entry := s.entry(bundle.Log)
		entry.Host, entry.FirstLine, entry.Command = log.Host, log.FirstLine, log.Command
		if zoneKnown && entry.Zone == "" {
			entry.Zone = log.Stamp.At.In(log.Zone).Format(offsetLayout)
		}
		if log.Timing.From == transcript.FromDateLine && log.Command != "" {
			entry.Modified = log.Stamp.At
		}
		g.addLog(s, log.reduced, entry)
	}
}

func (g *Gatherer) addLog(s *source, reduced *logs.Reduced, entry bundle.Entry) {
	reference := cmp.Or(entry.Modified, s.modified())
	entry.Modified = time.Time{}
	if logs.NeedsReference(reduced) {
		entry.Modified = reference
	}
	added := g.add(s, entry)
	added.fromJVM = true
	if own := logs.OwnZone(reduced); own != nil {
		added.ownZone = time.Unix(0, 0).In(own).Format(offsetLayout)
	}
	g.logs.hold(len(g.entries)-1, reduced)
}

func (g *Gatherer) storeLog(reduced *logs.Reduced, entry *bundle.Entry) error {
	reduced.Redact(g.redactor.Text)
	data, err := reduced.Encode()
	entry.Data = packed.Of(data)
	return err
}
