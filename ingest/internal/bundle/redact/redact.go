// Package redact removes secrets from text. Every line keeps its number, and
// text that has been through it comes out of a second pass unchanged.
package redact

import (
	"iter"
	"regexp"
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/packed"
	"github.com/lagmortem/lagmortem/internal/parallel"
)

// mark stands where a secret was. It is a plain word in every format that we read.
const mark = "REDACTED"

// Redactor removes secrets and counts them. It is not safe for concurrent use.
type Redactor struct {
	Counts   map[string]int // by kind of secret
	patterns []*regexp.Regexp
}

// New returns a Redactor that also removes whatever the patterns match within a line.
func New(patterns []*regexp.Regexp) *Redactor {
	return &Redactor{Counts: map[string]int{}, patterns: patterns}
}

const (
	linesInBatch = 1 << 9  // enough work to be worth another core
	linesAhead   = 1 << 15 // bounds the memory of the search for hints
)

// Text returns text without its secrets.
func (r *Redactor) Text(text string) string {
	lines := strings.Split(text, "\n")
	if !r.redactLines(lines, len(lines)) {
		return text
	}
	return strings.Join(lines, "\n")
}

// Long is Text for a text that may be packed. A secret may run on to the end of the block after its own.
func (r *Redactor) Long(text packed.Text) packed.Text {
	blocks := text.Blocks()
	suspect := parallel.Map(blocks, func(block packed.Text) bool { return len(r.patterns) > 0 || hasHints.Of(block) })
	changed := false
	for i := range blocks {
		if !suspect[i] {
			continue
		}
		both := blocks[i:min(i+2, len(blocks))]
		lines := strings.Split(both[0].String(), "\n")
		own := len(lines)
		if len(both) > 1 {
			own--
			lines = append(lines[:own], strings.Split(both[1].String(), "\n")...)
		}
		if !r.redactLines(lines, own) {
			continue
		}
		cleaned := strings.Join(lines[:own], "\n")
		if len(both) > 1 {
			cleaned += "\n"
			both[1], suspect[i+1] = packed.Of(strings.Join(lines[own:], "\n")), true
		}
		both[0], changed = packed.Of(cleaned).Packed(), true
	}
	if !changed {
		return text
	}
	return packed.Join(blocks...)
}

// Prepare does, for a block that is at hand, what Long would otherwise unpack it for.
func Prepare(block packed.Text) { hasHints.Of(block) }

var hasHints = packed.NewSurvey(func(text string) bool {
	for line := range strings.SplitSeq(text, "\n") {
		if hintsOfLine(line) != 0 {
			return true
		}
	}
	return false
})

// redactLines removes the secrets that start in the first count lines, and reports whether there were any.
func (r *Redactor) redactLines(lines []string, count int) bool {
	before := r.total()
	for from := 0; from < count; from += linesAhead {
		// The search for hints is most of the work, and needs no order.
		searched := slices.Clone(lines[from:min(from+linesAhead, count)])
		for i, found := range parallel.MapBatches(searched, linesInBatch, hintsOfLine) {
			rest := lines[from+i:]
			if rest[0] != searched[i] { // a secret from above ran on into it
				found = hintsOfLine(rest[0])
			}
			if found != 0 {
				r.redactLine(rest, found)
			}
			for _, pattern := range r.patterns {
				rest[0] = r.removeMatches(rest[0], pattern)
			}
		}
	}
	return r.total() > before
}

func (r *Redactor) total() (sum int) {
	for _, count := range r.Counts {
		sum += count
	}
	return sum
}

// isFrame spares the bulk of a thread dump the search.
func isFrame(line string) bool {
	frame, ok := strings.CutPrefix(strings.TrimSpace(line), "at ")
	code := strings.TrimSuffix(frame, "Native Method)")
	return ok && strings.HasSuffix(frame, ")") && !strings.Contains(code, " ") && !strings.Contains(code, "=")
}

func hintsOfLine(line string) hints {
	if isFrame(line) {
		return 0
	}
	// The key of a request's header is in most DEBUG lines.
	before, after, _ := strings.Cut(line, "RequestHeader(apiKey=")
	return hintsIn(before) | hintsIn(after)
}

// redactLine cleans lines[0], and those of the following lines that continue a secret in it.
func (r *Redactor) redactLine(lines []string, found hints) {
	if found&keyWords != 0 {
		r.removeKeyBlock(lines)
	}
	if found&secretWords != 0 {
		r.removeList(lines)
	}
	if found&(secretWords|jaasWords) != 0 {
		r.removeSetting(lines)
	}
	if found&loginWords != 0 {
		r.removeJAASOptions(lines)
	}
	for _, rule := range rules {
		if found&rule.hints != 0 {
			lines[0] = r.removeGroups(lines[0], rule.pattern, rule.kind)
		}
	}
	if found&longWord != 0 {
		r.removeEncoded(lines)
	}
	if found&(atSign|escapedAt) != 0 {
		lines[0] = r.removeEmails(lines[0])
	}
	if found&likeIBAN != 0 {
		lines[0] = r.removeIBANs(lines[0])
	}
	if found&likeCard != 0 {
		lines[0] = r.removeCards(lines[0])
	}
}

// removeGroups replaces what the pattern's groups match.
func (r *Redactor) removeGroups(line string, pattern *regexp.Regexp, kind string) string {
	var kept strings.Builder
	from := 0
	for start, end := range secretsIn(line, pattern) {
		if start >= from {
			kept.WriteString(line[from:start] + mark)
			r.Counts[kind]++
		}
		from = max(from, end)
	}
	if from == 0 {
		return line
	}
	return kept.String() + line[from:]
}

// longestName is how much of a value's end is searched again for the name of the next secret.
const longestName = 64

// secretsIn yields the start and end of each group that holds a secret. They may
// overlap, as a value without quotes may end in another name: "auth: token = x".
func secretsIn(line string, pattern *regexp.Regexp) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		for at := 0; at < len(line); {
			match := pattern.FindStringSubmatchIndex(line[at:])
			if match == nil {
				return
			}
			first, next := at+match[0], at+match[1]
			for group := range slices.Chunk(match[2:], 2) {
				start, end := at+group[0], at+group[1]
				if group[0] < 0 || harmless.MatchString(line[start:end]) {
					continue
				}
				if start > first && !isQuote(line[start-1]) {
					next = max(start, end-longestName)
				}
				if !isKafkasOwn(line, first) && !yield(start, end) {
					return
				}
			}
			at = next
		}
	}
}

func isQuote(b byte) bool { return b == '"' || b == '\'' }

// isKafkasOwn spares what only looks like a secret's key: "group refresh-token: rebalancing", "RequestHeader(apiKey=FETCH".
func isKafkasOwn(line string, at int) bool {
	if strings.HasSuffix(line[:at], "RequestHeader(") {
		return true
	}
	const lookBack = len("partition ")
	return kafkaNoun.MatchString(line[max(0, at-lookBack):at]) && nameAndColon.MatchString(line[at:])
}

func (r *Redactor) removeMatches(line string, pattern *regexp.Regexp) string {
	return pattern.ReplaceAllStringFunc(line, func(match string) string {
		if strings.Contains(mark, match) {
			return match
		}
		r.Counts[custom]++
		return mark
	})
}
