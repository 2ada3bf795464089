package watch

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/internal/clients"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/recording"
)

const (
	// doubtTime is how long an episode must last where its verdict is only possible. The analysis is made for evidence
	// that goes on past the trouble, and at the newest sample a rebalance or a burst looks like the start of one.
	doubtTime = 30 * time.Second
	// calmTime is how long a group must be well for its next trouble to be another episode.
	calmTime = 5 * time.Minute
	// crashGap is the longest run that is still part of a crash loop; Kubernetes backs off to five minutes.
	crashGap = 10 * time.Minute
)

// What starts a bundle. Hooks get these words.
const (
	byEpisode = "incident"
	byExit    = "exit"
	bySignal  = "signal"
)

// A reason is why a bundle is due: one of the kinds above, its words for the log, and the group if it is an episode.
type reason struct{ kind, text, group string }

// trigger decides when a bundle is due: once for each episode.
type trigger struct {
	started, restsUntil time.Time
	cooldown            time.Duration

	// recorded has the groups whose episode has its bundle, and when each was last in trouble.
	recorded map[string]time.Time
	doubted  map[string]time.Time // since when
	// fresh are the episodes that the last test found to have no bundle.
	fresh []reason

	crash     *reason // that has no bundle
	lastCrash time.Time
	latest    time.Time // when the last test was
}

// newTrigger counts the cooldown from an earlier watcher's bundle too, or restarts would defeat it.
func newTrigger(now time.Time, cooldown time.Duration, lastBundle time.Time) trigger {
	if lastBundle.After(now) {
		lastBundle = now
	}
	return trigger{started: now, cooldown: cooldown, restsUntil: lastBundle.Add(cooldown), recorded: map[string]time.Time{}}
}

// note takes a test's result. It describes an episode that has only now come into doubt, if there is one.
func (t *trigger) note(now time.Time, found *diagnosis.Diagnosis) (newlyDoubted string) {
	before := t.doubted
	t.latest, t.fresh, t.doubted = now, nil, map[string]time.Time{}
	for _, group := range found.Groups {
		seen, troubled := lastTrouble(group.Verdict, now)
		if !troubled || seen.Before(t.started) {
			continue
		}
		if last, ok := t.recorded[group.Group]; ok && seen.Sub(last) < calmTime {
			if seen.After(last) {
				t.recorded[group.Group] = seen
			}
			continue
		}
		since, known := before[group.Group]
		if !known {
			since = now
		}
		t.doubted[group.Group] = since
		if group.Verdict.Confidence != diagnosis.Possible || now.Sub(since) >= doubtTime {
			t.fresh = append(t.fresh, reason{kind: byEpisode, text: headline(group), group: group.Group})
		} else if !known {
			newlyDoubted = groupWords(group.Group) + " may be in trouble"
		}
	}
	// An episode that is over stays in the evidence for a while, and must stay known for as long.
	maps.DeleteFunc(t.recorded, func(name string, last time.Time) bool {
		return now.Sub(last) > calmTime && !slices.ContainsFunc(found.Groups, func(g diagnosis.Group) bool { return g.Group == name })
	})
	return newlyDoubted
}

// lastTrouble is when a group was last seen in an episode.
func lastTrouble(verdict diagnosis.Verdict, now time.Time) (at time.Time, troubled bool) {
	switch {
	case verdict.Status == diagnosis.NoEpisode, verdict.Cause == diagnosis.Healthy:
		return at, false
	case verdict.Status == diagnosis.Resolved && verdict.Window.To != nil && verdict.Window.To.Before(now):
		return *verdict.Window.To, true
	}
	return now, true
}

func (t *trigger) isInDoubt() bool { return len(t.doubted) > len(t.fresh) }

// noteCrash asks for a bundle, unless the crash is part of a loop or of an episode that has one.
func (t *trigger) noteCrash(exit recording.Exit) {
	inEpisode := slices.ContainsFunc(slices.Collect(maps.Values(t.recorded)), t.latest.Equal)
	if !inEpisode && exit.At.Sub(t.lastCrash) > crashGap {
		t.crash = &reason{kind: byExit, text: fmt.Sprintf("process %d %s", exit.PID, exit.How)}
	}
	t.lastCrash = exit.At
}

// due returns what calls for a bundle now. What the cooldown holds back is due when that ends.
func (t *trigger) due(now time.Time) (reason, bool) {
	switch {
	case now.Before(t.restsUntil):
	case len(t.fresh) > 0:
		return t.fresh[0], true
	case t.crash != nil:
		return *t.crash, true
	}
	return reason{}, false
}

// claim gives the fresh episodes to the open bundle, and returns them.
func (t *trigger) claim() []reason {
	fresh := t.fresh
	for _, episode := range fresh {
		t.recorded[episode.group] = t.latest
		delete(t.doubted, episode.group)
	}
	t.fresh, t.crash = nil, nil
	return fresh
}

// rest starts the cooldown.
func (t *trigger) rest(now time.Time) { t.restsUntil, t.crash = now.Add(t.cooldown), nil }

// leftUnclosed tells a crash from a stop where the exit status can't be had: some clients, if they log that they join,
// log that they are closed too. Others may stop without a word.
// With several processes, one's close may be followed by another's join, so only a log of one process tells.
func leftUnclosed(set *evidence.Set, exited time.Time) bool {
	var joined, closed time.Time
	streams := map[string]bool{}
	for _, e := range set.Events {
		switch at := cmp.Or(e.Last, e.At); {
		case e.Kind == evidence.Joined && at.Before(exited) && clients.Profile{Family: e.Client}.Traits().LogsClose:
			streams[e.Stream] = true
			if at.After(joined) {
				joined = at
			}
		case (e.Kind == evidence.Closed || e.Kind == evidence.Left) && at.After(closed):
			closed = at
		}
	}
	return len(streams) == 1 && joined.After(closed)
}

func groupWords(name string) string {
	if name == "" {
		return "the group"
	}
	return "group " + name
}

// headline is as in "group orders: stuck-handler (confirmed, ongoing)".
func headline(group diagnosis.Group) string {
	verdict := group.Verdict
	state := string(verdict.Confidence)
	if verdict.Status != diagnosis.NoEpisode {
		state += ", " + string(verdict.Status)
	}
	return fmt.Sprintf("%s: %s (%s)", groupWords(group.Group), verdict.Cause, state)
}
