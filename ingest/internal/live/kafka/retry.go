package kafka

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/IBM/sarama"

	"github.com/lagmortem/lagmortem/ingest/internal/live/wire"
)

const (
	// The pauses between attempts, which are the admin client's retry.backoff.ms and retry.backoff.max.ms.
	firstPause, longestPause = 100 * time.Millisecond, time.Second
	// laterRetryTime is short, as the next sample is another attempt. The first, which may be the only one, gets a timeout's worth.
	laterRetryTime = time.Second
)

// retriable holds the codes after which Kafka's admin client asks again: a coordinator or leader is moving or loading.
var retriable = []sarama.KError{
	sarama.ErrOffsetsLoadInProgress, sarama.ErrConsumerCoordinatorNotAvailable, sarama.ErrNotCoordinatorForConsumer,
	sarama.ErrUnstableOffsetCommit, sarama.ErrNotLeaderForPartition, sarama.ErrLeaderNotAvailable, sarama.ErrReplicaNotAvailable,
	sarama.ErrOffsetNotAvailable, sarama.ErrFencedLeaderEpoch, sarama.ErrUnknownLeaderEpoch, sarama.ErrUnknownTopicOrPartition,
	sarama.ErrKafkaStorageError, sarama.ErrRequestTimedOut, sarama.ErrNetworkException,
}

// An attempt is one try at a sample. It is repeated whole, so that a sample's numbers are of one moment.
type attempt struct {
	sample wire.Sample
	err    error

	mu         sync.Mutex
	problems   []string             // told only if the attempt is kept
	committed  map[string]time.Time // when each group's commits were read
	retriable  bool                 // a broker gave such a code
	unanswered bool                 // a broker gave nothing
}

func (a *attempt) note(change func(*attempt)) {
	a.mu.Lock()
	defer a.mu.Unlock()
	change(a)
}

// completeness counts the groups, and twice those with commits.
func (a *attempt) completeness() (count int) {
	if a.err != nil {
		return -1
	}
	for _, group := range a.sample.Cluster.Groups {
		count += 1 + min(len(group.Positions), 1)
	}
	return count
}

func (c *Client) warn(problem string) {
	c.attempt.note(func(a *attempt) { a.problems = append(a.problems, problem) })
}

// retryIfTransient asks for another attempt, if the code is one that passes.
func (c *Client) retryIfTransient(code sarama.KError) {
	c.attempt.note(func(a *attempt) { a.retriable = a.retriable || slices.Contains(retriable, code) })
}

// Unsettled reports whether the last sample met trouble that passes: a coordinator or
// leader on the move, or a broker that is down while others answer.
func (c *Client) Unsettled() bool {
	return c.attempt.retriable || c.attempt.unanswered && c.reachesAdvertised()
}

// readWithRetries makes attempts until one goes smoothly or time is up, and returns the most complete; of equals, the last.
func (c *Client) readWithRetries(ctx context.Context, readGroups GroupReader) (best *attempt) {
	var retryTime time.Duration // none for trouble that outlasted the last sample's: the cluster has enough to do
	if !c.sampled {
		retryTime = c.pool.timeout
	} else if !c.attempt.retriable {
		retryTime = laterRetryTime
	}
	c.sampled = true
	deadline, retaken := time.Now().Add(retryTime), false
	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		silent := c.pool.countSilent()
		next := &attempt{committed: map[string]time.Time{}}
		c.attempt = next
		next.sample, next.err = c.read(ctx, readGroups)
		if best == nil || next.completeness() >= best.completeness() && ctx.Err() == nil {
			best = next
		}
		if !retaken && c.pool.countSilent() > silent { // Its numbers are a timeout apart. The next passes that broker over.
			retaken = true
			continue
		}
		if !next.retriable || time.Now().After(deadline) {
			return best
		}
		select {
		case <-ctx.Done():
			return best
		case <-time.After(pause):
		}
	}
}
