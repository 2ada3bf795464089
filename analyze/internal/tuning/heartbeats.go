package tuning

import (
	"fmt"
	"time"

	"github.com/lagmortem/lagmortem/analyze/internal/config"
	"github.com/lagmortem/lagmortem/internal/clients"
	"github.com/lagmortem/lagmortem/internal/human"
)

// sizeSession advises on batches that outlasted the session, as heartbeats waited for the handler.
// The cure is in the code. Settings bridge the time until it is deployed.
func (a *advice) sizeSession() {
	cure, key := a.Client.KeepHeartbeatsGoing(), clients.SessionTimeout
	a.step("%s", a.state(key))
	a.step("The longest batch took %s, with no heartbeat.", human.Duration(a.LongestBatch))
	batch := a.nextBatch()
	if batch > a.LongestBatch {
		a.step("A batch holds all that was fetched, so the next may be a partition's whole backlog: %s.",
			a.RecordTime.typical().sum(a.Load.LargestLag))
	}
	if headroom*a.LongestBatch > config.LongestSession {
		a.summary = fmt.Sprintf("%s. No setting will do instead: brokers allow a session of %s by default, and a batch takes %s.",
			cure, human.Duration(config.LongestSession), human.Duration(a.LongestBatch))
		return
	}
	a.helps = true
	session := max(roundUp(min(headroom*batch, config.LongestSession)), a.setting(key).Number)
	a.recommended[key] = session
	a.pin(key)
	a.step("Advised: a session of %s. A batch of %s takes %s.",
		a.plannedLimit().words(), human.Duration(batch), share(batch, a.plannedLimit()))
	a.outlastInRebalance(session)
	a.capRecords()
	a.summary = fmt.Sprintf("%s. Until that is deployed, %s, as a batch can take %s.", cure, a.changeList(), human.Duration(batch))
	a.caveat("The price: the partitions of a member that has really died stay unread for %s.", a.plannedLimit().words())
	if !a.Client.Has(clients.MaxPollRecords) {
		a.caveat("Batches grow with the backlog, so no timeout lasts while the group falls behind.")
	}
	a.caveat("These settings add no throughput.")
}

// nextBatch is the longest batch to expect after a restart.
func (in Input) nextBatch() time.Duration {
	if !in.Remedy.HoldsHeartbeats || in.Client.Has(clients.MaxPollRecords) || !in.RecordTime.measured() {
		return in.LongestBatch
	}
	return max(in.LongestBatch, in.RecordTime.typical().batch(in.Load.LargestLag))
}

// outlastInRebalance raises the other limits that a busy member has to meet.
func (a *advice) outlastInRebalance(session int64) {
	for _, key := range []string{clients.RebalanceTimeout, clients.MaxPollInterval} {
		if a.Client.Has(key) && a.planned(key) < session {
			a.recommended[key] = session
			a.step("%s follows, as it must outlast a batch too.", a.name(key))
		}
	}
}

// capRecords keeps batches from growing past the one that was measured, where the client has a setting for that.
func (a *advice) capRecords() {
	const cautious = 10
	if !a.Client.Has(clients.MaxPollRecords) {
		return
	}
	records := int64(cautious)
	if a.RecordTime.measured() {
		records = max(roundDown(a.RecordTime.slow().fitting(a.LongestBatch)), 1)
		a.step("Advised: %s, so that batches grow no longer.", a.RecordTime.slow().sum(records))
	}
	a.recommended[clients.MaxPollRecords] = min(records, a.records())
}
