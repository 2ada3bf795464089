package logs

import (
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/read/logs/layout"
	"github.com/lagmortem/lagmortem/ingest/internal/read/threaddump"
)

// ownText is a line's text as a dump would have it: without a logger's header, but with JSON as it is.
func ownText(line *layout.Line) string {
	if line.Headed && !line.Stamp.IsZero() && !strings.HasPrefix(line.Text, `{"header"`) {
		return line.Message
	}
	return strings.TrimSpace(line.Text)
}

func lifterOf(line *layout.Line) *threaddump.Lifter {
	return threaddump.LifterOf(lineAt(ownText(line), 0))
}

// liftLine reports whether the line belongs to a dump of Go, Python or Node.
func (r *reducer) liftLine(e *entry) bool {
	k, line := &r.dumps, &e.line
	text := ownText(line)
	if e.role != liftedStart && !k.open.prefixed {
		text = strings.TrimSpace(line.Text) // a time in it is the dump's own
	}
	if e.role == liftedStart {
		if r.records.wantsStack(e) {
			k.close()
			return false
		}
		lifter := lifterOf(line)
		id := strings.Clone(lifter.Identity(text))
		if d := k.open; d == nil || d.lifter != lifter || d.Stream != line.Stream || d.seen[id] || d.followedByAnother(text) {
			k.close()
			k.open = r.startDump(line)
			k.open.lifter, k.open.seen = lifter, map[string]bool{}
			k.open.text.WriteString(lifter.Lead(text))
		}
		k.open.seen[id] = true
	} else if d := k.open; d.Stream != line.Stream || text != "" && !d.lifter.Holds(text, strings.HasPrefix(line.Text, " ")) {
		if d.interrupted++; d.interrupted > maxInterruption {
			k.close()
		}
		return false
	} else if text == "" && d.interrupted > 0 {
		return false
	}
	k.open.write(text)
	if line.Text == "}" { // a report's last line
		k.close()
	}
	return true
}

// followedByAnother recognises the first goroutine of a later dump, whose id is new each time.
func (d *openDump) followedByAnother(text string) bool {
	return d.interrupted > 0 && strings.Contains(text, "[running")
}
