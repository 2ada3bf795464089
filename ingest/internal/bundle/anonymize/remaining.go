package anonymize

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/bundle"
	v2 "github.com/lagmortem/lagmortem/ingest/internal/bundle/v2"
	"github.com/lagmortem/lagmortem/ingest/internal/read/logs"
	"github.com/lagmortem/lagmortem/ingest/internal/read/parse"
)

var headings = map[kind]string{
	addressKind: "addresses", hostKind: "hosts and pods", groupKind: "groups", topicKind: "topics", clientKind: "client ids",
	domainKind: "domains", namespaceKind: "namespaces", imageKind: "images", rackKind: "racks",
	patternKind: "subscription patterns", clusterKind: "cluster ids",
}

var (
	spelledOut = regexp.MustCompile(`\b(?:` + strings.Join(slices.Sorted(maps.Values(prefixes)), "|") + `)-(?:[` + consonants + `][` + vowels + `]){4}`)
	// What is left of a name that held only stand-ins, numbers and a file's plain words.
	nothingLeft    = regexp.MustCompile(`^(?:[\W\d_]|consumer|log|txt|json|csv|out)*$`)
	standInAddress = regexp.MustCompile(`^(?:10\.|fd)`)
	numbers        = regexp.MustCompile(uuid + `|\d+`)
	// The first three words of a class's package, a Go module, or a source file that is no class.
	codeName = regexp.MustCompile(`\b((?:[a-z]\w*\.){1,2}[a-z]\w*)(?:\.[a-z]\w*)*\.[A-Z]|^((?:[\w.-]+/){1,2}[\w-]+)|([\w-]+\.(?:py|js|go)):\d`)
)

// Remaining lists by kind the names in a bundle that are no stand-ins, and what anonymizing never hides.
func Remaining(b *bundle.Bundle) (map[string][]string, error) {
	found, byHeading := names{}, map[string]map[string]bool{}
	anonymized := b.AnonymizedWith != ""
	note := func(heading, name string) {
		if name == "" || anonymized && nothingLeft.MatchString(spelledOut.ReplaceAllString(name, "")) && heading != headings[addressKind] {
			return
		}
		if byHeading[heading] == nil {
			byHeading[heading] = map[string]bool{}
		}
		byHeading[heading][name] = true
	}
	for _, entry := range b.Entries {
		set, err := parse.Entry(entry)
		if err != nil {
			return nil, err
		}
		stored := parse.StoredForm(entry, withoutRepeats(set.Unpacked()))
		found.findIn(stored)
		found.addHost(entry.Host)
		found.findInUnparsed(entry)
		note("files", entry.Origin)
		noteUnhidden(stored, note)
	}
	for _, failure := range b.Failed {
		found.addHost(failure.Host)
		note("files", failure.Origin)
	}
	for name, of := range found {
		if !anonymized || of != addressKind || !standInAddress.MatchString(name) {
			note(headings[of], name)
		}
	}
	remaining := map[string][]string{}
	for heading, listed := range byHeading {
		remaining[heading] = slices.Sorted(maps.Keys(listed))
	}
	return remaining, nil
}

// findInUnparsed searches the lines that a bundle keeps although no evidence quotes them.
func (n names) findInUnparsed(entry bundle.Entry) {
	searched := map[string]bool{}
	search := func(text string) string {
		for line := range strings.Lines(text) {
			// Rows that differ only in their offsets hold the same names.
			if words := strings.Join(slices.DeleteFunc(strings.Fields(line), isNumber), " "); !searched[words] {
				searched[words] = true
				n.findInText(words)
			}
		}
		return text
	}
	if entry.Form == bundle.Text || entry.Form == bundle.Settings {
		for _, block := range entry.Data.Blocks() {
			search(block.String())
		}
	} else if reduced, err := logs.Decode(entry.Data.String()); entry.Form == bundle.Log && err == nil {
		reduced.Redact(search)
	}
}

func noteUnhidden(stored *v2.Entry, note func(heading, name string)) {
	seen := map[string]bool{}
	inCode := func(text string) {
		for _, match := range codeName.FindAllStringSubmatch(text, -1) {
			if name := strings.Join(match[1:], ""); !reserved.MatchString(name + ".A") {
				note("code", name)
			}
		}
	}
	visit := func(holds v2.Text, text string) string {
		if seen[text] {
			return text
		}
		switch holds.(type) {
		case v2.ThreadName:
			seen[text] = true
			note("threads and processes", numbers.ReplaceAllString(text, "#"))
		case v2.Code:
			seen[text] = true
			inCode(text)
		}
		return text
	}
	stored.Rewrite(visit)
	for _, event := range stored.Events {
		visit(v2.Code(""), string(event.Detail))
	}
	for _, dump := range stored.Dumps {
		for _, thread := range dump.Threads {
			visit(v2.ThreadName(""), string(thread.Name))
		}
	}
	for _, sample := range stored.CPU {
		for _, task := range sample.Tasks {
			visit(v2.ThreadName(""), string(task.Name))
		}
	}
}
