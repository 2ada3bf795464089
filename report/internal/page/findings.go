package page

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/internal/human"
	"github.com/lagmortem/lagmortem/internal/plaintext"
)

// Finding is a cause with its argument.
type Finding struct {
	Cause, Title, Summary string
	Role, Confidence      string
	Separate              bool // no part of the verdict's story
	Symptom               bool
	Place                 []Fact
	Claims                List[Claim]
	Quotes                []*Quote // in the order of their numbers
}

// Claim is a statement and the quotes that back it.
type Claim struct {
	Text   string
	Quotes List[*Quote]
}

// Quote is a piece of a source.
type Quote struct {
	ID     string
	Number int    // within its finding, from 1
	Where  string // "app.log:120"
	Text   string
}

func (b builder) finding(f diagnosis.Finding) Finding {
	finding := Finding{
		Cause:      b.name(string(f.Cause)),
		Title:      b.title(f.Title, f.Cause),
		Summary:    b.text(f.Summary),
		Role:       b.role(f.Role),
		Confidence: b.name(string(f.Confidence)),
		Separate:   f.Chain != 0,
		Symptom:    f.Role == diagnosis.Symptom,
		Place:      b.place(f),
	}
	if finding.Separate && f.Role == diagnosis.Root {
		finding.Role = "Separate fault"
	}
	quoted := map[int]*Quote{}
	quote := func(index int) *Quote {
		if quoted[index] == nil {
			quoted[index] = b.quote(f.Evidence[index])
			finding.Quotes = append(finding.Quotes, quoted[index])
			quoted[index].Number = len(finding.Quotes)
		}
		return quoted[index]
	}
	finding.Claims = cut(f.Claims, b.Claims, "claim", func(claim diagnosis.Claim) Claim {
		cited := slices.DeleteFunc(slices.Clone(claim.Evidence), func(i int) bool { return i < 0 || i >= len(f.Evidence) })
		return Claim{b.text(claim.Text), cut(cited, b.Quotes, "quote", quote)}
	})
	if len(f.Claims) == 0 {
		for index := range min(len(f.Evidence), b.Quotes) {
			quote(index)
		}
		finding.Claims.Omitted = omitted(len(f.Evidence)-b.Quotes, "quote")
	}
	return finding
}

func (b builder) role(role diagnosis.Role) string {
	if role == diagnosis.Root {
		return "Root cause"
	}
	return capitalized(b.name(string(role)))
}

func (b builder) place(f diagnosis.Finding) []Fact {
	var place []Fact
	add := func(label string, names []string) {
		if len(names) > 0 {
			place = append(place, Fact{human.Plural(len(names), label), b.names(names)})
		}
	}
	add("Partition", f.Partitions)
	add("Host", f.Hosts)
	add("Process", f.Processes)
	add("Thread", f.Threads)
	if len(f.Threads) == 0 && len(f.Processes) == 0 {
		add("Member", f.Members)
	}
	if f.Frame != "" {
		add("Frame", []string{f.Frame})
	}
	return place
}

func (b builder) quote(e diagnosis.Evidence) *Quote {
	all := strings.Split(strings.Trim(plaintext.Block(e.Text), "\n"), "\n")
	lines := cut(all, b.Lines, "line", func(line string) string { return plaintext.Clip(line, b.Text) })
	if lines.Omitted != "" {
		lines.Items = append(lines.Items, "… "+lines.Omitted)
	}
	quote := &Quote{Where: b.name(e.File), Text: strings.Join(lines.Items, "\n")}
	if e.Line != nil {
		quote.Where += ":" + strconv.Itoa(*e.Line)
	}
	return quote
}

// Moment is an entry of the timeline.
type Moment struct {
	Day     string // set where the date changes
	Clock   string
	Text    string
	Repeats string
	Trouble bool
	Where   string
	// Skipped says how many entries before this one were left out.
	Skipped string
}

// timeline keeps how an incident began and how it ended, and cuts the middle.
func (b builder) timeline(all []diagnosis.Moment) List[Moment] {
	var timeline List[Moment]
	kept, head := all, len(all)
	if len(all) > b.Moments {
		head = b.Moments / 2
		kept = slices.Concat(all[:head], all[len(all)-(b.Moments-head):])
	}
	for i, m := range kept {
		moment := Moment{Clock: m.At.UTC().Format(time.TimeOnly), Text: b.text(m.Text), Repeats: repeats(m), Trouble: m.Trouble}
		if i == 0 || !sameDay(kept[i-1].At, m.At) {
			moment.Day = m.At.UTC().Format(dayLayout)
		}
		if i == head {
			moment.Skipped = omitted(len(all)-len(kept), "event")
		}
		if m.Evidence != nil {
			moment.Where = b.quote(*m.Evidence).Where
		}
		timeline.Items = append(timeline.Items, moment)
	}
	return timeline
}

func repeats(m diagnosis.Moment) string {
	switch {
	case m.Count < 2:
		return ""
	case m.Until == nil || m.Until.Unix() == m.At.Unix():
		return human.Times(m.Count)
	case sameDay(m.At, *m.Until):
		return human.Times(m.Count) + ", until " + m.Until.UTC().Format(time.TimeOnly)
	}
	return human.Times(m.Count) + ", until " + m.Until.UTC().Format(stampLayout)
}
