package logs

import (
	"bytes"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/read/logs/layout"
)

// A Follower reduces a log that is still being written, and can say at any time what it has kept.
// The zero value is ready.
type Follower struct {
	r        *reducer
	block    block
	partial  []byte // the line that has not ended yet
	arrivals []arrival
}

// longestFollowed is where a line is cut, so that a file without line breaks can't take all memory.
const longestFollowed = 1 << 20

// Write takes the next bytes of the log, in UTF-8. It does not fail.
func (f *Follower) Write(data []byte) (int, error) {
	end := bytes.LastIndexByte(data, '\n') + 1
	if end > 0 {
		f.take(string(f.partial) + string(data[:end]))
		f.partial = nil
	}
	rest := data[end:]
	f.partial = append(f.partial, rest[:min(len(rest), longestFollowed-len(f.partial))]...)
	return len(data), nil
}

// EndFile ends a line that a rotated file left open.
func (f *Follower) EndFile() {
	if len(f.partial) > 0 {
		_, _ = f.Write([]byte("\n"))
	}
}

func (f *Follower) take(lines string) {
	if f.r == nil {
		f.r = newReducer(lines)
		f.r.pasted = false
	}
	f.block.text = lines
	f.block.search(f.r.marks.Load(), f.r.order)
	f.r.takeBlock(&f.block)
	if len(lines) >= defaultBlockSize/4 {
		f.block = block{} // a quiet log does not hold on to what its backlog took
	}
}

// Reduced returns what is kept now, or nil before the first line. It is valid until the next Write.
func (f *Follower) Reduced() *Reduced {
	if f.r == nil {
		return nil
	}
	return f.r.kept()
}

// LastWork returns the stamp of the last line that each consumer thread logged of its work.
// Other threads count as one, and only where they name an offset, as a pool's come and go.
func (f *Follower) LastWork() map[string]layout.Stamp {
	last := map[string]layout.Stamp{}
	note := func(who string, a *Activity) {
		if !a.To.IsZero() && a.To.Micros >= last[who].Micros {
			last[who] = a.To
		}
	}
	if f.r == nil {
		return last
	}
	for _, one := range f.r.activities.consumers.all {
		a := one.newest()
		note(strings.TrimSpace(a.Stream+" thread "+a.Thread), a)
	}
	for _, one := range f.r.activities.others.all {
		if a := one.newest(); a.LastOffset.Known {
			note(strings.TrimSpace(a.Stream+" the handler"), a)
		}
	}
	return last
}

// LastMembershipLine is the number of the last line that told of a join, an eviction or the like.
func (f *Follower) LastMembershipLine() (line int) {
	if f.r == nil {
		return 0
	}
	records := &f.r.records
	for _, one := range records.membership.all {
		line = max(line, one.newest().Line)
	}
	for i := range records.open {
		if records.open[i].store == records.membership {
			line = max(line, records.open[i].Line)
		}
	}
	return line
}
