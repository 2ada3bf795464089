// Package pprof fetches a Go program's goroutines from its net/http/pprof handler.
package pprof

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/lagmortem/lagmortem/ingest/internal/live/unreachable"
)

// maxDump is the size at which Go cuts a dump off.
const maxDump = 64 << 20

// An Endpoint is where a program serves its goroutines.
type Endpoint struct{ url url.URL }

// Parse takes a program's address, with or without a scheme, or the URL of any of its profiles.
// Whichever that names, only the goroutines are asked for.
func Parse(address string) (Endpoint, error) {
	if address = strings.TrimSpace(address); !strings.Contains(address, "://") {
		address = "http://" + address
	}
	parsed, err := url.Parse(address)
	if err != nil || parsed.Hostname() == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		// The address is not quoted, as it may hold a password.
		return Endpoint{}, errors.New("--pprof wants an HTTP address, such as localhost:6060 or http://orders-0:6060/debug/pprof")
	}
	folder, _, named := strings.Cut(parsed.Path+"/", "/pprof/")
	if !named {
		folder = strings.TrimRight(folder, "/") + "/debug"
	}
	// Only debug=2 says what each goroutine waits for, and for how long.
	return Endpoint{url.URL{
		Scheme: parsed.Scheme, User: parsed.User, Host: parsed.Host, Path: folder + "/pprof/goroutine", RawQuery: "debug=2",
	}}, nil
}

// Address returns the host and port as they were given.
func (e Endpoint) Address() string { return e.url.Host }

// Host returns the host's name, and whether that means this machine.
func (e Endpoint) Host() (name string, isLocal bool) {
	name = e.url.Hostname()
	return name, name == "localhost" || net.ParseIP(name).IsLoopback()
}

// client follows no redirect, so that nothing is asked of a server that the user did not name.
var client = http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

// Dump returns the stacks of all goroutines.
func (e Endpoint) Dump(ctx context.Context, timeout time.Duration) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, e.url.String(), nil)
	if err != nil {
		return "", err
	}
	response, err := client.Do(request)
	if failure, failed := errors.AsType[*url.Error](err); failed {
		return "", errors.New(unreachable.Why(failure.Err, "the program's debug server", timeout))
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return "", fmt.Errorf("%s answers %d; %s", e.url.Path, response.StatusCode, remedy(response.StatusCode))
	}
	text, err := io.ReadAll(io.LimitReader(response.Body, maxDump))
	if err != nil {
		return "", fmt.Errorf("the dump broke off: %w", err)
	}
	if !bytes.HasPrefix(text, []byte("goroutine ")) {
		return "", fmt.Errorf("%s gives no goroutine dump; %s", e.url.Path, checkThePort)
	}
	return string(text), nil
}

const checkThePort = "check that the program imports net/http/pprof, and serves it on this port"

func remedy(status int) string {
	switch {
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return "give the user and password in the URL, or use a port that asks for none"
	case status >= http.StatusMultipleChoices && status < http.StatusBadRequest:
		return "redirects are not followed, so give the final URL"
	}
	return checkThePort
}
