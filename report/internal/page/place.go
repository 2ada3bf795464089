package page

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/internal/human"
)

// FrameLabel marks the part of a place that is in the user's code.
const FrameLabel = "Frame"

func (b builder) place(f diagnosis.Finding) []Fact {
	var place []Fact
	add := func(label string, names ...string) {
		if len(names) > 0 && names[0] != "" {
			place = append(place, Fact{human.Plural(len(names), label), b.names(names)})
		}
	}
	add("Broker", brokerNames(f)...)
	add("Partition", f.Partitions...)
	add("Host", f.Hosts...)
	add("Process", f.Processes...)
	add("Thread", f.Threads...)
	if len(f.Threads) == 0 && len(f.Processes) == 0 {
		add("Member", f.Members...)
	}
	add(FrameLabel, f.Frame)
	if wait := f.WaitsOn; wait != nil {
		add("Waits on", strings.TrimSuffix(wait.Kind+": "+wait.Name, ": "))
	}
	return place
}

func brokerNames(f diagnosis.Finding) []string {
	var names []string
	for _, id := range f.Brokers {
		names = append(names, strconv.Itoa(int(id)))
	}
	return names
}

// others words the findings that are neither the verdict nor a symptom. A separate fault comes with its place.
func (b builder) others(g diagnosis.Group) []string {
	var others []string
	for i, f := range g.Findings {
		if isVerdict := i == 0 && f.Cause == g.Verdict.Cause; isVerdict || f.Role == diagnosis.Symptom {
			continue
		}
		text := b.title(f.Title, f.Cause) + " (" + strings.ToLower(b.roleOf(f)) + ")"
		if f.Role == diagnosis.Root {
			text += b.briefPlace(f)
		}
		others = append(others, text)
	}
	return others
}

func (b builder) briefPlace(f diagnosis.Finding) string {
	var text string
	if where := cmp.Or(b.names(f.Partitions), b.names(f.Members), b.names(f.Hosts)); where != "" {
		text = " on " + where
	}
	if f.Frame != "" {
		text += " in " + b.name(f.Frame)
	}
	return text
}
