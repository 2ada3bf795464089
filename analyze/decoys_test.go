package analyze_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/rules"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

// A decoy is an error that is real, and is not the cause: it comes after the trouble began, was
// over before, or is another thread's. Decoys in other processes have a test of their own.

var decoyErrors = map[evidence.EventKind]string{
	evidence.OutOfMemory:       "java.lang.OutOfMemoryError: Requested array size exceeds VM limit",
	evidence.AccessDenied:      "org.apache.kafka.common.errors.TopicAuthorizationException: Not authorized to access topics: [audit]",
	evidence.DownstreamError:   "java.net.ConnectException: Connection refused",
	evidence.BrokerUnreachable: "kafka-9:9092",
	evidence.HandlerFailed:     "java.lang.IllegalStateException: no such tenant",
}

// stage is where decoys can be put: the log of one of the recording's consumers.
type stage struct {
	recording
	poller       evidence.Event
	logged       timespan.Span
	troubleBegan time.Time
	undisturbed  diagnosis.Group
}

func eachStage(t *testing.T, check func(*testing.T, stage)) {
	t.Helper()
	eachRecording(t, func(t *testing.T, r recording) {
		at := slices.IndexFunc(r.set.Events, func(e evidence.Event) bool {
			return e.Client != evidence.Broker && e.Group == r.expected.Groups[0].Group && e.Kind == evidence.Assigned
		})
		if at < 0 {
			t.Skip("no consumer's log to put a decoy in")
		}
		s := stage{recording: r, poller: r.set.Events[at], undisturbed: r.verdictOn(r.set)}
		for _, source := range r.set.Sources {
			if source.File == s.poller.File && source.Kind == evidence.KindLog {
				s.logged = timespan.Of(s.poller.At, source.To)
			}
		}
		s.troubleBegan = *s.undisturbed.Verdict.Window.From
		check(t, s)
	})
}

// leftAlone logs an error at each of the times, and checks that the verdict is what it was.
func (s stage) leftAlone(t *testing.T, kind evidence.EventKind, thread string, times ...time.Time) {
	t.Helper()
	set := *s.set
	set.Events = slices.Clone(set.Events)
	for i, at := range times {
		e := evidence.Event{
			Origin: s.poller.Origin, Kind: kind, At: at, Last: at, Count: 1, Stream: s.poller.Stream, Thread: thread,
			Detail: decoyErrors[kind], Frame: "com.shop.Exports.csv",
		}
		e.Line, e.Text = 1_000_000+i, e.Detail
		if kind == evidence.BrokerUnreachable {
			e.Client, e.ClientID, e.Group, e.Frame = s.poller.Client, s.poller.ClientID, s.poller.Group, ""
		}
		set.Events = append(set.Events, e)
	}
	got, want := s.verdictOn(&set), s.undisturbed
	if got.Verdict.Cause != want.Verdict.Cause || got.Verdict.Confidence != want.Verdict.Confidence {
		t.Errorf("%d of %s on %q from %s on:\n got %s\nwant %s", len(times), kind, thread, times[0].Sub(s.troubleBegan), outline(got), outline(want))
	}
}

func every(step time.Duration, span timespan.Span) []time.Time {
	var times []time.Time
	for at := span.From; !at.After(span.To); at = at.Add(step) {
		times = append(times, at)
	}
	return times
}

// longAfter is late enough for a log line not to be the start of the trouble, as its source saw it.
const longAfter = 25 * time.Second

func TestALateErrorIsNeverTheCause(t *testing.T) {
	eachStage(t, func(t *testing.T, s stage) {
		end := *s.undisturbed.Verdict.Window.To
		if s.undisturbed.Verdict.Status != diagnosis.Ongoing || end.Sub(s.troubleBegan) < longAfter {
			return
		}
		thread := s.poller.Thread
		if rules.IsKindOf(s.undisturbed.Verdict.Cause, diagnosis.StuckHandler) {
			thread = "pool-7-thread-2" // a thread that is stuck logs nothing
		}
		for kind := range decoyErrors {
			s.leftAlone(t, kind, thread, every(time.Second/3, timespan.Of(end.Add(-time.Second), end))...)
		}
	})
}

func TestAnErrorThatTheGroupGotOverIsNeverTheCause(t *testing.T) {
	eachStage(t, func(t *testing.T, s stage) {
		// Before its first assignment, which shows that the consumer got past it.
		early := timespan.Of(s.poller.At.Add(-4*time.Second), s.poller.At.Add(-3*time.Second))
		for kind := range decoyErrors {
			if kind != evidence.OutOfMemory { // on the consumer's own thread, that is an incident of its own
				s.leftAlone(t, kind, s.poller.Thread, every(time.Second/3, early)...)
			}
		}
	})
}

func TestAWebThreadsErrorsAreNeverTheCause(t *testing.T) {
	eachStage(t, func(t *testing.T, s stage) {
		for kind := range decoyErrors {
			if kind == evidence.BrokerUnreachable {
				continue
			}
			s.leftAlone(t, kind, "http-nio-8080-exec-7", s.logged.To)
			s.leftAlone(t, kind, "http-nio-8080-exec-7", s.poller.At.Add(-time.Second))
			if kind != evidence.OutOfMemory { // a heap that gives out again and again is every thread's
				s.leftAlone(t, kind, "http-nio-8080-exec-7", every(2*time.Second, s.logged)...)
			}
		}
	})
}

func TestSteadyErrorsOfAnUnknownPoolAreNeverTheCause(t *testing.T) {
	eachStage(t, func(t *testing.T, s stage) {
		always := timespan.Of(s.logged.From.Add(-time.Minute), s.logged.To)
		if s.undisturbed.Verdict.Cause == diagnosis.Healthy || s.undisturbed.Findings[0].Onset.From != nil {
			s.leftAlone(t, evidence.DownstreamError, "pool-7-thread-2", every(2*time.Second, always)...)
		}
	})
}

func TestALateErrorIsListedAsARiskWithoutItsUrgentSteps(t *testing.T) {
	late := appLine(1790, "http-nio-8080-exec-1", "ERROR", "Export failed") + decoyErrors[evidence.OutOfMemory] + "\n"
	got := diagnosed(files{"lag.txt": watch(1800, frozen), "app.log": joins(0, 1) + late}.load(t))
	if want := "stalled likely ongoing: stalled/root/1 out-of-memory/risk/0"; outline(got) != want {
		t.Errorf("got %s, want %s", outline(got), want)
	}
	if said := everythingSaid(got); strings.Contains(said, "Restart it with more memory") {
		t.Error(said)
	}
}

func TestAnOutageOnTopOfEverydayErrorsIsStillFound(t *testing.T) {
	stops := func(s int) []row { return []row{{1000 + 50*min(s, 1000), 1002 + 50*s, 0}} }
	got := diagnosed(files{"lag.txt": watch(1300, stops), "app.log": joins(0, 1) + resets(5, 1000, 80) + resets(1001, 1300, 2)}.load(t))
	if got.Verdict.Cause != diagnosis.DownstreamFailure || got.Findings[0].Onset.To.Before(dawn.Add(900*time.Second)) {
		t.Errorf("got %s, from %v", outline(got), got.Findings[0].Onset)
	}
}
