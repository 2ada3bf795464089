package gc

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/lagmortem/lagmortem/ingest/internal/read/cells"
	"github.com/lagmortem/lagmortem/ingest/internal/read/format"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

// Log reads a GC log, in the unified layout of JDK 9 and later or in the one before.
var Log = format.Format{Name: "GC log", Kind: evidence.KindGC, Detect: detectLog, Parse: parseLog}

var (
	applicationLine = regexp.MustCompile(`\b(?:INFO|WARN|WARNING|ERROR|DEBUG)\b|^\s+at \S+\(|^\{"`)
	collectorLine   = regexp.MustCompile(`^(?:\[[^\]]*\])*\[gc[\w, ]*\]|^(?:\[[^\]]*\])* ?GC\(\d+\) `)
	heapChange      = regexp.MustCompile(`->([\d.,]+[BKMG])\(([\d.,]+[BKMG])\)`)
	collectorCPU    = regexp.MustCompile(`[Uu]ser=([\d.,]*\d)s?,? [Ss]ys=([\d.,]*\d)`)
)

func detectLog(text string) bool {
	if !strings.Contains(text, "GC") && !strings.Contains(text, "[gc") {
		return false
	}
	lines := cells.Lines(text)
	return slices.ContainsFunc(lines, func(line string) bool {
		line = strings.TrimSpace(line)
		return collectorLine.MatchString(line) || legacyEvent(line) != nil
	}) && !slices.ContainsFunc(lines, applicationLine.MatchString)
}

type logReader struct {
	part   format.Part
	clock  cells.Clock
	result format.Result
	pauses []evidence.GCPause
	stalls []evidence.GCPause
	open   *legacyPause
}

func parseLog(part format.Part, into *evidence.Set) (format.Result, error) {
	r := &logReader{part: part, clock: cells.Clock{Zone: part.Zone}}
	for index, line := range cells.Lines(part.Text) {
		if line = strings.TrimSpace(line); !r.readUnified(index, line) {
			r.readLegacy(index, line)
		}
	}
	r.abandonLegacy()
	result, pauses := r.result, append(r.pauses, r.stalls...)
	if len(pauses) == 0 && result.BadLines > 0 {
		return result.Refuse("a GC log in which no pause could be read")
	}
	for _, pause := range pauses {
		if pause.Start.IsZero() {
			result.Warn("its pauses have no time of day, so they cannot be matched to events; " +
				"log with -Xlog:gc:gc.log:time,uptime or -XX:+PrintGCDateStamps")
			continue
		}
		result.Cover(pause.Start)
		result.Cover(pause.Start.Add(pause.Duration))
	}
	into.GCPauses = append(into.GCPauses, pauses...)
	result.Records, result.Unit, result.AssumedZone = len(pauses), "pause", r.clock.AssumedZone
	result.Summary = describePauses(pauses)
	return result, nil
}

func (r *logReader) origin(index int, line string) evidence.Origin {
	return r.part.Origin(index, strings.Clone(line))
}

// readCPU gives the last pause the times that are logged after it.
func (r *logReader) readCPU(text string) {
	if len(r.pauses) == 0 || r.pauses[len(r.pauses)-1].CPUTime.Known {
		return
	}
	if match := collectorCPU.FindStringSubmatch(text); match != nil {
		user, _ := cells.Float(match[1])
		system, _ := cells.Float(match[2])
		r.pauses[len(r.pauses)-1].CPUTime = evidence.Known(seconds(user + system))
	}
}

// readHeap takes the last "->68M(400M)" in text.
func readHeap(text string, pause *evidence.GCPause) {
	if matches := heapChange.FindAllStringSubmatch(text, -1); matches != nil {
		last := matches[len(matches)-1]
		pause.HeapAfter, pause.HeapSize = byteSize(last[1]), byteSize(last[2])
	}
}

// byteSize reads "68M" or "1,5M".
func byteSize(text string) int64 {
	value, _ := cells.Float(text[:len(text)-1])
	return int64(value * float64(int64(1)<<(10*strings.IndexByte("BKMG", text[len(text)-1]))))
}

func describePauses(pauses []evidence.GCPause) string {
	if len(pauses) == 0 {
		return ""
	}
	var total, longest time.Duration
	full, stalls := 0, 0
	for _, pause := range pauses {
		total, longest = total+pause.Duration, max(longest, pause.Duration)
		if pause.Full {
			full++
		}
		if pause.Stall {
			stalls++
		}
	}
	summary := fmt.Sprintf("%.3f s in all, the longest %.3f s", total.Seconds(), longest.Seconds())
	if full > 0 {
		summary += ", " + human.Number(full) + " full"
	}
	if stalls > 0 {
		summary += ", " + human.Count(stalls, "allocation stall")
	}
	return summary
}
