package kafka

import (
	"context"
	"time"
)

// A silence is a broker that made a request wait in vain. Samples pass it over until it answers a probe.
type silence struct {
	reason error
	// probe repeats that request, as a broker with a hung disk still answers lighter ones.
	probe   func(context.Context) error
	probing bool
}

// ask is send, except that a broker which hangs is waited for only once.
func ask[T any](ctx context.Context, p *pool, address string, request func(*connection) (T, error)) (reply T, err error) {
	if err := p.passOver(address); err != nil {
		return reply, err
	}
	began := time.Now()
	reply, err = send(ctx, p, address, request)
	if ctx.Err() == nil && p.waitedInVain(began, err) {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.silent[address] = &silence{reason: err, probe: func(ctx context.Context) error {
			_, err := send(ctx, p, address, request)
			return err
		}}
	}
	return reply, err
}

// waitedInVain counts more than timeouts: a host that is down takes 3 s to give "no route to host".
func (p *pool) waitedInVain(since time.Time, err error) bool {
	return !isUsable(err) && time.Since(since) >= p.timeout/3
}

// passOver returns the reason why an address is not asked, if there is one, and has it probed meanwhile.
func (p *pool) passOver(address string) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	silent := p.silent[address]
	if silent == nil {
		return nil
	}
	if !silent.probing {
		silent.probing = true
		p.probes.Go(func() {
			began := time.Now()
			err := silent.probe(p.probeCtx)
			p.mu.Lock()
			defer p.mu.Unlock()
			if silent.probing = false; !p.waitedInVain(began, err) {
				delete(p.silent, address)
			}
		})
	}
	return silent.reason
}

func (p *pool) countSilent() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(p.silent)
}
