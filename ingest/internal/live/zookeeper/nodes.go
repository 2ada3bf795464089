package zookeeper

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"sync"

	"github.com/go-zookeeper/zk"

	"github.com/lagmortem/lagmortem/ingest/internal/live/unreachable"
)

// pipelined is how many reads may be under way, so that a group's partitions don't cost a round trip each.
const pipelined = 32

// A node is a value with the time of its last change.
type node struct {
	data           []byte
	modifiedMillis int64
}

// children lists a node's children in order. A missing node has none.
func (c *Client) children(ctx context.Context, elements ...string) (names []string, err error) {
	err = c.read(ctx, c.path(elements...), func(full string) (err error) {
		names, _, err = c.conn.Children(full)
		return err
	})
	slices.Sort(names)
	return names, err
}

// values reads the named nodes below a parent. Reads are not atomic, so a node
// that is gone by now is left out.
func (c *Client) values(ctx context.Context, names []string, parent ...string) (map[string]node, error) {
	var (
		mu      sync.Mutex
		reading sync.WaitGroup
		failure error
		nodes   = map[string]node{}
		slots   = make(chan struct{}, pipelined)
	)
	for _, name := range names {
		slots <- struct{}{}
		reading.Go(func() {
			defer func() { <-slots }()
			var found *node
			err := c.read(ctx, path.Join(c.path(parent...), name), func(full string) error {
				data, stat, err := c.conn.Get(full)
				if err == nil {
					found = &node{data, stat.Mtime}
				}
				return err
			})
			mu.Lock()
			defer mu.Unlock()
			if failure = cmp.Or(failure, err); found != nil {
				nodes[name] = *found
			}
		})
	}
	reading.Wait()
	return nodes, failure
}

// childValues reads all the children of a node.
func (c *Client) childValues(ctx context.Context, parent ...string) (map[string]node, error) {
	names, err := c.children(ctx, parent...)
	if err != nil {
		return nil, err
	}
	return c.values(ctx, names, parent...)
}

var errDenied = errors.New("access denied")

// read makes one request. The library has no timeouts: closing the session is what ends a wait.
func (c *Client) read(ctx context.Context, full string, request func(string) error) error {
	limited, cancel := context.WithTimeout(ctx, c.options.Timeout)
	defer cancel()
	defer context.AfterFunc(limited, c.conn.Close)()
	switch err := request(full); {
	case err == nil, errors.Is(err, zk.ErrNoNode):
		return nil
	case errors.Is(err, zk.ErrNoAuth) && c.options.Auth == "":
		return fmt.Errorf("%w; give the digest credentials with --zookeeper-auth", errDenied)
	case errors.Is(err, zk.ErrNoAuth): // ZooKeeper accepts any password, and then lets it read nothing.
		return fmt.Errorf("%w; the digest user or password is wrong, or that user lacks the READ permission", errDenied)
	case limited.Err() != nil:
		return fmt.Errorf("%s: %s", c.conn.Server(), unreachable.Silence(c.options.Timeout))
	default:
		return fmt.Errorf("%s: %w", c.conn.Server(), err)
	}
}

// path puts the chroot in front, which the library does not do.
func (c *Client) path(elements ...string) string {
	return path.Join(c.options.Chroot, path.Join(elements...))
}
