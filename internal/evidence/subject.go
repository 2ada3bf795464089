package evidence

import (
	"net/netip"
	"strings"
)

// Subject is who an observation is about. A reader fills in what its source says, and ingest
// completes it once all sources are read.
type Subject struct {
	// Process is the same for all that is known of one replica, over its restarts: its log's Stream, if it has one.
	// It is empty for what describes a group, a topic or just a machine.
	Process string
	// Workload is the same for the replicas of one application. It is empty where nothing names one.
	Workload string
	Role     Role
	// Mixed marks a log that holds the lines of several replicas, which can't be told apart.
	Mixed bool

	Host      string // the machine
	Pod       string
	Container string
	PID       int
	BrokerID  Maybe[int32] // where the subject is itself a broker
	Runtime   Runtime      // where a dump or a stack trace shows it
}

// Role is a subject's part in an incident. Empty means unknown.
type Role string

// The roles.
const (
	RoleConsumer Role = "consumer" // an application that runs Kafka consumers
	RoleBroker   Role = "broker"
	RoleOther    Role = "other" // shown to be neither, or not the consumer that it was found beside
)

// Alias records that two names are one subject's, and why.
type Alias struct {
	Kind    AliasKind
	Name    string
	Of      string // a Subject's Host or Process
	Because string // ends a sentence: "going by the folder"
	// Supposed means that nothing proves it.
	Supposed bool
}

// AliasKind says what an alias's two names are.
type AliasKind int

// The kinds of alias.
const (
	AddressOfHost AliasKind = iota
	FileOfProcess
)

// MayBe reports whether nothing that both subjects state tells them apart.
func (s Subject) MayBe(other Subject) bool {
	return s.MayRunWith(other) && agree(s.Container, other.Container) && agree(s.PID, other.PID) &&
		agree(s.BrokerID, other.BrokerID)
}

// MayRunWith reports whether two subjects may be on one machine and in one pod.
func (s Subject) MayRunWith(other Subject) bool {
	oneHost := agree(s.Host, other.Host) || SameHost(s.Host, other.Host)
	return s.InPodOf(other) || oneHost && agree(s.Pod, other.Pod)
}

// InPodOf reports whether both are known to be of one pod. Inside a pod, its name is the host's.
func (s Subject) InPodOf(other Subject) bool {
	return s.Pod != "" && (s.Pod == other.Pod || s.Pod == other.Host) || other.Pod != "" && other.Pod == s.Host
}

func agree[T comparable](a, b T) bool {
	var unknown T
	return a == b || a == unknown || b == unknown
}

// SameHost reports whether two names are one machine's, with or without its domain. An unknown host is no other.
func SameHost(a, b string) bool {
	if IsAddress(a) || IsAddress(b) {
		return a == b
	}
	a, _, _ = strings.Cut(a, ".")
	b, _, _ = strings.Cut(b, ".")
	return a != "" && strings.EqualFold(a, b)
}

// IsAddress tells an IP address from a name.
func IsAddress(host string) bool {
	_, err := netip.ParseAddr(host)
	return err == nil
}

// IsLoopback reports whether an address is one that every machine has.
func IsLoopback(address string) bool {
	ip, err := netip.ParseAddr(address)
	return err == nil && ip.IsLoopback()
}
