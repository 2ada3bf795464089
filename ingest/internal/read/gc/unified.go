package gc

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/lagmortem/lagmortem/ingest/internal/read/cells"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

var (
	// [2026-01-02T03:04:05.678+0000][12.6s][info][gc] GC(11) Pause Full (System.gc()) 215M->20M(400M) 5688.862ms
	unifiedLine = regexp.MustCompile(`^((?:\[[^\]]*\])*)\s*` +
		`(?:GC\(\d+\)\s+(?:[YyO]:\s+)?(Pause\s+\S+|User=)|((?:Allocation|Relocation) Stall\s+\())`)
	pauseLength = regexp.MustCompile(`\s([\d.,]+)ms$`)
)

// readUnified reports whether the line is about a pause in the unified layout.
func (r *logReader) readUnified(index int, line string) bool {
	if !strings.Contains(line, "Pause") && !strings.Contains(line, "User=") && !strings.Contains(line, "Stall") {
		return false
	}
	match := unifiedLine.FindStringSubmatch(line)
	if match == nil {
		return false
	}
	if match[2] == "User=" {
		r.readCPU(line)
		return true
	}
	length := pauseLength.FindStringSubmatch(line)
	if length == nil {
		if !strings.Contains(match[1], "start") && strings.Contains(line, "->") {
			r.result.Skip(r.part, index, line, "its pause has no length")
		}
		return true // else the line that announces the pause
	}
	milliseconds, _ := cells.Float(length[1])
	pause := evidence.GCPause{
		Origin: r.origin(index, line), Duration: seconds(milliseconds / 1000),
		Full: strings.HasSuffix(match[2], "Full"), Stall: match[3] != "",
	}
	r.readDecorations(match[1], &pause)
	readHeap(line, &pause)
	if pause.Stall {
		r.addStall(pause)
	} else {
		r.pauses = append(r.pauses, pause)
	}
	return true
}

// readDecorations dates a pause by its line's times, which are those of its end.
func (r *logReader) readDecorations(decorations string, pause *evidence.GCPause) {
	// A time in milliseconds is an uptime, unless it is too long for one.
	const earliestEpoch = 30 * 365 * 24 * time.Hour
	for decoration := range strings.SplitSeq(strings.Trim(decorations, "[]"), "][") {
		decoration = strings.TrimSpace(decoration)
		if decoration == "" || decoration[0] < '0' || decoration[0] > '9' {
			continue
		}
		span, err := time.ParseDuration(strings.Replace(decoration, ",", ".", 1))
		switch {
		case strings.Contains(decoration, ":"):
			if end, err := r.clock.Read(decoration); err == nil {
				pause.Start = end.Add(-pause.Duration)
			} else {
				r.result.Warn(err.Error())
			}
		case err != nil && pause.PID == 0:
			pause.PID, _ = strconv.Atoi(decoration)
		case err == nil && span >= earliestEpoch:
			pause.Start = time.Unix(0, 0).UTC().Add(span - pause.Duration)
		case err == nil && !pause.Uptime.Known:
			pause.Uptime = evidence.Known(max(0, span-pause.Duration))
		}
	}
}

// addStall joins stalls that overlap: each stalled thread logs its own, and the
// same time must not count twice.
func (r *logReader) addStall(stall evidence.GCPause) {
	for len(r.stalls) > 0 {
		last := r.stalls[len(r.stalls)-1]
		after := stall.Uptime.Value - last.Uptime.Value
		if !stall.Start.IsZero() {
			after = stall.Start.Sub(last.Start)
		}
		timed := stall.Uptime.Known || !stall.Start.IsZero()
		if overlaps := after < last.Duration && after+stall.Duration > 0; !timed || !overlaps {
			break
		}
		length := max(last.Duration, after+stall.Duration) - min(0, after)
		if after > 0 {
			stall.Start, stall.Uptime = last.Start, last.Uptime
		}
		stall.Duration, r.stalls = length, r.stalls[:len(r.stalls)-1]
	}
	r.stalls = append(r.stalls, stall)
}
