package watch

import (
	"bytes"
	"context"
	"io"
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/analyze"
	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/internal/human"
	"github.com/lagmortem/lagmortem/report"
)

const (
	// longestWait is how far past --after a bundle stays open: three of Kafka's default max.poll.interval.ms,
	// after which the analysis takes a member that has not come back for stuck.
	longestWait = 15 * time.Minute
	// longestDumpGap is what the gap between an incident's dumps doubles up to.
	longestDumpGap = time.Minute
	// longestUnsaved is the most that a kill may cost, however large the bundle.
	longestUnsaved = 20 * time.Second
	// dumpTime is enough for most dumps, which are then put on disk at once.
	dumpTime = time.Second
)

// incident is a bundle that is being recorded. Its file is rewritten as it grows.
type incident struct {
	reason
	bundle      string   // the path
	groups      []string // in trouble, in the order that they were found
	began, ends time.Time
	waiting     bool // past its end, to tell slow from stuck

	nextSave, nextDump time.Time
	dumpGap            time.Duration
	dumps              ration
	problem            string // that was last reported
}

// finished is a bundle with its report and verdict.
type finished struct {
	trigger string
	group   diagnosis.Group
	files   []file // the bundle, then the report
	failure error
}

func (w *watcher) begin(now time.Time, why reason) {
	w.open = &incident{
		reason: why, bundle: w.folder.newBundle(now), began: now, ends: now.Add(w.After),
		nextSave: now, nextDump: now, dumpGap: max(w.Interval, shortestDumpGap), dumps: ration{limit: w.MaxDumps},
	}
	w.claimEpisodes(now)
	w.Log.Say("Triggered: %s. Recording until %s into %s", why.text, human.Clock(w.open.ends), w.open.bundle)
}

// claimEpisodes gives each group its full time after the trigger, though another's trouble opened the bundle.
func (w *watcher) claimEpisodes(now time.Time) {
	for _, episode := range w.trigger.claim() {
		w.open.groups, w.open.ends = append(w.open.groups, episode.group), now.Add(w.After)
	}
}

func (i *incident) dumpSoon(now time.Time) { i.nextDump = now }

// recordOn takes the dump, and saves the bundle, when each is due.
func (w *watcher) recordOn(now time.Time) {
	open := w.open
	dumping := !now.Before(open.nextDump) && open.dumps.allows(now) && w.recorder.Dump() > 0
	if dumping {
		open.dumps.spend(now)
		open.nextDump, open.dumpGap = now.Add(open.dumpGap), min(2*open.dumpGap, longestDumpGap)
	}
	if !now.Before(open.nextSave) {
		w.save(now, false)
	}
	if soon := now.Add(dumpTime); dumping && soon.Before(open.nextSave) {
		open.nextSave = soon
	}
}

// save puts what there is on disk, and finishes the bundle if its time is up.
func (w *watcher) save(now time.Time, stopping bool) {
	open, began := w.open, cpuTime()
	defer func() {
		open.nextSave = now.Add(min(max(w.Interval, alertRest*(cpuTime()-began)), longestUnsaved))
		if !open.waiting && open.ends.Before(open.nextSave) {
			open.nextSave = open.ends
		}
	}()
	observed, write, err := w.recorder.Gather(context.Background())
	var zip []byte
	if err == nil {
		zip, err = render(write)
	}
	if err != nil {
		if w.complain("There is nothing to write", err); stopping || !now.Before(open.ends) {
			w.open = nil
			w.trigger.rest(now)
		}
		return
	}
	// The evidence is on disk before the analysis has had a chance to fail.
	w.complain("The recording is held in memory only", w.folder.write(file{open.bundle, zip}))

	found := analyze.Run(observed)
	w.trigger.note(now, found)
	w.claimEpisodes(now)
	group := open.subject(found)
	switch {
	case stopping, now.Sub(open.began) >= w.After+longestWait:
	case now.Before(open.ends):
		return
	case mayBeSlowOrStuck(group.Verdict):
		if !open.waiting {
			open.waiting = true
			w.Log.Say("Recording on, for up to %s, to tell a slow handler from a stuck one", human.Duration(longestWait))
		}
		return
	}
	w.finish(now, zip, found, group)
}

func (w *watcher) complain(what string, err error) {
	if err != nil && err.Error() != w.open.problem {
		w.open.problem = err.Error()
		w.Log.Say("%s: %v", what, err)
	}
}

// subject is the group that the bundle was opened for, or else the worst.
func (i *incident) subject(found *diagnosis.Diagnosis) diagnosis.Group {
	for _, name := range i.groups {
		if at := slices.IndexFunc(found.Groups, func(g diagnosis.Group) bool { return g.Group == name }); at >= 0 {
			return found.Groups[at]
		}
	}
	return found.Groups[0]
}

func mayBeSlowOrStuck(verdict diagnosis.Verdict) bool {
	switch {
	case verdict.Status != diagnosis.Ongoing:
		return false
	case verdict.Cause == diagnosis.StuckHandler, verdict.Cause == diagnosis.SlowProcessing:
		return verdict.Confidence == diagnosis.Possible
	}
	return verdict.Cause == diagnosis.PollTimeout || verdict.Cause == diagnosis.Stalled
}

func (w *watcher) finish(now time.Time, zip []byte, found *diagnosis.Diagnosis, group diagnosis.Group) {
	open := w.open
	done := &finished{trigger: open.kind, group: group, files: []file{{open.bundle, zip}}}
	if page, err := render(func(to io.Writer) error { return report.HTML(to, found) }); err != nil {
		w.Log.Say("The report could not be drawn: %v", err)
	} else {
		done.files = append(done.files, file{reportOf(open.bundle), page})
	}
	if w.unsaved != nil {
		w.Log.Say("%s is lost, as there never was room for it", w.unsaved.files[0].path)
	}
	w.open, w.unsaved, w.tested = nil, done, now
	w.trigger.rest(now)
	if w.writeFinished(); w.unsaved != nil {
		w.Log.Say("%s. Its files are held in memory until they can be written: %v", headline(group), done.failure)
	}
}

// writeFinished tells of a finished bundle only once it is on disk. Until then it is called again and again.
func (w *watcher) writeFinished() {
	done := w.unsaved
	if done == nil {
		return
	}
	if done.failure = w.folder.write(done.files...); done.failure != nil {
		return
	}
	w.unsaved = nil
	w.Log.write(w.Verdicts, done.files[0].path+": "+headline(done.group)+". "+done.group.Verdict.Summary)
	w.hook.start(done)
}

func render(write func(io.Writer) error) ([]byte, error) {
	var content bytes.Buffer
	err := write(&content)
	return content.Bytes(), err
}
