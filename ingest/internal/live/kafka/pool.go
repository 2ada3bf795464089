package kafka

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/IBM/sarama"
)

// pool keeps one connection for each address. Calls to one address must not overlap.
type pool struct {
	config  *sarama.Config
	timeout time.Duration // for one request, with the connecting and logging in before it

	mu     sync.Mutex
	open   map[string]*connection
	silent map[string]*silence
	// answering tells of each address whether its last request was answered.
	answering map[string]bool

	probeCtx   context.Context
	endProbing context.CancelFunc
	probes     sync.WaitGroup
}

func newPool(config *sarama.Config, timeout time.Duration) *pool {
	p := &pool{config: config, timeout: timeout}
	p.open, p.silent, p.answering = map[string]*connection{}, map[string]*silence{}, map[string]bool{}
	p.probeCtx, p.endProbing = context.WithCancel(context.Background())
	return p
}

// send sends one request. Its error names the address and the likely cause.
func send[T any](ctx context.Context, p *pool, address string, request func(*connection) (T, error)) (reply T, err error) {
	conn := p.take(address)
	limited, cancel := context.WithTimeout(ctx, p.timeout)
	defer cancel()
	if conn != nil {
		reply, err = await(limited, conn, request)
		if !isUsable(err) && limited.Err() == nil {
			conn.close() // The broker may have restarted since, so a new connection gets a try.
			conn = nil
		}
	}
	if conn == nil {
		if conn, err = p.connect(limited, address); err == nil {
			reply, err = await(limited, conn, request)
		}
	}
	if isUsable(err) {
		p.keep(address, conn)
		return reply, err
	}
	if conn != nil {
		defer conn.close() // After the explanation, which asks how the peer behaved.
	}
	if ctx.Err() != nil {
		return reply, ctx.Err()
	}
	p.fail(address)
	return reply, p.explain(address, conn, err)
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

// take returns the address's connection, or nil if it has none.
func (p *pool) take(address string) *connection {
	p.mu.Lock()
	defer p.mu.Unlock()
	conn := p.open[address]
	delete(p.open, address)
	return conn
}

func (p *pool) keep(address string, conn *connection) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.open[address], p.answering[address] = conn, true
}

func (p *pool) fail(address string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.answering, address)
}

func (p *pool) answers(address string) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.answering[address]
}

func (p *pool) close() {
	p.endProbing()
	p.probes.Wait()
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

// isUsable reports whether a connection can go on after a request ended so.
func isUsable(err error) bool { return err == nil || errors.Is(err, sarama.ErrUnsupportedVersion) }

func setOf(items []string) map[string]bool {
	set := make(map[string]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return set
}
