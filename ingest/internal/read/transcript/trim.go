package transcript

import (
	"fmt"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/packed"
)

// TrimCommands cuts the command at every prompt, and in every header of watch, down to the parts that a reader uses,
// as anything may be typed. It takes a text and its Split. Every line keeps its number.
func TrimCommands(text packed.Text, split Transcript) packed.Text {
	var kept []packed.Text
	from, short, uses := 0, map[string]string{}, map[string]int{}
	for _, m := range split.commands {
		command, known := short[m.command]
		if !known {
			// Commands that differ stay apart, as the same one twice means that time has passed.
			command = neededOf(m.command)
			if uses[command]++; uses[command] > 1 {
				command = strings.TrimSpace(fmt.Sprintf("%s %s%d", strings.TrimRight(command, elided+" "), elided, uses[command]))
			}
			short[m.command] = command
		}
		if command != m.command {
			kept = append(kept, text.Slice(from, m.start), packed.Of(m.retyped(text.Slice(m.start, m.end).String(), command)))
			from = m.end
		}
	}
	if from == 0 {
		return text
	}
	return packed.Join(append(kept, text.Slice(from, text.Len()))...)
}

// retyped returns the mark's lines with another command.
func (m mark) retyped(lines, command string) string {
	end := lines[len(strings.TrimSuffix(lines, "\n")):]
	first, _ := cutLine(packed.Of(lines), 0)
	first = oddSpaces.Replace(first)
	typed, _ := parseMark(first)
	if m.kind == watchMark {
		every, rest, _ := strings.Cut(first, "s: ")
		return every + "s: " + command + strings.TrimPrefix(rest, typed.command) + strings.Repeat("\n", m.lines-1) + end
	}
	prompt := strings.TrimSuffix(first, typed.command)
	if m.doubtful {
		prompt = "$ " // only the command showed that this is a prompt
	}
	return prompt + strings.Repeat("\\\n", m.lines-1) + command + end
}
