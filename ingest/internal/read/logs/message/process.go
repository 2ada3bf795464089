package message

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/lagmortem/lagmortem/internal/clients"
	ev "github.com/lagmortem/lagmortem/internal/evidence"
)

// supervisorRows are what supervisord, systemd and Docker say of the processes that they run.
var supervisorRows = []row{
	// supervisord logs these at CRIT on any start.
	{Slot: statement, Anchor: "Supervisor is running as root", Final: true},
	{Slot: statement, Anchor: "running without any HTTP authentication checking", Final: true},
	// spawned: 'pay' with pid 42
	clients.Says("spawned: '", ev.ProcessStarted).With("with pid").Take("spawned: '<detail>'"),
	// exited: pay (exit status 1; not expected)
	clients.Says("exited: ", ev.ProcessExited).With("expected)").Take("exited: <detail>"),
	// stopped: pay (terminated by SIGTERM)
	clients.Says("stopped: ", ev.ProcessExited).With("(terminated by", "(exit status").Take("stopped: <detail>").Because(ev.CleanExit),
	// gave up: pay entered FATAL state, too many start retries too quickly
	clients.Says("too many start retries", ev.ProcessExited).Take("gave up: <detail>").Because(ev.GaveUp),

	// pay.service: Main process exited, code=exited, status=1/FAILURE
	clients.Says("Main process exited, code=", ev.ProcessExited).Take("<detail>: Main process", "<detail>: main process"),
	clients.Says("Scheduled restart job", ev.ProcessStarted).Take("<detail>: Scheduled"),
	clients.Says("Start request repeated too quickly", ev.ProcessExited).Take("<detail>: Start request").Because(ev.GaveUp),

	// compose: pay-1 exited with code 1
	clients.Says(" exited with code ", ev.ProcessExited).Take("<detail> exited with"),
	// docker events: container die 3f2a (exitCode=1, image=pay, name=pay-1)
	clients.Says("container die ", ev.ProcessExited).With("exitCode=").Take(" name=<detail>"),
	clients.Says("container start ", ev.ProcessStarted).With("image=").Take(" name=<detail>"),
	clients.Says("container oom ", ev.OutOfMemory).With("image="),
	// dockerd: msg="restarting container" container=3f2a exitCode=1
	clients.Says("restarting container", ev.ProcessExited, ev.ProcessStarted).With("exitCode=").Take("container=<detail>"),
}

var (
	exitStatus = regexp.MustCompile(`(?:exit status |code=exited, status=|with code |exitCode=)(\d{1,3})\b`)
	exitSignal = regexp.MustCompile(`(?:terminated by SIG|code=(?:killed|dumped), status=\d+/)([A-Z]+)`)
)

// A shell and Docker report a signal as 128 plus its number.
const statusOfSIGKILL, statusOfSIGTERM = 137, 143

// describeExit fills in a ProcessExited event.
func (r *Record) describeExit(e *ev.Event) {
	e.ExitCode = countOf(firstGroup(exitStatus, r.first))
	switch signal := firstGroup(exitSignal, r.first); {
	case e.Reason != "":
	case signal == "TERM", e.ExitCode == ev.Known(0), e.ExitCode == ev.Known(statusOfSIGTERM):
		e.Reason = ev.CleanExit
	case signal != "", e.ExitCode == ev.Known(statusOfSIGKILL):
		e.Reason = ev.Killed
	default:
		e.Reason = ev.FailedExit
	}
}

// processEssence is a supervisor's line without the program's name.
func (r *Record) processEssence() string {
	phrases := r.Match.phrases(r.first)
	if code := firstGroup(exitStatus, r.first); code != "" {
		phrases = append(phrases, fmt.Sprintf("(exit status %s)", code))
	}
	if signal := firstGroup(exitSignal, r.first); signal != "" {
		phrases = append(phrases, fmt.Sprintf("(terminated by SIG%s)", signal))
	}
	return strings.Join(phrases, "; ")
}
