package hosttools

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/read/cells"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// taskHeader says where the columns of top's or ps's table are.
type taskHeader struct {
	names           []string
	separator       rune
	id, share, name int // name is -1 if there is no such column
	threads         bool
	lifetime        bool // ps gives averages since each task started
}

var (
	columnName    = regexp.MustCompile(`^[%A-Z][A-Z_+%-]*$`)
	looksLikeTask = regexp.MustCompile(`^\d+\s+\S+\s+\S+\s+\S+`)
	priorityFlag  = regexp.MustCompile(`^[<N]$`)
)

func parseTaskHeader(line string) *taskHeader {
	const longest = 300 // wider than any terminal's header; spares long lines the work
	if len(line) > longest {
		return nil
	}
	if line = strings.ToUpper(line); !strings.Contains(line, "ID") {
		return nil
	}
	header := &taskHeader{separator: cells.AlignedSeparator(line)}
	header.names = slices.DeleteFunc(cells.Split(line, header.separator), func(name string) bool { return name == "" })
	if slices.ContainsFunc(header.names, func(name string) bool { return !columnName.MatchString(name) }) {
		return nil
	}
	header.id, header.share, header.name = header.find("LWP", "SPID", "TID"), header.find("%CPU", "C"), header.find("COMMAND", "CMD")
	if header.threads = header.id >= 0; !header.threads {
		header.id = header.find("PID")
	}
	header.lifetime = header.find("TIME+", "%VSZ") < 0
	if header.id < 0 || header.share < 0 {
		return nil
	}
	return header
}

// find returns the column of the first of the names that is there, or -1.
func (h *taskHeader) find(names ...string) int {
	for _, name := range names {
		if index := slices.Index(h.names, name); index >= 0 {
			return index
		}
	}
	return -1
}

func (f *frame) readTask(index int, line string) bool {
	header := f.header
	// BusyBox writes a task's priority apart from its state: "S N".
	row := slices.DeleteFunc(cells.Split(line, header.separator), priorityFlag.MatchString)
	if len(row) < len(header.names) {
		return false
	}
	id, hasID := cells.Int(row[header.id])
	percent, hasShare := cells.Float(strings.TrimSuffix(row[header.share], "%"))
	if !hasID || !hasShare {
		return header.threads && row[header.id] == "-" // the process's own row in ps -m
	}
	task := evidence.Task{ID: id, Share: percent / 100, Thread: f.threads || header.threads}
	f.rows[index] = line
	if header.name >= 0 {
		end := len(row) - (len(header.names) - 1 - header.name)
		task.Name = taskName(row[header.name:end], task.Thread)
		if command := strings.Join(row[header.name:end], " "); command != task.Name {
			f.rows[index] = withoutArguments(line, command, row[end:])
		}
	}
	sizes := ""
	if column := header.find("VIRT"); column >= 0 {
		sizes = row[column]
	}
	f.Tasks, f.sizes = append(f.Tasks, task), append(f.sizes, sizes)
	return true
}

// taskName keeps a thread's name, and of a command line, which may hold
// passwords, only the program.
func taskName(words []string, thread bool) string {
	const longestThreadName = 15 // that Linux keeps
	name := strings.Join(words, " ")
	if thread && len(name) <= longestThreadName {
		return strings.Clone(name)
	}
	program, _, _ := strings.Cut(name, " ")
	if strings.HasPrefix(program, "/") || strings.HasPrefix(program, ".") {
		program = path.Base(program)
	}
	return strings.Clone(program)
}
