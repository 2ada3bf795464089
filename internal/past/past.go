// Package past retells an incident that is over. Rules word their findings once, in the
// present; this changes the verbs that it knows, and leaves every other word as it is.
package past

import (
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/internal/human"
)

// Retell puts what g says of its incident in the past tense. Advice, and risks that still stand, stay in the present.
func Retell(g *diagnosis.Group) {
	t := tellerOf(g)
	g.Verdict.Title, g.Verdict.Summary = t.sentence(g.Verdict.Title), t.sentence(g.Verdict.Summary)
	for i := range g.Findings {
		if f := &g.Findings[i]; f.Role != diagnosis.Risk {
			f.Title, f.Summary = t.sentence(f.Title), t.sentence(f.Summary)
			for j := range f.Claims {
				f.Claims[j].Text = t.sentence(f.Claims[j].Text)
			}
		}
	}
	for i := range g.Story {
		g.Story[i].Text = t.sentence(g.Story[i].Text)
	}
	t.timeline(g.Timeline)
	for i := range g.RuledOut {
		r := &g.RuledOut[i]
		r.Title, r.Because = t.sentence(r.Title), t.sentence(r.Because)
	}
	for i := range g.Charts {
		chart := &g.Charts[i]
		chart.Title = t.sentence(chart.Title)
		for j, bar := range chart.Bars {
			if rest, found := strings.CutPrefix(bar.Label, "Now, "); found {
				chart.Bars[j].Label = "Then, " + rest
			}
		}
	}
	// What follows the first sentence is advice, or a forecast.
	if c := g.Capacity; c != nil && strings.HasPrefix(c.Summary, "The group can't keep up") {
		told, _, _ := strings.Cut(c.Summary, ". ")
		c.Summary = t.sentence(told) + c.Summary[len(told):]
	}
	// "The poll settings are not the problem: a broker can't be reached. Restore it." loses its instruction.
	if told, _, hasMore := strings.Cut(g.Tuning.Summary, ". "); hasMore && !g.Tuning.Helps && strings.Contains(told, ": ") {
		g.Tuning.Summary = t.sentence(told) + "."
	}
	retellFigures(&g.Impact)
}

// RetellTimeline is Retell for the timeline alone, of a group that is still as the rest says.
func RetellTimeline(g *diagnosis.Group) { tellerOf(g).timeline(g.Timeline) }

// retellFigures leads with the peak, as what was left of a backlog says nothing of what it cost.
func retellFigures(impact *diagnosis.Impact) {
	for i := range impact.Figures {
		switch f := &impact.Figures[i]; {
		case strings.HasPrefix(f.Note, "down from ") && impact.Lag != nil && impact.PeakLag != nil:
			f.Value, f.Note = human.Count(*impact.PeakLag, "record"), "at its peak; "+human.Number(*impact.Lag)+" at the end"
		case f.Note == human.StillGrowing:
			f.Note = "still growing at the last sample"
		case f.Note == "so far":
			f.Note = "at least; its end was not recorded"
		case f.Note == "now over":
			f.Note = ""
		}
	}
}

// teller knows the words that are not ours to change.
type teller struct {
	names  map[string]bool // a topic may be called "returns"
	quoted string          // every line that the group quotes
}

func tellerOf(g *diagnosis.Group) teller {
	t := teller{names: map[string]bool{g.Group: true}}
	for _, p := range g.Partitions {
		t.names[p.Topic], t.names[p.Host], t.names[p.Member], t.names[p.Process] = true, true, true, true
	}
	var quoted strings.Builder
	for _, f := range g.Findings {
		for _, name := range slices.Concat(f.Hosts, f.Members, f.Processes, f.Threads) {
			t.names[name] = true
		}
		t.names[f.Frame[strings.LastIndexByte(f.Frame, '.')+1:]] = true
		for _, e := range f.Evidence {
			quoted.WriteString(e.Text + "\n")
		}
	}
	for _, m := range g.Timeline {
		if m.Evidence != nil {
			quoted.WriteString(m.Evidence.Text + "\n")
		}
	}
	t.quoted = quoted.String()
	return t
}

// timeline leaves people's notes, and what follows a colon, which is an error's own words.
func (t teller) timeline(moments []diagnosis.Moment) {
	for i, m := range moments {
		if told, _, _ := strings.Cut(m.Text, ": "); m.Note == 0 {
			moments[i].Text = t.sentence(told) + m.Text[len(told):]
		}
	}
}

// longestPhrase is the most words in an entry of verbs.
const longestPhrase = 6

// sentence leaves what stands in brackets, which is where a sentence quotes an error.
func (t teller) sentence(text string) string {
	words := strings.Split(text, " ")
	var told []string
	for i, depth := 0, 0; i < len(words); {
		phrase, length := words[i], 1
		infinitive := i > 0 && slices.Contains(beforeInfinitive, words[i-1])
		if depth == 0 && !infinitive && !t.isQuoted(words, i) {
			phrase, length = t.phrase(words[i:])
		}
		depth = max(depth+strings.Count(phrase, "(")-strings.Count(phrase, ")"), 0)
		told, i = append(told, phrase), i+length
	}
	return strings.Join(told, " ")
}

// phrase retells the longest entry that words begin with, and says how many of them it took.
func (t teller) phrase(words []string) (string, int) {
	for length := min(len(words), longestPhrase); length > 0; length-- {
		written := strings.Join(words[:length], " ")
		bare := strings.TrimRight(written, ".,;:")
		past, known := verbs[strings.ToLower(bare)]
		switch {
		case !known || t.names[bare]:
		case bare == strings.ToLower(bare):
			return past + written[len(bare):], length
		case length > 1 && bare == human.Capital(strings.ToLower(bare)): // "Commits stop"
			return human.Capital(past) + written[len(bare):], length
		}
	}
	return words[0], 1
}

// isQuoted reports whether the word and both its neighbours come from a quoted line.
func (t teller) isQuoted(words []string, i int) bool {
	if i == 0 || i == len(words)-1 {
		return false
	}
	return strings.Contains(t.quoted, strings.TrimRight(strings.Join(words[i-1:i+2], " "), ".,;:)…"))
}
