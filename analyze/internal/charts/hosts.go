package charts

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/resources"
	"github.com/lagmortem/lagmortem/analyze/internal/subjects"
	"github.com/lagmortem/lagmortem/internal/human"
)

func hostName(host string) string { return cmp.Or(host, "the host") }

// blamedFirst puts the readings of the verdict's hosts first, and then the highest.
func blamedFirst[T any](in incident, readings []T, host func(T) string, level func(T) float64) []T {
	rank := func(reading T) int {
		if subjects.MayBeAmong(host(reading), in.root().Hosts) {
			return 0
		}
		return 1
	}
	sorted := slices.SortedStableFunc(slices.Values(readings), func(a, b T) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(level(b), level(a)))
	})
	return lists.First(sorted, mostSeries)
}

// seriesTone sets the first of several lines apart.
func seriesTone(index int) diagnosis.Tone {
	if index == 0 {
		return diagnosis.Bad
	}
	return diagnosis.Neutral
}

func networkChart(in incident) *diagnosis.Chart {
	timed := lists.Filter(in.Links, func(l resources.Link) bool { return l.Received[0].Known() })
	links := blamedFirst(in, timed, func(l resources.Link) string { return l.Host }, func(l resources.Link) float64 { return l.Receiving })
	if len(links) == 0 {
		return nil
	}
	level := "was about"
	if links[0].Flat {
		level = "sat flat at"
	}
	chart := &diagnosis.Chart{
		Name: "network", Unit: diagnosis.BytesPerSecond,
		Title:   fmt.Sprintf("Traffic into %s %s %s", hostName(links[0].Host), level, human.ByteRate(links[0].Receiving)),
		Caption: "What each host's busiest interface received. A line that stays flat while a backlog waits is the mark of a full link.",
	}
	for i, link := range links {
		chart.Series = append(chart.Series, steps(hostName(link.Host)+" ("+link.Interface+")", seriesTone(i), link.Received))
	}
	if speed := in.Hints.LinkSpeed / 8; speed > 0 {
		chart.Limits = []diagnosis.Limit{{Label: "Link speed: " + human.ByteRate(speed), Value: speed}}
	}
	return chart
}

func cpuChart(in incident) *diagnosis.Chart {
	type figure struct {
		cpu          resources.CPU
		words, title string
		share        float64
	}
	var figures []figure
	for _, cpu := range in.CPU {
		figures = append(figures, lists.Filter([]figure{
			{cpu, "CPU in use", "The CPU of %s was %s busy", cpu.Busy.Value},
			{cpu, "CPU taken by the hypervisor", "The hypervisor of %s took %s of its CPU", cpu.Stolen.Value},
			{cpu, "Periods throttled", "The container on %s was throttled in %s of its periods", cpu.Throttled.Value},
			{cpu, "Waiting for a core", "A consumer on %s waited for a core %s of the time", cpu.Starved.Value},
		}, func(f figure) bool { return f.share >= 0.01 })...)
	}
	figures = blamedFirst(in, figures, func(f figure) string { return f.cpu.Host }, func(f figure) float64 { return f.share })
	if len(figures) == 0 {
		return nil
	}
	chart := &diagnosis.Chart{
		Name: "cpu", Unit: diagnosis.Percent,
		Title:   fmt.Sprintf(figures[0].title, hostName(figures[0].cpu.Host), human.Percent(figures[0].share)),
		Caption: "The usual figures during the incident. A container that is throttled is short of CPU however idle its host.",
		Limits:  []diagnosis.Limit{{Label: "100%", Value: 100}},
	}
	for i, f := range figures {
		chart.Bars = append(chart.Bars, diagnosis.Bar{Label: f.words, Group: f.cpu.Host, Value: 100 * f.share, Tone: seriesTone(i)})
	}
	return chart
}

func gcChart(in incident) *diagnosis.Chart {
	longestPause := func(gc resources.GC) float64 { return gc.Longest().Duration.Seconds() }
	jvms := blamedFirst(in, in.GC, func(gc resources.GC) string { return gc.Host }, longestPause)
	if len(jvms) == 0 || len(jvms[0].Pauses) == 0 {
		return nil
	}
	gc, session := jvms[0], in.Settings.SessionTimeout.Duration()
	chart := &diagnosis.Chart{
		Name: "gc", Unit: diagnosis.Seconds,
		Title:   fmt.Sprintf("Garbage collection stopped the JVM for up to %s", human.Duration(gc.Longest().Duration)),
		Caption: fmt.Sprintf("The longest GC pauses on %s. In all, the JVM was paused for %s", hostName(gc.Host), human.Duration(gc.Paused)),
	}
	if gc.Watched > 0 {
		chart.Caption += " of " + human.Duration(gc.Watched)
	}
	chart.Caption += "."
	// A limit far beyond the pauses would shrink them to nothing.
	if session > 0 && session < 4*gc.Longest().Duration {
		chart.Limits = []diagnosis.Limit{limitOf("Session timeout", session, in.Settings.SessionTimeout.Mark(human.Duration(session)))}
	}
	longest := slices.SortedStableFunc(slices.Values(gc.Pauses), func(a, b resources.Pause) int { return cmp.Compare(b.Duration, a.Duration) })
	for _, pause := range lists.First(longest, mostBars) {
		bar := diagnosis.Bar{Label: fmt.Sprintf("Line %d", pause.Quote.Line), Value: pause.Duration.Seconds(), Tone: diagnosis.Warning}
		if pause.Span.Known() {
			bar.Label = "From " + human.Clock(pause.Span.From)
		}
		if session > 0 && pause.Duration >= session {
			bar.Tone = diagnosis.Bad
		}
		chart.Bars = append(chart.Bars, bar)
	}
	return chart
}
