// Package kafkaterm reads the values that brokers give, and that tools and
// exporters pass on, so that they mean the same from every source.
package kafkaterm

import (
	"net"
	"strings"
	"time"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

// states holds the names of every release and protocol, in lower case and without separators.
var states = map[string]evidence.GroupState{
	"stable":              evidence.StateStable,
	"preparingrebalance":  evidence.StateRebalancing,
	"completingrebalance": evidence.StateRebalancing,
	"awaitingsync":        evidence.StateRebalancing,
	"assigning":           evidence.StateRebalancing,
	"reconciling":         evidence.StateRebalancing,
	"empty":               evidence.StateEmpty,
	"dead":                evidence.StateDead,
	"unknown":             "",
	"notready":            "",
}

var separators = strings.NewReplacer(" ", "", "_", "", "-", "")

// State reads a group's state. Some of Kafka's names, such as Unknown, stand for none.
func State(name string) (state evidence.GroupState, isName bool) {
	state, isName = states[strings.ToLower(separators.Replace(name))]
	return state, isName
}

// Address reduces "/192.0.2.11", "name/192.0.2.11" and "192.0.2.11:44548" to the address that a broker saw.
// Event Hubs gives 0.0.0.0 for every member, which is no address.
func Address(host string) string {
	host = host[strings.LastIndexByte(host, '/')+1:]
	if !strings.HasPrefix(host, "0") && !strings.Contains(host, ":") {
		return host // no port and not 0.0.0.0, which spares nearly every row the parsing
	}
	if withoutPort, _, err := net.SplitHostPort(host); err == nil {
		host = withoutPort
	}
	if net.ParseIP(host).IsUnspecified() {
		return ""
	}
	return host
}

const ownerJoint = "_/"

// Owner stands in for a member's id where a tool shows none. It is what Kafka 0.9 prints.
func Owner(clientID, address string) string { return clientID + ownerJoint + address }

// SplitOwner is the reverse of Owner.
func SplitOwner(owner string) (clientID, address string, ok bool) {
	cut := strings.LastIndex(owner, ownerJoint)
	if cut < 0 {
		return "", "", false
	}
	return owner[:cut], Address(owner[cut:]), true
}

// Retention reads retention.ms. It is negative for "for ever", which some write as the largest number that there is.
func Retention(millis int64) time.Duration {
	const century = 100 * 365 * 24 * time.Hour
	if millis < 0 || millis > century.Milliseconds() {
		millis = -1
	}
	return time.Duration(millis) * time.Millisecond
}
