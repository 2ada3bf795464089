package rules

import (
	"cmp"
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/analyze/internal/causal"
	"github.com/lagmortem/lagmortem/analyze/internal/cite"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/metrics"
	"github.com/lagmortem/lagmortem/analyze/internal/subjects"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

// How any metric bears on the trouble: it must rise with the lag, have been lower before, and last about as long.

// withMetrics lets the metrics back what other evidence found, and answer where that can't tell.
func withMetrics(detect, inMetrics func(*episode.Episode) Result) func(*episode.Episode) Result {
	return func(g *episode.Episode) Result {
		result := detect(g)
		if len(g.Metrics) == 0 || !inTrouble(g) || !g.Worsening().Known() || result.Against != "" && !result.FromSilence {
			return result
		}
		measured := inMetrics(g)
		onlyLatent := len(result.Findings) == 1 && result.Findings[0].Nature == evidence.Known(causal.Latent)
		switch {
		case len(measured.Findings) > 0 && (len(result.Findings) == 0 || onlyLatent):
			return measured
		case len(measured.Findings) > 0:
			result.Findings[0].addBacking(measured.Findings[0])
		case len(result.Findings) == 0 && measured.Against != "":
			return measured
		}
		return result
	}
}

func (f *Finding) addBacking(other *Finding) {
	objects := func(c Claim) bool { return c.Bearing == contradicts }
	elsewhere := len(f.Hosts) > 0 && !slices.ContainsFunc(other.Hosts, func(host string) bool { return subjects.MayBeAmong(host, f.Hosts) })
	if !slices.ContainsFunc(other.Claims, objects) && (len(other.Hosts) == 0 || !elsewhere) {
		f.Claims = append(f.Claims, lists.Filter(other.Claims, func(c Claim) bool { return c.Bearing != showsImpact })...)
	}
}

// lagTiming is when the lag began to build up, by whatever shows it.
func lagTiming(g *episode.Episode) causal.Timing {
	probe := &Finding{}
	if probe.timeByOffsets(g, g.Lagging); !probe.Onset.Known() {
		probe.timeEach(g.WithWholeGroup(), func(t *lag.Track) causal.Timing { return growthTiming(g, t) })
	}
	return cmp.Or(probe.Timing, causal.Timing{Onset: causal.Interval{Latest: g.Worsening().From}})
}

// beforeLag is the calm that the trouble is compared with. It is unknown if the evidence begins in the trouble.
func beforeLag(g *episode.Episode) timespan.Span {
	const longest = 30 * time.Minute // the traffic of an earlier hour may have been another
	onset := lagTiming(g).Onset.Earliest
	if onset.IsZero() {
		return timespan.Span{}
	}
	return timespan.Of(onset.Add(-longest), timespan.Earlier(onset, g.Worsening().From))
}

// duringLag leaves out the first moments, in which a metric may still show the calm.
func duringLag(g *episode.Episode) timespan.Span {
	worsening := g.Worsening()
	return timespan.Of(timespan.Earlier(lagTiming(g).Onset.Latest, worsening.From.Add(worsening.Duration()/2)), worsening.To)
}

// gauge says what counts as high.
type gauge struct {
	// from is the level at which a spell begins, and mean the level that it must hold on average, if that is higher.
	from, mean float64
	// pause is how long a spell may break off, for what happens now and then.
	pause time.Duration
	// accept may ask more of a spell.
	accept func(metrics.Spell) bool
}

// sign is the spells of a metric that bear on the trouble, the highest first.
type sign struct {
	spells []metrics.Spell
	// late means that all began after the lag did.
	late bool
}

func (s sign) seen() bool { return len(s.spells) > 0 }

func (s sign) inTime() bool { return s.seen() && !s.late }

func (s sign) worst() metrics.Spell { return s.spells[0] }

func signOf(g *episode.Episode, lines []*metrics.Line, high gauge) sign {
	var inTime, late []metrics.Spell
	onset, before, worsening := lagTiming(g).Onset, beforeLag(g), g.Worsening()
	for _, line := range lines {
		spells := lists.Filter(line.Spells(high.from, max(high.pause, metrics.Smoothing)), func(s metrics.Spell) bool {
			isHigh := s.Level() >= high.mean && (high.accept == nil || high.accept(s))
			return isHigh && s.Widen(0, metrics.Smoothing).Overlaps(worsening) && !wasAsHigh(s, before)
		})
		if len(spells) == 0 {
			continue
		}
		spell := lists.Most(spells, func(s metrics.Spell) time.Duration { return s.Duration() })
		switch {
		case beganLate(spell.Calm, onset):
			late = append(late, spell)
		case lastsThrough(spell, worsening, high.pause):
			inTime = append(inTime, spell)
		}
	}
	found := sign{spells: inTime}
	if len(inTime) == 0 {
		found = sign{spells: late, late: true}
	}
	slices.SortStableFunc(found.spells, func(a, b metrics.Spell) int { return cmp.Compare(b.Peak.Value, a.Peak.Value) })
	return found
}

func beganLate(calm time.Time, lagOnset causal.Interval) bool {
	return calm.Sub(lagOnset.Latest) > metrics.Smoothing
}

// wasAsHigh reports whether the group kept up for a good while with the metric at much the same level.
func wasAsHigh(s metrics.Spell, before timespan.Span) bool {
	const muchTheSame, goodWhile = 2.0 / 3, 5 * time.Minute
	calm := s.During(before)
	return len(calm) > 0 && calm[len(calm)-1].At.Sub(calm[0].At) >= goodWhile && s.Mean(before).Value >= muchTheSame*s.Mean(timespan.Of(before.To, s.To)).Value
}

// lastsThrough reports whether a spell went on for half of the time in which the lag grew and its line was watched.
func lastsThrough(s metrics.Spell, worsening timespan.Span, pause time.Duration) bool {
	end := timespan.Earlier(worsening.To, s.Line.Span().To)
	middle := worsening.From.Add(end.Sub(worsening.From) / 2)
	return !s.To.Add(max(pause, metrics.Smoothing)).Before(middle)
}

// ofLaggingMembers leaves out the processes whose partitions are known to keep up.
func ofLaggingMembers(g *episode.Episode, lines []*metrics.Line) []*metrics.Line {
	return lists.Filter(lines, func(l *metrics.Line) bool { return g.OnTroubledHost(l.Host) })
}

// finding places and times a sign.
func (s sign) finding(g *episode.Episode, step string) *Finding {
	f := &Finding{Step: step}
	for _, spell := range s.spells {
		timing := causal.Timing{Onset: causal.Interval{Latest: timespan.Later(spell.From, spell.Calm)}, LastSeen: spell.To}
		if !spell.Calm.IsZero() {
			timing.Onset.Earliest = spell.Calm.Add(-metrics.Smoothing)
		}
		if f.Timing = firstOf(f.Timing, timing); spell.Role != evidence.RoleBroker {
			f.Hosts = merged(f.Hosts, spell.Host)
		}
	}
	own := lists.Filter(g.Lagging, func(t *lag.Track) bool {
		return slices.ContainsFunc(f.Hosts, func(host string) bool { return mayBeOwnedOn(t, host) })
	})
	if len(own) == 0 { // the brokers', or a member that has lost its partitions
		own = g.Lagging
	}
	f.addPartitions(lag.Partitions(own)...)
	return f
}

// conclude adds how the sign and the lag lie in time, and what the lag did.
func (s sign) conclude(g *episode.Episode, f *Finding, quote cite.Quote, needs ...Need) Result {
	began := f.Onset.Latest
	if s.late {
		f.claimLate(g, began)
	} else if !f.Onset.Earliest.IsZero() {
		f.addMoment(began, true, quote, f.Step+", by the metrics.")
	}
	if !f.claimLag(g, g.Lagging) && len(g.TotalsIn(g.Worsening())) > 1 {
		totals := g.TotalsIn(g.Worsening())
		peak := lag.Peak(totals)
		f.claim(showsImpact, "The lag went from "+human.Number(totals[0].Lag)+at(totals[0].At)+" to "+human.Number(peak.Lag)+at(peak.At)+".")
	}
	return found(f, needs...)
}

func (f *Finding) claimLate(g *episode.Episode, began time.Time) {
	text := "That began" + at(began) + ", " + human.Duration(began.Sub(lagTiming(g).Onset.Latest)) + " or more after the lag began to grow."
	f.claim(contradicts, text)
	f.Summary += " " + text
}

// where names the processes of a sign: " on orders-0 and orders-1".
func (s sign) where() string {
	return prefixed(" on ", human.List(lists.Distinct(s.spells, func(spell metrics.Spell) string { return spell.Who() })))
}

func (s sign) since() string { return " from " + human.Clock(s.worst().From) + " on" }

// staysLow returns the highest value during the trouble, if every process that may matter was watched and stayed under a level.
func staysLow(g *episode.Episode, lines []*metrics.Line, level float64) (highest float64, low bool) {
	var watched, hosts []string
	for _, line := range lines {
		for _, sample := range line.During(g.Worsening()) {
			if highest = max(highest, sample.Value); sample.Value >= level {
				return 0, false
			}
			watched, hosts = lists.WithName(watched, line.Who()), lists.WithName(hosts, line.Host)
		}
	}
	unwatched := slices.ContainsFunc(g.TroubledHosts(), func(host string) bool { return !subjects.MayBeAmong(host, hosts) })
	return highest, len(watched) > 0 && len(watched) == len(g.Metrics.Processes(g.Worsening())) && !unwatched
}

func seconds(value float64) string { return human.Duration(human.Seconds(value)) }

// RestsOn reports whether what speaks for a finding was read of pods, in one of the files.
func (f *Finding) RestsOn(files []string) bool {
	ofPods := []evidence.SourceKind{evidence.KindMetrics, evidence.KindCPU, evidence.KindKubernetes}
	return slices.ContainsFunc(f.Claims, func(c Claim) bool {
		return c.Bearing != showsImpact && slices.ContainsFunc(c.Quotes, func(q cite.Quote) bool {
			return slices.Contains(ofPods, q.Kind) && slices.Contains(files, q.File)
		})
	})
}
