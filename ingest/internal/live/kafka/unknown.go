package kafka

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

// nameUnknown says which partitions have no high watermark, and why.
func (c *Client) nameUnknown(ctx context.Context, ends answers) {
	if ctx.Err() != nil {
		return
	}
	byReason := map[string][]evidence.Partition{}
	for partition, leader := range c.watchedPartitions() {
		if _, isFound := ends.found[partition]; isFound {
			continue
		}
		reason := "there is no leader"
		if code, isRefused := ends.refused[partition]; isRefused {
			reason = fmt.Sprintf("broker %d refuses to say: %s", leader, whyRefused(code))
		} else if address, hasLeader := c.brokers[leader]; hasLeader {
			reason = fmt.Sprintf("the leader, broker %d at %s, did not answer", leader, address)
		}
		byReason[reason] = append(byReason[reason], partition)
	}
	for _, reason := range slices.Sorted(maps.Keys(byReason)) {
		c.warn(fmt.Sprintf("the lag of %s is unknown while %s", listPartitions(byReason[reason]), reason))
	}
}

func listPartitions(partitions []evidence.Partition) string {
	slices.SortFunc(partitions, evidence.Partition.Compare)
	var names []string
	for _, partition := range partitions {
		names = append(names, partition.String())
	}
	return human.List(names)
}
