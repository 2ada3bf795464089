package tuning

import (
	"time"

	"github.com/lagmortem/lagmortem/internal/human"
)

// drain is the time until the backlog is gone, where it shrinks at all.
func (s *sizing) drain() {
	lag := float64(s.Lag.Or(0))
	if lag <= 0 || !s.ProduceRate.Known {
		return
	}
	gain := s.ConsumeRate.Or(0) - s.ProduceRate.Value
	var left float64
	var note string
	switch keepsUp := s.result.KeepsUp; {
	case gain > 0 && !s.evicted(): // Offsets that move between evictions say nothing of the pace without them.
		left, note = lag/gain, "at the present pace"
	case keepsUp != nil && *keepsUp:
		left, note = s.drainAt(*s.result.ConsumerRate), "of uninterrupted work"
	default:
		return
	}
	s.result.DrainSeconds = &left
	s.figure("Time to drain", human.Duration(human.Seconds(left)), note)
	s.say("The backlog drains in about %s %s.", human.Duration(human.Seconds(left)), note)
}

// drainAt is the time until the last consumer is done, as none can take over another's backlog.
func (s *sizing) drainAt(rate float64) float64 {
	left := float64(s.Lag.Value) / (rate*float64(s.working()) - s.ProduceRate.Value)
	for _, share := range s.Shares {
		left = max(left, float64(share.Lag)/(rate-share.ProduceRate))
	}
	return left
}

// retention is the time until the oldest unread record is as old as the topic allows.
func (s *sizing) retention() {
	if s.Retention <= 0 || s.Lag.Or(0) <= 0 {
		return
	}
	age, produced, consumed := s.LagAge, s.ProduceRate.Or(0), s.ConsumeRate.Or(0)
	if age == 0 && produced > 0 {
		age = human.Seconds(float64(s.Lag.Value) / produced)
	}
	if age == 0 || consumed > 0 && consumed >= produced {
		return
	}
	ageing := 1.0 // seconds a second
	if consumed > 0 {
		ageing -= consumed / produced
	}
	left := max(s.Retention-age, 0).Seconds() / ageing
	s.result.RetentionSeconds = &left
	s.sayRetention(human.Seconds(left))
}

func (s *sizing) sayRetention(left time.Duration) {
	note := "retention is " + human.Duration(s.Retention)
	if left == 0 {
		s.figure("Unread records are deleted", "any time now", note)
		s.say("The oldest unread records are already past retention.")
		return
	}
	s.figure("Unread records are deleted", "in "+human.Duration(left), note)
	s.say("If nothing changes, retention starts to delete unread records in about %s.", human.Duration(left))
}
