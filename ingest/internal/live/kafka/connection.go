package kafka

import (
	"context"
	"crypto/tls"
	"net"
	"sync"

	"github.com/IBM/sarama"

	"github.com/lagmortem/lagmortem/ingest/internal/live/kafkaauth"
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
	host, _, _ := net.SplitHostPort(address) // It was just dialled.
	secured := tls.Client(raw, kafkaauth.ForBroker(config, host))
	if err := secured.HandshakeContext(ctx); err != nil {
		_ = raw.Close() // The handshake's error is the one to report.
		return nil, handshakeError{err}
	}
	return secured, nil
}
