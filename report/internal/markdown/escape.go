package markdown

import (
	"regexp"
	"strings"
)

var (
	// markup is what can begin inline markup. An underscore inside a word can't.
	markup = regexp.MustCompile("[\\\\`*\\[\\]<>|~&$]|\\b_+|_+\\b")
	// linkable is what trackers turn into a link, a mention or an emoji despite backslashes.
	linkable = regexp.MustCompile(`[\w.@#:/%+=?-]*(://|(?i:www)\.|@|#\w|:[a-z_]+:)[\w.@#:/%+=?-]*`)
	// blockStart is what would make a line a heading, a list or a rule.
	blockStart = regexp.MustCompile(`^(\d+[.)](\s|$)|[#+=-])`)
	backticks  = regexp.MustCompile("`+")
)

// escape makes one line read as itself wherever it stands.
func escape(text string) string {
	var escaped strings.Builder
	done := 0
	for _, match := range linkable.FindAllStringIndex(text, -1) {
		word := strings.TrimRight(text[match[0]:match[1]], ".?")
		escaped.WriteString(backslashed(text[done:match[0]]) + "`" + word + "`")
		done = match[0] + len(word)
	}
	escaped.WriteString(backslashed(text[done:]))
	return blockStart.ReplaceAllStringFunc(escaped.String(), func(start string) string {
		at := strings.IndexAny(start, ".)#+=-")
		return start[:at] + `\` + start[at:]
	})
}

func backslashed(text string) string {
	text = markup.ReplaceAllStringFunc(text, func(match string) string {
		return strings.Repeat(`\`+match[:1], len(match))
	})
	if strings.HasSuffix(text, "#") { // it would close a heading
		return text[:len(text)-1] + `\#`
	}
	return text
}

// code sets a name as code, unless it holds what would end the span or a table's cell.
func code(name string) string {
	if name == "" || strings.ContainsAny(name, "`|\\") {
		return escape(name)
	}
	return "`" + name + "`"
}

// fenced is a code block whose fence is longer than any inside it.
func fenced(language, text string) string {
	fence := "```"
	for _, run := range backticks.FindAllString(text, -1) {
		if len(run) >= len(fence) {
			fence = run + "`"
		}
	}
	if strings.Trim(language, "abcdefghijklmnopqrstuvwxyz") != "" {
		language = ""
	}
	return fence + language + "\n" + text + "\n" + fence
}
