package zookeeper

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
)

// begin connects, and checks that there is a Kafka cluster at the chroot.
func (c *Client) begin(ctx context.Context) error {
	if err := c.connect(ctx); err != nil {
		return err
	}
	top, err := c.children(ctx)
	if isKafka(top) || errors.Is(err, errDenied) { // What is below may be readable all the same.
		return nil
	}
	if err != nil {
		return err
	}
	servers := strings.Join(c.options.Servers, ",")
	problem := fmt.Sprintf("%s has neither %s nor %s", servers, c.path("consumers"), c.path("brokers"))
	if chroot, found := c.findChroot(ctx); found {
		return fmt.Errorf("%s; the chroot seems to be %s: try --zookeeper %s", problem, chroot, servers+strings.TrimSuffix(chroot, "/"))
	}
	return fmt.Errorf("%s; the chroot may be missing or wrong: copy zookeeper.connect from a broker's settings", problem)
}

func isKafka(children []string) bool {
	return slices.Contains(children, "brokers") || slices.Contains(children, "consumers")
}

// findChroot looks near the root for a node that holds a Kafka cluster.
func (c *Client) findChroot(ctx context.Context) (string, bool) {
	const maxLooks = 50
	root := *c
	root.options.Chroot = "/"
	queue := []string{"/"}
	for i := 0; i < min(len(queue), maxLooks); i++ {
		children, _ := root.children(ctx, queue[i]) // A node that can't be read is no candidate.
		if isKafka(children) {
			return queue[i], true
		}
		for _, child := range children {
			queue = append(queue, path.Join(queue[i], child))
		}
	}
	return "", false
}
