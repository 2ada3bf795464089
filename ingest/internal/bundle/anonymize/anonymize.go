// Package anonymize replaces the names in a bundle with stand-ins.
//
// It works on parsed evidence, never on raw text: a name can't hide in a line
// that no parser understood, and replacing one can't change how a line is read.
package anonymize

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/bundle"
	"github.com/lagmortem/lagmortem/ingest/internal/bundle/observations"
	"github.com/lagmortem/lagmortem/ingest/internal/read/logs"
	"github.com/lagmortem/lagmortem/ingest/internal/read/parse"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

const statement = "Hosts, addresses, groups, topics, client ids and file names are stand-ins, " +
	"and the application's own log text was left out."

// Bundle returns an anonymized copy of b.
func Bundle(b *bundle.Bundle, key *Key) (*bundle.Bundle, error) {
	sets := make([]*evidence.Set, len(b.Entries))
	found := names{}
	for i, entry := range b.Entries {
		var err error
		if sets[i], err = parseWithoutApplicationText(entry); err != nil {
			return nil, err
		}
		found.addHost(entry.Host)
		found.findIn(sets[i])
		found.findInStreams(sets[i], parse.Stream(entry))
	}
	for _, failure := range b.Failed {
		found.addHost(failure.Host)
	}
	r := newReplacer(key, found)
	r.learnCutThreads(sets, slices.Sorted(maps.Keys(found)))
	rankMembers(sets)

	result := &bundle.Bundle{Hints: b.Hints, Redacted: b.Redacted, AnonymizedWith: key.fingerprint(), LeftOut: leftOut(b, r)}
	for i, entry := range b.Entries {
		renamed := bundle.Entry{Origin: r.fileName(entry.Origin), Host: r.field(entry.Host), FirstLine: entry.FirstLine}
		if entry.Command != "" {
			renamed.Command = r.fileName(strings.ReplaceAll(entry.Command, "/", " "))
		}
		r.replaceIn(sets[i], parse.Stream(entry))
		if err := parse.Store(&renamed, sets[i]); err != nil {
			return nil, err
		}
		result.Entries = append(result.Entries, renamed)
	}
	for _, failure := range b.Failed {
		result.Failed = append(result.Failed, bundle.Failure{
			Origin: r.fileName(failure.Origin), Kind: failure.Kind, Host: r.field(failure.Host),
			Reason: "not read; the reason was left out, as it may hold names",
		})
	}
	return result, nil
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

func parseWithoutApplicationText(entry bundle.Entry) (*evidence.Set, error) {
	if entry.Form == bundle.Log {
		reduced, err := logs.Decode(entry.Data)
		if err != nil {
			return nil, err
		}
		reduced.DropApplicationText()
		if entry.Data, err = reduced.Encode(); err != nil {
			return nil, err
		}
	}
	return parse.Entry(entry)
}

// findInStreams notes the pods and containers that a log's line prefixes name.
func (n names) findInStreams(set *evidence.Set, stream string) {
	observations.MapStrings(set, func(field, text string) string {
		if field == "Stream" && text != stream {
			for _, word := range streamWord.FindAllString(text, -1) {
				n.addHost(word)
			}
		}
		return text
	})
}

var streamWord = regexp.MustCompile(`[A-Za-z][\w.-]{3,}`)

func (r *replacer) learnCutThreads(sets []*evidence.Set, found []string) {
	seen := map[string]bool{}
	for _, set := range sets {
		observations.MapStrings(set, func(field, text string) string {
			if field == "Thread" && !seen[text] {
				seen[text] = true
				r.learnCutThread(text, found)
			}
			return text
		})
	}
	clear(r.done)
}

// rankMembers records the order of ZooKeeper consumer ids, from which ownership follows.
func rankMembers(sets []*evidence.Set) {
	var members []*evidence.Member
	ranks := map[string]int{}
	for _, set := range sets {
		for _, snapshot := range set.Snapshots {
			for i, member := range snapshot.Members {
				if snapshot.Protocol == evidence.ProtocolZooKeeper && member.Rank == 0 {
					members, ranks[member.ID] = append(members, &snapshot.Members[i]), 0
				}
			}
		}
	}
	for i, id := range slices.Sorted(maps.Keys(ranks)) {
		ranks[id] = i + 1
	}
	for _, member := range members {
		member.Rank = ranks[member.ID]
	}
}

// quotation matches what a warning quotes from a line that was not understood.
var quotation = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|(reported: ).*|( \([^()]*\))`)

func (r *replacer) replaceIn(set *evidence.Set, stream string) {
	for _, settings := range set.Settings {
		// Paths, URLs and principals name services, and no rule reads them.
		isPlace := func(_ string, setting evidence.Setting) bool { return strings.ContainsAny(setting.Value, `/\@`) }
		maps.DeleteFunc(settings.Values, isPlace)
		maps.DeleteFunc(settings.Ignored, isPlace)
	}
	observations.MapStrings(set, func(field, text string) string {
		switch field {
		case "Stream":
			if text == stream {
				return "" // it follows from the entry's new name
			}
		case "Warnings":
			return r.text(quotation.ReplaceAllString(text, "$1…"))
		case "TimeFrom", "Interface":
			return text
		case "Group", "Topic", "Topics", "Host", "ClientID", "InstanceID":
			return r.field(text)
		}
		return r.text(text)
	})
	for _, snapshot := range set.Snapshots {
		for i, member := range snapshot.Members {
			if member.Threads != nil {
				snapshot.Members[i].Threads = map[string]int{}
			}
			for topic, count := range member.Threads {
				snapshot.Members[i].Threads[r.field(topic)] = count
			}
		}
	}
}
