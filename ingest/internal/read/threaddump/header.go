package threaddump

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

var (
	// jstack -F: Thread 20834: (state = BLOCKED)
	debuggerHeader = regexp.MustCompile(`^Thread (?:t@)?(\d+): \(state = (\w+)\)`)
	// jcmd Thread.dump_to_file: #25 "name" virtual RUNNABLE 2026-01-02T03:04:05Z
	fileHeader = regexp.MustCompile(`^#(\d+) "(.*)"( virtual)?(?: ([A-Z_]+))?(?: \d{4}-\S+)?$`)
	// ThreadInfo and Arthas: BLOCKED on java.lang.Object@1f owned by "other" Id=9
	ownedBy = regexp.MustCompile(` owned by "?(.*?)"?(?: (?:t@|[Ii]d=)(\d+).*)?$`)
	// IntelliJ appends an object number: "main@1" prio=5 tid=0x1 nid=NA runnable
	objectNumber = regexp.MustCompile(`@\d+$`)
)

// parseHeader returns nil unless the trimmed line starts a thread. A name in
// quotes with nothing after it is a header only if a stack follows, which is
// for the caller to see.
func parseHeader(line string) *entry {
	switch {
	case strings.HasPrefix(line, `"`):
		return parseQuotedHeader(line)
	case strings.HasPrefix(line, "#"):
		if match := fileHeader.FindStringSubmatch(line); match != nil {
			thread := evidence.Thread{ID: integer(match[1]), Name: match[2], Virtual: match[3] != "", State: threadState(match[4])}
			return &entry{Thread: thread, guessState: true}
		}
	case strings.HasPrefix(line, "Thread "):
		if match := debuggerHeader.FindStringSubmatch(line); match != nil {
			// BLOCKED here means only "not running Java code just now".
			thread := &entry{Thread: evidence.Thread{Name: "Thread " + match[1], NativeID: integer(match[1])}, guessState: true}
			if strings.HasPrefix(match[2], "IN_") {
				thread.State = evidence.Runnable
			}
			return thread
		}
	}
	return nil
}

// parseQuotedHeader reads the fields by their keys, as each JDK prints others:
// "name" #20 [4242] daemon prio=5 cpu=12.34ms elapsed=5.67s tid=0x7f nid=0x2a43 runnable
func parseQuotedHeader(line string) *entry {
	thread := &entry{}
	if owner := strings.LastIndex(line, ` owned by `); owner > 0 && !strings.Contains(line, " nid=") {
		thread.noteOwner(line[owner:])
		line = line[:owner]
	}
	end := strings.LastIndexByte(line, '"')
	if end == 0 {
		return nil
	}
	thread.Name = line[1:end]
	rest := line[end+1:]
	recognised := rest == ""
	for field := range strings.FieldsSeq(rest) {
		recognised = thread.readField(field) || recognised
	}
	if !recognised || rest != "" && rest[0] != ' ' && rest[0] != '\t' {
		return nil
	}
	if strings.Contains(rest, "nid=NA") {
		thread.Name = objectNumber.ReplaceAllString(thread.Name, "")
		_, id, _ := strings.Cut(rest, "tid=")
		id, _, _ = strings.Cut(id, " ")
		thread.ID = integer(id)
	}
	thread.status = statusOfHeader(rest)
	return thread
}

// readField reports whether the field is one that only a thread's header has.
func (e *entry) readField(field string) bool {
	key, value, _ := strings.Cut(field, "=")
	switch key {
	case "nid":
		e.NativeID = integer(value)
	case "Id", "id":
		e.ID = integer(value)
		return e.ID != 0
	case "cpu":
		e.CPU = duration(value)
	case "time": // Arthas
		e.CPU = duration(value)
		return false
	case "elapsed":
		e.Elapsed = duration(value)
	case "cpuUsage":
		e.CPUShare = cpuShare(value)
	case "prio", "os_prio", "tid":
	default:
		return e.readBareField(field)
	}
	return true
}

func (e *entry) readBareField(field string) bool {
	switch {
	case strings.HasPrefix(field, "#"):
		e.ID = integer(field[1:])
	case strings.HasPrefix(field, "t@"):
		e.ID = integer(field[2:])
		return true
	case field == "virtual":
		e.Virtual = true
	case strings.HasPrefix(field, "[") && !strings.HasPrefix(field, "[0x") && e.NativeID == 0:
		e.NativeID = integer(strings.Trim(field, "[]"))
	case e.State == "" && !strings.ContainsFunc(field, unicode.IsLower): // "runnable" is a status, and no state
		e.State = threadState(field)
	}
	return false
}

func statusOfHeader(rest string) evidence.ThreadState {
	switch {
	case strings.Contains(rest, "waiting for monitor entry"):
		return evidence.Blocked
	case strings.Contains(rest, " runnable"):
		return evidence.Runnable
	case strings.Contains(rest, " waiting"), strings.Contains(rest, "Object.wait"), strings.Contains(rest, " sleeping"):
		return evidence.Waiting
	}
	return ""
}

func (e *entry) noteOwner(text string) {
	if match := ownedBy.FindStringSubmatch(text); match != nil {
		e.ownerName, e.ownerID = match[1], integer(match[2])
	}
}
