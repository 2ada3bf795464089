package membership

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

// Strangers are members whose client ids belong to another application than the rest of the group.
type Strangers struct {
	Members []evidence.Member
	Locals  []evidence.Member // the others, in the last sample that has both
	Sample  Sample            // that sample
	// Span covers the samples that have both.
	timespan.Span
	// Before is the last sample without them; zero if they were always there.
	Before time.Time
	// Unlogged means that the logs are of the others, and of none of these.
	Unlogged bool
	// Akin means that the ids begin alike, as those of one application's parts may.
	Akin bool
	// Taken are the partitions that they own of topics that the others read too.
	Taken []evidence.Partition
	// Stay means that both are in the last sample with members.
	Stay bool
	// Rejoins counts their member ids beyond those of one sample.
	Rejoins int
}

// sideBySide is how long both must have been in the group for it to be more than one step of a deploy.
const sideBySide = 30 * time.Second

// Settled reports whether they were seen to join, and to keep a share of the others' records.
func (s *Strangers) Settled() bool {
	return s != nil && !s.Before.IsZero() && s.Unlogged && !s.Akin && s.Stay && len(s.Taken) > 0 && s.Duration() >= sideBySide
}

// Strangers returns nil if the members look alike, or nothing says which of them belong.
func (m *Members) Strangers() *Strangers {
	if m.zooKeeper || !m.hasSeveralApplications() {
		return nil
	}
	samples := lists.Filter(m.MemberSamples, func(s Sample) bool { return len(applicationsIn(s)) > 0 })
	mixed := lists.Filter(samples, func(s Sample) bool { return len(applicationsIn(s)) > 1 })
	if len(mixed) == 0 {
		return nil
	}
	s := &Strangers{Sample: mixed[len(mixed)-1]}
	local, logged := m.localApplications(samples[0], s.Sample)
	for _, member := range s.Sample.Members {
		if name := application(member.ClientID); slices.Contains(local, name) {
			s.Locals = append(s.Locals, member)
		} else if name != "" {
			s.Members = append(s.Members, member)
		}
	}
	if len(s.Members) == 0 || len(s.Locals) == 0 {
		return nil
	}
	s.Unlogged = logged
	s.Akin = slices.ContainsFunc(s.Members, func(member evidence.Member) bool {
		return slices.ContainsFunc(local, func(name string) bool { return beginAlike(name, application(member.ClientID)) })
	})
	s.follow(samples)
	s.Taken = s.takenOf(m.trends.Tracks)
	return s
}

// hasSeveralApplications looks at each client id once, which is all that most groups need.
func (m *Members) hasSeveralApplications() bool {
	ids := map[string]bool{}
	for _, sample := range m.MemberSamples {
		for _, member := range sample.Members {
			ids[member.ClientID] = true
		}
	}
	return len(lists.Distinct(lists.SortedKeys(ids), application)) > 1
}

// localApplications goes by the logs, else by who was there first, else by who has the most members.
func (m *Members) localApplications(first, latest Sample) (names []string, logged bool) {
	present := applicationsIn(latest)
	inLogs := lists.Filter(present, func(name string) bool {
		return slices.ContainsFunc(m.log.Consumers, func(c *clientlog.Consumer) bool { return application(c.ClientID) == name })
	})
	if len(inLogs) > 0 {
		return inLogs, true
	}
	if earliest := applicationsIn(first); len(earliest) < len(present) {
		return earliest, false
	}
	return lists.Filter(present, func(name string) bool {
		own := lists.Filter(latest.Members, func(m evidence.Member) bool { return application(m.ClientID) == name })
		return 2*len(own) > len(latest.Members)
	}), false
}

func (s *Strangers) follow(samples []Sample) {
	ids, most := map[string]bool{}, 0
	for _, sample := range samples {
		theirs := lists.Filter(sample.Members, func(m evidence.Member) bool { return isAmong(m.ClientID, s.Members) })
		for _, member := range theirs {
			ids[member.ID] = true
		}
		most = max(most, len(theirs))
		s.Rejoins = len(ids) - most
		s.Stay = len(theirs) > 0 && len(theirs) < len(sample.Members)
		if s.Stay {
			s.Span = s.With(sample.At)
		} else if len(theirs) == 0 && !s.Known() {
			s.Before = sample.At
		}
	}
}

// isAmong reports whether a client id is of the same application as one of the members.
func isAmong(clientID string, members []evidence.Member) bool {
	name := application(clientID)
	return slices.ContainsFunc(members, func(m evidence.Member) bool { return application(m.ClientID) == name })
}

func (s *Strangers) takenOf(tracks []*lag.Track) []evidence.Partition {
	ownedBy := func(t *lag.Track, members []evidence.Member) bool {
		return slices.ContainsFunc(t.Owned, func(p lag.Point) bool { return isAmong(p.Row.ClientID(), members) })
	}
	shared := map[string]bool{}
	for _, t := range tracks {
		if ownedBy(t, s.Locals) {
			shared[t.Topic] = true
		}
	}
	return lag.Partitions(lists.Filter(tracks, func(t *lag.Track) bool {
		return shared[t.Topic] && ownedBy(t, s.Members)
	}))
}

func applicationsIn(s Sample) []string {
	return lists.Distinct(s.Members, func(m evidence.Member) string { return application(m.ClientID) })
}

var (
	// ofOneInstance matches a number, a hash, a version, and the end of a pod's name, which has no vowels.
	ofOneInstance = regexp.MustCompile(`^(?:[0-9a-f]*\d[0-9a-f]*|\pN+|[a-f]{4}|[a-f]{8,}|[^aeiouy]{5,10})$`)
	wordBreak     = regexp.MustCompile(`[^\pL\pN]+`)
	digits        = regexp.MustCompile(`\d+`)
)

// application is a client id without what tells one instance or thread from another.
func application(clientID string) string {
	var words []string
	for _, word := range wordBreak.Split(strings.ToLower(clientID), -1) {
		if word != "" && !ofOneInstance.MatchString(word) {
			words = append(words, digits.ReplaceAllString(word, ""))
		}
	}
	return strings.Join(words, " ")
}

// beginAlike compares the first words. "consumer" is not one that counts, as the Java client's own ids all start with it.
func beginAlike(application, other string) bool {
	a, b := strings.Fields(application), strings.Fields(other)
	if a[0] == "consumer" && b[0] == "consumer" {
		a, b = a[1:], b[1:]
	}
	return len(a) == 0 || len(b) == 0 || a[0] == b[0]
}
