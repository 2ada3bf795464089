package tuning

import (
	"fmt"
	"math"
	"strings"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

// sizing is a Capacity in the making.
type sizing struct {
	Load
	remedy    Remedy
	result    diagnosis.Capacity
	sentences []string
}

// Capacity says whether the group can keep up once it works without interruption, and what it
// would take. It returns nil if the evidence allows no statement.
func Capacity(in Input) *diagnosis.Capacity {
	s := &sizing{Load: in.Load, remedy: in.Remedy}
	s.ProduceRate = s.expectedProduceRate()
	s.stateLoad()
	if !in.Remedy.Standstill {
		s.size(in)
	}
	s.retention()
	if len(s.sentences) == 0 {
		return nil
	}
	s.result.Summary = strings.Join(s.sentences, " ")
	return &s.result
}

func (s *sizing) size(in Input) {
	rate, source, isCeiling := in.consumerRate()
	const farMore = 3
	switch {
	case rate > 0 && s.BestPace > farMore*rate:
		s.say("A member was seen to commit %s, far more than the %s of the batches that overran. "+
			"So that is not the pace of the whole group, or no longer, and the group can't be sized from it.",
			human.Rate(s.BestPace), human.Rate(rate))
	case rate > 0 && s.Recovered && s.working() > 0 && rate*float64(s.working()) <= s.ProduceRate.Value:
		s.result.KeepsUp = new(true)
		s.say("The group keeps up now. At the incident's %s for each consumer it would not, so expect the same if records become that slow again.",
			human.Rate(rate))
	case rate > 0 && !isCeiling:
		s.judge(rate, source)
	case rate > 0:
		s.judgeCeiling(rate)
	default:
		s.boundNeed()
	}
	s.enoughRecordTime()
	s.drain()
}

// consumerRate is what one consumer can do, or at most can do, in records a second.
func (in Input) consumerRate() (rate float64, source string, isCeiling bool) {
	r := in.RecordTime
	// A bound that rests on assumed settings does not outweigh a measurement.
	if in.Remedy.Change == SizeBatch && in.Client.LimitKey() != "" && r.mean() > 0 && !in.assumesSettings() {
		r = in.evictionTime()
	}
	if r.mean() == 0 {
		return 0, "", false
	}
	return 1 / r.mean().Seconds(), "at " + human.Duration(r.mean()) + " a record", r.IsBound
}

func (s *sizing) say(format string, args ...any) {
	s.sentences = append(s.sentences, fmt.Sprintf(format, args...))
}

func (s *sizing) figure(label, value, note string) {
	s.result.Figures = append(s.result.Figures, diagnosis.Figure{Label: label, Value: value, Note: note})
}

func (s *sizing) peak() float64 { return max(s.PeakProduceRate.Or(0), s.ProduceRate.Or(0)) }

// working is how many consumers can have a partition. An empty group is taken to come back as
// large as is of use; 0 means unknown.
func (s *sizing) working() int {
	if s.Consumers == 0 || s.Partitions == 0 {
		return max(s.Consumers, s.Partitions)
	}
	return min(s.Consumers, s.Partitions)
}

// crew is the subject of a sentence about the working consumers.
func (s *sizing) crew() string {
	if s.Consumers == 0 {
		return "one consumer for each partition"
	}
	return human.Count(s.working(), "working consumer")
}

// mended is the subject of a sentence about the group without its present trouble.
func (s *sizing) mended() string {
	switch {
	case s.remedy.SizesBatch():
		return "Once the evictions stop, the group"
	case s.remedy.Change == NoneNeeded:
		return "The group"
	}
	return "With nothing holding it back, the group"
}

func (s *sizing) stateLoad() {
	s.result.Figures = []diagnosis.Figure{}
	s.result.ProduceRate, s.result.PeakProduceRate = s.ProduceRate.Pointer(), s.PeakProduceRate.Pointer()
	s.result.Consumers, s.result.Partitions = positive(s.Consumers), positive(s.Partitions)
	if !s.ProduceRate.Known {
		return
	}
	note := ""
	if peak := human.Rate(s.peak()); peak != human.Rate(s.ProduceRate.Value) {
		note = peak + " at the peak"
	}
	s.figure("Produced", human.Rate(s.ProduceRate.Value), note)
}

func (s *sizing) judge(rate float64, source string) {
	s.result.ConsumerRate = &rate
	s.figure("One consumer handles", human.Rate(rate), source)
	if !s.ProduceRate.Known || s.working() == 0 {
		s.say("One consumer handles %s. Two tables of offsets, a minute apart, would show whether that is enough.", human.Rate(rate))
		return
	}
	total, produced := rate*float64(s.working()), s.ProduceRate.Value
	busiest := s.busiest()
	keepsUp := total > produced && rate > busiest
	s.result.KeepsUp = &keepsUp
	switch {
	case keepsUp:
		s.say("%s can keep up: %s can handle %s, and %s arrive.", s.mended(), s.crew(), human.Rate(total), human.Rate(produced))
	case total > produced:
		s.say("The group can't keep up as the load is spread: its busiest consumer gets %s and can handle %s.", human.Rate(busiest), human.Rate(rate))
	default:
		s.say("The group can't keep up: %s can handle %s, and %s arrive.", s.crew(), human.Rate(total), human.Rate(produced))
	}
	s.need(rate)
}

func (s *sizing) busiest() (rate float64) {
	for _, share := range s.Shares {
		rate = max(rate, share.ProduceRate)
	}
	return rate
}

// need counts the consumers and partitions that carry the peak, were it spread evenly.
func (s *sizing) need(rate float64) {
	if s.peak() == 0 {
		return
	}
	partitions := int(s.peak()/rate) + 1
	consumers := partitions
	if partitions <= s.Partitions {
		// A consumer owns whole partitions.
		each := math.Ceil(rate*float64(s.Partitions)/s.peak()) - 1
		consumers = int(math.Ceil(float64(s.Partitions) / max(each, 1)))
	}
	s.result.ConsumersNeeded, s.result.PartitionsNeeded = &consumers, &partitions
	s.figure("Consumers needed", human.Number(consumers), has(s.Consumers))
	s.figure("Partitions needed", human.Number(partitions), has(s.Partitions))
	switch {
	case s.Partitions > 0 && partitions > s.Partitions:
		s.say("The peak needs at least %s and as many partitions; there %s only %s.",
			human.Count(consumers, "consumer"), human.Verb(s.Partitions, "is", "are"), human.Count(s.Partitions, "partition"))
	case consumers < s.working() && s.Consumers > 0:
		s.say("Spread evenly, the peak needs only %d of the %s.", consumers, human.Count(s.Consumers, "consumer"))
	case consumers > s.Consumers:
		s.say("The peak needs at least %s.", human.Count(consumers, "consumer"))
	}
}

// judgeCeiling works from a rate that a consumer can't exceed, which can only prove a shortfall.
func (s *sizing) judgeCeiling(rate float64) {
	s.figure("One consumer handles", "at most "+human.Rate(rate), "only a bound on the record time is known")
	total := rate * float64(s.working())
	if s.working() == 0 || total > s.ProduceRate.Or(0) {
		s.say("One consumer handles at most %s. Whether the group can keep up depends on the true record time.", human.Rate(rate))
		return
	}
	s.result.KeepsUp = new(bool)
	s.say("The group can't keep up: %s can handle at most %s, and %s arrive. The peak needs %d or more consumers, and as many partitions.",
		s.crew(), human.Rate(total), human.Rate(s.ProduceRate.Value), int(s.peak()/rate)+1)
}

// boundNeed works from consumers that kept up, whose true limit was never reached.
func (s *sizing) boundNeed() {
	// An evicted member may look as if it kept up, having lost its partitions in time.
	if s.MostKeptUp == 0 || s.MostKeptUp >= s.Partitions || s.remedy.SizesBatch() {
		return
	}
	consumers := (s.Partitions + s.MostKeptUp - 1) / s.MostKeptUp
	s.result.ConsumersNeeded, s.result.NeededIsBound = &consumers, true
	s.figure("Consumers needed", "at most "+human.Number(consumers), has(s.Consumers))
	s.say("One consumer was seen to keep up with %s, so %s of that load need at most %s.",
		human.Count(s.MostKeptUp, "partition"), human.Count(s.Partitions, "partition"), human.Count(consumers, "consumer"))
}

func (s *sizing) enoughRecordTime() {
	if s.working() == 0 || s.peak() == 0 {
		return
	}
	enough := human.Seconds(1 / max(s.peak()/float64(s.working()), s.busiest()))
	s.result.EnoughRecordTimeMS = milliseconds(enough)
	s.figure("Record time that is enough", "under "+human.Duration(enough), "at the peak, with "+s.crew())
	if keepsUp := s.result.KeepsUp; keepsUp != nil && !*keepsUp {
		s.say("A record time under %s would also do.", human.Duration(enough))
	}
}

func positive(n int) *int { return evidence.Maybe[int]{Value: n, Known: n > 0}.Pointer() }

func has(n int) string {
	if n == 0 {
		return ""
	}
	return fmt.Sprintf("there %s %s", human.Verb(n, "is", "are"), human.Number(n))
}
