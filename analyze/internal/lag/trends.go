package lag

import (
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/config"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

// Trends is what the lag of a group's partitions did over the whole evidence.
type Trends struct {
	*Offsets
	Tracks []*Track // by partition
	// Abandoned holds the partitions of the UnreadTopics, which are not among the Tracks.
	Abandoned    []*Track
	UnreadTopics []UnreadTopic
	// CommitCadence is the usual time between commits; 0 if too few were seen.
	CommitCadence time.Duration
	// CadenceSeen means that samples came more often than commits, so that CommitCadence is not just their spacing.
	CadenceSeen bool

	whole *Track // of a lag history that is not split by partition
}

// Consumers is what other evidence says about those who commit the offsets.
type Consumers struct {
	Log      *clientlog.Log
	Settings config.Settings
	// Join is false for users of assign(), who commit from an empty group all the time.
	Join bool
	// MidBatch reports whether a partition's owner was at work on one batch from one sample to another.
	// It is called from several goroutines.
	MidBatch func(s *Series, from, to Point) bool
}

// Judge finds each partition's phases and jumps.
func Judge(offsets *Offsets, consumers Consumers) *Trends {
	habit := commitHabitOf(offsets, consumers)
	t := &Trends{Offsets: offsets, CommitCadence: habit.usual, CadenceSeen: habit.usual > 0 && !habit.everySample}
	for _, s := range offsets.Series {
		t.Tracks = append(t.Tracks, &Track{Series: s})
	}
	eachInParallel(t.Tracks, func(track *Track) {
		if track.showsCommits() {
			track.followCommits(habit.limitFor(track.Series))
		} else {
			track.followLagAlone()
		}
	})
	poolByOwner(t.Tracks, habit, consumers.Log)
	singleOutDeepBacklogs(t.Tracks)
	end := lastSampled(offsets.Series)
	eachInParallel(t.Tracks, func(track *Track) {
		if track.showsCommits() && !t.CadenceSeen {
			track.noteDips()
			if track.Now == CaughtUp && track.endsOnRise() {
				track.Now = Unknown
			}
		}
		track.addHistory()
		track.Jumps = findJumps(track.Series, consumers)
		track.judgeLatest(end)
	})
	excusePlannedDelays(t.Tracks)
	for _, s := range offsets.setAside {
		t.Abandoned = append(t.Abandoned, &Track{Series: s})
	}
	for _, name := range lists.SortedKeys(offsets.unread) {
		tracks := lists.Filter(t.Abandoned, func(t *Track) bool { return t.Topic == name })
		t.UnreadTopics = append(t.UnreadTopics, UnreadTopic{Name: name, Tracks: tracks, State: offsets.unread[name]})
	}
	if offsets.exported != nil {
		t.whole = &Track{Series: offsets.exported}
		t.whole.followLagAlone()
		if offsets.HasOffsetSeries() {
			t.whole.Phases = t.whole.phasesOutside(offsets.OffsetsSpan())
		}
	}
	return t
}

// TracksWhere returns the partitions that pass a test.
func (t *Trends) TracksWhere(keep func(*Track) bool) []*Track { return lists.Filter(t.Tracks, keep) }

// Track finds a partition, or returns nil.
func (t *Trends) Track(p evidence.Partition) *Track {
	if i, found := slices.BinarySearchFunc(t.Tracks, p, (*Track).Compare); found {
		return t.Tracks[i]
	}
	return nil
}

// Now is the worst trend of any partition at the end of the evidence. A
// partition that can't be judged makes a calm group Unknown.
func (t *Trends) Now() Trend {
	if t.endsInTotals() {
		return t.whole.Now
	}
	worst, unsure := Unknown, false
	for _, track := range t.Tracks {
		worst = max(worst, track.Now)
		if hasOffset := track.Last.Lag.Known || track.Last.Committed.Known; hasOffset && track.Now == Unknown {
			unsure = true
		}
	}
	if unsure && worst == CaughtUp {
		return Unknown
	}
	return worst
}

// WithWholeGroup returns the tracks, led by that of a lag history that is not split by partition.
func (t *Trends) WithWholeGroup() []*Track {
	if t.whole == nil {
		return t.Tracks
	}
	return append([]*Track{t.whole}, t.Tracks...)
}

// endsInTotals reports whether a history of the whole group's lag is the latest word on it.
func (t *Trends) endsInTotals() bool {
	if t.whole == nil {
		return false
	}
	return !t.HasOffsetSeries() || t.whole.outlasts(t.OffsetsSpan())
}

// TotalLag is the group's lag as last seen. Partitions without a commit are left out.
func (t *Trends) TotalLag() evidence.Maybe[int64] {
	if t.endsInTotals() {
		return evidence.Known(t.Lag[len(t.Lag)-1].Lag)
	}
	return Sum(t.Tracks)
}

// WorseningIn is the part of a span in which partitions stood still or lost ground.
func (t *Trends) WorseningIn(window timespan.Span) timespan.Span {
	var span timespan.Span
	for _, track := range t.WithWholeGroup() {
		for _, phase := range track.Phases {
			if phase.Trend != Draining && window.Overlaps(phase.Span()) {
				span = span.With(phase.First.At).With(phase.Last.At)
			}
		}
	}
	return span
}

// StandOut is how many times the others' lag marks a backlog in a single sample.
const StandOut = 4

// StandingOut is for too few samples to show a trend. It returns the partitions whose
// lag stands out, or else all with more than a handful of records waiting.
func (t *Trends) StandingOut() []*Track {
	waiting := t.TracksWhere(func(t *Track) bool { return t.Now != CaughtUp && t.Last.Lag.Value > SmallLag })
	ordinary := ordinaryLag(waiting, StandOut)
	return lists.Filter(waiting, func(t *Track) bool { return t.Last.Lag.Value > ordinary })
}

// ordinaryLag is the greatest lag below the widest gap among the tracks' lags; 0 if no gap reaches the factor.
func ordinaryLag(tracks []*Track, factor float64) int64 {
	lags := make([]int64, len(tracks))
	for i, track := range tracks {
		lags[i] = max(track.Last.Lag.Value, SmallLag)
	}
	slices.Sort(lags)
	var ordinary int64
	for i := 1; i < len(lags); i++ {
		if gap := float64(lags[i]) / float64(lags[i-1]); gap >= factor {
			ordinary, factor = lags[i-1], gap
		}
	}
	return ordinary
}
