package threaddump

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

// Arthas's thread and dashboard commands print a table without stacks, and cut
// cells, the header's too, to the width of the terminal.
var (
	arthasHeader = regexp.MustCompile(`^ID\s+NAME\s+GROUP\s+PRIO\w*\s+STATE\s+%CPU\s`)
	arthasRow    = regexp.MustCompile(`^(-?\d+)\s+(.+?)\s+\S+\s+-?\d+\s+([A-Z_]+|-)\s+([\d.,]+)\s+(?:[\d.,]+\s+)?(\d+):([\d.,]+)\s`)
	arthasPrompt = regexp.MustCompile(`^\[arthas@(\d+)\]\$`)
)

func parseArthasRow(line string) *entry {
	match := arthasRow.FindStringSubmatch(line)
	if match == nil {
		return nil
	}
	thread := evidence.Thread{ID: integer(match[1]), Name: match[2]}
	if i := slices.IndexFunc(states, func(s evidence.ThreadState) bool { return strings.HasPrefix(string(s), match[3]) }); i >= 0 {
		thread.State = states[i]
	}
	thread.CPUShare = cpuShare(match[4])
	if thread.CPU = duration(match[6] + "s"); thread.CPU.Known {
		thread.CPU.Value += time.Duration(integer(match[5])) * time.Minute
	}
	return &entry{Thread: thread}
}

// readArthas takes in Arthas's own lines. Each command's output is a dump of its own.
func (r *textReader) readArthas(index int, line string) bool {
	if match := arthasPrompt.FindStringSubmatch(line); match != nil {
		r.pid, r.inDump, r.inTable, r.thread = int(integer(match[1])), false, false, nil
		return true
	}
	if arthasHeader.MatchString(line) {
		r.startDump(index, true)
		r.dump.NoLocks, r.inTable, r.inDump = true, true, false
		return true
	}
	if !r.inTable {
		return false
	}
	thread := parseArthasRow(line)
	if thread != nil {
		thread.Line = r.part.FirstLine + index
		r.add(thread)
	}
	return thread != nil
}
