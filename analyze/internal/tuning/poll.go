package tuning

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lagmortem/lagmortem/internal/clients"
	"github.com/lagmortem/lagmortem/internal/human"
)

// headroom is how many times a batch should fit in the limit. It is a choice, not a rule of Kafka's.
const headroom = 2

const priceOfLimit = "it is also how long a rebalance may wait for a busy member, and how long a hang goes unnoticed"

// sizeBatch advises on a batch that outlasted the client's limit.
func (a *advice) sizeBatch() {
	if a.Remedy.HoldsHeartbeats {
		a.sizeSession()
		return
	}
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
	if a.RecordTime = a.evictionTime(); a.RecordTime.mean() > 0 || len(a.arithmetic) == 0 {
		a.step("%s", a.RecordTime.describe())
	}
	a.showOverrun()
	switch {
	case a.RecordTime.IsBound:
		a.sizeCautiously()
	case a.Client.Has(clients.MaxPollRecords) || a.RecordTime.slow().batch(1) > a.limit()/headroom:
		a.sizeFromTimes()
	default:
		a.sizeInCode()
	}
	if a.planned(key) > a.Client.Most(key) {
		a.refuse()
		return
	}
	if a.assumesSettings() {
		a.summary += " That rests on assumed settings, so check that the evictions stop; --consumer-config gives the real ones."
	}
	if a.Remedy.Change == SizeBatchIfSlow {
		a.summary = "This helps only if the handler is slow; if it is stuck, no setting will. " + a.summary
	}
	a.cautionBatch()
}

func (a *advice) refuse() {
	a.helps = false
	clear(a.recommended)
	a.arithmetic = slices.DeleteFunc(a.arithmetic, func(step string) bool { return strings.HasPrefix(step, "Advised") })
	a.summary = fmt.Sprintf("Tuning will not fix this: one record needs a longer %s than %s takes. "+
		"Hand the work to another thread, pause the partition meanwhile, and commit when it is done.",
		a.name(a.Client.LimitKey()), a.Client.Name())
}

func (a *advice) showOverrun() {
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
		a.step("Now: a poll returns all that was fetched, and %s fill the %s limit.",
			human.Count(now.fitting(a.limit()), "record"), a.setting(a.Client.LimitKey()).words())
		return
	}
	a.step("Now: %s, %s.", a.mark(clients.MaxPollRecords, now.sum(a.records())),
		share(now.batch(a.records()), a.setting(a.Client.LimitKey())))
}

// sizeFromTimes lowers the records first, and raises the limit only if one record does not fit.
func (a *advice) sizeFromTimes() {
	slow, key, limit := a.RecordTime.slow(), a.Client.LimitKey(), a.limit()
	if slow.batch(1) > limit/headroom {
		a.step("One record alone can take %s, more than half of the limit, so no batch is small enough.",
			human.Duration(slow.batch(1)))
		limit = time.Duration(roundUp(headroom*slow.batch(1))) * time.Millisecond
	}
	fitting := slow.fitting(limit / headroom)
	records := min(roundDown(fitting), a.records())
	a.recommended[key] = limit.Milliseconds()
	a.pin(key)
	if a.Client.Has(clients.MaxPollRecords) {
		a.recommended[clients.MaxPollRecords] = records
		a.step("A batch should take at most half of the limit. %s holds %s at %s each.",
			human.Duration(limit/headroom), human.Count(fitting, "record"), human.Duration(slow.each))
	}
	a.step("Advised: %s, %s.", slow.sum(records), share(slow.batch(records), a.plannedLimit()))
	a.summary = fmt.Sprintf("%s. A batch then takes up to %s of the %s allowed.",
		human.Capital(a.changeList()), human.Duration(slow.batch(records)), a.plannedLimit().words())

	other := roundUp(headroom * slow.batch(a.records()))
	if !a.changes(key) && !a.assumes(clients.MaxPollRecords) && other <= a.Client.Most(key) {
		a.caveat("Second choice: keep %s and raise %s to %s. The price: %s.",
			a.mark(clients.MaxPollRecords, human.Count(a.records(), "record")), a.name(key), a.number(key, other), priceOfLimit)
	}
}

// sizeCautiously picks a plainly small batch, as a computed one would claim more than is known.
func (a *advice) sizeCautiously() {
	key, outlasted := a.Client.LimitKey(), max(a.limit(), a.LongestBatch)
	a.recommended[key] = a.limit().Milliseconds()
	// Where the batch can't shrink, or even one record of it would fill half of the limit, only the limit can move.
	if each := outlasted / time.Duration(a.records()); each > a.limit()/headroom {
		a.recommended[key] = roundUp(headroom * each)
	}
	limit := a.plannedLimit()
	if a.Client.Has(clients.MaxPollRecords) {
		records := a.cautiousRecords(outlasted)
		a.recommended[clients.MaxPollRecords] = records
		a.step("Advised: %s in the %s allowed, which holds as long as a record takes under %s.",
			human.Count(records, "record"), limit.words(), human.Duration(limit.duration()/time.Duration(records)))
	} else {
		a.step("Advised: %s, which holds as long as the work between two polls takes less.", limit.words())
		a.caveat("If the application handles several records between two polls, take fewer. %s", a.whereBatchIsSet())
	}
	a.summary = human.Capital(a.changeList()) +
		" as a cautious first step, then measure again: the evidence does not show how long a batch really takes."
	a.caveat("To get an exact value, log the time of each record or pass --record-time, and run lagmortem again.")
}

func (a *advice) cautiousRecords(outlasted time.Duration) int64 {
	const (
		// The true time may be any multiple of the least that the eviction proves, so the batch is to fit this many times.
		caution = 10
		// Where the size of that batch is not known either, a record is given as long as a call that times out.
		roomPerRecord = 10 * time.Second
	)
	each := caution * outlasted / time.Duration(a.records())
	if a.assumes(clients.MaxPollRecords) {
		each = roomPerRecord
	}
	for _, records := range []int64{10, 5} {
		if records < a.records() && time.Duration(records)*each <= a.limit() {
			return records
		}
	}
	return 1
}

// sizeInCode is for a client whose batch size is not a setting, where a single record fits well.
func (a *advice) sizeInCode() {
	slow, key := a.RecordTime.slow(), a.Client.LimitKey()
	records := roundDown(slow.fitting(a.limit() / headroom))
	a.pin(key)
	a.step("One record fits, so the application must be handling many between two polls.")
	a.step("Advised: %s, %s.", slow.sum(records), share(slow.batch(records), a.plannedLimit()))
	a.summary = fmt.Sprintf("Handle at most %s between two polls", human.Count(records, "record"))
	if a.sets(key) {
		a.summary += ", and " + a.changeList()
	}
	a.summary += ". " + a.whereBatchIsSet()
	if bridge := roundUp(headroom * a.LongestBatch); a.LongestBatch > a.limit() && !a.assumes(key) && bridge <= a.Client.Most(key) {
		a.recommended[key] = bridge
		a.step("With the code as it is: the longest batch took %s, %s.", human.Duration(a.LongestBatch), share(a.LongestBatch, a.plannedLimit()))
		a.summary += " Until that is deployed, " + a.changeList() + "."
	}
}

func (a *advice) whereBatchIsSet() string {
	if !a.Client.Known() {
		return "The batch size is " + clients.MaxPollRecords + " if the client has such a setting, and else is in the application's code."
	}
	return fmt.Sprintf("The batch size is in the application's code, as %s has no %s.", a.Client.Name(), clients.MaxPollRecords)
}

func (a *advice) cautionBatch() {
	key := a.Client.LimitKey()
	if a.changes(key) {
		a.caveat("A longer %s has a price: %s.", a.name(key), priceOfLimit)
	}
	switch {
	case a.Client.Traits().HeartbeatsStopInHandler:
		a.caveat("The limit is %s because %s sends no heartbeats while the handler runs.", a.name(key), a.Client.Name())
	case a.Client.Known():
		a.caveat("Raising %s or %s, as old exception texts and many blogs advise, does nothing here: "+
			"heartbeats come from a thread of their own, and the client left the group by itself.",
			a.name(clients.SessionTimeout), a.name(clients.RequestTimeout))
	}
	a.caveat("These settings add no throughput.")
}
