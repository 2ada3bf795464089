package gc

import (
	"regexp"
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/read/cells"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// jstatHeader says where the columns are.
type jstatHeader struct {
	names     []string
	separator rune
	openEnded bool // words may follow the last column: -gccause's causes, or a note
}

var jstatColumn = regexp.MustCompile(`^(?:TIMESTAMP|S[01][CU]?|[EOMP][CU]?|CCS[CU]?|[YFC]GCT?|GCT)$`)

func parseJstatHeader(line string) (jstatHeader, bool) {
	if line = strings.ToUpper(line); !strings.Contains(line, "YGC") {
		return jstatHeader{}, false
	}
	header := jstatHeader{names: cells.HeaderWords(line), separator: cells.Blanks}
	if !header.isJstats() {
		header.separator = cells.AlignedSeparator(line)
		header.names = cells.Split(line, header.separator)
	}
	if !header.isJstats() {
		return jstatHeader{}, false
	}
	for !jstatColumn.MatchString(header.names[len(header.names)-1]) {
		header.names, header.openEnded = header.names[:len(header.names)-1], true
	}
	return header, true
}

func (h jstatHeader) has(name string) bool { return slices.Contains(h.names, name) }

func (h jstatHeader) isJstats() bool { return h.has("YGC") && (h.has("GCT") || h.has("YGCT")) }

// values reads a row's numbers by column. It fails if one that matters is damaged.
func (h jstatHeader) values(line string) (map[string]float64, bool) {
	row := cells.Split(line, h.separator)
	if len(row) < len(h.names) || len(row) > len(h.names) && !h.openEnded {
		return nil, false
	}
	values := map[string]float64{}
	for i, name := range h.names {
		value, known := cells.Float(row[i])
		isCount := name == "YGC" || name == "FGC"
		if isCount {
			count, whole := cells.Int(row[i])
			value, known = float64(count), whole
		}
		matters := isCount || name == "TIMESTAMP" || name == "GCT"
		if damaged := !known && !cells.Missing(row[i]) || value < 0; matters && damaged {
			return nil, false
		}
		if known {
			values[name] = value
		}
	}
	return values, true
}

func (h jstatHeader) counter(line string) (counter evidence.GCCounter, ok bool) {
	values, ok := h.values(line)
	total, hasTotal := values["GCT"]
	if !ok || !hasTotal {
		return counter, false
	}
	counter.Time = seconds(total)
	if uptime, known := values["TIMESTAMP"]; known {
		counter.Uptime = evidence.Known(seconds(uptime))
	}
	if young, known := values["YGC"]; known {
		counter.Young = evidence.Known(int64(young))
	}
	if full, known := values["FGC"]; known {
		counter.Full = evidence.Known(int64(full))
	}
	if percent, known := values["O"]; known {
		counter.OldUsed = evidence.Known(percent / 100)
	} else if used, known := values["OU"]; known && values["OC"] > 0 {
		counter.OldUsed = evidence.Known(used / values["OC"])
	}
	return counter, true
}

// isShenandoahs reports whether a row is of that collector, which has no eden and counts each of its cycles
// as a full collection. ZGC has no eden either, and counts its pauses apart, as CGC.
func (h jstatHeader) isShenandoahs(line string) bool {
	values, _ := h.values(line)
	young, countsYoung := values["YGC"]
	_, countsConcurrent := values["CGC"]
	hasEden := values["EC"] > 0 || values["E"] > 0
	return countsYoung && young == 0 && values["FGC"] > 0 && !hasEden && !countsConcurrent
}

var startsWithNumber = regexp.MustCompile(`^[\s|"]*(?:\d+[.,]\d|- )`)

// resemblesRow tells a damaged row from other text.
func (h jstatHeader) resemblesRow(line string) bool {
	return startsWithNumber.MatchString(line) || len(cells.Split(line, h.separator)) == len(h.names)
}
