package alerting

import (
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/internal/exporters"
)

// Plan is the rules for one incident, and what they would have done.
type Plan struct {
	view
	grid    grid
	wait    Wait
	alerts  []alert
	omitted []rule // the exporter lacks their metrics
}

// alert is a rule after its replay.
type alert struct {
	rule
	// firing lists the subjects whose alert is firing, for each tick.
	firing [][]labels
	// fires is the tick at which it began to fire for this incident, or never.
	fires int
	// earlier holds the ticks at which it began to fire and stopped again before the onset.
	earlier []int
}

const never = -1

// New writes the rules that suit an incident, and replays them. A wait of 0 is worked out from the group's settings.
func New(incident Incident, names exporters.Names, wait time.Duration) *Plan {
	p := &Plan{view: view{incident, names}}
	offsets, lag := gridOver(incident.offsetTimes(), incident.Onset), gridOver(incident.Lag, incident.Onset)
	// A long history of the lag often comes with a few tables of offsets.
	lagAlone := !names.HasOffsets() || lag.length() > 2*offsets.length() && lag.length() > shortestWait
	if p.grid = offsets; lagAlone {
		p.grid = lag
	}
	p.wait = chooseWait(incident, p.grid, wait)
	if lagAlone {
		p.Partitions = nil
	}
	w := writer{p.view, p.grid, p.wait.Length}
	var rules []rule
	for _, symptom := range slices.Compact(slices.Sorted(slices.Values(incident.Symptoms))) {
		rules = append(rules, w.rule(symptom))
	}
	if lagAlone {
		rules = append(rules, w.lagGrowing())
	}
	for _, r := range rules {
		if r.lacks != "" {
			p.omitted = append(p.omitted, r)
		} else {
			p.alerts = append(p.alerts, p.replay(r))
		}
	}
	return p
}

// replay evaluates a rule at every tick, as Prometheus does.
func (p *Plan) replay(r rule) alert {
	a := alert{rule: r, firing: make([][]labels, p.grid.ticks), fires: never}
	for _, s := range r.subjects {
		held := 0
		for tick := range p.grid.ticks {
			if held++; !s.holds(tick) {
				held = 0
			}
			if held > p.grid.ticksIn(r.pending) {
				a.firing[tick] = append(a.firing[tick], s.labels)
			}
		}
	}
	began := never
	for tick, subjects := range a.firing {
		switch {
		case len(subjects) > 0 && began == never:
			began = tick
		case len(subjects) == 0 && began != never:
			a.earlier, began = append(a.earlier, began), never
		}
		if began != never && (p.Healthy || !p.grid.at(tick).Before(p.Onset)) {
			a.fires = began
			break
		}
	}
	return a
}

func (a alert) wasReplayed() bool { return len(a.subjects) > 0 }

func (p *Plan) fired() bool {
	return slices.ContainsFunc(p.alerts, func(a alert) bool { return a.fires != never })
}

// watched is how long the samples go on after the onset.
func (p *Plan) watched() time.Duration {
	if p.Healthy || p.Onset.Before(p.grid.start) {
		return p.grid.length()
	}
	return max(p.grid.at(p.grid.ticks-1).Sub(p.Onset), 0)
}

// tooShort reports whether the samples end before a rule could have fired.
func (p *Plan) tooShort(a alert) bool {
	needed := p.wait.Length + p.grid.step
	cannotPend := a.pending > 0 && p.grid.length() < 2*needed // one wait to compare with, and another to stay pending
	return p.grid.ticks == 0 || p.watched() < needed || cannotPend
}

// HasTest reports whether there is something to prove: that a rule fires, or that it leaves a healthy group alone.
func (p *Plan) HasTest() bool {
	return p.fired() || p.Healthy && slices.ContainsFunc(p.alerts, func(a alert) bool { return a.wasReplayed() && !p.tooShort(a) })
}
