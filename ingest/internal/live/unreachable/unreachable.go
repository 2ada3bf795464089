// Package unreachable words why a server could not be reached.
package unreachable

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"time"

	"github.com/lagmortem/lagmortem/internal/human"
)

// Silence words a request that timed out.
func Silence(timeout time.Duration) string { return "no answer in " + human.Duration(timeout) }

// Why words a failure to connect to a server, such as "the broker", with its likely cause.
func Why(err error, server string, timeout time.Duration) string {
	if _, isLookup := errors.AsType[*net.DNSError](err); isLookup {
		return "the host name does not resolve from here"
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return Silence(timeout) + "; a firewall may be dropping the traffic, or the host is down"
	}
	if dial, isDial := errors.AsType[*net.OpError](err); isDial {
		return fmt.Sprintf("%v; check the host and port, and that %s is running", dial.Err, server)
	}
	return err.Error()
}

// TLS is one of the results of Protocol.
const TLS = "TLS"

// Protocol names what a server speaks by the first four bytes of its answer, or returns "".
func Protocol(opening string) string {
	const alertRecord = "\x15\x03"
	for start, protocol := range map[string]string{alertRecord: TLS, "HTTP": "HTTP", "SSH-": "SSH"} {
		if strings.HasPrefix(opening, start) {
			return protocol
		}
	}
	return ""
}
