package rules

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/lagmortem/lagmortem/analyze/internal/cite"
	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/internal/clients"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

func partitionNames(partitions []evidence.Partition) string {
	if len(partitions) > 2 {
		return human.Count(len(partitions), "partition")
	}
	return human.List(lag.Names(partitions))
}

func trackNames(tracks []*lag.Track) string { return partitionNames(lag.Partitions(tracks)) }

// whose names members as the subject of a sentence.
func whose(members []string) string {
	switch {
	case len(members) == 0:
		return "a consumer"
	case len(members) > 2:
		return human.Count(len(members), "consumer")
	}
	return human.List(members)
}

// prefixed is a phrase such as " on app-2", or nothing if there is no name.
func prefixed(prefix, name string) string {
	if name == "" {
		return ""
	}
	return prefix + name
}

// sentence capitalises our own opening words, and leaves a name as it is spelt.
func sentence(text string) string {
	for _, opening := range []string{"a ", "an ", "the "} {
		if strings.HasPrefix(text, opening) {
			return human.Capital(text)
		}
	}
	return text
}

// noise matches a client's log prefix, and the package of an exception's class.
var noise = regexp.MustCompile(`^\[Consumer [^\]]*\] |\b(?:[a-z]\w*\.)+([A-Z]\w*(?:Exception|Error))`)

// excerpt cuts an error's text to what fits in a sentence.
func excerpt(text string) string {
	const longest = 140
	text, _, _ = strings.Cut(strings.TrimSpace(text), "\n")
	text = noise.ReplaceAllString(text, "$1")
	if runes := []rune(text); len(runes) > longest {
		return string(runes[:longest]) + "…"
	}
	return strings.TrimSuffix(text, ".")
}

func inBrackets(text string) string {
	if text == "" {
		return ""
	}
	return " (" + excerpt(text) + ")"
}

func at(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return " at " + human.Clock(t)
}

// timesBetween words how often and when: "3 times between 03:10:00 and 03:20:00 UTC".
func timesBetween(events []*clientlog.Event) string {
	count := clientlog.Occurrences(events)
	first, last := events[0].At, clientlog.SpanOf(events).To
	if first.IsZero() || last.Sub(first) < time.Second {
		return human.Times(count) + at(first)
	}
	if last.Sub(first) > 12*time.Hour {
		return human.Times(count) + " in " + human.Duration(last.Sub(first))
	}
	return fmt.Sprintf("%s between %s and %s", human.Times(count), first.UTC().Format(time.TimeOnly), human.Clock(last))
}

// ends quotes the first and the last of some events.
func ends(events []*clientlog.Event) []cite.Quote {
	return []cite.Quote{events[0].Quote(), events[len(events)-1].Quote()}
}

func evictedWords(members []string) string {
	if len(members) > 1 {
		return "Members were evicted"
	}
	return sentence(whose(members)) + " was evicted"
}

// limitName is the setting that a batch must fit in, as this client calls it.
func limitName(g *episode.Episode) string {

	return g.Settings.Spelling(cmp.Or(g.Settings.LimitKey(), clients.MaxPollInterval))

}

// inTense picks the words for trouble that goes on, or for trouble that is past.
func inTense(g *episode.Episode, present, past string) string {
	if isPast(g) {
		return past
	}
	return present
}
