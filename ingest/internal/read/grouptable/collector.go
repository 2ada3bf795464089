package grouptable

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/lagmortem/lagmortem/ingest/internal/read/cells"
	"github.com/lagmortem/lagmortem/ingest/internal/read/format"
	"github.com/lagmortem/lagmortem/ingest/internal/read/kafkaterm"
	"github.com/lagmortem/lagmortem/ingest/internal/read/zkid"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// collector sorts rows and notices into one snapshot for each group and table.
type collector struct {
	part      format.Part
	lines     []string
	group     string // from the command or a summary, for tables that name none
	zooKeeper bool
	times     []string // before each line, if they all have one

	header  evidence.Origin
	open    map[tableKey]*table
	summary *table // waits for the table below it
	tables  []*table
	notices []notice
}

// tableKey says which table a row is of. With a time column, rows may come in any order.
type tableKey struct{ group, time string }

func newCollector(part format.Part, lines, times []string) *collector {
	return &collector{
		part: part, lines: lines, times: times, open: map[tableKey]*table{},
		group: groupOfCommand(part), zooKeeper: strings.Contains(part.Command, "--zookeeper"),
	}
}

func (c *collector) started() bool { return len(c.tables) > 0 }

func (c *collector) startTable(index int, line string) {
	c.header = c.part.Origin(index, strings.TrimSpace(line))
	clear(c.open)
}

func (c *collector) addSummary(snapshot evidence.Snapshot) {
	c.group, c.summary = snapshot.Group, c.newTable(snapshot, offsetsView)
}

// spareTables are those of parts that have been read. A cluster's would otherwise leave as much garbage as evidence.
var spareTables = sync.Pool{New: func() any { return &table{} }}

func (c *collector) newTable(snapshot evidence.Snapshot, view view) *table {
	snapshot.Stamp = c.part.Stamp
	created := spareTables.Get().(*table)
	*created = table{Snapshot: snapshot, view: view}
	c.tables = append(c.tables, created)
	return created
}

var filtered = regexp.MustCompile(`\|\s*(?:[ef]?grep|head|tail|awk|sed)\b`)

// tableFor returns the table that a row belongs to, which it opens if need be.
func (c *collector) tableFor(header *layout, key tableKey, partition evidence.Maybe[evidence.Partition], index int, line string) *table {
	key.group = cmp.Or(key.group, c.group)
	target := c.open[key]
	// A partition that comes again is of a later run of the tool, whose header was filtered out.
	if target != nil && target.view != stateView && (!partition.Known || !target.hasRow(partition.Value)) {
		return target
	}
	belowHeader := target == nil && (key.time == "" || len(c.open) == 0)
	target = c.openTable(header, key.group, c.part.Origin(index, strings.TrimSpace(line)), belowHeader)
	if belowHeader && header.view == offsetsView && header.separator == cells.Blanks {
		target.reserve(linesLike(c.lines[index:]))
	}
	c.open[key], target.time = target, key.time
	return target
}

// addRow returns the row if it is a partition's.
func (c *collector) addRow(header *layout, values *row, index int, line string) *evidence.Row {
	group, partition := cmp.Or(values.text(colGroup), c.group), values.partition()
	origin := c.part.Origin(index, strings.TrimSpace(line))
	target := c.tableFor(header, tableKey{group, values[colTime]}, partition, index, line)
	switch {
	case header.view == stateView:
		target.Origin = origin
		target.State, _ = kafkaterm.State(values[colState])
		target.Assignor = values.text(colAssignor)
		count := values.number(colMemberCount)
		target.MemberCount = evidence.Maybe[int]{Value: int(count.Value), Known: count.Known}
	case header.view == membersView:
		target.addMember(values, origin)
	case !partition.Known:
		// Only tools that list every member print a row for an idle one.
		target.complete = !header.headerless
		target.addMember(values, origin)
	default:
		offsets := values.offsets(group)
		offsets.Line, offsets.Text = origin.Line, origin.Text
		target.Rows = append(target.Rows, offsets.Row())
		if !header.has(colHost) && (c.zooKeeper || offsets.ClientID == "" && zkid.Generated(offsets.Member)) {
			target.Protocol = evidence.ProtocolZooKeeper
		}
		return &target.Rows[len(target.Rows)-1]
	}
	return nil
}

func (c *collector) openTable(header *layout, group string, firstRow evidence.Origin, belowHeader bool) *table {
	if last := len(c.tables) - 1; last >= 0 && header.view == membersView && header.has(colTopic) && c.tables[last].view == offsetsView {
		// kafkactl's second table names the owners of the rows in its first.
		c.tables[last].ownersBelow = true
		return c.tables[last]
	}
	opened := c.summary
	if c.summary = nil; opened == nil || opened.Group != group || header.view != offsetsView {
		if belowHeader && !header.headerless {
			firstRow = c.header
		}
		opened = c.newTable(evidence.Snapshot{Origin: firstRow, Group: group}, header.view)
	}
	opened.complete = header.view == membersView && !filtered.MatchString(c.part.Command)
	opened.OwnersHidden = header.view == offsetsView && !slices.ContainsFunc([]column{colMember, colOwner, colHost, colClient}, header.has)
	return opened
}

func (c *collector) finish(result *format.Result) []evidence.Snapshot {
	c.placeNotices()
	slices.SortStableFunc(c.tables, func(a, b *table) int { return a.Line - b.Line })
	c.dateTables(result)
	snapshots := make([]evidence.Snapshot, 0, len(c.tables))
	for _, t := range c.tables {
		if t.ownersBelow {
			showOwners(&t.Snapshot)
			t.OwnersHidden = false
		}
		t.countMembers()
		if t.State == evidence.StateEmpty {
			t.MemberCount = evidence.Known(0)
		}
		snapshots = append(snapshots, t.Snapshot)
		spareTables.Put(t)
	}
	return snapshots
}

// dateTables keeps a time for the table that it was printed above. Later runs
// of the tool were taken at some later time, which must not yield a rate.
func (c *collector) dateTables(result *format.Result) {
	type run struct {
		group string
		view  view
	}
	seen, undated := make(map[run]bool, len(c.tables)), false
	clock := cells.Clock{Zone: c.part.Zone}
	for _, t := range c.tables {
		if c.times != nil {
			t.time = c.times[t.Line-c.part.FirstLine]
		}
		if t.time != "" {
			clock.Learn(t.time)
		}
	}
	for _, t := range c.tables {
		if t.time != "" {
			at, err := clock.Read(t.time)
			if err == nil {
				t.Stamp = evidence.Stamp{At: at}
				result.Cover(at)
				result.AssumedZone = clock.AssumedZone
				continue
			}
			result.Skip(c.part, t.Line-c.part.FirstLine, t.time, err.Error())
		}
		if seen[run{t.Group, t.view}] {
			t.Rough, undated = !t.At.IsZero(), true
		}
		seen[run{t.Group, t.view}] = true
	}
	if undated {
		result.Warn("a group is described several times with no time between, so no rate can be computed; run date before each")
	}
}
