package watch

import (
	"slices"
	"testing"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/recording"
)

var midnight = time.Date(2026, time.March, 14, 0, 0, 0, 0, time.UTC)

func minute(n int) time.Time { return midnight.Add(time.Duration(n) * time.Minute) }

// Each row has a letter a minute: X is trouble, ? possible trouble, r trouble that is resolved, . none, and ! a crash.
func TestWhenABundleIsDue(t *testing.T) {
	for _, c := range []struct {
		name     string
		groups   []string
		cooldown time.Duration
		want     []int
	}{
		{"however long", []string{"..XXXXXXXXXXXXXXXXXXXXXXXXXXXXXX"}, 0, []int{2}},
		{"a short lull", []string{".XXrrXX..X"}, 0, []int{1}},
		{"a long lull, in which the old episode still shows", []string{".Xrrrrrrrrrrrrrr.Xrrrrrr"}, 0, []int{1, 17}},
		{"over before the watcher started", []string{"rrrr"}, 0, nil},
		{"possible for a moment", []string{".?.?.?."}, 0, nil},
		{"possible, and it lasts", []string{".???"}, 0, []int{2}},
		{"one group's lasting trouble hides no other's", []string{"XXXXXXXX", "....XXXX"}, 0, []int{0, 4}},
		{"the cooldown only delays", []string{"X.......", "..Xrrrrr"}, 5 * time.Minute, []int{0, 5}},
		{"a crash loop, and a later crash", []string{"!.!...!.....!...........!"}, 0, []int{0, 24}},
		{"a kill is a part of the episode", []string{"XXXXX", "...!."}, 0, []int{0}},
	} {
		trigger := newTrigger(midnight, c.cooldown, time.Time{})
		ended := slices.Repeat([]time.Time{minute(-1)}, len(c.groups))
		var got []int
		for n := range c.groups[0] {
			var found diagnosis.Diagnosis
			for i, letters := range c.groups {
				verdict := diagnosis.Verdict{Cause: diagnosis.Stalled, Status: diagnosis.Ongoing, Confidence: diagnosis.Likely}
				switch letters[n] {
				case 'X':
					ended[i] = minute(n)
				case '?':
					verdict.Confidence = diagnosis.Possible
				case 'r':
					verdict.Status, verdict.Window.To = diagnosis.Resolved, &ended[i]
				case '!':
					trigger.noteCrash(recording.Exit{At: minute(n)})
					fallthrough
				default:
					verdict.Cause, verdict.Status = diagnosis.Healthy, diagnosis.NoEpisode
				}
				found.Groups = append(found.Groups, diagnosis.Group{Group: letters, Verdict: verdict})
			}
			trigger.note(minute(n), &found)
			if _, due := trigger.due(minute(n)); due {
				got = append(got, n)
				trigger.claim()
				trigger.rest(minute(n))
			}
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: bundles at minutes %v, want %v", c.name, got, c.want)
		}
	}
}

func TestTheCooldownOutlastsARestart(t *testing.T) {
	trigger := newTrigger(minute(1), 5*time.Minute, midnight)
	trigger.noteCrash(recording.Exit{At: minute(2)})
	_, early := trigger.due(minute(4))
	if _, late := trigger.due(minute(5)); early || !late {
		t.Errorf("due in the cooldown: %v; after it: %v", early, late)
	}
}

func TestACrashIsKnownByTheLogWhereTheKernelHidesIt(t *testing.T) {
	event := func(kind evidence.EventKind, client evidence.Client, at int) evidence.Event {
		return evidence.Event{Kind: kind, Client: client, At: minute(at)}
	}
	joined, closed := event(evidence.Joined, evidence.Java, 1), event(evidence.Closed, evidence.Java, 2)
	for name, c := range map[string]struct {
		events []evidence.Event
		want   bool
	}{
		"no close":                    {[]evidence.Event{joined}, true},
		"a close":                     {[]evidence.Event{joined, closed}, false},
		"an earlier run's close":      {[]evidence.Event{closed, event(evidence.Joined, evidence.Java, 3)}, true},
		"the next run has joined":     {[]evidence.Event{joined, closed, event(evidence.Joined, evidence.Java, 6)}, false},
		"a log of warnings only":      {nil, false},
		"a client that logs no close": {[]evidence.Event{event(evidence.Joined, evidence.KafkaJS, 1)}, false},
	} {
		if got := leftUnclosed(&evidence.Set{Events: c.events}, minute(5)); got != c.want {
			t.Errorf("%s: %v", name, got)
		}
	}
}
