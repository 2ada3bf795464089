package evidence

// Dependency is what a handler waits on, or failed to get.
type Dependency struct {
	Kind DependencyKind
	// Name is the driver, client, pool or topic: "PostgreSQL", "gRPC", "HikariPool-1".
	Name    string
	Address string // "db-1:5432", where the evidence gives one
	// Of a pool: the connections in use, and the threads that wait for one.
	Active, Waiting Maybe[int]
}

// DependencyKind is a sort of thing that a handler can wait on. Empty means unknown.
type DependencyKind string

// The kinds of dependency.
const (
	OnDatabase       DependencyKind = "database"
	OnConnectionPool DependencyKind = "connection-pool"
	OnHTTP           DependencyKind = "http" // gRPC too
	OnKafkaProducer  DependencyKind = "kafka-producer"
	OnCache          DependencyKind = "cache"
	OnLock           DependencyKind = "lock"
	OnChannel        DependencyKind = "channel"
	OnSleep          DependencyKind = "sleep"
	OnSocket         DependencyKind = "socket"
)
