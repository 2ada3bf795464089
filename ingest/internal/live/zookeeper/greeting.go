package zookeeper

import (
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"sync/atomic"

	"github.com/lagmortem/lagmortem/ingest/internal/live/unreachable"
)

const (
	lengthSize = 4
	// longestGreeting is well above the 37 bytes of a server's first answer.
	longestGreeting = 256
)

// A greeting is a socket that checks its first answer's length, which the library would allocate
// unchecked: "HTTP" reads as 1.2 GB.
type greeting struct {
	net.Conn
	checked  bool
	stranger atomic.Pointer[string] // what answered, if not ZooKeeper
}

func (g *greeting) Read(p []byte) (int, error) {
	if g.checked || len(p) < lengthSize {
		return g.Conn.Read(p)
	}
	g.checked = true
	n, err := io.ReadFull(g.Conn, p[:lengthSize])
	if err != nil || binary.BigEndian.Uint32(p) <= longestGreeting {
		return n, err
	}
	g.stranger.Store(new(describeStranger(string(p[:n]))))
	return 0, io.ErrUnexpectedEOF
}

func describeStranger(opening string) string {
	const notIt = "this is not ZooKeeper's client port (usually 2181): "
	switch protocol := unreachable.Protocol(opening); protocol {
	case unreachable.TLS:
		return "this port uses TLS, which is not supported for ZooKeeper; give its plain client port (usually 2181)"
	case "":
		return fmt.Sprintf("%sits answer begins with %q", notIt, opening)
	default:
		return notIt + "it speaks " + protocol
	}
}
