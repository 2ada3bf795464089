// Package hosttools reads what Linux tools print about a host's CPU, network
// and addresses.
package hosttools

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/read/cells"
	"github.com/lagmortem/lagmortem/ingest/internal/read/format"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// Top reads top, with or without -H, from procps and BusyBox, and ps.
var Top = format.Format{Name: "top or ps", Kind: evidence.KindCPU, Detect: detectTop, Trim: trimTop, Parse: parseTop}

const decimal = `(\d+(?:[.,]\d+)?)`

var (
	topBanner     = regexp.MustCompile(`^top\s+-\s+(\d\d?:\d\d:\d\d)\s+up\s`)
	busyBoxBanner = regexp.MustCompile(`^Mem:\s+\d+K\s+used,`)
	loadAverage   = regexp.MustCompile(`[Ll]oad\s+average:\s+` + decimal)
	taskCount     = regexp.MustCompile(`^(Threads|Tasks):\s*(\d+)\s+total`)
	cpuLine       = regexp.MustCompile(`^(?:%?Cpu\(s\)|%?Cpu\d+\s*|CPU):`)
	idleShare     = regexp.MustCompile(decimal + `\s*%?\s*(id|wa|io|st)`)
	memoryLine    = regexp.MustCompile(`^(?:[KMGT]iB\s+)?(Mem|Swap)\s*:`)
	memoryAmount  = regexp.MustCompile(decimal + `[kK+]?\s*(total|used|free|buff/cache|buffers|buff|cached|avail)`)
	watchedPID    = regexp.MustCompile(`\s-[a-zA-Z]*p\s*(\d+)(?:\s|$)`)
	threadsFlag   = regexp.MustCompile(`\btop\b[^|;]*\s-[a-zA-Z0-9]*H`)
)

func detectTop(text string) bool {
	return slices.ContainsFunc(cells.Lines(text), func(line string) bool {
		line = strings.TrimSpace(line)
		return topBanner.MatchString(line) || parseTaskHeader(line) != nil
	})
}

// frame is one screen of top, or one run of ps.
type frame struct {
	evidence.CPUSample
	timeOfDay string
	threads   bool
	total     int // tasks, listed or not
	header    *taskHeader
	sizes     []string // of each task's process, which tell whose thread it is

	headerIndex int
	rows        map[int]string // by index, each without its command's arguments

	cores, idle, stolen float64
	memory              map[string]float64
}

func parseTop(part format.Part, into *evidence.Set) (format.Result, error) {
	result := format.Result{Unit: "frame"}
	frames := readFrames(part, &result)
	if len(frames) == 0 {
		return result.Refuse("no frame of top could be read")
	}
	dateFrames(part, frames, &result)
	for i, f := range frames {
		f.FirstFrame = i == 0 || f.header != nil && f.header.lifetime
		f.finish(part.Command)
		into.CPU = append(into.CPU, f.CPUSample)
	}
	result.Records, result.Summary = len(frames), describeFrames(frames)
	return result, nil
}

// readFrames starts a frame at each banner, and where a summary or a header follows the tasks.
func readFrames(part format.Part, result *format.Result) []*frame {
	var frames []*frame
	var current *frame
	for index, line := range cells.Lines(part.Text) {
		line = strings.TrimSpace(line)
		header := parseTaskHeader(line)
		banner := topBanner.MatchString(line) || busyBoxBanner.MatchString(line)
		summary := header != nil || taskCount.MatchString(line) || cpuLine.MatchString(line)
		if banner || summary && (current == nil || current.header != nil) {
			current = &frame{threads: threadsFlag.MatchString(part.Command), memory: map[string]float64{}, rows: map[int]string{}}
			current.Origin = part.Origin(index, line)
			frames = append(frames, current)
		}
		switch {
		case current == nil:
		case header != nil:
			current.header, current.headerIndex = header, index
		case current.header == nil:
			current.readSummary(line)
		case !current.readTask(index, line) && looksLikeTask.MatchString(line):
			result.Skip(part, index, strings.Join(strings.Fields(line)[:2], " ")+" …", "it does not fit the header")
		}
	}
	return frames
}

func (f *frame) readSummary(line string) {
	if match := topBanner.FindStringSubmatch(line); match != nil {
		f.timeOfDay = match[1]
	}
	if match := loadAverage.FindStringSubmatch(line); match != nil {
		f.Load.Value, f.Load.Known = cells.Float(match[1])
	}
	if match := taskCount.FindStringSubmatch(line); match != nil {
		f.threads = f.threads || match[1] == "Threads"
		f.total, _ = strconv.Atoi(match[2])
	}
	if cpuLine.MatchString(line) {
		f.readCPU(line)
	}
	if match := memoryLine.FindStringSubmatch(line); match != nil {
		for _, amount := range memoryAmount.FindAllStringSubmatch(line, -1) {
			if name := amount[2]; match[1] == "Mem" || name == "cached" || name == "avail" {
				f.memory[name], _ = cells.Float(amount[1])
			}
		}
	}
}

// readCPU adds up the line for all cores, or the lines for each. A core that
// waits for a disk is free for other work.
func (f *frame) readCPU(line string) {
	for _, match := range idleShare.FindAllStringSubmatch(line, -1) {
		percent, _ := cells.Float(match[1])
		if match[2] == "st" {
			f.stolen += percent / 100
			f.Stolen.Known = true
			continue
		}
		f.idle += percent / 100
		if match[2] == "id" {
			f.cores++
		}
	}
}

func (f *frame) finish(command string) {
	if f.cores > 0 {
		f.Busy = evidence.Known(max(0, 1-f.idle/f.cores))
		f.Stolen.Value = f.stolen / f.cores
	}
	total := f.memory["total"]
	if total == 0 {
		total = f.memory["used"] + f.memory["free"]
	}
	available, stated := f.memory["avail"]
	if !stated {
		available = f.memory["free"] + f.memory["buff/cache"] + f.memory["buffers"] + f.memory["buff"] + f.memory["cached"]
	}
	// A figure that is too wide loses its last digits, and may then seem the smaller.
	if total > 0 && available <= total {
		f.MemoryUsed = evidence.Known(1 - available/total)
	}
	if match := watchedPID.FindStringSubmatch(command); match != nil {
		f.PID, _ = strconv.Atoi(match[1])
	}
	if f.threads {
		f.markProcesses()
	}
}

// markProcesses finds the rows of top -H that stand for a whole JVM. Its first
// thread only waits for the others, and procps 4 shows their sum in its row.
func (f *frame) markProcesses() {
	first := map[string]int{}
	for i, task := range f.Tasks {
		if earlier, seen := first[f.sizes[i]]; !seen || task.ID < f.Tasks[earlier].ID {
			first[f.sizes[i]] = i
		}
	}
	for i := range f.Tasks {
		task := &f.Tasks[i]
		isFirst := task.ID == int64(f.PID) || len(f.Tasks) == f.total && first[f.sizes[i]] == i
		if !isFirst || task.Name != "java" {
			continue
		}
		task.Thread = task.Share == 0
		if len(first) == 1 {
			f.PID = int(task.ID)
		}
	}
}

func dateFrames(part format.Part, frames []*frame, result *format.Result) {
	days, runs := newDayCounter(part), part.Runs()
	for _, f := range frames {
		sinceMidnight, timed := cells.TimeOfDay(f.timeOfDay)
		if !timed || part.Stamp.At.IsZero() {
			f.Stamp = runs.Next("")
			continue
		}
		f.Stamp = evidence.Stamp{At: days.next(sinceMidnight), Rough: part.Stamp.Rough}
		result.AssumedZone = true
		if f.Exact() {
			result.Cover(f.At)
		}
	}
}
