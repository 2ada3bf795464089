package rules

import (
	"slices"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
)

// All lists the rules. Where two findings could lead one chain and neither
// explains the other, the earlier one does.
var All = []Rule{
	outOfMemory, deadlock, accessDenied, brokerUnavailable, downstreamFailure, poisonRecord, stuckHandler,
	gcPause, cpuSaturated, slowProcessing, consumerDied, openTransaction, notCommitting, throttled, networkSaturated,
	retentionLoss, offsetReset, pollTimeout, sessionTimeout, fetchStarved, hotPartition, unevenAssignment,
	tooFewPartitions, memberChurn, noConsumers, stalled, underProvisioned, producerSurge, settingIgnored,
}

// Explanations describes every cause, the two that are verdicts only included.
func Explanations() []diagnosis.Explanation {
	var all []diagnosis.Explanation
	for _, rule := range All {
		rule.Symptoms = slices.Clone(rule.Explains)
		all = append(all, rule.Explanation)
	}
	return append(all, Healthy, Inconclusive)
}

// GivesWay reports whether, with less evidence, one cause may end up as the other.
func GivesWay(from, to diagnosis.Cause) bool {
	for _, rule := range All {
		if rule.Cause == from {
			return to == diagnosis.Inconclusive || slices.ContainsFunc(rule.GivesWayTo, func(next diagnosis.Cause) bool {
				return next == to || GivesWay(next, to)
			})
		}
	}
	return to == diagnosis.Inconclusive
}

// IsKindOf reports whether a cause is the general one, or gives way to it.
func IsKindOf(cause, general diagnosis.Cause) bool {
	return cause == general || GivesWay(cause, general)
}

// halts are the symptoms of anything that stops a consumer.
var halts = causes(diagnosis.Stalled, diagnosis.NoConsumers, diagnosis.MemberChurn, diagnosis.UnderProvisioned,
	diagnosis.RetentionLoss, diagnosis.OffsetReset, diagnosis.NotCommitting)

func haltsAnd(more ...diagnosis.Cause) []diagnosis.Cause { return append(more, halts...) }
