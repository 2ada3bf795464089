package threaddump

import (
	"encoding/json"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/lagmortem/lagmortem/ingest/internal/read/cells"
	"github.com/lagmortem/lagmortem/ingest/internal/read/format"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// JSON reads Spring's /actuator/threaddump and jcmd's Thread.dump_to_file.
var JSON = format.Format{Name: "thread dump in JSON", Kind: evidence.KindThreadDump, Detect: detectJSON, Parse: parseJSON}

func detectJSON(text string) bool {
	return format.HasJSON(text, "threadState", "threadId", "stackTrace") || format.HasJSON(text, "threadDump", "threadContainers")
}

type actuatorThread struct {
	ThreadName  string
	ThreadID    int64
	ThreadState string
	LockOwnerID int64
	StackTrace  []struct {
		ClassName, MethodName, FileName string
		LineNumber                      int
		NativeMethod                    bool
	}
}

type jcmdDump struct {
	ProcessID        json.Number
	Time             string
	ThreadContainers []struct{ Threads []jcmdThread }
}

type jcmdThread struct {
	TID, Carrier         json.Number
	Name, State          string
	Virtual              bool
	Stack                []string
	BlockedOn, WaitingOn string
	ParkBlocker          struct {
		Object string
		Owner  json.Number
	}
	MonitorsOwned []struct{ Locks []string }
}

var httpDate = regexp.MustCompile(`(?mi)^(?:< )?Date: (.*GMT)`)

func parseJSON(part format.Part, into *evidence.Set) (format.Result, error) {
	var result format.Result
	b := newBuilder()
	for _, document := range format.Documents(part, &result) {
		var body struct {
			Threads    []actuatorThread
			ThreadDump jcmdDump
		}
		var target any = &body
		if document.JSON[0] == '[' { // Spring Boot 1's /dump
			target = &body.Threads
		}
		if !document.Decode(part, target, &result) {
			continue
		}
		dump := evidence.ThreadDump{Origin: part.Origin(document.Index, "")}
		clock := cells.Clock{Zone: time.UTC}
		dump.At, _ = clock.Read(body.ThreadDump.Time) // zero if there is none
		dump.PID = int(integer(body.ThreadDump.ProcessID.String()))
		if match := httpDate.FindStringSubmatch(document.Above); match != nil {
			at, _ := time.Parse(time.RFC1123, match[1]) // zero if it is no time
			dump.At = at.UTC()
		}
		b.start(dump)
		for _, thread := range body.Threads {
			b.addActuatorThread(thread)
		}
		for _, container := range body.ThreadDump.ThreadContainers {
			for _, thread := range container.Threads {
				b.addJcmdThread(thread)
			}
		}
	}
	return store(part, b.finish(), result, into)
}

func (b *builder) addActuatorThread(from actuatorThread) {
	thread := b.add(&entry{
		Thread:  evidence.Thread{Name: from.ThreadName, ID: from.ThreadID, State: threadState(from.ThreadState), Line: b.dump.Line},
		ownerID: from.LockOwnerID,
	})
	for _, frame := range from.StackTrace {
		location := frame.FileName
		if frame.NativeMethod {
			location = "Native Method"
		} else if frame.LineNumber > 0 {
			location += ":" + strconv.Itoa(frame.LineNumber)
		}
		b.push(thread, frame.ClassName+"."+frame.MethodName+"("+location+")")
	}
}

// futureID reads "java.util.concurrent.FutureTask@12d2fcea". A lock or a queue is waited for many times, and gives 0.
func futureID(object string) int64 {
	class, hash, _ := strings.Cut(object, "@")
	id, err := strconv.ParseInt(hash, 16, 64)
	if err != nil || !strings.Contains(class, "Future") {
		return 0
	}
	return id
}

func (b *builder) addJcmdThread(from jcmdThread) {
	thread := b.add(&entry{
		Thread: evidence.Thread{
			Name: from.Name, ID: integer(from.TID.String()), State: threadState(from.State),
			Virtual: from.Virtual || from.Carrier != "", Line: b.dump.Line, Future: futureID(from.ParkBlocker.Object),
		},
		wants: from.BlockedOn + from.ParkBlocker.Object, released: from.WaitingOn,
		ownerID: integer(from.ParkBlocker.Owner.String()), guessState: true,
	})
	b.dump.NoLocks = b.dump.NoLocks || from.State == "" // JDK 21 gives only names and stacks
	for _, owned := range from.MonitorsOwned {
		thread.holds = append(thread.holds, owned.Locks...)
	}
	for _, frame := range from.Stack {
		b.push(thread, frame)
	}
}
