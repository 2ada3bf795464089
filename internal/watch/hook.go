package watch

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/lagmortem/lagmortem/internal/human"
	"github.com/lagmortem/lagmortem/internal/plaintext"
)

const (
	hookTime = 5 * time.Minute
	// quotedOutput is how much of the end of a failed hook's output is logged.
	quotedOutput = 500
)

// hook runs the user's command in the background, so that one that hangs stops no recording.
type hook struct {
	command string
	log     *Log
	running sync.WaitGroup
}

// start passes everything in the environment, as a summary quotes logs, and a shell must never read those.
func (h *hook) start(done *finished) {
	if h.command == "" {
		return
	}
	verdict, report := done.group.Verdict, ""
	if len(done.files) > 1 {
		report = done.files[1].path
	}
	isOurs := func(variable string) bool { return strings.HasPrefix(variable, "LAGMORTEM_") } // one holds a password
	environment := append(slices.DeleteFunc(os.Environ(), isOurs),
		"LAGMORTEM_BUNDLE="+done.files[0].path,
		"LAGMORTEM_REPORT="+report,
		"LAGMORTEM_TRIGGER="+done.trigger,
		"LAGMORTEM_GROUP="+plaintext.Line(done.group.Group),
		"LAGMORTEM_CAUSE="+string(verdict.Cause),
		"LAGMORTEM_CONFIDENCE="+string(verdict.Confidence),
		"LAGMORTEM_SUMMARY="+plaintext.Line(verdict.Summary),
	)
	h.running.Go(func() {
		ctx, cancel := context.WithTimeout(context.Background(), hookTime)
		defer cancel()
		var output ending
		command := shell(ctx, h.command)
		command.Env, command.Stdout, command.Stderr, command.WaitDelay = environment, &output, &output, time.Second
		switch err := command.Run(); {
		case ctx.Err() != nil:
			h.log.Say("--exec was killed after %s", human.Duration(hookTime))
		case err != nil && !errors.Is(err, exec.ErrWaitDelay):
			h.log.Say("--exec failed (%v): %s", err, cmp.Or(string(output), "it printed nothing"))
		}
	})
}

func (h *hook) wait() { h.running.Wait() }

// ending keeps the end of what is written to it.
type ending []byte

func (e *ending) Write(text []byte) (int, error) {
	*e = append(*e, text...)
	*e = (*e)[max(len(*e)-quotedOutput, 0):]
	return len(text), nil
}
