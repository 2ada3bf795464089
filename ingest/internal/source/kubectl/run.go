package kubectl

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"strings"
	"time"

	"github.com/lagmortem/lagmortem/internal/human"
	"github.com/lagmortem/lagmortem/internal/plaintext"
)

// callLimit leaves time for a large log over a slow link, or for a login in the browser.
const callLimit = 3 * time.Minute

// A refusal is a permission that the user lacks.
type refusal struct{ verb, resource string }

func (r refusal) Error() string {
	return fmt.Sprintf("you lack the permission to %s %s in that namespace", r.verb, r.resource)
}

var (
	errNoSuchType  = errors.New("the cluster has no such type of object")
	errInterrupted = errors.New("interrupted")

	// pods is forbidden: User "ops" cannot list resource "pods" in API group "" in the namespace "shop"
	forbidden = regexp.MustCompile(`cannot (\w+) resource "([^"]+)"`)
	// request is a URL that stands before the reason, and for exec holds the whole script.
	request = regexp.MustCompile(`(?:Get|Post) "https?://[^"]*": `)
)

// Runner runs kubectl, and returns what it printed on each stream.
type Runner func(ctx context.Context, args []string) (stdout, stderr string, err error)

// OnPath runs the user's own kubectl, with the user's environment.
func OnPath(ctx context.Context, args []string) (stdout, stderr string, err error) {
	var output, complaints strings.Builder
	command := exec.CommandContext(ctx, "kubectl", args...)
	command.Stdout, command.Stderr = &output, &complaints
	command.WaitDelay = time.Second // a login plugin may outlive kubectl, and hold its output open
	err = command.Run()
	return output.String(), complaints.String(), err
}

// run returns what kubectl printed, even if it then failed.
func (f *fetcher) run(ctx context.Context, verb string, args ...string) (string, error) {
	all := []string{verb}
	if f.Context != "" {
		all = append(all, "--context="+f.Context)
	}
	if f.Namespace != "" {
		all = append(all, "--namespace="+f.Namespace)
	}
	call, cancel := context.WithTimeout(ctx, callLimit)
	defer cancel()
	stdout, stderr, err := f.Run(call, append(all, args...))
	switch denied := forbidden.FindStringSubmatch(stderr); {
	case err == nil:
	case ctx.Err() != nil:
		err = errInterrupted
	case call.Err() != nil:
		err = fmt.Errorf("kubectl did not finish within %s; if it waits for a login, run it once by hand", human.Duration(callLimit))
	case errors.Is(err, exec.ErrNotFound):
		err = errors.New("--kube needs kubectl on the PATH")
	case denied != nil:
		err = refusal{denied[1], denied[2]}
	case strings.Contains(stderr, "doesn't have a resource type"):
		err = errNoSuchType
	case strings.TrimSpace(stderr) != "":
		err = errors.New("kubectl: " + lastLine(stderr))
	}
	return stdout, err
}

// lastLine is where kubectl says what went wrong, below its warnings and retries.
func lastLine(stderr string) string {
	const longest = 300
	text := request.ReplaceAllString(strings.TrimSpace(stderr), "")
	return plaintext.Clip(strings.TrimPrefix(text[strings.LastIndexByte(text, '\n')+1:], "error: "), longest)
}
