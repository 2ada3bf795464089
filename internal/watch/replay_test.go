package watch

import (
	"context"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lagmortem/lagmortem/analyze"
	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/ingest"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/recording"
	"github.com/lagmortem/lagmortem/internal/replay"
)

const testInterval = 5 * time.Second

// playback is a recorder that shows a recording up to a time.
type playback struct {
	set         evidence.Set
	from, to    time.Time
	polled, now time.Time
	dumps       []time.Time
	forgot      time.Time
}

func load(t *testing.T, path string) *playback {
	observed, err := ingest.Load(path)
	if err != nil {
		t.Fatal(err)
	}
	p := &playback{set: *evidence.Open(observed)}
	for _, source := range p.set.Sources {
		if source.To.After(p.to) {
			p.to = source.To
		}
		if !source.From.IsZero() && (p.from.IsZero() || source.From.Before(p.from)) {
			p.from = source.From
		}
	}
	return p
}

func (p *playback) Poll() (news recording.News) {
	for _, snapshot := range p.set.Snapshots {
		if snapshot.At.After(p.polled) && !snapshot.At.After(p.now) {
			news.Snapshots = append(news.Snapshots, snapshot)
		}
	}
	p.polled = p.now
	return news
}

func (p *playback) Dump() int {
	p.dumps = append(p.dumps, p.now)
	return 1
}

func (p *playback) Glance(context.Context, bool) (evidence.Sealed, error) {
	set := p.set
	set.Hints.Until = p.now
	return evidence.Seal(&set), nil
}

func (p *playback) Gather(ctx context.Context) (evidence.Sealed, func(io.Writer) error, error) {
	observed, err := p.Glance(ctx, false)
	return observed, func(io.Writer) error { return nil }, err
}

func (p *playback) Forget(before time.Time) { p.forgot = before }
func (p *playback) Close()                  {}

// The recordings are tested at every other sample, three times as often as a calm watcher does, and at each while in doubt.
func TestNoHealthyRecordingTriggers(t *testing.T) {
	incidents, err := replay.Find("../../fixtures/incidents", "../../fixtures/testdata")
	if err != nil {
		t.Fatal(err)
	}
	healthy := 0
	for _, incident := range incidents {
		expected, err := incident.Expectation()
		if err != nil {
			t.Fatal(err)
		}
		if slices.ContainsFunc(expected.Groups, func(g replay.Group) bool { return g.Cause != diagnosis.Healthy }) {
			continue
		}
		healthy++
		p := load(t, incident.Evidence)
		trigger := newTrigger(p.from, 0, time.Time{})
		for p.now = p.from; p.now.Before(p.to); p.now = p.now.Add(testInterval) {
			observed, _ := p.Glance(t.Context(), false)
			trigger.note(p.now, analyze.Run(observed))
			if why, due := trigger.due(p.now); due {
				t.Errorf("%s, %v in: %s", filepath.Base(incident.Name), p.now.Sub(p.from), why.text)
				break
			}
			if !trigger.isInDoubt() {
				p.now = p.now.Add(testInterval)
			}
		}
	}
	if healthy == 0 {
		t.Error("there is no healthy recording")
	}
}

// play runs a watcher over a recording, and returns its log and its verdicts.
func (p *playback) play(t *testing.T, options Options, each func(*watcher)) (log, verdicts string) {
	var said, told strings.Builder
	options.Interval, options.Before, options.Log, options.Verdicts = testInterval, 15*time.Minute, &Log{To: &said}, &told
	folder, err := OpenFolder(t.TempDir(), Limits{Count: 10, Size: 1e9}, options.Log)
	if err != nil {
		t.Fatal(err)
	}
	defer folder.Close()
	w := newWatcher(p, folder, options, p.from)
	for p.now = p.from; p.now.Before(p.to); p.now = p.now.Add(testInterval) {
		w.alert, w.testCost = true, 0 // How long a test took on this machine must not decide when the next comes.
		if w.step(p.now); w.open != nil {
			w.open.nextSave = p.now
		}
		each(w)
	}
	if err := w.stop(p.now); err != nil {
		t.Fatal(err)
	}
	return said.String(), told.String()
}

func TestAFaultGetsOneBundleAndNoMoreDumpsThanAllowed(t *testing.T) {
	for name, cause := range map[string]diagnosis.Cause{
		"hung-call": diagnosis.StuckHandler, "crash-loop": diagnosis.MemberChurn, "leader-frozen": diagnosis.BrokerUnavailable,
	} {
		p := load(t, "../../fixtures/testdata/"+name+".zip")
		log, verdicts := p.play(t, Options{After: 30 * time.Second, MaxDumps: 2}, func(*watcher) {})
		if strings.Count(verdicts, "\n") != 1 || !strings.Contains(verdicts, ": "+string(cause)+" (") {
			t.Errorf("%s:\n%s%s", name, log, verdicts)
		}
		if onSuspicion := strings.Count(log, "Taking a thread dump"); onSuspicion > 2 || len(p.dumps)-onSuspicion != 2 {
			t.Errorf("%s: %d dumps, %d of them on suspicion", name, len(p.dumps), onSuspicion)
		}
	}
}

func TestItRecordsOnToTellSlowFromStuckAndKeepsTheOnset(t *testing.T) {
	p := load(t, "../../fixtures/testdata/frozen-offsets.zip")
	var last *incident
	log, _ := p.play(t, Options{After: 10 * time.Second}, func(w *watcher) {
		if last != nil && w.open != last {
			t.Fatalf("the bundle was closed %v after the trigger", p.now.Sub(last.began))
		}
		last = w.open
	})
	if last == nil || !last.waiting || !p.forgot.Equal(last.began.Add(-15*time.Minute)) {
		t.Errorf("the past was dropped up to %v:\n%s", p.forgot, log)
	}
}
