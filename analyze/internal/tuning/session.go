package tuning

import (
	"fmt"
	"time"

	"github.com/lagmortem/lagmortem/internal/clients"
	"github.com/lagmortem/lagmortem/internal/human"
)

const (
	// usualSession is the default that Kafka moved to, because shorter ones evicted healthy members.
	usualSession = 45_000
	// usualHeartbeat is every client's default.
	usualHeartbeat = 3000
	// beatsPerSession lets two heartbeats go missing.
	beatsPerSession = 3
)

// lengthenSession advises on heartbeats that were lost.
func (a *advice) lengthenSession() {
	switch {
	case a.Client.NewProtocol():
		a.summary = fmt.Sprintf("No client setting helps: with group.protocol=consumer the client refuses %s and %s. "+
			"The group's consumer.session.timeout.ms is set on the broker. First find out why heartbeats stopped.",
			a.name(clients.SessionTimeout), a.name(clients.HeartbeatInterval))
		return
	case a.Client.Traits().UsesZooKeeper:
		a.summary = "The poll settings play no part. This consumer's session is with ZooKeeper: " +
			"find out why it was lost before raising zookeeper.session.timeout.ms."
		return
	}
	a.step("%s", a.state(clients.SessionTimeout))
	a.step("%s", a.state(clients.HeartbeatInterval))
	session := max(a.setting(clients.SessionTimeout).Number, usualSession)
	if a.LongestSilence > 0 {
		session = max(session, roundUp(headroom*a.LongestSilence))
		a.step("The longest silence was %s, and a session should outlast twice that.", human.Duration(a.LongestSilence))
	}
	heartbeat := a.setting(clients.HeartbeatInterval).Number
	if heartbeat*beatsPerSession > session {
		heartbeat = usualHeartbeat
	}
	if session == a.setting(clients.SessionTimeout).Number && heartbeat == a.setting(clients.HeartbeatInterval).Number {
		a.summary = a.generousSession() + " Find out why heartbeats stopped: a pause, a killed process or the network."
		return
	}
	a.helps = true
	a.recommended[clients.SessionTimeout], a.recommended[clients.HeartbeatInterval] = session, heartbeat
	length, beats := human.Duration(time.Duration(session)*time.Millisecond), human.Count(session/heartbeat, "heartbeat")
	if !a.changes(clients.HeartbeatInterval) {
		beats = a.mark(clients.HeartbeatInterval, beats)
	}
	a.step("Advised: a session of %s, with room for %s.", length, beats)
	a.summary = human.Capital(a.changeList()) + ", so that a member rides out a short silence. " +
		"That does not remove the reason for the silence."
	if a.assumes(clients.SessionTimeout) {
		a.summary += " The present session timeout was not seen: if it is higher, keep it."
	}
	a.caveat("The price: the partitions of a member that has really died stay unread for %s.", length)
}

func (a *advice) generousSession() string {
	session := a.setting(clients.SessionTimeout)
	if a.assumes(clients.SessionTimeout) {
		return fmt.Sprintf("Tuning is unlikely to fix this if the session is the assumed %s. Check %s, and if it is lower, raise it to %s.",
			human.Duration(session.duration()), a.name(clients.SessionTimeout), a.number(clients.SessionTimeout, session.Number))
	}
	return fmt.Sprintf("Tuning is unlikely to fix this: a session of %s is already generous, and the poll settings play no part.",
		human.Duration(session.duration()))
}
