// Package notes reads what people know of an incident, and adds it to a diagnosis.
package notes

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/internal/human"
	"github.com/lagmortem/lagmortem/internal/nearest"
)

// The limits are what an HTML report shows in full.
const (
	mostBytes      = 256 << 10
	mostEntries    = 40 // of events, of actions, and of a text's paragraphs
	mostCharacters = 4000
)

// Notes is a notes file.
type Notes struct {
	written diagnosis.Postmortem
	events  []event
	zone    *time.Location // of the times that name none
}

// Read takes times that name no zone to be in the given one. An error names its line.
func Read(r io.Reader, zone *time.Location) (*Notes, error) {
	root, err := document(r)
	if err != nil {
		return nil, err
	}
	n := &Notes{zone: zone}
	return n, fields{
		"title": text(&n.written.Title), "ticket": text(&n.written.Ticket), "severity": text(&n.written.Severity),
		"summary": paragraphs(&n.written.Summary), "impact": paragraphs(&n.written.Impact),
		"events": list(n.readEvent), "actions": list(n.readAction),
	}.read(root)
}

var fence = regexp.MustCompile("(?m)^```\\w*")

func document(r io.Reader) (*yaml.Node, error) {
	content, err := io.ReadAll(io.LimitReader(r, mostBytes+1))
	if err != nil {
		return nil, err
	}
	if len(content) > mostBytes {
		return nil, fmt.Errorf("it is over %d KiB, too long for notes", mostBytes>>10)
	}
	if utf8.Valid(content) { // as pasted from a chat or a wiki: in a code fence, with no-break spaces
		content = bytes.ReplaceAll(fence.ReplaceAll(content, nil), []byte("\u00a0"), []byte(" "))
	}
	var first, second yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(content))
	if err := decoder.Decode(&first); errors.Is(err, io.EOF) {
		return nil, errors.New("it is empty; it can have title, ticket, severity, summary, impact, events and actions")
	} else if err != nil {
		return nil, notYAML(err)
	}
	if err := decoder.Decode(&second); err != nil && !errors.Is(err, io.EOF) {
		return nil, notYAML(err)
	} else if err == nil && second.Content[0].Tag != "!!null" {
		return nil, errorAt(&second, "a second document begins here; remove the ---")
	}
	return first.Content[0], nil
}

func notYAML(err error) error {
	problem := strings.TrimPrefix(err.Error(), "yaml: ")
	if strings.Contains(problem, "UTF-") {
		return fmt.Errorf("%s; save it as UTF-8", problem)
	}
	return fmt.Errorf(`%s; indent with spaces, and put quotes round text that holds ": " or begins with a sign`, problem)
}

func errorAt(node *yaml.Node, format string, values ...any) error {
	return fmt.Errorf("line %d: %s", node.Line, fmt.Sprintf(format, values...))
}

func (n *Notes) readEvent(node *yaml.Node) error {
	var e event
	var at, kind string
	if err := (fields{"at": text(&at), "text": text(&e.text), "kind": text(&kind)}).read(node); err != nil {
		return err
	}
	if at == "" || e.text == "" {
		return errorAt(node, "an event needs both at and text")
	}
	if e.kind = milestone(strings.ToLower(kind)); kind != "" && !slices.Contains(milestones, e.kind) {
		return errorAt(node, "an event's kind is detected, mitigated or resolved, not %q", kind)
	}
	var understood bool
	if e.when, understood = parseTime(at, n.zone); !understood {
		return errorAt(node, "%q is not a time such as 09:30, 2026-03-14 09:30 or 2026-03-14T09:30:00+01:00", at)
	}
	n.events = append(n.events, e)
	return nil
}

func (n *Notes) readAction(node *yaml.Node) error {
	var a diagnosis.FollowUp
	if err := (fields{"text": text(&a.Text), "owner": text(&a.Owner), "due": text(&a.Due)}).read(node); err != nil {
		return err
	}
	if a.Text == "" {
		return errorAt(node, "an action needs a text")
	}
	n.written.Actions = append(n.written.Actions, a)
	return nil
}

// A reader takes the value of a key.
type reader func(key string, value *yaml.Node) error

// fields has the keys that a mapping may hold.
type fields map[string]reader

// swallowed is a comment that was surely meant as text, as in "ticket: #123".
var swallowed = regexp.MustCompile(`^#[^\s#]`)

func (f fields) read(node *yaml.Node) error {
	known := slices.Sorted(maps.Keys(f))
	if node.Kind != yaml.MappingNode {
		return errorAt(node, "expected lines of key: value, with the keys %s", strings.Join(known, ", "))
	}
	seen := map[string]int{}
	for pair := range slices.Chunk(node.Content, 2) {
		key, value := pair[0], pair[1]
		name := strings.ToLower(key.Value)
		switch {
		case f[name] == nil:
			if meant, near := nearest.Name(name, known); near {
				return errorAt(key, "unknown key %q; did you mean %s?", key.Value, meant)
			}
			return errorAt(key, "unknown key %q; the keys here are %s", key.Value, strings.Join(known, ", "))
		case seen[name] > 0:
			return errorAt(key, "%s is already given on line %d", name, seen[name])
		case swallowed.MatchString(key.LineComment), value.Style == 0 && swallowed.MatchString(value.LineComment):
			return errorAt(key, "YAML takes what follows a # for a comment; put the %s in quotes", name)
		}
		seen[name] = key.Line
		if value.Alias != nil {
			value = value.Alias
		}
		if value.Tag == "!!null" {
			continue
		}
		if err := f[name](name, value); err != nil {
			return err
		}
	}
	return nil
}

// text keeps a value as it was typed: severity 1.0 is no number, and a due date no timestamp.
func text(into *string) reader {
	return func(key string, value *yaml.Node) error {
		if value.Kind != yaml.ScalarNode || value.Style&yaml.TaggedStyle != 0 {
			return errorAt(value, "%s must be text; put it in quotes", key)
		}
		if *into = strings.TrimSpace(value.Value); len([]rune(*into)) > mostCharacters {
			return errorAt(value, "%s is over %s characters", key, human.Number(mostCharacters))
		}
		return nil
	}
}

// listItem begins a line that stays a line of its own.
var listItem = regexp.MustCompile(`\n[ \t]*([-*•]|\d+\.) `)

func paragraphs(into *[]string) reader {
	return func(key string, value *yaml.Node) error {
		var whole string
		if err := text(&whole)(key, value); err != nil {
			return err
		}
		between := "\n" // YAML has joined the lines of each paragraph, except under a "|"
		if value.Style == yaml.LiteralStyle {
			whole, between = listItem.ReplaceAllString(whole, "\n$0"), "\n\n"
		}
		for paragraph := range strings.SplitSeq(whole, between) {
			if paragraph = strings.TrimSpace(paragraph); paragraph != "" {
				*into = append(*into, paragraph)
			}
		}
		if len(*into) > mostEntries {
			return errorAt(value, "%s has over %d paragraphs", key, mostEntries)
		}
		return nil
	}
}

func list(readEntry func(*yaml.Node) error) reader {
	return func(key string, value *yaml.Node) error {
		if value.Kind != yaml.SequenceNode {
			return errorAt(value, `%s must be a list: begin each entry with "- "`, key)
		}
		if len(value.Content) > mostEntries {
			return errorAt(value.Content[mostEntries], "a report takes at most %d %s", mostEntries, key)
		}
		for _, entry := range value.Content {
			if err := readEntry(entry); err != nil {
				return err
			}
		}
		return nil
	}
}
