// Package anonymize replaces the names in a bundle with stand-ins.
//
// It works on parsed evidence, never on raw text: a name can't hide in a line
// that no parser understood, and replacing one can't change how a line is read.
package anonymize

import (
	"iter"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/bundle"
	v2 "github.com/lagmortem/lagmortem/ingest/internal/bundle/v2"
	"github.com/lagmortem/lagmortem/ingest/internal/packed"
	"github.com/lagmortem/lagmortem/ingest/internal/read/parse"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

const statement = "The names of hosts, pods, groups, topics, clients and files are stand-ins, " +
	"and the application's own log text was left out."

// Bundle returns an anonymized copy of b, and a function that replaces the same names in other text.
// The copy's entries have Produce in place of Data.
func Bundle(b *bundle.Bundle, key *Key) (*bundle.Bundle, func(string) string, error) {
	sets, distinct := make([]*evidence.Set, len(b.Entries)), make([]*v2.Entry, len(b.Entries))
	found := names{}
	var fields []string
	for i, entry := range b.Entries {
		set, err := parseWithoutApplicationText(entry)
		if err != nil {
			return nil, nil, err
		}
		sets[i] = set.Unpacked()
		distinct[i] = parse.StoredForm(entry, withoutRepeats(sets[i]))
		found.addHost(entry.Host)
		fields = append(fields, found.findIn(distinct[i])...)
	}
	for _, failure := range b.Failed {
		found.addHost(failure.Host)
	}
	r := newReplacer(key, found)
	r.learnCutThreads(distinct, slices.Sorted(maps.Keys(found)))
	r.learnFields(fields)
	ranks := ranksOf(distinct)

	result := &bundle.Bundle{Hints: b.Hints, Redacted: b.Redacted, AnonymizedWith: key.fingerprint(), LeftOut: leftOut(b, r)}
	for i, entry := range b.Entries {
		renamed := bundle.Entry{Origin: r.fileName(entry.Origin), Host: r.field(entry.Host), FirstLine: entry.FirstLine}
		if renamed.Rank = i + 1; i > 0 && entry.Origin == b.Entries[i-1].Origin {
			renamed.Rank = result.Entries[i-1].Rank
		}
		if entry.Command != "" {
			renamed.Command = r.fileName(strings.ReplaceAll(entry.Command, "/", " "))
		}
		parse.Store(&renamed, packed.Text{}, sets[i].Sources)
		renamed.Produce = parse.Encoding(entry, sets[i], func(part *v2.Entry) {
			for member := range unrankedIn(part) {
				member.Rank = ranks[member.ID]
			}
			r.replaceIn(part)
		})
		result.Entries = append(result.Entries, renamed)
	}
	for _, failure := range b.Failed {
		result.Failed = append(result.Failed, bundle.Failure{
			Origin: r.fileName(failure.Origin), Kind: failure.Kind, Host: r.field(failure.Host),
			Reason: "not read; the reason was left out, as it may hold names",
		})
	}
	return result, r.field, nil
}

// leftOut keeps what is said of thinning. Other sentences name files that are not in the bundle.
func leftOut(b *bundle.Bundle, r *replacer) []string {
	files := newReplacer(r.key, nil)
	for _, entry := range b.Entries {
		files.add(entry.Origin, r.fileName(entry.Origin))
	}
	sentences := []string{statement}
	for _, sentence := range b.LeftOut {
		if strings.HasPrefix(sentence, bundle.ThinnedSentence) {
			sentences = append(sentences, files.text(sentence))
		}
	}
	return sentences
}

func (r *replacer) learnCutThreads(entries []*v2.Entry, found []string) {
	seen := map[v2.ThreadName]bool{}
	learn := func(thread v2.ThreadName) {
		if !seen[thread] {
			seen[thread] = true
			r.learnCutThread(string(thread), found)
		}
	}
	for _, entry := range entries {
		for i := range entry.Events {
			learn(entry.Events[i].Thread)
		}
		for i := range entry.Activities {
			learn(entry.Activities[i].Thread)
		}
	}
}

// ranks holds the order of the real ZooKeeper consumer ids, from which ownership follows.
type ranks map[v2.ClientName]int

func ranksOf(entries []*v2.Entry) ranks {
	all := ranks{}
	for _, entry := range entries {
		for member := range unrankedIn(entry) {
			all[member.ID] = 0
		}
	}
	for i, id := range slices.Sorted(maps.Keys(all)) {
		all[id] = i + 1
	}
	return all
}

func unrankedIn(entry *v2.Entry) iter.Seq[*v2.Member] {
	return func(yield func(*v2.Member) bool) {
		for _, snapshot := range entry.Snapshots {
			for i, member := range snapshot.Members {
				if snapshot.Protocol == evidence.ProtocolZooKeeper && member.Rank == 0 && !yield(&snapshot.Members[i]) {
					return
				}
			}
		}
	}
}

// quotation matches what a warning quotes from a line that was not understood.
var quotation = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|(reported: ).*|( \([^()]*\))`)

func (r *replacer) replaceIn(entry *v2.Entry) {
	for _, settings := range entry.Settings {
		// Paths, URLs and principals name services, and no rule reads them.
		isPlace := func(_ v2.Nameless, s v2.Setting) bool { return strings.ContainsAny(string(s.Value), `/\@`) }
		maps.DeleteFunc(settings.Values, isPlace)
		maps.DeleteFunc(settings.Ignored, isPlace)
	}
	for i, connection := range entry.Connections {
		if connection.CommandConfig != "" {
			entry.Connections[i].CommandConfig = "client.properties" // a path may name a service
		}
	}
	entry.Rewrite(func(holds v2.Text, text string) string {
		switch holds.(type) {
		case v2.Nameless:
			return text
		case v2.Warning:
			return r.text(quotation.ReplaceAllString(text, "$1…"))
		case v2.HostName, v2.PodName, v2.Namespace, v2.ImageName, v2.GroupName, v2.TopicName, v2.ClientName:
			return r.field(text)
		}
		return r.text(text)
	})
}
