package membership

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/timespan"
	"github.com/lagmortem/lagmortem/internal/evidence"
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
}

// sideBySide is how long both must have been in the group for it to be more than one step of a deploy.
const sideBySide = 30 * time.Second

// Settled reports whether they were seen to join, and to keep a share of the others' records.
func (s *Strangers) Settled() bool {
	return s != nil && !s.Before.IsZero() && s.Unlogged && !s.Akin && s.Stay && len(s.Taken) > 0 && s.Duration() >= sideBySide
}

// Strangers returns nil if the members look alike, or nothing says which of them belong.
func (m *Members) Strangers() *Strangers {
	samples := lists.Filter(m.MemberSamples, func(s Sample) bool { return len(applicationsIn(s)) > 0 })
	var mixed []Sample
	for _, sample := range samples {
		if len(applicationsIn(sample)) > 1 {
			mixed = append(mixed, sample)
		}
	}
	if len(mixed) == 0 || m.zooKeeper {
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
		return slices.ContainsFunc(local, func(name string) bool { return firstWord(name) == firstWord(application(member.ClientID)) })
	})
	s.follow(samples)
	s.Taken = s.takenOf(m.trends.Tracks)
	return s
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
	for _, sample := range samples {
		has := func(members []evidence.Member) bool {
			return slices.Contains(applicationsIn(sample), application(members[0].ClientID))
		}
		s.Stay = has(s.Members) && has(s.Locals)
		if s.Stay {
			s.Span = s.With(sample.At)
		} else if !has(s.Members) && !s.Known() {
			s.Before = sample.At
		}
	}
}

// Owns reports whether a row's owner is of the strangers' application.
func (s *Strangers) Owns(p lag.Point) bool { return isAmong(p, s.Members) }

func isAmong(p lag.Point, members []evidence.Member) bool {
	name := application(p.Row.ClientID)
	return slices.ContainsFunc(members, func(m evidence.Member) bool { return application(m.ClientID) == name })
}

func (s *Strangers) takenOf(tracks []*lag.Track) []evidence.Partition {
	shared := map[string]bool{}
	for _, t := range tracks {
		if slices.ContainsFunc(t.Owned, func(p lag.Point) bool { return isAmong(p, s.Locals) }) {
			shared[t.Topic] = true
		}
	}
	return lag.Partitions(lists.Filter(tracks, func(t *lag.Track) bool {
		return shared[t.Topic] && slices.ContainsFunc(t.Owned, s.Owns)
	}))
}

func applicationsIn(s Sample) []string {
	return lists.Distinct(s.Members, func(m evidence.Member) string { return application(m.ClientID) })
}

var (
	// defaultID is what the Java client calls itself, with or without the group's name.
	defaultID = regexp.MustCompile(`^consumer-(?:.*-)?\d+$`)
	// ofOneInstance matches a number, a hash, a version, and the end of a pod's name, which has no vowels.
	ofOneInstance = regexp.MustCompile(`^(?:[0-9a-f]*\d[0-9a-f]*|[a-f]{4}|[a-f]{8,}|[^aeiouy]{5,10})$`)
	wordBreak     = regexp.MustCompile(`[^\pL\pN]+`)
	digits        = regexp.MustCompile(`\d+`)
)

// application is a client id without what tells one instance or thread from another.
func application(clientID string) string {
	if defaultID.MatchString(clientID) {
		return "consumer"
	}
	var words []string
	for _, word := range wordBreak.Split(strings.ToLower(clientID), -1) {
		if word != "" && !ofOneInstance.MatchString(word) {
			words = append(words, digits.ReplaceAllString(word, ""))
		}
	}
	return strings.Join(words, " ")
}

func firstWord(application string) string {
	word, _, _ := strings.Cut(application, " ")
	return word
}
