package tuning

import (
	"time"

	"github.com/lagmortem/lagmortem/internal/human"
)

// drain is the time until the backlog is gone, where it shrinks at all.
func (s *sizing) drain() {
	var left time.Duration
	var note string
	switch keepsUp := s.result.KeepsUp; {
	case s.Lag.Value <= 0:
		return
	case s.DrainTime.Known:
		left, note = s.DrainTime.Value, "at the present pace"
	case keepsUp != nil && *keepsUp:
		left, note = human.Seconds(s.drainAt(*s.result.ConsumerRate)), "of uninterrupted work"
	default:
		return
	}
	s.result.DrainSeconds = new(left.Seconds())
	s.figure("Time to drain", human.Duration(left), note)
	s.say("The backlog drains in about %s %s.", human.Duration(left), note)
}

// drainAt is the time until the last consumer is done, as none can take over another's backlog.
func (s *sizing) drainAt(rate float64) float64 {
	left := float64(s.Lag.Value) / (rate*float64(s.working()) - s.ProduceRate.Value)
	for _, share := range s.Shares {
		left = max(left, float64(share.Lag)/(rate-share.ProduceRate))
	}
	return left
}

func (s *sizing) retention() {
	if !s.RetentionLeft.Known {
		return
	}
	left, note := s.RetentionLeft.Value, ""
	s.result.RetentionSeconds = new(left.Seconds())
	if s.Retention > 0 {
		note = "retention is " + human.Duration(s.Retention)
	}
	if left == 0 {
		s.figure("Unread records are deleted", "any time now", note)
		s.say("The oldest unread records are already past retention.")
		return
	}
	s.figure("Unread records are deleted", "in "+human.Duration(left), note)
	s.say("If nothing changes, retention starts to delete unread records in about %s.", human.Duration(left))
}
