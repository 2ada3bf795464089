package evidence

// Subject is who an observation is about. A reader fills in what its source says, and leaves the rest empty.
type Subject struct {
	Role      Role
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
	RoleOther    Role = "other" // known to be neither
)

// MayBe reports whether nothing that both subjects state tells them apart.
func (s Subject) MayBe(other Subject) bool {
	return agree(s.Host, other.Host) && agree(s.Pod, other.Pod) && agree(s.Container, other.Container) &&
		agree(s.PID, other.PID) && agree(s.BrokerID, other.BrokerID)
}

func agree[T comparable](a, b T) bool {
	var unknown T
	return a == b || a == unknown || b == unknown
}
