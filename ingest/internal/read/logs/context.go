package logs

import (
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/read/logs/layout"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

const (
	linesBefore, linesAfter = 5, 3
	maxContexts             = 20
	maxContextLine          = 500
)

// lookBack gives the few lines before the current one, across block borders.
type lookBack struct {
	block   string   // the current block, up to the current line
	earlier []string // the last lines of the blocks before
	buffer  [linesBefore]string
}

// lines is valid until the next call.
func (l *lookBack) lines() []string {
	at := len(l.buffer)
	for text := l.block; at > 0 && text != ""; {
		text = strings.TrimSuffix(text, "\n")
		start := strings.LastIndexByte(text, '\n') + 1
		at--
		l.buffer[at], text = cut(text[start:], maxJSONLine), text[:start]
	}
	taken := min(at, len(l.earlier))
	copy(l.buffer[at-taken:], l.earlier[len(l.earlier)-taken:])
	return l.buffer[at-taken:]
}

func (l *lookBack) endBlock(text string) {
	l.block = text
	last := slices.Clone(l.lines())
	for i := range last {
		last[i] = strings.Clone(last[i])
	}
	l.block, l.earlier = "", last
}

func isEviction(kind evidence.EventKind) bool {
	return kind == evidence.PollTimeout || kind == evidence.SessionExpired
}

// contextKeeper keeps the lines around the latest evictions, for people to read.
type contextKeeper struct {
	ring    [maxContexts]context
	started int
	wanted  int // lines that the newest still lacks
}

type context struct {
	line int
	text []byte
}

func (k *contextKeeper) start(number int, behind *lookBack, raw string) {
	if k.wanted > 0 {
		return
	}
	before := behind.lines()
	newest := &k.ring[k.started%maxContexts]
	newest.line, newest.text = number-len(before), newest.text[:0]
	k.started, k.wanted = k.started+1, len(before)+1+linesAfter
	for _, line := range before {
		k.add(line)
	}
	k.add(raw)
}

func (k *contextKeeper) add(raw string) {
	if k.wanted > 0 {
		newest := &k.ring[(k.started-1)%maxContexts]
		newest.text = append(append(newest.text, shorten(strings.TrimRight(raw, "\r"), maxContextLine)...), '\n')
		k.wanted--
	}
}

func (k *contextKeeper) excerpts() []Excerpt {
	var excerpts []Excerpt
	for i := max(k.started-maxContexts, 0); i < k.started; i++ {
		one := k.ring[i%maxContexts]
		excerpts = append(excerpts, Excerpt{Line: one.line, Text: unwrapped(string(one.text))})
	}
	return excerpts
}

// unwrapped takes off colours and a collector's escapes, which would hide a secret's name.
func unwrapped(text string) string {
	var parser layout.Parser
	var line layout.Line
	lines := strings.Split(text, "\n")
	for i, raw := range lines {
		if parser.Parse(raw, &line); !strings.HasSuffix(raw, line.Text) {
			lines[i] = line.Text
		}
	}
	return strings.Join(lines, "\n")
}
