package threaddump

import (
	"regexp"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/read/format"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// GoProfile reads pprof's debug=1, which counts the goroutines on each stack and gives no ids or states:
//
//	goroutine profile: total 5
//	3 @ 0x485fee 0x465cf2 0x6792ad 0x48d5e1
//	#	0x6792ac	main.(*ledger).book+0x2c	/src/ledger.go:24
var GoProfile = format.Format{Name: "goroutine profile", Kind: evidence.KindThreadDump, Detect: detectProfile, Parse: parseProfile}

const profileBanner = "goroutine profile: total "

var (
	profileStack = regexp.MustCompile(`^([1-9]\d{0,8}) @ (0x[0-9a-f]+)`)
	profileFrame = regexp.MustCompile(`^#\s+0x[0-9a-f]+\s+(\S+)\+0x[0-9a-f]+\s+(.+:\d+)$`)
)

func detectProfile(text string) bool { return strings.Contains(text, profileBanner) }

func parseProfile(part format.Part, into *evidence.Set) (format.Result, error) {
	r := newStackReader(part, evidence.Go)
	tops := map[*entry]string{} // the address at the top of each stack
	var stated int64
	for index, line := range r.lines {
		if _, total, found := strings.Cut(line, profileBanner); found {
			r.finishProfile(tops, stated)
			r.startDump(index)
			stated = integer(total)
		} else if match := profileStack.FindStringSubmatch(line); match != nil {
			r.addThread(index, evidence.Thread{Others: int(integer(match[1])) - 1}, "")
			tops[r.thread] = match[2]
		} else if match := profileFrame.FindStringSubmatch(line); match != nil && r.thread != nil {
			r.pushFrame(r.thread, match[1], match[2])
		} else if strings.Contains(line, " @ 0x") {
			r.damaged(index, "its count is damaged")
			r.thread = nil
		} else if strings.HasPrefix(line, "#") && !strings.Contains(line, "labels:") && len(strings.Fields(line)) != 2 {
			r.damaged(index, "its frame is damaged or cut off")
		}
	}
	r.finishProfile(tops, stated)
	return r.store(into)
}

// finishProfile names each stack by the function that it started in, and works
// out which are parked. The profile hides the runtime's frames but not their
// addresses, and all parked goroutines have the same one on top.
func (r *stackReader) finishProfile(tops map[*entry]string, stated int64) {
	parked, counted := map[string]bool{}, int64(0)
	for _, thread := range r.entries {
		if counted += int64(1 + thread.Others); len(thread.stack) > 0 && parksGoroutine(r.frames[thread.stack[0]].Method) {
			parked[tops[thread]] = true
		}
	}
	for _, thread := range r.entries {
		thread.Name = "goroutine"
		for _, id := range thread.stack {
			if method := r.frames[id].Method; method != "runtime.main" {
				thread.Name = "goroutine of " + method
			}
		}
		if len(thread.stack) > 0 && parked[tops[thread]] {
			if thread.State = evidence.Waiting; !parksGoroutine(r.frames[thread.stack[0]].Method) {
				thread.Status = "chan or select" // no other wait starts in the runtime itself
			}
		}
	}
	if counted < stated {
		r.dump.Partial = true
		r.result.Warn("a goroutine profile is cut off: it lists fewer goroutines than its first line counts")
	}
}

func parksGoroutine(method string) bool {
	return method == "time.Sleep" || strings.HasSuffix(method, "poll.runtime_pollWait") || strings.Contains(method, "sync.runtime_")
}
