// Package zookeeper observes the groups and brokers that are registered in
// ZooKeeper. It only reads.
package zookeeper

import (
	"context"
	"errors"
	"fmt"
	"net"
	"path"
	"strings"
	"sync"
	"time"

	"github.com/go-zookeeper/zk"

	"github.com/lagmortem/lagmortem/ingest/internal/live/unreachable"
)

const (
	defaultPort    = "2181"
	sessionTimeout = 30 * time.Second
)

// Options say how to reach an ensemble.
type Options struct {
	Servers []string
	Chroot  string
	Auth    string        // "user:password", for the digest scheme
	Timeout time.Duration // for connecting, and for one read
}

// Parse reads a connection string as Kafka writes it: "zk1:2181,zk2:2181/kafka".
func Parse(connect, auth string) (Options, error) {
	servers, chroot, _ := strings.Cut(strings.TrimSpace(connect), "/")
	if strings.Contains(chroot, ",") {
		return Options{}, fmt.Errorf("%q: the chroot goes once, at the end: zk1:2181,zk2:2181/kafka", connect)
	}
	if auth != "" && !strings.Contains(auth, ":") {
		return Options{}, errors.New("ZooKeeper's credentials must have the form user:password")
	}
	options := Options{Chroot: path.Join("/", chroot), Auth: auth}
	for server := range strings.SplitSeq(servers, ",") {
		if server = strings.TrimSpace(server); server == "" {
			continue
		}
		if _, _, err := net.SplitHostPort(server); err != nil {
			server = net.JoinHostPort(strings.Trim(server, "[]"), defaultPort)
		}
		options.Servers = append(options.Servers, server)
	}
	if len(options.Servers) == 0 {
		return Options{}, fmt.Errorf("%q names no ZooKeeper server, as in zk1:2181/kafka", connect)
	}
	return options, nil
}

// A Client observes one ensemble. Its methods must not be called concurrently.
type Client struct {
	options Options
	warn    func(string)
	conn    *zk.Conn
}

// New returns a client that has not connected yet. warn hears of each problem
// that leaves a sample incomplete.
func New(options Options, warn func(problem string)) *Client {
	return &Client{options: options, warn: warn}
}

// Close ends the session.
func (c *Client) Close() {
	if c.conn != nil {
		c.conn.Close()
		c.conn = nil
	}
}

// connect tries every server at once, so that a dead one costs no time. The
// library would try them in turn, and give up if one name did not resolve.
func (c *Client) connect(ctx context.Context) error {
	if c.conn != nil && c.conn.State() == zk.StateHasSession {
		return nil
	}
	c.Close()
	ctx, settle := context.WithTimeout(ctx, c.options.Timeout)
	defer settle()
	var (
		mu      sync.Mutex
		trying  sync.WaitGroup
		reasons = make([]string, len(c.options.Servers))
	)
	for i, server := range c.options.Servers {
		trying.Go(func() {
			conn, err := c.openSession(ctx, server)
			mu.Lock()
			defer mu.Unlock()
			switch {
			case err != nil:
				reasons[i] = server + ": " + err.Error()
			case c.conn == nil:
				c.conn = conn
				settle()
			default:
				conn.Close()
			}
		})
	}
	trying.Wait()
	if c.conn == nil {
		return errors.New(strings.Join(reasons, ". "))
	}
	return nil
}

// noLog keeps the library from writing to standard error.
type noLog struct{}

func (noLog) Printf(string, ...any) {}

// openSession waits for a session, as the library returns at once and then retries for ever.
func (c *Client) openSession(ctx context.Context, server string) (*zk.Conn, error) {
	socket, err := (&net.Dialer{}).DialContext(ctx, "tcp", server)
	if err != nil {
		return nil, errors.New(unreachable.Why(err, "ZooKeeper", c.options.Timeout))
	}
	unused := make(chan net.Conn, 1)
	greeting := &greeting{Conn: socket}
	unused <- greeting
	close(unused)
	dial := func(string, string, time.Duration) (net.Conn, error) {
		if socket, first := <-unused; first {
			return socket, nil
		}
		return nil, net.ErrClosed // The next sample starts a new session.
	}
	conn, events, err := zk.Connect([]string{socket.RemoteAddr().String()}, sessionTimeout, zk.WithLogger(noLog{}), zk.WithDialer(dial))
	if err != nil {
		return nil, errors.Join(err, socket.Close())
	}
	abandon := context.AfterFunc(ctx, func() { _ = socket.Close() })
	err = c.logIn(conn, events)
	if !abandon() {
		err = fmt.Errorf("it accepted the connection and gave %s; it may be frozen, need TLS, or not be ZooKeeper's client port",
			unreachable.Silence(c.options.Timeout))
	}
	if stranger := greeting.stranger.Load(); stranger != nil {
		err = errors.New(*stranger)
	}
	if err != nil {
		go conn.Close() // Takes a second when there is nobody to say goodbye to.
		return nil, err
	}
	return conn, nil
}

func (c *Client) logIn(conn *zk.Conn, events <-chan zk.Event) error {
	for event := range events {
		if event.State == zk.StateHasSession && c.options.Auth != "" {
			return conn.AddAuth("digest", []byte(c.options.Auth))
		}
		if event.State == zk.StateHasSession {
			return nil
		}
		if event.State == zk.StateDisconnected {
			break
		}
	}
	return errors.New("it closed the connection; it may have no quorum, need TLS or SASL, or not be ZooKeeper's client port (usually 2181)")
}
