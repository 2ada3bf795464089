package handling

import (
	"slices"

	"github.com/lagmortem/lagmortem/analyze/internal/cite"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/stacks"
	"github.com/lagmortem/lagmortem/internal/human"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

// clearlyFaster is more than members with the same handler differ by chance.
const clearlyFaster = 1.5

// timeFromCommitRate holds only for members that are never short of records.
func (m Meter) timeFromCommitRate() RecordTime {
	workedOff := func(t *lag.Track) (lag.Phase, bool) {
		return t.Phase(m.Window, lag.Growing, lag.Standing, lag.Draining)
	}
	behind := m.Backlog.TracksWhere(func(t *lag.Track) bool {
		_, found := workedOff(t)
		return found && t.Owner.Member != ""
	})
	interrupted := m.Backlog.Now() == lag.Frozen || m.Members.Rejoins() > 1
	if len(behind) == 0 || interrupted || stacks.WaitsInPoll(m.Stacks.ThreadsOf(behind)) {
		return RecordTime{}
	}
	owned, spans := m.tracksByMember(), map[string]timespan.Span{}
	for _, track := range behind {
		if phase, _ := workedOff(track); phase.Span().Duration() > spans[track.Owner.Member].Duration() {
			spans[track.Owner.Member] = phase.Span()
		}
	}
	var rates []float64
	for member, span := range spans {
		if rate := lag.CommitRate(owned[member], span); rate.Value > 0 {
			rates = append(rates, rate.Value)
		}
	}
	if len(rates) == 0 {
		return RecordTime{}
	}
	// Where a member that keeps up does more, those that lag are held back by something other than the handler.
	for member, tracks := range owned {
		if _, lags := spans[member]; !lags && lag.CommitRate(tracks, m.Window).Value > clearlyFaster*slices.Max(rates) {
			return RecordTime{}
		}
	}
	phase, _ := workedOff(behind[0])
	quotes := []cite.Quote{phase.First.Quote(), phase.Last.Quote()}
	return RecordTime{Mean: human.Seconds(1 / lists.Median(rates)), Source: FromCommitRate, Quotes: quotes}
}

func (m Meter) tracksByMember() map[string][]*lag.Track {
	owned := map[string][]*lag.Track{}
	for _, track := range m.Backlog.Tracks {
		owned[track.Owner.Member] = append(owned[track.Owner.Member], track)
	}
	return owned
}
