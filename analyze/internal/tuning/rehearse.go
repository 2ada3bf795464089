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
	wholeFile   bool
	times       RecordTime // those that the batches were run with
	isBound     bool       // a batch takes at least BatchMS
	diagnosis.Rehearsal
}

// Rehearse says whether the proposed settings would have survived the incident. It fails on an
// unknown key, and on values that the client would refuse.
func Rehearse(in Input, proposal Proposal) (diagnosis.Rehearsal, error) {
	tried, ignored, err := proposal.applyTo(in)
	if err != nil {
		return diagnosis.Rehearsal{}, err
	}
	r := &rehearsal{then: in, tried: tried, wholeFile: proposal.File != nil, Rehearsal: diagnosis.Rehearsal{Group: in.Group, Arithmetic: []string{}}}
	switch in.Remedy.Change {
	case LengthenSession:
		r.runSession()
	case SizeBatch, SizeBatchIfSlow, NoneNeeded:
		r.runBatches()
	case NoneHelps:
		r.end(diagnosis.NoSettingHelps, "No setting could have helped. %s", in.Remedy.Why)
	case Undecided:
		r.end(diagnosis.CannotTell, "The evidence does not show what went wrong, so it can't say what would have helped.")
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
		r.end(diagnosis.NoSettingHelps,
			"No setting could have helped: heartbeats were lost, and this client does not set its own session timeout.")
		return
	}
	session, silence := r.tried.setting(clients.SessionTimeout).duration(), r.then.LongestSilence
	r.LimitMS = milliseconds(session)
	r.step("%s", r.tried.state(clients.SessionTimeout))
	switch {
	case session == 0:
		r.end(diagnosis.CannotTell, "The evidence does not show the session timeout. Set it to try one.")
	case session <= r.then.setting(clients.SessionTimeout).duration() && !r.then.assumes(clients.SessionTimeout):
		r.end(diagnosis.EvictedAgain,
			"The member would be evicted again: heartbeats were lost, and a session of %s is no longer than "+
				"the one that expired.", human.Duration(session))
	case silence == 0:
		r.end(diagnosis.CannotTell,
			"The evidence does not show how long heartbeats stayed away, so it can't say whether %s is enough.",
			human.Duration(session))
	case silence+r.tried.setting(clients.HeartbeatInterval).duration() >= session:
		r.end(diagnosis.EvictedAgain,
			"The member would be evicted again: a silence of %s, and the wait for the next heartbeat, "+
				"outlast a session of %s.",
			human.Duration(silence), human.Duration(session))
	default:
		r.end(diagnosis.Survives,
			"These settings would have survived: the longest silence was %s, %s.", human.Duration(silence),
			share(silence, r.tried.setting(clients.SessionTimeout)))
	}
}

func (r *rehearsal) runBatches() {
	profile, times := r.then.Client, r.then.RecordTime
	if profile.LimitKey() == "" {
		r.end(diagnosis.NoSettingHelps, "No setting could have helped: %s has no poll limit.", profile.Name())
		return
	}
	if !profile.Known() && !r.tried.Client.Has(clients.MaxPollRecords) && !r.evicted() {
		r.end(diagnosis.CannotTell, "The evidence does not show which client this is, nor how many records a poll returns.")
		return
	}
	if r.evicted() {
		if r.then.unexplained() {
			r.step("%s", r.then.explainGap())
		}
		times = r.then.evictionTime()
	}
	if times.mean() == 0 && r.evicted() {
		r.judgeWithoutTimes()
		return
	}
	if times.mean() == 0 {
		r.end(diagnosis.CannotTell, "The evidence holds no eviction and no record time to try these settings on.")
		return
	}
	r.times = times
	r.step("%s", times.describe())
	for _, key := range []string{clients.MaxPollRecords, profile.LimitKey()} {
		if profile.Has(key) {
			r.step("%s", r.tried.state(key))
		}
	}
	batch, isBound := r.longestBatch(times)
	r.BatchMS, r.LimitMS, r.isBound = milliseconds(batch), milliseconds(r.tried.limit()), isBound
	r.judge(batch, isBound)
}

func (r *rehearsal) evicted() bool { return r.then.Remedy.SizesBatch() }

// longestBatch is the longest that a full batch would take, or at least would take.
func (r *rehearsal) longestBatch(times RecordTime) (batch time.Duration, isBound bool) {
	records := r.tried.records()
	model := times.typical()
	if times.Samples.Count > 0 {
		// If chance alone does not explain the evictions, the slow records came in runs.
		if !r.evicted() || times.longestDrawn(r.then.records()) >= r.then.limit() {
			batch = times.longestDrawn(records)
			r.step("On average, %s.", r.tried.mark(clients.MaxPollRecords, model.sum(records)))
			r.step("The longest of %s batches drawn from the recorded times takes %s.",
				human.Number(drawnBatches), human.Duration(batch))
			return batch, times.IsBound
		}
		model = times.slow()
	}
	if r.evicted() && !r.tried.Client.Has(clients.MaxPollRecords) && model.batch(1) < r.then.limit() {
		batch = max(r.then.nextBatch(), r.then.limit())
		if r.then.nextBatch() > r.then.LongestBatch {
			r.step("A batch holds all that was fetched, and a partition's backlog takes %s.", human.Duration(batch))
		} else {
			r.step("The application handles several records between two polls, and that took %s or more.", human.Duration(batch))
		}
		return batch, r.then.LongestBatch <= r.then.limit()
	}
	r.step("%s.", human.Capital(r.tried.mark(clients.MaxPollRecords, model.sum(records))))
	return model.batch(records), times.IsBound
}

func (r *rehearsal) judge(batch time.Duration, isBound bool) {
	allowed := r.tried.setting(r.tried.Client.LimitKey())
	limit, takes := allowed.duration(), r.tried.mark(clients.MaxPollRecords, human.Duration(batch))
	if isBound {
		takes = "at least " + takes
	}
	switch {
	case batch >= limit:
		r.end(diagnosis.EvictedAgain, "The member would be evicted: a full batch takes %s, %s.", takes, share(batch, allowed))
	case r.then.Remedy.Change == SizeBatchIfSlow:
		r.end(diagnosis.CannotTell, "The evidence does not show whether the handler was slow or stuck. If it was stuck, no setting helps.")
	case isBound:
		r.end(diagnosis.CannotTell,
			"A full batch takes %s of the %s allowed, and the evidence does not show how much more. Give --record-time.",
			takes, allowed.words())
	case batch > limit/headroom:
		r.end(diagnosis.Survives,
			"These settings would have survived%s, narrowly: a full batch takes %s, %s. Aim for half of the limit.",
			r.proviso(), takes, share(batch, allowed))
	default:
		r.end(diagnosis.Survives,
			"These settings would have survived%s: a full batch takes %s, %s.", r.proviso(), takes, share(batch, allowed))
	}
}

// proviso names the assumed settings that the proposal leaves as they are. A whole file leaves none: what it lacks is the default.
func (r *rehearsal) proviso() string {
	var guesses []string
	for _, key := range []string{clients.MaxPollRecords, r.tried.Client.LimitKey()} {
		if r.tried.assumes(key) && !r.wholeFile {
			guesses = append(guesses, r.tried.name(key)+" is the assumed "+r.tried.number(key, r.tried.setting(key).Number))
		}
	}
	if len(guesses) == 0 {
		return ""
	}
	return " if " + human.List(guesses)
}

// judgeWithoutTimes knows only that a batch outlasted the limit, and so can show only that settings fail.
func (r *rehearsal) judgeWithoutTimes() {
	key := r.then.Client.LimitKey()
	// An assumed value can be compared only with itself.
	canCompare := func(key string) bool { return !r.then.assumes(key) || r.tried.assumes(key) && !r.wholeFile }
	noSmaller := canCompare(clients.MaxPollRecords) && r.tried.records() >= r.then.records()
	outlasted := r.then.limit()
	if !r.then.assumes(key) {
		outlasted = max(outlasted, r.then.LongestBatch)
	}
	if noSmaller && canCompare(key) && r.tried.limit() <= outlasted {
		r.end(diagnosis.EvictedAgain,
			"The member would be evicted: the batch is no smaller, and took at least as long as this limit.")
		return
	}
	r.end(diagnosis.CannotTell, "The evidence shows neither how long a record takes nor the settings to work that out from. "+
		"Give --record-time.")
}
