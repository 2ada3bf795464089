package tuning

import (
	"fmt"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/internal/clients"
	"github.com/lagmortem/lagmortem/internal/human"
)

// rehearsal is a Rehearsal in the making.
type rehearsal struct {
	then, tried Input // the incident as it was, and with the proposed settings
	diagnosis.Rehearsal
}

// Rehearse says whether the proposed settings would have survived the incident. It fails on an
// unknown key, and on values that the client would refuse.
func Rehearse(in Input, proposal Proposal) (diagnosis.Rehearsal, error) {
	tried, ignored, err := proposal.applyTo(in)
	if err != nil {
		return diagnosis.Rehearsal{}, err
	}
	r := &rehearsal{then: in, tried: tried, Rehearsal: diagnosis.Rehearsal{Group: in.Group, Arithmetic: []string{}}}
	_, hopeless := noSetting[in.Cause]
	switch {
	case in.Cause == diagnosis.SessionTimeout:
		r.runSession()
	case in.Cause == diagnosis.SlowProcessing, in.Cause == diagnosis.PollTimeout, in.Cause == diagnosis.Healthy:
		r.runBatches()
	case hopeless:
		r.end(diagnosis.NoSettingHelps, "No setting could have helped. %s", whyNoSetting(in.Cause))
	default:
		r.end(diagnosis.CannotTell, "The evidence does not show what went wrong (%s), so it can't say what would have helped.", in.Cause)
	}
	if len(ignored) > 0 {
		r.step("Of no bearing on evictions: %s.", human.List(ignored))
	}
	return r.Rehearsal, nil
}

func (r *rehearsal) step(format string, args ...any) {
	r.Arithmetic = append(r.Arithmetic, fmt.Sprintf(format, args...))
}

func (r *rehearsal) end(outcome diagnosis.Outcome, format string, args ...any) {
	r.Outcome, r.Summary = outcome, fmt.Sprintf(format, args...)
}

func (r *rehearsal) runSession() {
	if !r.then.Client.Has(clients.SessionTimeout) || r.tried.Client.NewProtocol() {
		r.end(diagnosis.NoSettingHelps, "No setting could have helped: heartbeats were lost, and this client does not set its own session timeout.")
		return
	}
	session, silence := r.tried.setting(clients.SessionTimeout).duration(), r.then.LongestSilence
	r.LimitMS = milliseconds(session)
	r.step("%s", r.tried.state(clients.SessionTimeout))
	switch {
	case session <= r.then.setting(clients.SessionTimeout).duration():
		r.end(diagnosis.EvictedAgain, "The member would be evicted again: heartbeats were lost, and a session of %s is no longer than "+
			"the one that expired.", human.Duration(session))
	case silence == 0:
		r.end(diagnosis.CannotTell, "The evidence does not show how long heartbeats stayed away, so it can't say whether %s is enough.",
			human.Duration(session))
	case silence+r.tried.setting(clients.HeartbeatInterval).duration() >= session:
		r.end(diagnosis.EvictedAgain, "The member would be evicted again: a silence of %s, and the wait for the next heartbeat, "+
			"outlast a session of %s.",
			human.Duration(silence), human.Duration(session))
	default:
		r.end(diagnosis.Survives, "These settings would have survived: the longest silence was %s, %s.", human.Duration(silence),
			share(silence, session))
	}
}

func (r *rehearsal) runBatches() {
	profile, times := r.then.Client, r.then.RecordTime
	if profile.LimitKey() == "" {
		r.end(diagnosis.NoSettingHelps, "No setting could have helped: %s has no poll limit.", profile.Name())
		return
	}
	if r.evicted() {
		if r.then.unexplained() {
			r.step("%s", r.then.explainGap())
		}
		times = r.then.evictionTime()
	}
	if times.mean() == 0 {
		r.end(diagnosis.CannotTell, "The evidence holds no eviction and no record time to try these settings on.")
		return
	}
	r.step("%s", times.describe())
	for _, key := range []string{clients.MaxPollRecords, profile.LimitKey()} {
		if profile.Has(key) {
			r.step("%s", r.tried.state(key))
		}
	}
	batch, isBound := r.longestBatch(times)
	r.BatchMS, r.LimitMS = milliseconds(batch), milliseconds(r.tried.limit())
	r.judge(batch, isBound)
}

func (r *rehearsal) evicted() bool { return r.then.Cause != diagnosis.Healthy }

// longestBatch is the longest that a full batch would take, or at least would take.
func (r *rehearsal) longestBatch(times RecordTime) (batch time.Duration, isBound bool) {
	records := r.tried.records()
	model := times.typical()
	if times.Samples.Count > 0 {
		// If chance alone does not explain the evictions, the slow records came in runs.
		if !r.evicted() || times.longestDrawn(r.then.records()) >= r.then.limit() {
			batch = times.longestDrawn(records)
			r.step("On average, %s.", model.sum(records))
			r.step("The longest of %s batches drawn from the recorded times takes %s.", human.Number(drawnBatches), human.Duration(batch))
			return batch, times.IsBound
		}
		model = times.slow()
	}
	if r.evicted() && !r.then.Client.Has(clients.MaxPollRecords) && model.batch(1) < r.then.limit() {
		batch = max(r.then.LongestBatch, r.then.limit())
		r.step("The application handles several records between two polls, and that took %s or more.", human.Duration(batch))
		return batch, r.then.LongestBatch <= r.then.limit()
	}
	r.step("%s.", model.sum(records))
	return model.batch(records), times.IsBound
}

func (r *rehearsal) judge(batch time.Duration, isBound bool) {
	limit, takes := r.tried.limit(), human.Duration(batch)
	if isBound {
		takes = "at least " + takes
	}
	switch {
	case batch >= limit:
		r.end(diagnosis.EvictedAgain, "The member would be evicted: a full batch takes %s, %s.", takes, share(batch, limit))
	case r.then.Cause == diagnosis.PollTimeout:
		r.end(diagnosis.CannotTell, "The evidence does not show whether the handler was slow or stuck. If it was stuck, no setting helps.")
	case isBound:
		r.end(diagnosis.CannotTell, "A full batch takes %s of the %s allowed, and the evidence does not show how much more. Give --record-time.",
			takes, human.Duration(limit))
	case batch > limit/headroom:
		r.end(diagnosis.Survives, "These settings would have survived, narrowly: a full batch takes %s, %s. Aim for half of the limit.",
			takes, share(batch, limit))
	default:
		r.end(diagnosis.Survives, "These settings would have survived: a full batch takes %s, %s.", takes, share(batch, limit))
	}
}
