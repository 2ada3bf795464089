package message

import (
	"math"
	"regexp"
	"strings"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

// Clients name a broker in these ways, the most complete first. A bootstrap address has a negative id, which none matches.
var brokerMentions = []*regexp.Regexp{
	regexp.MustCompile(`(?P<address>[\w.-]+:\d+) \(id: \+?(?P<id>\d+)`),
	regexp.MustCompile(`[Nn]ode \+?(?P<id>\d+) \((?P<host>[\w.-]*)/(?P<ip>[\w.]+):(?P<port>\d+)\)`),
	regexp.MustCompile(`(?P<address>[\w.-]+:\d+)/(?P<id>\d+)[:\]]`),
	regexp.MustCompile(`GroupCoordinator/(?P<id>\d+): (?P<address>[\w.-]+:\d+)`),
	regexp.MustCompile(`node_id=(?:coordinator-)?(?P<id>\d+) host=(?P<address>[\w.-]+:\d+)`),
	regexp.MustCompile(`addr[:=] ?(?P<address>[\w.-]+:\d+),? broker[:=] ?(?P<id>\d+)`),
	regexp.MustCompile(`(?:[Nn]ode (?:with id |coordinator-|\+)?|consumer/broker/)(?P<id>\d+)\b`),
	regexp.MustCompile(`(?:broker[ =]|"broker":"|ipv4#|tcp |host=)(?P<address>[\w.-]+:\d+)`),
	regexp.MustCompile(`(?:Fencing|Unfenced|request from) broker (?P<id>\d+) `),
}

// Broker returns the broker that the record's first line names.
func (r *Record) Broker() (id evidence.Maybe[int32], address string) {
	for _, pattern := range brokerMentions {
		match := pattern.FindStringSubmatch(r.first)
		if match == nil {
			continue
		}
		part := func(name string) string {
			if at := pattern.SubexpIndex(name); at >= 0 {
				return match[at]
			}
			return ""
		}
		if address = part("address"); part("host") != "" {
			address = part("host") + ":" + part("port")
		} else if part("ip") != "" {
			address = part("ip") + ":" + part("port")
		}
		return nodeID(part("id")), address
	}
	return id, ""
}

// ListsBroker reports whether the record has the Java client's form of a broker's address with its id.
func (r *Record) ListsBroker() bool { return strings.Contains(r.first, " (id: ") }

// nodeID undoes the Java client's numbering of its connection to a coordinator, which counts down from the largest int.
func nodeID(digits string) evidence.Maybe[int32] {
	n := number(digits)
	if !n.Known || n.Value > math.MaxInt32 {
		return evidence.Maybe[int32]{}
	}
	return evidence.Known(int32(min(n.Value, math.MaxInt32-n.Value)))
}

// namesLeader reports whether the record gives a partition's position, and with it the partition's leader.
func (r *Record) namesLeader(kind evidence.EventKind) bool {
	return (kind == evidence.Resumed || kind == evidence.PositionReset) && r.ListsBroker()
}

func isAboutBroker(kind evidence.EventKind) bool {
	switch kind {
	case evidence.BrokerUnreachable, evidence.CoordinatorLost, evidence.CoordinatorFound, evidence.Throttled, evidence.ProducerFailed,
		evidence.BrokerStopping, evidence.BrokerFenced, evidence.BrokerReturned:
		return true
	}
	return false
}
