// Package grouptable reads what command-line tools print about consumer groups
// and topics: Kafka's own from 0.8 to 4.x, rpk, kcl and kafkactl.
package grouptable

import (
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/read/cells"
	"github.com/lagmortem/lagmortem/ingest/internal/read/format"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// Describe reads the offsets, members and state views of a group.
var Describe = format.Format{
	Name: "group table", Kind: evidence.KindGroupTable, Detect: detectTables, Parse: parseTables, Independent: true,
}

func detectTables(text string) bool {
	lines, _ := cells.TimedLines(text)
	layouts, rows, others := bareLayouts(), 0, 0
	for i, line := range lines {
		if cells.Decoration(line) {
			continue
		}
		_, isNotice := parseNotice(line)
		if header, _ := headerAt(lines[i:]); header != nil || isNotice || toolFailure.MatchString(line) || startsSummary(lines[i:]) {
			return true
		}
		if bare, _ := bareRow(layouts, line); bare != nil {
			rows++
		} else {
			others++
		}
	}
	return rows > 0 && rows >= others
}

func parseTables(part format.Part, into *evidence.Set) (format.Result, error) {
	known := spareKnownRows.Get().(*knownRows)
	defer spareKnownRows.Put(known)
	return readTables(part, known, into)
}

func readTables(part format.Part, known *knownRows, into *evidence.Set) (format.Result, error) {
	lines, times := cells.TimedLines(part.Text)
	r := &reader{lines: lines, bare: bareLayouts(), tables: newCollector(part, lines, times), known: known}
	for index := 0; index < len(r.lines); {
		index += r.read(index)
	}
	if r.failure != "" {
		r.result.Warn("the tool reported: " + r.failure)
	}
	snapshots := r.tables.finish(&r.result)
	into.Events = append(into.Events, r.outages...)
	if len(snapshots) == 0 && len(r.outages) > 0 {
		r.result.Unit = "table"
		return r.result, nil
	}
	return store(snapshots, r.result, into)
}

func store(snapshots []evidence.Snapshot, result format.Result, into *evidence.Set) (format.Result, error) {
	if len(snapshots) == 0 {
		return result.Refuse("no rows")
	}
	tables, others := evidence.PackSnapshots(snapshots)
	for i := range others {
		detach(&others[i])
	}
	into.Take([]*evidence.Set{{Snapshots: others, ClusterTables: tables}})
	result.Records, result.Unit, result.Summary = len(snapshots), "table", format.DescribeGroups(snapshots)
	return result, nil
}

// detach copies a snapshot's words, each of which would keep the whole text alive.
func detach(s *evidence.Snapshot) {
	clone := func(texts ...*string) {
		for _, text := range texts {
			*text = strings.Clone(*text)
		}
	}
	clone(&s.Text, &s.Group, &s.Assignor)
	for i := range s.Members {
		m := &s.Members[i]
		clone(&m.ID, &m.ClientID, &m.InstanceID, &m.Address, &m.Text)
		for j := range m.Partitions {
			clone(&m.Partitions[j].Topic)
		}
	}
}
