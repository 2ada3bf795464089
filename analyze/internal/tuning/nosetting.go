package tuning

import "github.com/lagmortem/lagmortem/analyze/diagnosis"

const (
	wontFix       = "Tuning will not fix this: "
	notTheProblem = "The poll settings are not the problem: "
	notYet        = "Change no setting yet: "
)

// noSetting says, by cause, why no value is advised and what to do instead.
var noSetting = map[diagnosis.Cause]string{
	diagnosis.StuckHandler: wontFix + "the handler never returns, so a smaller batch or a longer interval only hides it. " +
		"Fix the handler, give it a timeout, and send the record to a dead-letter topic.",
	diagnosis.Deadlock: wontFix + "threads in a lock cycle wait for ever. Restart the process, and fix the order in which " +
		"the locks are taken.",
	diagnosis.PoisonRecord:      wontFix + "the same record fails at any batch size. Limit the retries, and send it to a dead-letter topic.",
	diagnosis.DownstreamFailure: wontFix + "the handler fails for as long as the service that it calls is down. Restore that service.",
	diagnosis.OpenTransaction:   wontFix + "a read_committed consumer can't pass an open transaction. End it at the producer.",
	diagnosis.NotCommitting: notTheProblem +
		"records are handled, but nothing commits their offsets. Commit in the code, or turn auto commit on.",
	diagnosis.GCPause:      wontFix + "the whole process freezes, and longer timeouts only hide that. Fix the heap or the collector.",
	diagnosis.CPUSaturated: wontFix + "the process is short of CPU. Give it more, or move other work off its host.",
	diagnosis.OutOfMemory:  wontFix + "the process runs out of memory. Find what fills it, or raise the limit.",
	diagnosis.ConsumerDied: wontFix + "the consumer stopped on an error. Fix the error, and restart it.",
	diagnosis.NetworkSaturated: notTheProblem +
		"the host's link is full, and no setting makes it carry more. Move a process to another host, or compress the records.",
	diagnosis.Throttled:         notTheProblem + "the broker holds fetches back to a quota. Raise the quota.",
	diagnosis.BrokerUnavailable: notTheProblem + "a broker can't be reached. Restore it, or the route to it.",
	diagnosis.AccessDenied:      notTheProblem + "the broker refuses this client. Fix its credentials or ACLs.",
	diagnosis.TooFewPartitions:  notTheProblem + "a partition has one reader at most. Add partitions, or make the handler faster.",
	diagnosis.UnevenAssignment:  notTheProblem + "some members own more than others. Use an assignor that evens out all topics together.",
	diagnosis.HotPartition:      notTheProblem + "one partition gets more than its owner can handle. Spread the keys.",
	diagnosis.RetentionLoss: notTheProblem +
		"the broker deletes records before they are read. Raise the topic's retention while the group catches up.",
	diagnosis.FetchStarved:     notTheProblem + "the members wait for data that arrives too slowly. Look at the network and at quotas.",
	diagnosis.MemberChurn:      notTheProblem + "members keep coming and going. Stop the restarts, and give each instance an id of its own.",
	diagnosis.OffsetReset:      notTheProblem + "the group's position jumped. Find out what moved it.",
	diagnosis.UnderProvisioned: notTheProblem + "they add no throughput. Add consumers, or make the handler faster.",
	diagnosis.Healthy:          "No setting needs to change.",
}

// undecided are the verdicts behind which a slow batch may or may not be hiding.
var undecided = map[diagnosis.Cause]string{
	diagnosis.Stalled:      notYet + "the evidence does not show why offsets stand still, and a slow handler and a stuck one need opposite advice.",
	diagnosis.NoConsumers:  notYet + "first bring the members back, and find out why they went.",
	diagnosis.Inconclusive: notYet + "the evidence shows no cause.",
}

func whyNoSetting(cause diagnosis.Cause) string {
	if why, ok := noSetting[cause]; ok {
		return why
	}
	if why, ok := undecided[cause]; ok {
		return why
	}
	return undecided[diagnosis.Inconclusive]
}
