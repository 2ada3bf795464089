package kubectl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/lagmortem/lagmortem/ingest/internal/source/input"
)

// container is a pod's container that has run, and so has a log.
type container struct {
	pod, name          string
	running, ranBefore bool
}

func (c container) String() string { return c.pod + "/" + c.name }

func containersOf(pods []*object) (all []container) {
	for _, pod := range pods {
		for _, status := range pod.Status.ContainerStatuses {
			c := container{pod.Metadata.Name, status.Name, status.State.Running != nil, status.LastState.Terminated != nil}
			if c.running || c.ranBefore || status.State.Terminated != nil {
				all = append(all, c)
			}
		}
	}
	return all
}

// maxLog bounds the memory for one log. A kubelet serves only the newest file, which by default is at most 10 MiB.
const maxLog = 200_000_000

// fetchLogs takes each log whole, whatever the time of the trouble: its first lines hold the client's settings.
func (f *fetcher) fetchLogs(ctx context.Context, containers []container) {
	f.failEach("logs", containers, forEach(ctx, containers, func(ctx context.Context, i int) error {
		c := containers[i]
		var previous string
		var previousErr error
		if c.ranBefore {
			if previous, previousErr = f.log(ctx, c, "--previous"); previousErr != nil {
				previousErr = fmt.Errorf("the log before the restart: %w", previousErr)
			}
		}
		current, err := f.log(ctx, c)
		// While a container waits to be restarted, its current log is the previous one.
		if text := previous + strings.TrimPrefix(current, previous); text != "" {
			f.hand(input.Fetched{Name: c.String() + ".log", Content: text})
		}
		return cmp.Or(err, previousErr)
	}))
}

// logIsGone is what a kubelet sends in place of a log, without failing, once the container was cleaned up.
const logIsGone = "unable to retrieve container logs for "

func (f *fetcher) log(ctx context.Context, c container, args ...string) (string, error) {
	args = append(args, "pod/"+c.pod, "--container="+c.name, "--prefix", "--timestamps", fmt.Sprint("--limit-bytes=", maxLog))
	text, err := f.run(ctx, "logs", args...)
	if _, first, _ := strings.Cut(text, "] "); strings.HasPrefix(first, logIsGone) {
		return "", errors.New("the node no longer has it")
	}
	if err == nil && len(text) >= maxLog {
		err = fmt.Errorf("what follows the first %s was left out", humanize.Bytes(maxLog))
	}
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	return text, err
}
