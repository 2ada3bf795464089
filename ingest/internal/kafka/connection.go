package kafka

import (
	"context"
	"crypto/tls"
	"net"
	"sync"
	"time"

	"github.com/IBM/sarama"
)

// A connection is a sarama broker whose socket we hold. sarama takes no
// contexts, so closing the socket is what ends a request on time.
type connection struct {
	broker *sarama.Broker
	socket *socket
	// namesSafely is set once this broker has answered Metadata v4 or later,
	// from which a topic can be named without being created.
	namesSafely bool
}

// socket remembers how the peer behaved, which sarama's errors leave out.
type socket struct {
	net.Conn
	mu      sync.Mutex
	opening []byte // the first bytes received
	failure error  // the first error in reading
}

const openingSize = 8

func (s *socket) Read(p []byte) (int, error) {
	n, err := s.Conn.Read(p)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.opening = append(s.opening, p[:min(n, openingSize-len(s.opening))]...)
	if s.failure == nil {
		s.failure = err
	}
	return n, err
}

// Dial hands sarama the socket that is already open.
func (s *socket) Dial(_, _ string) (net.Conn, error) { return s, nil }

func (s *socket) history() (opening string, failure error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return string(s.opening), s.failure
}

func (c *connection) close() {
	_ = c.socket.Close()                 // It may be closed already.
	go func() { _ = c.broker.Close() }() // Waits for a login that may hang on another server.
}

// pool keeps one connection for each address. Calls to one address must not overlap.
type pool struct {
	config  *sarama.Config
	timeout time.Duration // for one request, with the connecting and logging in before it

	mu     sync.Mutex
	open   map[string]*connection
	failed map[string]error // until forgive: a dead broker costs a sample one timeout
}

// ask sends one request. Its error names the address and the likely cause.
func ask[T any](ctx context.Context, p *pool, address string, request func(*connection) (T, error)) (T, error) {
	p.mu.Lock()
	conn, err := p.open[address], p.failed[address]
	delete(p.open, address)
	p.mu.Unlock()
	var reply T
	if err != nil {
		return reply, err
	}
	limited, cancel := context.WithTimeout(ctx, p.timeout)
	defer cancel()

	if conn != nil {
		if reply, err = await(limited, conn, request); isUsable(err) {
			p.keep(address, conn)
			return reply, err
		}
		conn.close() // The broker may have restarted since, so a new connection gets a try.
	}
	if conn, err = p.connect(limited, address); err == nil {
		if reply, err = await(limited, conn, request); isUsable(err) {
			p.keep(address, conn)
			return reply, err
		}
		defer conn.close()
	}
	if ctx.Err() != nil {
		return reply, ctx.Err()
	}
	err = p.explain(address, conn, err)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.failed[address] = err
	return reply, err
}

// await runs a request until it returns or the context ends.
func await[T any](ctx context.Context, conn *connection, request func(*connection) (T, error)) (T, error) {
	type outcome struct {
		reply T
		err   error
	}
	done := make(chan outcome, 1)
	go func() {
		reply, err := request(conn)
		done <- outcome{reply, err}
	}()
	select {
	case got := <-done:
		return got.reply, got.err
	case <-ctx.Done():
		var none T
		return none, ctx.Err()
	}
}

func (p *pool) connect(ctx context.Context, address string) (*connection, error) {
	raw, err := (&net.Dialer{}).DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	if p.config.Net.TLS.Enable {
		if raw, err = handshake(ctx, raw, address, p.config.Net.TLS.Config); err != nil {
			return nil, err
		}
	}
	conn := &connection{broker: sarama.NewBroker(address), socket: &socket{Conn: raw}}
	config := *p.config
	config.Net.TLS.Enable, config.Net.TLS.Config = false, nil
	config.Net.Proxy.Enable, config.Net.Proxy.Dialer = true, conn.socket
	if err := conn.broker.Open(&config); err != nil {
		conn.close()
		return nil, err
	}
	return conn, nil
}

type handshakeError struct{ error }

func (e handshakeError) Unwrap() error { return e.error }

func handshake(ctx context.Context, raw net.Conn, address string, config *tls.Config) (net.Conn, error) {
	config = config.Clone()
	config.ServerName, _, _ = net.SplitHostPort(address) // It was just dialled.
	secured := tls.Client(raw, config)
	if err := secured.HandshakeContext(ctx); err != nil {
		_ = raw.Close() // The handshake's error is the one to report.
		return nil, handshakeError{err}
	}
	return secured, nil
}

func (p *pool) keep(address string, conn *connection) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.open[address] = conn
}

// forgive lets the addresses that failed be tried again.
func (p *pool) forgive() {
	p.mu.Lock()
	defer p.mu.Unlock()
	clear(p.failed)
}

func (p *pool) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, conn := range p.open {
		conn.close()
	}
	clear(p.open)
}

// inParallel does each broker's share of the work at once.
func inParallel[Share any](shares map[string]Share, work func(address string, share Share)) {
	var running sync.WaitGroup
	for address, share := range shares {
		running.Go(func() { work(address, share) })
	}
	running.Wait()
}
