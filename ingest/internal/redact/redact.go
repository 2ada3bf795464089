// Package redact removes secrets from text. Every line keeps its number, and
// text that has been through it comes out of a second pass unchanged.
package redact

import (
	"regexp"
	"strings"
)

// Mark stands where a secret was. It is a plain word in every format that we read.
const Mark = "REDACTED"

// Redactor removes secrets and counts them. It is not safe for concurrent use.
type Redactor struct {
	Counts   map[string]int // by kind of secret
	patterns []*regexp.Regexp
}

// New returns a Redactor that also removes whatever the patterns match within a line.
func New(patterns []*regexp.Regexp) *Redactor {
	return &Redactor{Counts: map[string]int{}, patterns: patterns}
}

// Text returns text without its secrets.
func (r *Redactor) Text(text string) string {
	lines := strings.Split(text, "\n")
	before := r.total()
	for i, line := range lines {
		if !isFrame(line) {
			r.redactLine(lines[i:])
		}
		for _, pattern := range r.patterns {
			lines[i] = r.removeMatches(lines[i], pattern)
		}
	}
	if r.total() == before {
		return text
	}
	return strings.Join(lines, "\n")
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
	return ok && strings.HasSuffix(frame, ")") && !strings.ContainsAny(frame, "= ")
}

// redactLine cleans lines[0], and those of the following lines that continue a secret in it.
func (r *Redactor) redactLine(lines []string) {
	// The key of a request's header is in most DEBUG lines.
	before, after, _ := strings.Cut(lines[0], "RequestHeader(apiKey=")
	found := hintsIn(before) | hintsIn(after)
	if found&keyWords != 0 {
		r.removeKeyBlock(lines)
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
}

func (r *Redactor) removeGroups(line string, pattern *regexp.Regexp, kind string) string {
	var kept strings.Builder
	from := 0
	for _, match := range pattern.FindAllStringSubmatchIndex(line, -1) {
		if isKafkasOwn(line, match[0]) {
			continue
		}
		for group := 2; group < len(match); group += 2 {
			if start, end := match[group], match[group+1]; start >= 0 && !harmless.MatchString(line[start:end]) {
				kept.WriteString(line[from:start] + Mark)
				from = end
				r.Counts[kind]++
			}
		}
	}
	if from == 0 {
		return line
	}
	return kept.String() + line[from:]
}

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
		if strings.Contains(Mark, match) {
			return match
		}
		r.Counts[custom]++
		return Mark
	})
}
