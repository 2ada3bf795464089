package envelope

// direction tells from the entries so far which way round an export stands.
type direction struct {
	newestFirst bool // what the platform does by default, until the entries show it

	// How often a subject's time goes forward and backward from one entry to its next.
	forward, backward int
	// The stack traces whose first lines are entries of one instant, by the way that they stand.
	upright, upsideDown int

	trails []trail // by the subjects' indexes
}

// trail is what a subject's last entries were like.
type trail struct {
	time    int64 // of the last that had one
	lastTwo [2]struct {
		at    int64
		start start
	}
}

func (d *direction) note(e *entry) {
	if e.subject.index == len(d.trails) {
		d.trails = append(d.trails, trail{})
	}
	t := &d.trails[e.subject.index]
	if at := e.time(); at != 0 {
		if t.time != 0 && at > t.time {
			d.forward++
		} else if at < t.time {
			d.backward++
		}
		t.time = at
	}
	first, second := t.lastTwo[0], t.lastTwo[1]
	t.lastTwo[0], t.lastTwo[1].at, t.lastTwo[1].start = second, e.at, e.start
	if first.at != e.at || second.start != withException {
		return
	}
	if first.start == withHeader && e.start == withFrame {
		d.upright++
	} else if first.start == withFrame && e.start == withHeader {
		d.upsideDown++
	}
}

// isOldestFirst allows that threads and shippers swap a few neighbours in any log.
func (d *direction) isOldestFirst() bool { return d.backward <= d.forward/4 }

func (d *direction) isNewestFirst() bool {
	if d.forward != d.backward {
		return d.backward > d.forward
	}
	return d.newestFirst
}

// isReversed says whether the entries of one instant are last first. A search for the newest may leave them oldest first.
func (d *direction) isReversed() bool {
	if d.upright != d.upsideDown {
		return d.upsideDown > d.upright
	}
	return d.isNewestFirst()
}
