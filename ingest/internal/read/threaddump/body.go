package threaddump

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

const statePrefix = "java.lang.Thread.State:"

var (
	bareFrame     = regexp.MustCompile(`^[\w$./@+-]+\.[\w$<>]+\([^()]*\)$`)
	intelliJWaits = regexp.MustCompile(`^waiting for (.*)@\d+ to release lock on `)
	// Lines inside a thread's entry that say nothing of use.
	harmless = regexp.MustCompile(`^(?:No compile task|Compiling:|Carrying virtual|JavaThread state:|\.\.\.$|blocks |Number of locked|Locked )`)
)

// frameText returns the frame on a trimmed line.
func frameText(line string) (string, bool) {
	if text, found := strings.CutPrefix(line, "at"); found && text != "" && (text[0] == ' ' || text[0] == '\t') {
		return strings.TrimSpace(text), strings.Contains(text, "(")
	}
	if text, found := strings.CutPrefix(line, "- "); found && strings.Contains(text, "@bci=") {
		return text, true
	}
	return "", false
}

func startsBody(line string) bool {
	_, isFrame := frameText(line)
	return isFrame || strings.HasPrefix(line, statePrefix)
}

// readBody takes in a trimmed line below a header, and reports whether it belongs there.
func (r *textReader) readBody(index int, line string) bool {
	thread := r.thread
	if text, isFrame := frameText(line); isFrame {
		if !r.interrupted {
			r.push(thread, text)
		}
		return true
	}
	switch {
	case strings.HasPrefix(line, "- "):
		thread.readLock(strings.TrimSpace(line[2:]))
	case strings.HasPrefix(line, statePrefix):
		name, _, _ := strings.Cut(strings.TrimSpace(line[len(statePrefix):]), " ")
		thread.State = threadState(name)
	case strings.HasPrefix(line, "Mounted virtual thread"):
		id := integer(line[strings.LastIndexByte(line, '#')+1:])
		mounted := evidence.Thread{Name: mountedName(id), ID: id, Virtual: true, Line: r.part.FirstLine + index}
		r.thread = r.add(&entry{Thread: mounted, status: evidence.Runnable, guessState: true})
	case harmless.MatchString(line):
	case strings.HasPrefix(line, "owned by "):
		thread.noteOwner(" " + line)
	case intelliJWaits.MatchString(line):
		thread.ownerName = intelliJWaits.FindStringSubmatch(line)[1]
	case thread.guessState && bareFrame.MatchString(line): // Thread.dump_to_file of JDK 21
		r.push(thread, line)
	default:
		return false
	}
	return true
}

func mountedName(id int64) string { return "virtual thread #" + strconv.FormatInt(id, 10) }

// readLock reads what follows the dash in "- locked <0x7f> (a X)", "- blocked on X@1f"
// or, in a list of synchronizers, "- <0x7f> (a X)".
func (e *entry) readLock(text string) {
	text, owner, _ := strings.Cut(text, " owned by ")
	verb, lock := splitLock(text)
	if lock == "" {
		return
	}
	switch strings.ToLower(verb) {
	case "locked", "":
		e.holds = append(e.holds, lock)
	case "waiting on":
		e.released = lock
		if e.State == evidence.Blocked { // notified, and now after the monitor
			e.wants = lock
		}
	case "waiting to re-lock in wait()":
		e.released, e.wants = lock, lock
	case "waiting to lock", "parking to wait for", "blocked on":
		e.wants = lock
		if owner != "" {
			e.noteOwner(" owned by " + owner)
		}
	}
	if strings.HasPrefix(verb, "parking") {
		if _, id, found := strings.Cut(text, "owner #"); found {
			e.ownerID = integer(strings.TrimRight(id, ">) "))
		}
	}
}

func splitLock(text string) (verb, lock string) {
	if verb, rest, found := strings.Cut(text, "<"); found && !strings.HasPrefix(rest, "---") {
		lock, _, _ = strings.Cut(rest, ">")
		if strings.Contains(lock, " ") {
			lock = "" // "no object reference available"
		}
		return strings.TrimSpace(verb), lock
	}
	text, _, _ = strings.Cut(text, " <---") // Arthas: "<---- but blocks 1 other threads!"
	start := strings.LastIndexByte(text, ' ') + 1
	if !strings.Contains(text[start:], "@") {
		return "", ""
	}
	return strings.TrimSpace(text[:start]), text[start:]
}
