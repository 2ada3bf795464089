// Package watch is the flight recorder. It joins ingest, which holds the recent past, to analyze, which says
// when that is worth keeping.
package watch

import (
	"context"
	"io"
	"os"
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/analyze"
	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/recording"
)

const (
	// longestPoll is how late a log line or a process's end may be seen.
	longestPoll = time.Second
	// calmSamples is how many samples pass between two tests for an episode while nothing hints at one.
	calmSamples = 6
	// A test is followed by a rest of so many times its CPU time, which keeps a large cluster from taking a core.
	calmRest, alertRest = 300, 10
	// longestRest bounds that, well within calmTime.
	longestRest = time.Minute
	// forgetGap is how often the past is dropped, and a bundle that found no room is tried again.
	forgetGap = 20 * time.Second
)

// Options say what is kept, and what is done with it.
type Options struct {
	Interval      time.Duration // between samples
	Before, After time.Duration // the trigger
	Cooldown      time.Duration
	MaxDumps      int
	Exec          string // a shell command

	Verdicts io.Writer // gets a line for each bundle
	Log      *Log
}

type watcher struct {
	Options
	recorder recording.Recorder
	folder   *Folder
	hook     hook

	trigger trigger
	habits  habits
	dumps   ration

	tested, forgot time.Time
	testCost       time.Duration
	alert          bool // something hints at trouble, so the next test comes early
	troubled       bool // the last test found an episode

	open    *incident
	unsaved *finished // waits for room on the disk
}

// Run watches until ctx ends, and then finishes the bundle that is open. A signal on asked starts a bundle.
func Run(ctx context.Context, recorder recording.Recorder, folder *Folder, asked <-chan os.Signal, options Options) error {
	w := newWatcher(recorder, folder, options, time.Now())
	polls := time.Tick(min(options.Interval, longestPoll))
	for ctx.Err() == nil {
		w.step(time.Now())
		select {
		case <-ctx.Done():
		case <-polls:
		case <-asked:
			w.ask(time.Now())
		}
	}
	return w.stop(time.Now())
}

func newWatcher(recorder recording.Recorder, folder *Folder, options Options, now time.Time) *watcher {
	return &watcher{
		Options: options, recorder: recorder, folder: folder, hook: hook{command: options.Exec, log: options.Log}, tested: now,
		trigger: newTrigger(now, options.Cooldown, folder.lastWritten()),
		habits:  habits{pulses: map[string]*pulse{}},
		dumps:   ration{limit: options.MaxDumps},
	}
}

func (w *watcher) step(now time.Time) {
	w.takeNews(now)
	if now.Sub(w.forgot) >= min(forgetGap, w.Before/4) {
		w.forget(now)
		w.writeFinished()
	}
	if w.open == nil && w.isTestDue(now) {
		w.test(now)
	}
	if reason, due := w.trigger.due(now); due && w.open == nil {
		w.begin(now, reason)
	}
	if w.open != nil {
		w.recordOn(now)
	}
}

func (w *watcher) takeNews(now time.Time) {
	news := w.recorder.Poll()
	for _, exit := range news.Exits {
		w.noteExit(exit)
	}
	w.alert = w.alert || news.Membership || len(news.Exits) > 0
	if w.open != nil && news.Membership {
		w.open.dumpSoon(now) // An eviction is often the last moment before a restart.
	}
	silence, isDue := w.habits.note(now, news)
	if isDue && w.open == nil {
		w.suspect(now, silence)
	}
	w.alert = w.alert || isDue
}

// suspect takes a dump while there is still a process to take it from.
func (w *watcher) suspect(now time.Time, why string) {
	if w.dumps.allows(now) && w.recorder.Dump() > 0 {
		w.dumps.spend(now)
		w.Log.Say("Taking a thread dump: %s", why)
	}
}

func (w *watcher) noteExit(exit recording.Exit) {
	if !exit.Abnormal.Known {
		if observed, err := w.recorder.Glance(context.Background(), true); err == nil && leftUnclosed(evidence.Open(observed), exit.At) {
			exit.How, exit.Abnormal = "ended without closing its consumer", evidence.Known(true)
		}
	}
	w.Log.Say("Process %d %s", exit.PID, exit.How)
	if exit.Abnormal.Value {
		w.trigger.noteCrash(exit)
	}
}

func (w *watcher) forget(now time.Time) {
	w.forgot = now
	if w.open != nil {
		now = w.open.began
	}
	w.recorder.Forget(now.Add(-w.Before))
}

func (w *watcher) isTestDue(now time.Time) bool {
	rest := max(calmSamples*w.Interval, calmRest*w.testCost)
	if w.alert {
		rest = max(w.Interval, alertRest*w.testCost)
	}
	return now.Sub(w.tested) >= min(rest, longestRest, w.Before/2)
}

// test runs the analysis on the offsets and the logs. A coarse look may find that all is well, and decides nothing else.
func (w *watcher) test(now time.Time) {
	began := cpuTime()
	coarse := !w.alert && !w.troubled
	found := w.glance(coarse)
	if coarse && hasEpisode(found) {
		found = w.glance(false)
	}
	if doubted := w.trigger.note(now, found); doubted != "" {
		w.suspect(now, doubted)
	}
	w.troubled = hasEpisode(found)
	w.tested, w.testCost, w.alert = now, cpuTime()-began, w.trigger.isInDoubt()
}

func (w *watcher) glance(coarse bool) *diagnosis.Diagnosis {
	observed, err := w.recorder.Glance(context.Background(), coarse)
	if err != nil {
		return &diagnosis.Diagnosis{} // Nothing could be read, and each source has said why.
	}
	return analyze.Run(observed)
}

func hasEpisode(found *diagnosis.Diagnosis) bool {
	return slices.ContainsFunc(found.Groups, func(g diagnosis.Group) bool { return g.Verdict.Status != diagnosis.NoEpisode })
}

func (w *watcher) ask(now time.Time) {
	if w.open != nil {
		w.Log.Say("SIGUSR1: already recording into %s", w.open.bundle)
		w.open.dumpSoon(now)
		return
	}
	w.begin(now, reason{kind: bySignal, text: "SIGUSR1"})
}

// stop looks a last time, as a pod is often deleted because it is in trouble.
func (w *watcher) stop(now time.Time) error {
	defer w.hook.wait()
	w.takeNews(now)
	w.writeFinished()
	if w.open == nil {
		w.test(now)
		if reason, due := w.trigger.due(now); due {
			w.begin(now, reason)
		}
	}
	if w.open != nil {
		w.save(now, true)
	}
	if w.unsaved != nil {
		return w.unsaved.failure
	}
	return nil
}
