package hosttools

import (
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/read/format"
)

// trimTop keeps of each task's command line only the program.
func trimTop(part format.Part, _ *format.Result) (string, error) {
	lines := strings.Split(part.Text, "\n")
	frames := readFrames(part, &format.Result{})
	for n, f := range frames {
		end := len(lines)
		if n+1 < len(frames) {
			end = frames[n+1].Line - part.FirstLine
		}
		for i := f.headerIndex + 1; f.header != nil && i < end; i++ {
			line := strings.TrimSpace(lines[i])
			row, isTask := f.rows[i]
			switch {
			case line == "":
			case isTask:
				lines[i] = strings.Replace(lines[i], line, row, 1)
			case looksLikeTask.MatchString(line):
				lines[i] = strings.Join(strings.Fields(line)[:2], " ") + " … …" // it still counts as not understood
			default:
				lines[i] = "…" // such as the rest of a command line that the terminal wrapped
			}
		}
	}
	return strings.Join(lines, "\n"), nil
}

// withoutArguments takes a row, the command in it, and the columns after that.
func withoutArguments(row, command string, after []string) string {
	words := strings.Fields(command)
	if len(words) < 2 {
		return row
	}
	startOf := func(words []string, end int) int {
		for _, word := range slices.Backward(words) {
			end = max(0, strings.LastIndex(row[:end], word))
		}
		return end
	}
	last := words[len(words)-1:]
	end := min(len(row), startOf(last, startOf(after, len(row)))+len(last[0]))
	return strings.TrimRight(row[:startOf(words[1:], end)], " ") + row[end:]
}
