package lag

import (
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

// Backlog is the lag during an episode, with each partition's owner at the time.
type Backlog struct {
	*Trends
	Lagging []*Track // behind, in whatever way
	Still   []*Track // without commits, however briefly that was watched
	Frozen  []*Track // without commits for long enough to call it a stall
	Losing  []*Track // whose owners work and don't keep up

	window evidence.Maybe[timespan.Span] // unknown if there was no episode
}

// During picks out the partitions that an episode concerns. The window is unknown if there was none.
func (t *Trends) During(window evidence.Maybe[timespan.Span], owners map[evidence.Partition]Owner) *Backlog {
	owned := *t
	owned.Tracks = make([]*Track, len(t.Tracks))
	for i, track := range t.Tracks {
		owned.Tracks[i] = new(*track)
		owned.Tracks[i].Owner = owners[track.Partition]
	}
	b := &Backlog{Trends: &owned, window: window}
	b.Still, b.Frozen, b.Losing = b.TracksWhere(b.StoodStill), b.TracksThat(Frozen), b.TracksWhere(b.LostGround)
	if b.Lagging = b.TracksThat(Frozen, Growing, Rising, Standing, Paused); len(b.Lagging) == 0 {
		b.Lagging = b.StandingOut()
	}
	return b
}

// Took reports whether a partition took one of the trends during the episode.
func (b *Backlog) Took(track *Track, trends ...Trend) bool {
	_, found := track.Phase(b.window.Value, trends...)
	return found && b.window.Known
}

// TracksThat returns the partitions that took one of the trends during the episode.
func (b *Backlog) TracksThat(trends ...Trend) []*Track {
	return b.TracksWhere(func(t *Track) bool { return b.Took(t, trends...) })
}

// StillPhase returns the latest stretch of the episode in which a partition had no commit.
func (b *Backlog) StillPhase(track *Track) (Phase, bool) {
	return track.Phase(b.window.Value, Frozen, Paused)
}

// StoodStill reports whether a partition went without commits during the episode, however briefly that was watched.
func (b *Backlog) StoodStill(track *Track) bool { return b.Took(track, Frozen, Paused) }

// LostGround reports whether a partition's owner worked during the episode and did not keep up.
func (b *Backlog) LostGround(track *Track) bool { return b.Took(track, Growing, Standing) }

// Share is the partitions of one member.
type Share struct {
	Owner           Owner
	Tracks, Lagging []*Track
}

// Shares lists the members that own something, by id.
func (b *Backlog) Shares() []Share {
	byMember := map[string]*Share{}
	for _, track := range b.TracksWhere(func(t *Track) bool { return t.Owner.Member != "" }) {
		if byMember[track.Owner.Member] == nil {
			byMember[track.Owner.Member] = &Share{Owner: track.Owner}
		}
		share := byMember[track.Owner.Member]
		share.Tracks = append(share.Tracks, track)
	}
	for _, track := range b.Lagging {
		if share := byMember[track.Owner.Member]; share != nil {
			share.Lagging = append(share.Lagging, track)
		}
	}
	var shares []Share
	for _, member := range lists.SortedKeys(byMember) {
		shares = append(shares, *byMember[member])
	}
	return shares
}
