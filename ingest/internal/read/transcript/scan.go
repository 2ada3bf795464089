package transcript

import (
	"regexp"
	"strings"
	"sync"

	"github.com/lagmortem/lagmortem/ingest/internal/packed"
	"github.com/lagmortem/lagmortem/internal/parallel"
)

type markKind int

const (
	promptMark markKind = iota
	dateMark
	watchMark
	separatorMark // a code fence, or the "==> file <==" of head and tail
)

// mark is a line, or a command's several lines, that belongs to no output.
type mark struct {
	kind       markKind
	line       int // from 1
	lines      int
	start, end int // in the text; end is past the last line's end
	prompt
	read  reading
	dated bool
}

var (
	// Every 2.0s: ifconfig eth0        app-1: Fri Dec 25 08:22:26 2026
	watchHeader = regexp.MustCompile(`^Every [\d.,]+s: (.*?)\s+(?:([\w.-]+): )?` +
		`(\pL+\.? +\pL+\.? +\d+ +[\d:]{8} +\d{4}|\d{4}-\d\d-\d\d [\d:]{8})$`)
	// Newer versions of watch print the date as the locale does.
	localWatchHeader = regexp.MustCompile(`^Every [\d.,]+s: (.*?)\s+([\w.-]+): (.+)$`)
	separatorLine    = regexp.MustCompile("^(?:```\\w*|\\{(?:code|noformat)[^}]*\\}|==> .* <==|Script (?:started|done) on .*)$")
	// What a JVM prints under the time of its own dump.
	underDumpTime = regexp.MustCompile(`^(?:Full thread dump|\d+(?:\.\d+)*(?:-\w+)?\+\d+\S*$)`)
)

// cutLine returns the line at offset without the space around it, and where the next starts.
func cutLine(text packed.Text, offset int) (line string, next int) {
	line = text.Line(offset)
	return strings.TrimSpace(line), min(offset+len(line)+1, text.Len())
}

func scan(text packed.Text) []mark {
	var marks []mark
	// A bare number is a time only where `date +%s` may have printed it: not in JSON, nor as an offset from ZooKeeper.
	hasZooKeeper := sync.OnceValue(func() bool {
		return text.Any(func(block string) bool { return containsOneOf(block, "[zk: ", "WATCHER::") })
	})
	command := ""
	done := 0 // where the last mark ends
	for _, found := range candidatesIn(text) {
		line, next := cutLine(text, found.start)
		if found.start < done || found.kind == dateMark && startsDump(text, next) {
			continue
		}
		if found.read.epoch && isDigit(line[0]) {
			dateMayHaveRun := command == "" && !hasZooKeeper() || strings.Contains(command, "date")
			if !isDigit(text.Line(found.start)[0]) || !dateMayHaveRun {
				continue
			}
		}
		for strings.HasSuffix(found.command, `\`) && next < text.Len() && found.lines < mostCommandLines {
			line, next = cutLine(text, next)
			found.command = strings.TrimSuffix(found.command, `\`) + strings.TrimPrefix(line, "> ")
			found.lines++
		}
		if found.kind == promptMark {
			command = found.command
		}
		found.end, done = next, next
		marks = append(marks, found)
	}
	return marks
}

// candidates are the lines of one block that look like marks on their own.
type candidates struct {
	marks        []mark // placed within the block
	lines, bytes int
}

var candidatesOf = packed.NewSurvey(func(block string) (own candidates) {
	for line := range strings.Lines(block) {
		own.lines++
		if found, ok := parseMark(strings.TrimSpace(line)); ok {
			found.line, found.lines, found.start = own.lines, 1, own.bytes
			found.prompt = prompt{strings.Clone(found.host), strings.Clone(found.command), strings.Clone(found.clock), found.doubtful}
			found.read.zone = strings.Clone(found.read.zone)
			own.marks = append(own.marks, found)
		}
		own.bytes += len(line)
	}
	return own
})

// Prepare does, for a block that is at hand, what Split would otherwise unpack it for.
func Prepare(block packed.Text) { candidatesOf.Of(block) }

// candidatesIn searches several blocks of the text at once.
func candidatesIn(text packed.Text) []mark {
	var all []mark
	var above candidates
	for _, b := range parallel.Map(text.Blocks(), candidatesOf.Of) {
		for _, found := range b.marks {
			found.line, found.start = above.lines+found.line, above.bytes+found.start
			all = append(all, found)
		}
		above.lines, above.bytes = above.lines+b.lines, above.bytes+b.bytes
	}
	return all
}

// mostCommandLines keeps output whose lines end in a backslash from being taken for one endless command.
const mostCommandLines = 30

// startsDump reports whether the time above offset is a thread dump's own, which its reader needs.
func startsDump(text packed.Text, offset int) bool {
	line, _ := cutLine(text, offset)
	return underDumpTime.MatchString(oddSpaces.Replace(line))
}

var oddSpaces = strings.NewReplacer("\u00a0", " ", "\u202f", " ", "\t", " ")

// containsOneOf is much faster than strings.ContainsAny on long text.
func containsOneOf(text string, marks ...string) bool {
	for _, mark := range marks {
		if at := strings.IndexByte(text, mark[0]); at >= 0 && strings.Contains(text[at:], mark) {
			return true
		}
	}
	return false
}

func parseMark(line string) (mark, bool) {
	if line == "" || strings.HasPrefix(line, "at ") && !mayBeDate(line) { // a stack frame
		return mark{}, false
	}
	if containsOneOf(line, "\u00a0", "\u202f", "\t") {
		line = oddSpaces.Replace(line)
	}
	if strings.HasPrefix(line, "Every ") {
		return parseWatchHeader(line)
	}
	if strings.IndexByte("`{=S", line[0]) >= 0 && separatorLine.MatchString(line) {
		return mark{kind: separatorMark}, true
	}
	if typed, ok := parsePrompt(line); ok {
		found := mark{kind: promptMark, prompt: typed}
		found.read, found.dated = parseDateLine(typed.clock)
		return found, true
	}
	read, ok := parseDateLine(line)
	return mark{kind: dateMark, read: read, dated: true}, ok
}

func parseWatchHeader(line string) (mark, bool) {
	for _, header := range []*regexp.Regexp{watchHeader, localWatchHeader} {
		if match := header.FindStringSubmatch(line); match != nil {
			read, dated := parseDateLine(match[3])
			return mark{kind: watchMark, prompt: prompt{command: match[1], host: match[2]}, read: read, dated: dated}, true
		}
	}
	return mark{}, false
}
