package grouptable

import (
	"regexp"
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/read/cells"
	"github.com/lagmortem/lagmortem/ingest/internal/read/format"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

type reader struct {
	lines  []string
	header *layout // nil above the first one
	// names are the words of that header, if it is on one line and aligned with spaces.
	names []string
	// repeated is the last line that repeated them.
	repeated string
	known    *knownRows
	bare     []*layout
	tables   *collector

	result  format.Result
	failure string // the first that the tool itself reported
	outages []evidence.Event
}

// read takes in what starts at a line, and returns how many lines that was.
func (r *reader) read(index int) int {
	line := r.lines[index]
	if cells.Decoration(line) {
		return 1
	}
	if r.header != nil && line != r.repeated {
		if r.readKnownRow(index) {
			return 1
		}
		if found, ok := r.header.exact(line); ok {
			return r.readExactRow(index, &found)
		}
	}
	if startsSummary(r.lines[index:]) {
		r.header, r.names = nil, nil
		return r.readSummary(index)
	}
	if r.repeatsHeader(index) {
		r.repeated = line
		r.tables.startTable(index, line)
		return 1
	}
	if header, length := headerAt(r.lines[index:]); header != nil {
		r.header, r.names, r.repeated = header, nil, ""
		r.known.use(header)
		if length == 1 && cells.Separator(line) == cells.Blanks {
			r.names = strings.Fields(line)
		}
		r.tables.startTable(index, line)
		return length
	}
	if !r.readMessage(index) {
		return r.readIrregular(index)
	}
	return 1
}

func (r *reader) readExactRow(index int, found *row) int {
	used, added := r.addRow(index, found, r.lines[index], r.lines[index+1:])
	if used == 0 && added != nil {
		r.known.learn(found, *added)
	}
	return 1 + used
}

func (r *reader) readKnownRow(index int) bool {
	read, group, found := r.known.find(r.lines[index], r.tables.part.FirstLine+index)
	if !found || index+1 < len(r.lines) && continuesClient(r.lines[index+1], read.Member(), read.ClientID()) {
		return false
	}
	target := r.tables.tableFor(r.header, tableKey{group: group}, evidence.Known(read.Partition()), index, r.lines[index])
	target.Rows = append(target.Rows, read)
	return true
}

// repeatsHeader spares working out the same layout for each group of --all-groups, whose headers differ only in their padding.
func (r *reader) repeatsHeader(index int) bool {
	line, below := r.lines[index], r.lines[index+1:]
	mayBeWrapped := len(below) > 0 && !hasDigit(below[0])
	if r.names == nil || mayBeWrapped {
		return false
	}
	return line == r.repeated || len(line) <= longestHeader && !strings.Contains(line, "\t") &&
		slices.Equal(r.names, cells.AppendWords(make([]string, 0, usualColumns), line))
}

func (r *reader) readMessage(index int) bool {
	line := r.lines[index]
	if found, ok := parseNotice(line); ok {
		found.origin = r.tables.part.Origin(index, strings.TrimSpace(line))
		r.tables.notices = append(r.tables.notices, found)
		return true
	}
	if toolFailure.MatchString(line) {
		if r.failure == "" {
			r.failure = format.Excerpt(qualifiedName.ReplaceAllString(strings.TrimPrefix(strings.TrimSpace(line), "Error: "), "$1"))
		}
		if unreachable.MatchString(line) {
			r.noteOutage(index)
		}
		return true
	}
	if strings.Contains(line, "Note: This will") {
		r.tables.zooKeeper = strings.Contains(line, "consumers that use ZooKeeper")
	}
	return chatter.MatchString(line)
}

var qualifiedName = regexp.MustCompile(`(?:[a-z]+\.)+(\w+Exception)`)

// noteOutage keeps a run of the tool that could not reach the cluster, so that
// the tables before it don't pass for the whole story.
func (r *reader) noteOutage(index int) {
	part := r.tables.part
	r.outages = append(r.outages, evidence.Event{
		Origin: part.Origin(index, strings.Clone(strings.TrimSpace(r.lines[index]))), Group: strings.Clone(r.tables.group),
		Kind: evidence.BrokerUnreachable, Client: evidence.Broker, Count: 1,
		At: part.Stamp.At, Last: part.Stamp.At, Rough: part.Stamp.Rough,
	})
}

// readIrregular reads a row that is wrapped, has blank cells or lacks a header.
func (r *reader) readIrregular(index int) int {
	line := r.lines[index]
	if r.header != nil {
		pieces := r.pieces(index + 1)
		if found, text, used := r.header.unwrap(line, pieces); used > 0 {
			more, _ := r.addRow(index, &found, text, r.lines[index+1+used:])
			return 1 + used + more
		}
		for used := range len(pieces) + 1 {
			text := strings.Join(r.lines[index:index+1+used], " ")
			if found, ok := r.header.approximate(text); ok && r.header.addsUp(&found) && (used == 0 || startsRow.MatchString(line)) {
				r.tables.addRow(r.header, &found, index, text)
				return 1 + used
			}
		}
	}
	if bare, found := bareRow(r.bare, line); bare != nil && r.header == nil {
		r.tables.addRow(bare, &found, index, line)
	} else if (r.header != nil || r.tables.started()) && hasDigit(line) {
		r.result.Skip(r.tables.part, index, line, whyUnread(line))
	}
	return 1
}

var scientific = regexp.MustCompile(`\d[Ee]\+\d`)

func whyUnread(line string) string {
	if scientific.MatchString(line) {
		return "a spreadsheet has rounded its numbers"
	}
	return "it does not fit the table's header"
}

// addRow also mends a client id that was wrapped, which leaves a row looking
// whole. It returns how many of the following lines it used.
func (r *reader) addRow(index int, found *row, text string, following []string) (used int, added *evidence.Row) {
	endsInClient := r.header.columns[len(r.header.columns)-1] == colClient
	if len(following) > 0 && endsInClient && continuesClient(following[0], found[colMember], found[colClient]) {
		rest := strings.TrimSpace(following[0])
		found[colClient] += rest
		text, used = text+rest, 1
	}
	return used, r.tables.addRow(r.header, found, index, text)
}

// continuesClient goes by the member id, which starts with the whole client id.
func continuesClient(line, member, client string) bool {
	rest := strings.TrimSpace(line)
	return rest != "" && len(rest) < len(member) && strings.HasPrefix(member, client+rest+"-")
}
