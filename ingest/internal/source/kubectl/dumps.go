package kubectl

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lagmortem/lagmortem/ingest/internal/source/input"
)

//go:embed dump.sh
var dumpScript string

// signalled is the script's line for a JVM that prints its dump into its log.
const signalled = "signalled\n"

// dumpRounds is the fewest that tell a stuck thread from one that was caught twice in a slow call.
const dumpRounds = 3

var errNoJVM = errors.New("found no JVM that can safely be asked for a thread dump")

func (f *fetcher) fetchDumps(ctx context.Context, all []container) {
	running := slices.DeleteFunc(slices.Clone(all), func(c container) bool { return !c.running })
	dumps, errs := make([]string, len(running)), make([]error, len(running))
	for round := 0; round < dumpRounds && slices.Contains(errs, nil); round++ {
		errs = forEach(ctx, running, func(ctx context.Context, i int) error {
			if errs[i] != nil {
				return errs[i]
			}
			dump, err := f.dump(ctx, running[i])
			dumps[i] += dump
			return err
		})
		pause := f.DumpInterval
		if round == dumpRounds-1 || !slices.Contains(errs, nil) {
			pause = min(pause, time.Second) // for a signalled JVM to print
		}
		select {
		case <-ctx.Done():
		case <-time.After(pause):
		}
	}
	dumped := map[string]bool{}
	for i, c := range running {
		if dumps[i] != "" {
			f.hand(input.Fetched{Name: c.String() + "-threads.txt", Content: dumps[i]})
		}
		dumped[c.pod] = dumped[c.pod] || errs[i] == nil
	}
	// A sidecar is not expected to hold a JVM, or even a shell.
	for i, c := range running {
		if dumped[c.pod] && errors.Is(errs[i], errNoJVM) {
			errs[i] = nil
		}
	}
	f.failEach("thread dumps", running, errs)
}

// dump returns a terminal session, whose command tells the readers which pod it is of.
func (f *fetcher) dump(ctx context.Context, c container) (string, error) {
	// A checkout on Windows may have changed the script's line ends.
	output, err := f.run(ctx, "exec", "pod/"+c.pod, "--container="+c.name, "--", "sh", "-c", strings.ReplaceAll(dumpScript, "\r", ""))
	switch {
	case err != nil && strings.Contains(err.Error(), "executable file"): // not found, in runc's words and in crun's
		return "", fmt.Errorf("%w, as the container has no shell", errNoJVM)
	case err != nil:
		return "", err
	case output == "":
		return "", errNoJVM
	}
	date, dump, printed := strings.Cut(strings.ReplaceAll(output, signalled, ""), "\n")
	if !printed {
		return "", nil
	}
	return fmt.Sprintf("%s\n$ kubectl exec %s -c %s -- jcmd Thread.print -l\n%s", date, c.pod, c.name, dump), nil
}
