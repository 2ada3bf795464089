package tuning

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/internal/clients"
	"github.com/lagmortem/lagmortem/internal/human"
)

// headroom is how many times a batch should fit in the limit. It is a choice, not a rule of Kafka's.
const headroom = 2

const priceOfLimit = "it is also how long a rebalance may wait for a busy member, and how long a hang goes unnoticed"

// sizeBatch advises on a batch that outlasted the client's limit.
func (a *advice) sizeBatch() {
	key := a.Client.LimitKey()
	if key == "" {
		a.summary = fmt.Sprintf("There is no poll limit to tune: %s has neither %s nor %s. Make the handler faster, or add consumers.",
			a.Client.Name(), clients.MaxPollRecords, clients.MaxPollInterval)
		return
	}
	a.helps = true
	if measured := a.RecordTime; a.unexplained() {
		a.step("%s", a.explainGap())
		// The batch is sized from the bound, but what was measured is what gets reported.
		defer func() { a.RecordTime = measured }()
	}
	a.RecordTime = a.evictionTime()
	a.showOverrun()
	switch {
	case a.RecordTime.IsBound:
		a.sizeFromBound()
	case a.Client.Has(clients.MaxPollRecords) || a.RecordTime.slow().batch(1) > a.limit()/headroom:
		a.sizeFromTimes()
	default:
		a.sizeInCode()
	}
	if a.planned(key) > a.Client.Most(key) {
		a.refuse()
		return
	}
	if a.Cause == diagnosis.PollTimeout {
		a.summary = "This helps only if the handler is slow; if it is stuck, no setting will. " + a.summary
	}
	a.cautionBatch()
}

func (a *advice) refuse() {
	a.helps = false
	clear(a.recommended)
	a.arithmetic = slices.DeleteFunc(a.arithmetic, func(step string) bool { return strings.HasPrefix(step, "Advised") })
	a.summary = fmt.Sprintf("Tuning will not fix this: one record needs a longer %s than %s takes. "+
		"Hand the work to another thread, pause the partition meanwhile, and commit when it is done.", a.Client.LimitKey(), a.Client.Name())
}

func (a *advice) showOverrun() {
	a.step("%s", a.RecordTime.describe())
	if a.Client.Has(clients.MaxPollRecords) {
		a.step("%s", a.state(clients.MaxPollRecords))
	}
	a.step("%s", a.state(a.Client.LimitKey()))
	if a.RecordTime.IsBound {
		return
	}
	now := a.RecordTime.typical()
	if now.batch(a.records()) < a.limit() {
		now = a.RecordTime.slow()
	}
	if a.records() == clients.Unlimited {
		a.step("Now: a poll returns all that was fetched, and %s fill the limit.", human.Count(now.fitting(a.limit()), "record"))
		return
	}
	a.step("Now: %s, %s.", now.sum(a.records()), share(now.batch(a.records()), a.limit()))
}

// sizeFromTimes lowers the records first, and raises the limit only if one record does not fit.
func (a *advice) sizeFromTimes() {
	slow, key, limit := a.RecordTime.slow(), a.Client.LimitKey(), a.limit()
	if slow.batch(1) > limit/headroom {
		a.step("One record alone can take %s, more than half of the limit, so no batch is small enough.", human.Duration(slow.batch(1)))
		limit = time.Duration(roundUp(headroom*slow.batch(1))) * time.Millisecond
	}
	fitting := slow.fitting(limit / headroom)
	records := min(roundDown(fitting), a.records())
	a.recommended[key] = limit.Milliseconds()
	if a.Client.Has(clients.MaxPollRecords) {
		a.recommended[clients.MaxPollRecords] = records
		a.step("A batch should take at most half of the limit. %s holds %s at %s each.",
			human.Duration(limit/headroom), human.Count(fitting, "record"), human.Duration(slow.each))
	}
	a.step("Advised: %s, %s.", slow.sum(records), share(slow.batch(records), limit))
	a.summary = fmt.Sprintf("%s. A batch then takes up to %s of the %s allowed.",
		human.Capital(a.changeList()), human.Duration(slow.batch(records)), human.Duration(limit))

	if other := roundUp(headroom * slow.batch(a.records())); !a.changes(key) && other <= a.Client.Most(key) {
		a.caveat("Second choice: keep %s and raise %s to %s. The price: %s.",
			human.Count(a.records(), "record"), key, human.Number(other), priceOfLimit)
	}
}

// sizeFromBound picks a plainly small batch, as a computed one would claim more than is known.
func (a *advice) sizeFromBound() {
	// The true time may be any multiple of the bound, so the batch is to fit this many times.
	const caution = 10
	bound, key := a.RecordTime.typical(), a.Client.LimitKey()
	a.recommended[key] = a.limit().Milliseconds()
	if bound.batch(1) > a.limit()/headroom {
		a.recommended[key] = roundUp(headroom * bound.batch(1))
	}
	if a.Client.Has(clients.MaxPollRecords) {
		a.recommended[clients.MaxPollRecords] = 1
		for _, records := range []int64{5, 10} {
			if records < a.records() && bound.batch(records) <= a.limit()/caution {
				a.recommended[clients.MaxPollRecords] = records
			}
		}
	}
	records, limit := max(a.planned(clients.MaxPollRecords), 1), time.Duration(a.planned(key))*time.Millisecond
	a.step("Advised: %s in %s, which holds as long as a record takes under %s.",
		human.Count(records, "record"), human.Duration(limit), human.Duration(limit/time.Duration(records)))
	a.summary = human.Capital(a.changeList()) +
		" as a cautious first step, then measure again: the evidence does not show how long a batch really takes."
	a.caveat("To get an exact value, log the time of each record or pass --record-time, and run lagmortem again.")
}

// sizeInCode is for a client whose batch size is not a setting, where a single record fits well.
func (a *advice) sizeInCode() {
	slow := a.RecordTime.slow()
	records := roundDown(slow.fitting(a.limit() / headroom))
	a.step("One record fits, so the application must be handling many between two polls.")
	a.step("Advised: %s, %s.", slow.sum(records), share(slow.batch(records), a.limit()))
	a.summary = fmt.Sprintf("Handle at most %s between two polls. That is a change in the application's code, as %s has no %s.",
		human.Count(records, "record"), a.Client.Name(), clients.MaxPollRecords)
	if a.LongestBatch > a.limit() {
		a.caveat("Second choice: raise %s to %s, twice the longest batch seen. The price: %s.",
			a.Client.LimitKey(), human.Number(roundUp(headroom*a.LongestBatch)), priceOfLimit)
	}
}

func (a *advice) cautionBatch() {
	key := a.Client.LimitKey()
	if a.changes(key) {
		a.caveat("A longer %s has a price: %s.", key, priceOfLimit)
	}
	if a.changes(key) && !a.Client.Has(clients.MaxPollRecords) {
		a.caveat("There is no %s in %s. If the application handles several records between two polls, take fewer.",
			clients.MaxPollRecords, a.Client.Name())
	}
	if key == clients.SessionTimeout {
		a.caveat("The limit is %s because %s sends no heartbeats while the handler runs.", key, a.Client.Name())
	} else {
		a.caveat("Raising %s or %s, as old exception texts and many blogs advise, does nothing here: "+
			"heartbeats come from a thread of their own, and the client left the group by itself.", clients.SessionTimeout, clients.RequestTimeout)
	}
	a.caveat("These settings stop the evictions. They add no throughput.")
}
